// Where a moving sphere first touches a triangle whose corners move along straight lines, by conservative advancement
// (Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996).
//
// Let n be the direction from the triangle's nearest point to the sphere's centre, s the gap between the two, Δp the
// sphere's path, and Δxᵢ that of corner i. The plane across n separates the two, and no point of the triangle
// approaches it faster than the fastest corner. So they cannot touch within the fraction
//
//   s / maxᵢ n · (Δxᵢ − Δp)
//
// of their motion, however the triangle turns or stretches.
#pragma once

#include <weft/detail/rigid/deformable_leaf.hpp>
#include <weft/detail/rigid/sphere_cast.hpp>

namespace weft::rigid::detail {

inline vec3f blend_corners(Triangle corners, vec3f weights) {
  return weights.x * corners[0] + weights.y * corners[1] + weights.z * corners[2];
}

struct TriangleEntry {
  vec3f normal;
  vec3f weights;     ///< The barycentric coordinates of the point that is touched.
  f32 fraction = 2;  ///< It is above 1 for a miss.
  f32 gap = 0;       ///< What is left between the two there. It is negative if they overlap from the start.
};

/// The corners end at `ends`, after moving by `moves`. The sphere stops within `tolerance` of the triangle. One that
/// overlaps it is met as soon as they approach each other, and its centre never crosses it.
inline TriangleEntry cast_sphere_at_moving_triangle(Triangle ends, Triangle moves, vec3f origin, vec3f path, f32 radius,
                                                    f32 tolerance) {
  // The least radius lets this many iterations follow a turn of a third of a radian. A sphere that needs more is met
  // where they have brought it, which errs on the safe side.
  constexpr u32 max_iterations = 64;
  TriangleEntry entry{.fraction = 0};
  for (u32 iteration = 0; iteration < max_iterations; ++iteration) {
    const auto from_corner = [&](u32 i, vec3f weights) {
      return MinkowskiPoint{(origin - ends[i]) + entry.fraction * path + (1 - entry.fraction) * moves[i], weights};
    };
    const MinkowskiPoint nearest =
        nearest_of_triangle(from_corner(0, {1, 0, 0}), from_corner(1, {0, 1, 0}), from_corner(2, {0, 0, 1}));
    const f32 distance = length(nearest.difference);
    entry.normal = normalize_or(nearest.difference, normal_of(ends));
    entry.weights = nearest.on_small;
    entry.gap = distance - radius;
    const vec3f closing(dot(entry.normal, moves[0] - path), dot(entry.normal, moves[1] - path),
                        dot(entry.normal, moves[2] - path));
    if (entry.gap <= tolerance && dot(closing, entry.weights) > 0) break;
    const f32 bound = max(max(closing.x, closing.y), closing.z);
    const f32 free = entry.gap > tolerance ? entry.gap : 0.5F * distance;
    if (free >= (1 - entry.fraction) * bound) return {};
    entry.fraction += free / bound;
  }
  return entry;
}

}  // namespace weft::rigid::detail
