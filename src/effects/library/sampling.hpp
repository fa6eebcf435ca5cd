// Random numbers, and points drawn evenly from shapes. The numbers are counter-based, by Threefry (Salmon, Moraes, Dror
// and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3", 2011). A draw depends only on its particle's seed, its site
// in the effect's text, and its epoch, which counts the instance's steps. So no state is kept, and no order matters.
//
// Shapes are sampled by inverting their distributions. For a uniform u, the radius is √u in a disc and ∛u in a ball,
// and the height on a sphere is linear in u.
#pragma once

#include <weft/detail/hash.hpp>
#include <weft/rigid/pose.hpp>

#include "base/normalize.hpp"

namespace weft::effects {

inline constexpr f32 full_turn = 2 * std::numbers::pi_v<f32>;

/// Returns four numbers from 0 up to 1.
inline vec4f random_uniform4(u32 seed, u32 site, u32 epoch) {
  const vec4u bits(threefry({seed, site}, {epoch, 0}), threefry({seed, site}, {epoch, 1}));
  return 0x1p-24F * vec4f(bits >> 8U);
}

using weft::detail::hash32;

/// No two of one key's numbers share a seed.
inline u32 numbered_seed(vec2u key, u32 number) { return hash32(hash32(number ^ key.x) + key.y); }

inline u32 child_seed(u32 parent_seed, u32 site, u32 occasion, u32 number) {
  return numbered_seed(threefry({parent_seed, site}, {occasion, 2}), number);
}

/// Returns the same angle within ±π, where a GPU's sine is accurate.
inline f32 reduced_angle(f32 angle) { return angle - full_turn * round_even(angle / full_turn); }

inline f32 cube_root(f32 x) { return fast::exp2(fast::log2(max(x, 1e-30F)) / 3); }

inline vec3f unit_circle_point(f32 random_number) {
  return {fast::cos(full_turn * (random_number - 0.5F)), 0, fast::sin(full_turn * (random_number - 0.5F))};
}

/// Turns four uniform numbers into four normal ones, by the Box-Muller transform.
inline vec4f random_normal4(vec4f random) {
  const vec2f radii = fast::sqrt(max(-2 * fast::log(1 - random.xz()), 0.0F));
  return {radii.x * unit_circle_point(random.y).xz(), radii.y * unit_circle_point(random.w).xz()};
}

/// Returns a point on the unit sphere whose y is at least `lowest`.
inline vec3f sample_spherical_cap(vec4f random, f32 lowest) {
  const f32 y = mix(1.0F, lowest, random.x);
  return sqrt(max(1 - y * y, 0.0F)) * unit_circle_point(random.y) + vec3f(0, y, 0);
}

inline vec3f sample_cone_direction(vec4f random, vec3f direction, f32 angle) {
  // The tiny addition makes a zero direction point up.
  const vec3f axis = normalize_or_zero(direction + vec3f(0, 1e-12F, 0));
  const vec3f side = rigid::perpendicular(axis);
  const vec3f local = sample_spherical_cap(random, cos(min(abs(angle), full_turn / 2)));
  return local.x * side + local.y * axis + local.z * cross(side, axis);
}

struct ShapePoint {
  vec3f position;
  vec3f normal;
};

inline ShapePoint circle_point(vec4f random, bool on_rim, f32 radius) {
  return {radius * (on_rim ? 1 : sqrt(random.x)) * unit_circle_point(random.y), unit_circle_point(random.y)};
}

inline ShapePoint sphere_point(vec4f random, bool on_surface, f32 radius) {
  const vec3f direction = sample_spherical_cap(random, -1);
  return {radius * (on_surface ? 1 : cube_root(random.z)) * direction, direction};
}

/// The point's normal leads away from where the cone's sides meet. At the fraction t of the height the radius r has
/// r³ or r² linear in a uniform number, and t is solved from that in a form that holds for a cylinder too.
inline ShapePoint cone_point(vec4f random, bool on_side, f32 start_radius, f32 end_radius, f32 height) {
  const f32 widest = max(abs(start_radius), abs(end_radius));
  const f32 a = widest > 0 ? abs(start_radius) / widest : 0;
  const f32 b = widest > 0 ? abs(end_radius) / widest : 1;
  const f32 r = on_side ? sqrt(mix(a * a, b * b, random.z)) : cube_root(mix(a * a * a, b * b * b, random.z));
  const f32 t = saturate(random.z * (on_side ? a + b : a * a + a * b + b * b) /
                         max(on_side ? r + a : r * r + r * a + a * a, 1e-30F));
  const vec3f across = widest * circle_point(random, on_side, 1).position;
  return {mix(a, b, t) * across + vec3f(0, t * height, 0), normalize_or_zero((b - a) * across + vec3f(0, height, 0))};
}

inline ShapePoint along_axis(ShapePoint point, vec3f axis) {
  const rigid::Quat turn = rigid::rotation_between({0, 1, 0}, rigid::normalize_or(axis, {0, 1, 0}));
  return {turn * point.position, turn * point.normal};
}

inline ShapePoint box_point(vec4f random, bool on_surface, vec3f size) {
  const vec3f inside = random.xyz() - 0.5F;
  if (!on_surface) return {size * inside, {0, 1, 0}};
  const vec3f areas = abs(size.yzx() * size.zxy());
  const f32 pick = random.w * (areas.x + areas.y + areas.z);
  const vec3f axis = pick < areas.x ? vec3f(1, 0, 0) : pick < areas.x + areas.y ? vec3f(0, 1, 0) : vec3f(0, 0, 1);
  const vec3f normal = dot(inside, axis) < 0 ? -axis : axis;
  return {size * (inside * (1 - axis) + 0.5F * normal), normal};
}

/// One of a mesh's triangles, and its entry in Walker's alias table.
struct EmitterTriangle {
  vec3f corner;
  vec3f first_edge;
  vec3f second_edge;
  f32 probability = 1;  ///< The probability that it is kept once it is drawn.
  u32 alias = 0;        ///< The triangle that is taken otherwise.
};

inline u32 sample_triangle_index(u32 seed, u32 site, u32 count) { return Random(seed, 3, site).below(count); }

inline ShapePoint triangle_point(vec4f random, EmitterTriangle triangle, vec3f scale) {
  const vec2f at = random.x + random.y > 1 ? 1 - random.xy() : random.xy();
  const vec3f first = scale * triangle.first_edge;
  const vec3f second = scale * triangle.second_edge;
  return {scale * triangle.corner + at.x * first + at.y * second,
          normalize_or_zero(cross(normalize_or_zero(first), normalize_or_zero(second)))};
}

}  // namespace weft::effects
