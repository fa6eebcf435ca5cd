// Support functions of the convex shapes: the farthest point in a direction, which is all that GJK needs of a shape.
// Directions are unit vectors in the shape's frame.
#pragma once

#include <weft/detail/rigid/geometry.hpp>

namespace weft::rigid::detail {

constexpr vec3f box_support(vec3f half, vec3f direction) { return select(half, -half, less_than(direction, vec3f())); }

inline vec3f radial(vec3f direction) { return normalize_or({direction.x, 0, direction.z}, {1, 0, 0}); }

/// Returns the farthest points in `direction` of the bottom and of the top of a capsule's core or a cylinder.
inline std::array<vec3f, 2> ends_of(Geometry shape, vec3f direction) {
  const vec3f outward = shape.type == ShapeType::capsule ? direction : radial(direction);
  const vec3f up(0, shape.size.y, 0);
  return {(shape.size.x - shape.convex_radius()) * outward - up, (shape.size.z - shape.convex_radius()) * outward + up};
}

/// Returns the farthest point of the shape's core, which is the shape less its convex radius. A sphere's core is the
/// origin.
inline vec3f core_support(ShapePool pool, Geometry shape, vec3f direction) {
  vec3f best;
  if (shape.type == ShapeType::box) {
    best = box_support(shape.size, direction);
  } else if (shape.type == ShapeType::capsule || shape.type == ShapeType::cylinder) {
    const std::array<vec3f, 2> ends = ends_of(shape, direction);
    best = dot(ends[1] - ends[0], direction) > 0 ? ends[1] : ends[0];
  } else if (shape.type == ShapeType::hull) {
    for (u32 i = 0; i < shape.vertices; ++i) {
      const vec3f vertex = pool.vertex(shape, i);
      if (dot(vertex, direction) > dot(best, direction)) best = vertex;
    }
  }
  return best;
}

inline vec3f triangle_support(Triangle corners, vec3f direction) {
  const vec3f better = dot(corners[1] - corners[0], direction) > 0 ? corners[1] : corners[0];
  return dot(corners[2] - better, direction) > 0 ? corners[2] : better;
}

/// Returns the axis with the greatest score, pointing the way that `signs` does.
inline vec3f dominant_axis(vec3f scores, vec3f signs) {
  const vec3f axis = scores.y >= max(scores.x, scores.z) ? vec3f(0, 1, 0)
                     : scores.x >= scores.z              ? vec3f(1, 0, 0)
                                                         : vec3f(0, 0, 1);
  return dot(axis, signs) < 0 ? -axis : axis;
}

inline vec3f side_normal(Geometry cylinder, vec3f direction) {
  return normalize(2 * cylinder.size.y * radial(direction) + vec3f(0, cylinder.size.x - cylinder.size.z, 0));
}

/// Returns the normal of the surface that is nearest to `point` if that is inside, and a fair guess if it is not.
inline vec3f normal_toward(ShapePool pool, Geometry shape, vec3f point) {
  vec3f normal = normalize_or(point, {0, 1, 0});
  if (shape.type == ShapeType::box) {
    normal = dominant_axis(abs(point) - vec3f(shape.size), point);
  } else if (shape.type == ShapeType::capsule) {
    normal = normalize_or(point - vec3f(0, clamp(point.y, -shape.size.y, shape.size.y), 0), {1, 0, 0});
  } else if (shape.type == ShapeType::cylinder) {
    normal = side_normal(shape, point);
    if (abs(point.y) - shape.size.y > dot(normal, point - ends_of(shape, point)[0]))
      normal = {0, point.y < 0 ? -1 : 1, 0};
  } else if (shape.type == ShapeType::hull) {
    f32 highest = -large_float;
    for (u32 i = 0; i < shape.faces; ++i) {
      const vec4f plane = pool.plane(shape, i);
      const f32 height = dot(plane.xyz(), point) - plane.w;
      if (height > highest) normal = plane.xyz();
      highest = max(highest, height);
    }
  }
  return normal;
}

}  // namespace weft::rigid::detail
