// Simplex noise (Perlin, "Noise Hardware", 2001, as explained in Gustavson, "Simplex noise demystified", 2005), and its
// curl (Bridson, Hourihan and Nordenstam, "Curl-Noise for Procedural Fluid Flow", 2007).
//
// Space is skewed by a third of the sum of the coordinates, which maps a lattice of tetrahedra onto cubes, and is
// unskewed by a sixth. Each of the four corners of the tetrahedron that holds a point contributes
//
//   ψ = max(½ − |d|², 0)⁴ (g · d)
//
// where d is the point's offset from the corner, and g is a gradient hashed from the corner. Curl noise hashes a second
// vector e, and sums the curls of ψ e, which are ∇ψ × e. So it has no divergence.
#pragma once

#include <weft/detail/hash.hpp>
#include <weft/kernel.hpp>

namespace weft::detail {

/// Returns three numbers within ±1, from the low 15 bits.
inline vec3f lattice_vector(u32 bits) { return vec3f(vec3u(bits, bits >> 5, bits >> 10) & 31U) / 15.5F - 1; }

/// Returns one corner's part of the curl in xyz, and of the value in w. `origin` is the cell that the corner and the
/// point are measured from.
inline vec4f corner_contribution(vec3u origin, vec3f corner, vec3f point) {
  const vec3f d = point - corner + (corner.x + corner.y + corner.z) / 6;
  const vec3u cell = origin + vec3u(vec3i(clamp(corner, -1e9F, 1e9F)));
  const u32 bits = hash32(cell.x * 0x8da6b343U + cell.y * 0xd8163841U + cell.z * 0xcb1ab31fU + 0x9e3779b9U);
  const vec3f slope = lattice_vector(bits);
  const f32 fade = max(0.5F - dot(d, d), 0.0F);
  const vec3f gradient = fade * slope - 8 * dot(slope, d) * d;
  return fade * fade * fade * vec4f(cross(gradient, lattice_vector(bits >> 16)), fade * dot(slope, d));
}

/// Returns the sum at `point` + 3 × `blocks`. A shift by a multiple of 3 maps the lattice onto itself, so a point that
/// is far out loses no precision.
inline vec4f simplex_sum(vec3f point, vec3u blocks) {
  const vec3u origin = 3U * blocks + (blocks.x + blocks.y + blocks.z);
  const vec3f skewed = point + (point.x + point.y + point.z) / 3;
  const vec3f first = floor(skewed);
  const vec3f in_cell = skewed - first;
  const vec3f leads(in_cell.x >= in_cell.y ? 1 : 0, in_cell.y >= in_cell.z ? 1 : 0, in_cell.z > in_cell.x ? 1 : 0);
  const vec3f follows = 1 - leads.zxy();
  return corner_contribution(origin, first, point) + corner_contribution(origin, first + min(leads, follows), point) +
         corner_contribution(origin, first + max(leads, follows), point) +
         corner_contribution(origin, first + 1, point);
}

/// The factor brings the noise mostly within ±1, with a root mean square of 0.24.
inline f32 simplex_value(vec3f point, vec3u blocks) { return 65 * simplex_sum(point, blocks).w; }

/// The factor gives the curl a root mean square of 1, which tests/effects/sampling_test.cpp measures.
inline vec3f simplex_curl(vec3f point, vec3u blocks) { return 41.5F * simplex_sum(point, blocks).xyz(); }

}  // namespace weft::detail
