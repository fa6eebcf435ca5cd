// Signed distances, which are negative inside a shape. A shape is centred on the origin, with its axis along y, as
// rigid bodies' shapes are. Sizes are whole lengths. The functions of `vec<f32, N>` work in 2D and in 3D.
#pragma once

#include <weft/kernel.hpp>

namespace weft::sdf {

template <int N>
f32 sphere(vec<f32, N> point, f32 radius) {
  return length(point) - radius;
}

/// `rounding` is the radius of its edges, which leaves its size as it is.
template <int N>
f32 box(vec<f32, N> point, std::type_identity_t<vec<f32, N>> size, f32 rounding = 0) {
  const vec<f32, N> beyond = abs(point) - 0.5F * size + rounding;
  const f32 deepest = max(max(beyond.x, beyond.y), beyond[N - 1]);
  return length(max(beyond, 0.0F)) + min(deepest, 0.0F) - rounding;
}

/// All that lies behind a plane through the origin. `normal` has length 1.
template <int N>
f32 plane(vec<f32, N> point, std::type_identity_t<vec<f32, N>> normal) {
  return dot(point, normal);
}

/// All within `radius` of the line from `a` to `b`.
template <int N>
f32 capsule(vec<f32, N> point, std::type_identity_t<vec<f32, N>> a, std::type_identity_t<vec<f32, N>> b, f32 radius) {
  const f32 length_squared = dot(b - a, b - a);
  const f32 along = length_squared > 0 ? saturate(dot(point - a, b - a) / length_squared) : 0;
  return distance(point, mix(a, b, along)) - radius;
}

/// Returns a point's distance from the y axis, and its height. A 2D shape of that is a solid of revolution.
inline vec2f revolved(vec3f point) { return {length(vec2f(point.x, point.z)), point.y}; }

/// Gives a 2D shape a thickness. `in_plane` is its distance, and `across` the point's third coordinate.
inline f32 extruded(f32 in_plane, f32 across, f32 thickness) {
  const vec2f beyond(in_plane, abs(across) - 0.5F * thickness);
  return length(max(beyond, 0.0F)) + min(max(beyond.x, beyond.y), 0.0F);
}

inline f32 cylinder(vec3f point, f32 radius, f32 height) {
  return extruded(revolved(point).x - radius, point.y, height);
}

/// `radius` is that of the circle through the middle of its tube.
inline f32 torus(vec3f point, f32 radius, f32 tube_radius) {
  return sphere(revolved(point) - vec2f(radius, 0), tube_radius);
}

/// Its tip is at the top. With a `top_radius`, it is cut off there.
inline f32 cone(vec3f point, f32 radius, f32 height, f32 top_radius = 0) {
  const vec2f at = revolved(point);
  const vec2f bottom(radius, -0.5F * height);
  const vec2f top(top_radius, 0.5F * height);
  const f32 to_ends = min(capsule(at, {0, bottom.y}, bottom, 0), capsule(at, {0, top.y}, top, 0));
  const bool is_inside = abs(at.y) < top.y && (at.x - radius) * height < (top_radius - radius) * (at.y - bottom.y);
  return (is_inside ? -1.0F : 1.0F) * min(to_ends, capsule(at, bottom, top, 0));
}

/// The union, the intersection and the difference of two shapes. `blend` fills the creases between them where their
/// distances differ by less than that. The result is no more than the true distance, which is all that a march needs.
inline f32 unite(f32 a, f32 b, f32 blend = 0) {
  const f32 overlap = max(blend - abs(a - b), 0.0F);
  return min(a, b) - (overlap > 0 ? overlap * overlap / (4 * blend) : 0);
}
inline f32 intersect(f32 a, f32 b, f32 blend = 0) { return -unite(-a, -b, blend); }
inline f32 subtract(f32 a, f32 b, f32 blend = 0) { return intersect(a, -b, blend); }

/// Makes a shape's surface into a wall.
inline f32 shell(f32 distance, f32 thickness) { return abs(distance) - 0.5F * thickness; }

/// Returns a point's place in the nearest copy of a shape that repeats. An axis with a period of 0 does not repeat.
template <int N>
vec<f32, N> repeated(vec<f32, N> point, std::type_identity_t<vec<f32, N>> period) {
  for (int axis = 0; axis < N; ++axis) {
    if (period[axis] != 0) point[axis] -= period[axis] * round_even(point[axis] / period[axis]);
  }
  return point;
}

/// Returns the direction in which `field(point)` grows, from its values at the corners of a small tetrahedron. It is 0
/// where those are equal.
template <class Field>
vec3f normal(const Field& field, vec3f point, f32 step = 1e-3F) {
  vec3f slope;
  for (u32 i = 0; i < 4; ++i) {
    const vec3f corner(i % 2 == 0 ? 1 : -1, i < 2 ? 1 : -1, i % 3 == 0 ? 1 : -1);
    slope += corner * field(point + step * corner);
  }
  return dot(slope, slope) > 0 ? normalize(slope) : slope;
}

struct Hit {
  bool is_hit;
  f32 distance;  ///< How far the ray has come.
};

/// Follows a ray until `field(point)` is below `tolerance` (Hart, "Sphere Tracing", 1996). `direction` has length 1. A
/// ray that starts inside hits at once, and one that runs out of steps does not hit.
template <class Field>
Hit march(const Field& field, vec3f origin, vec3f direction, f32 reach, f32 tolerance = 1e-3F, u32 most_steps = 256) {
  f32 along = 0;
  for (u32 i = 0; i < most_steps && along <= reach; ++i) {
    const f32 clearance = field(origin + along * direction);
    if (clearance < tolerance) return {true, along};
    along += clearance;
  }
  return {false, min(along, reach)};
}

}  // namespace weft::sdf
