// Smooth random functions of space, with features about one unit across. Each seed gives another pattern.
#pragma once

#include <weft/detail/simplex.hpp>

namespace weft {

/// Any integer. A float, such as a time, is refused: make that a coordinate.
struct NoiseSeed {
  constexpr NoiseSeed(std::integral auto given) : value(static_cast<u32>(given)) {}

  u32 value;
};

namespace detail {
constexpr vec3u noise_blocks(u32 seed) { return {seed * 0x9e3779b9U, seed * 0x85ebca6bU, 0}; }
}  // namespace detail

/// It is mostly within ±1, with a mean of 0 and a root mean square of 0.24.
inline f32 simplex_noise(vec3f point, NoiseSeed seed = 0) {
  return detail::simplex_value(point, detail::noise_blocks(seed.value));
}

/// This plane meets the lattice's points, at which the noise is 0, less often than z = 0 does.
inline f32 simplex_noise(vec2f point, NoiseSeed seed = 0) { return simplex_noise(vec3f(point, 0.25F), seed); }

/// A swirling velocity with no divergence, whose length has a root mean square of 1.
inline vec3f curl_noise(vec3f point, NoiseSeed seed = 0) {
  return detail::simplex_curl(point, detail::noise_blocks(seed.value));
}

/// Adds octaves of simplex noise, each with twice the frequency and `gain` times the weight of the one before. The
/// weights sum to 1. `Point` is `vec2f` or `vec3f`.
template <class Point>
f32 fractal_noise(Point point, u32 octaves, NoiseSeed seed = 0, f32 gain = 0.5F) {
  f32 sum = 0;
  f32 weights = 0;
  f32 weight = 1;
  for (u32 octave = 0; octave < octaves; ++octave, point *= 2.0F, weight *= gain) {
    sum += weight * simplex_noise(point, seed.value + (octave << 24));
    weights += weight;
  }
  return octaves == 0 ? 0 : sum / weights;
}

struct NoiseCell {
  f32 nearest;  ///< The distance to the nearest site.
  f32 second;   ///< That to the next. It equals `nearest` on the borders between cells.
  u32 id;       ///< Random bits that belong to the nearest site.
};

namespace detail {

/// Each unit cube has one site. It searches two cubes to each side, as with one the second nearest may be missed, which
/// shows as seams.
template <int N>
NoiseCell nearest_sites(vec<f32, N> point, u32 seed) {
  const vec<f32, N> corner = floor(point);
  const vec<f32, N> within = point - corner;
  const vec<u32, N> own(vec<i32, N>(clamp(corner, -1e9F, 1e9F)));
  NoiseCell cell{100, 100, 0};
  for (u32 i = 0; i < (N == 2 ? 25 : 125); ++i) {
    vec<f32, N> offset;
    u32 bits = seed;
    for (u32 axis = 0, rest = i; axis < N; ++axis, rest /= 5) {
      offset[axis] = static_cast<f32>(rest % 5) - 2;
      bits = hash32(bits + 0x9e3779b9U + own[axis] + rest % 5);
    }
    for (u32 axis = 0; axis < N; ++axis) offset[axis] += static_cast<f32>(bits >> (10 * axis) & 1023) / 1023;
    const f32 away = distance(offset, within);
    cell.second = min(cell.second, max(cell.nearest, away));
    if (away < cell.nearest) cell = {away, cell.second, hash32(bits)};
  }
  return cell;
}

}  // namespace detail

/// Cellular noise (Worley, "A Cellular Texture Basis Function", 1996), with one random site in each unit square or
/// cube.
inline NoiseCell cellular_noise(vec2f point, NoiseSeed seed = 0) { return detail::nearest_sites(point, seed.value); }
inline NoiseCell cellular_noise(vec3f point, NoiseSeed seed = 0) { return detail::nearest_sites(point, seed.value); }

}  // namespace weft
