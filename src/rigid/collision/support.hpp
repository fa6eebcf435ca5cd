// The face or the edge that a convex shape shows in a direction, which is what clipping needs. Directions are unit
// vectors in the shape's frame.
#pragma once

#include <weft/detail/rigid/support_points.hpp>

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// The flat face that looks most nearly in a direction, among those that hold the farthest point.
struct SupportFace {
  vec3f normal;  ///< It is zero where the surface is curved.
  u32 index = 0;

  constexpr bool is_flat() const { return normal != vec3f(); }
};

inline SupportFace support_face(ShapePool pool, Geometry shape, vec3f direction) {
  SupportFace face;
  if (shape.type == ShapeType::box) {
    face.normal = dominant_axis(abs(direction), direction);
  } else if (shape.type == ShapeType::cylinder) {
    const f32 cap_radius = direction.y < 0 ? shape.size.x : shape.size.z;
    if (cap_radius > 0 && abs(direction.y) > dot(direction, side_normal(shape, direction)))
      face.normal = {0, sign(direction.y), 0};
  } else if (shape.type == ShapeType::hull) {
    const vec3f farthest = core_support(pool, shape, direction);
    // A face holds the farthest point if that is this near to its plane, which is well above the error of the faces
    // that Qhull has merged. The others lose 4, which is more than two cosines can differ by.
    const f32 flush = 2e-4F * shape.outer_radius();
    f32 best = -large_float;
    for (u32 i = 0; i < shape.faces; ++i) {
      const vec4f plane = pool.plane(shape, i);
      const f32 score = dot(plane.xyz(), direction) - (plane.w - dot(plane.xyz(), farthest) > flush ? 4.0F : 0.0F);
      if (score > best) face = {plane.xyz(), i};
      best = max(best, score);
    }
  }
  return face;
}

inline u32 flat_face_count(Geometry shape) {
  if (shape.type == ShapeType::hull) return shape.faces;
  return shape.type == ShapeType::box ? 6 : shape.type == ShapeType::cylinder ? 2 : 0;
}

/// Returns a flat face's outward normal in xyz, and its distance from the origin in w.
inline vec4f flat_face(ShapePool pool, Geometry shape, u32 index) {
  if (shape.type == ShapeType::hull) return pool.plane(shape, index);
  const vec3f axis(index / 2 == 1 ? 1 : 0, index / 2 == 0 ? 1 : 0, index / 2 == 2 ? 1 : 0);
  return {index % 2 == 0 ? axis : -axis, dot(axis, vec3f(shape.size))};
}

/// A convex polygon, a segment or a point.
template <u32 Capacity>
struct Polygon {
  std::array<vec3f, Capacity> corners;
  vec3f normal;
  u32 count = 0;

  void add(vec3f corner) {
    corners[count] = corner;
    ++count;
  }
};

template <u32 Capacity>
Polygon<Capacity> box_face(vec3f half, vec3f normal) {
  const vec3f center = half * normal;
  const vec3f u = half * abs(normal).yzx();
  const vec3f v = half * abs(normal).zxy();
  return {{center + u + v, center - u + v, center - u - v, center + u - v}, normal, 4};
}

/// Returns an octagon in a cylinder's rim. If the cap is tilted, one corner is at its farthest point.
inline Polygon<max_face_vertices> cap_face(Geometry cylinder, vec3f normal, vec3f direction) {
  const f32 radius = normal.y < 0 ? cylinder.size.x : cylinder.size.z;
  // Within 0.2° of level the direction of the tilt is noise, so the octagon stays fixed and keeps its warm start.
  const bool is_level = direction.x * direction.x + direction.z * direction.z < 1e-5F;
  const vec3f u = radius * (is_level ? vec3f(1, 0, 0) : radial(direction));
  const vec3f v = cross(normal, u);
  const vec3f center = cylinder.size.y * normal;
  const vec3f p = 0.70710678F * (u + v);
  const vec3f q = 0.70710678F * (v - u);
  return {{center + u, center + p, center + v, center + q, center - u, center - p, center - v, center - q}, normal, 8};
}

/// Returns the feature that a convex solid shows in a direction. The last two cases are for a cylinder's cap, and for
/// the side of a cylinder or a capsule.
inline Polygon<max_face_vertices> polygon_of(ShapePool pool, Geometry shape, SupportFace face, vec3f direction) {
  Polygon<max_face_vertices> polygon;
  polygon.normal = face.normal;
  if (shape.type == ShapeType::sphere) {
    polygon.add(shape.size.x * direction);
  } else if (shape.type == ShapeType::box) {
    polygon = box_face<max_face_vertices>(shape.size, face.normal);
  } else if (shape.type == ShapeType::hull) {
    const vec4u pairs = pool.face(shape, face.index, 1);
    for (u32 i = 0; i < max_face_vertices; ++i) {
      const u32 corner = pairs[i / 2] >> (i % 2 * 16) & no_vertex;
      if (corner != no_vertex) polygon.add(pool.vertex(shape, corner));
    }
  } else if (face.is_flat()) {
    polygon = cap_face(shape, face.normal, direction);
  } else {
    const std::array<vec3f, 2> ends = ends_of(shape, direction);
    polygon.add(ends[0] + shape.convex_radius() * direction);
    polygon.add(ends[1] + shape.convex_radius() * direction);
  }
  return polygon;
}

/// Returns the whole triangle, or its leading edge if `direction` sees it within 17° of edge-on. Clipping to so thin an
/// outline would magnify errors in the separation more than threefold.
inline Polygon<max_face_vertices> triangle_face(Triangle corners, vec3f direction) {
  const vec3f normal = normal_of(corners);
  Polygon<max_face_vertices> polygon{
      {corners[0], corners[1], corners[2]}, dot(normal, direction) < 0 ? -normal : normal, 3};
  if (dot(polygon.normal, direction) < 0.3F) {
    const vec3f heights(dot(corners[0], direction), dot(corners[1], direction), dot(corners[2], direction));
    if (heights.x <= min(heights.y, heights.z)) {
      polygon.corners[0] = corners[2];
    } else if (heights.y <= heights.z) {
      polygon.corners[1] = corners[2];
    }
    polygon.count = 2;
  }
  return polygon;
}

}  // namespace weft::rigid
