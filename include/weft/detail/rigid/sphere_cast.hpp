// Where a moving sphere first touches a convex shape, by conservative advancement (Mirtich, "Impulse-based Dynamic
// Simulation of Rigid Body Systems", 1996). The gap is a convex function of the fraction of the path, so Newton's
// method approaches its first zero from the free side.
#pragma once

#include <weft/detail/rigid/gjk.hpp>
#include <weft/detail/rigid/support_points.hpp>

namespace weft::rigid::detail {

/// Returns the point of a triangle that is nearest to the origin.
inline MinkowskiPoint nearest_of_triangle(MinkowskiPoint a, MinkowskiPoint b, MinkowskiPoint c) {
  const Simplex from_a = with_point({b, c, b, b}, a);
  const Simplex opposite = nearest_from(b, c, a);
  return from_a.square() < opposite.square() ? from_a.nearest : opposite.nearest;
}

/// Returns the distance of a point from a shape or from one of its triangles, which is negative inside.
inline Separation separation_of_point(ShapePool pool, Geometry shape, u32 triangle, vec3f point, f32 tolerance) {
  if (shape.type == ShapeType::plane) return {{0, 1, 0}, point, point.y};
  if (shape.has_triangles()) {
    const Triangle corners = pool.triangle(shape, triangle);
    const MinkowskiPoint a{point - corners[0], point};
    const MinkowskiPoint b{point - corners[1], point};
    const MinkowskiPoint c{point - corners[2], point};
    const vec3f offset = nearest_of_triangle(a, b, c).difference;
    return {normalize_or(offset, normal_of(corners)), point, length(offset)};
  }
  const auto support = [&](vec3f normal) { return MinkowskiPoint{point - core_support(pool, shape, normal), point}; };
  Separation found = gjk(support, normal_toward(pool, shape, point), tolerance);
  found.distance -= shape.convex_radius();
  return found;
}

struct SphereEntry {
  vec3f normal;
  f32 fraction = 2;  ///< It is above 1 for a miss.
  f32 gap = 0;       ///< What is left between the two there. It is negative if they overlap from the start.
};

/// The sphere stops within `tolerance` of the surface. One that overlaps the shape is met at once unless it is leaving.
inline SphereEntry cast_sphere(ShapePool pool, Geometry shape, u32 triangle, vec3f origin, vec3f path, f32 radius,
                               f32 tolerance) {
  // Each iteration at least halves the distance to a graze, and a float has 24 bits.
  constexpr u32 max_iterations = 24;
  SphereEntry entry{.fraction = 0};
  for (u32 iteration = 0; iteration < max_iterations; ++iteration) {
    const Separation found = separation_of_point(pool, shape, triangle, origin + entry.fraction * path, tolerance);
    const f32 closing = -dot(found.normal, path);
    entry.normal = found.normal;
    entry.gap = found.distance - radius;
    if (closing <= 0 || entry.gap >= (1 - entry.fraction) * closing) return {};
    if (entry.gap <= tolerance) break;
    entry.fraction += entry.gap / closing;
  }
  return entry;
}

}  // namespace weft::rigid::detail
