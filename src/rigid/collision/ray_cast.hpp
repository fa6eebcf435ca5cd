// Where a line enters a shape, in the shape's frame. The line is `origin + t * path`, for any t.
#pragma once

#include "rigid/collision/geometry.hpp"

namespace weft::rigid {

struct Entrance {
  vec3f normal;
  f32 t = far;  ///< `far` for a miss.
};

constexpr Entrance earlier(Entrance a, Entrance b) { return b.t < a.t ? b : a; }

/// The part of a line that is behind some planes.
class Chord {
 public:
  constexpr Chord(vec3f origin, vec3f path) : origin_(origin), path_(path) {}

  constexpr void cut(vec3f normal, f32 distance) {
    const f32 height = dot(normal, origin_) - distance;
    const f32 rate = dot(normal, path_);
    if (rate < -1e-20F) {
      if (-height / rate > start.t) start = {normal, -height / rate};
    } else if (rate > 1e-20F) {
      end = min(end, -height / rate);
    } else if (height > 0) {
      end = -far;
    }
  }

  constexpr Entrance entrance() const { return start.t <= end ? start : Entrance(); }

  Entrance start{{}, -1e9F};
  f32 end = 1e9F;

 private:
  vec3f origin_;
  vec3f path_;
};

inline Entrance enter_sphere(vec3f origin, vec3f path, f32 radius) {
  const f32 middle = -dot(origin, path) / dot(path, path);
  const vec3f nearest = origin + middle * path;
  const f32 room = radius * radius - dot(nearest, nearest);
  if (room <= 0) return {};
  const f32 half = sqrt(room / dot(path, path));
  return {normalize(nearest - half * path), middle - half};
}

/// `bottom` and `top` are each a radius and a height.
inline Entrance enter_frustum(vec3f origin, vec3f path, vec2f bottom, vec2f top) {
  Chord chord(origin, path);
  chord.cut({0, 1, 0}, top.y);
  chord.cut({0, -1, 0}, -bottom.y);
  if (chord.start.t > chord.end) return {};

  const f32 slope = (top.x - bottom.x) / (top.y - bottom.y);
  const auto radius_at = [&](vec3f point) { return bottom.x + slope * (point.y - bottom.y); };
  const vec3f on_cap = origin + chord.start.t * path;
  if (length(on_cap.xz()) <= radius_at(on_cap)) return chord.start;

  const f32 radius = radius_at(origin);
  const f32 widening = slope * path.y;
  const f32 a = dot(path.xz(), path.xz()) - widening * widening;
  const f32 b = dot(origin.xz(), path.xz()) - radius * widening;
  const f32 c = dot(origin.xz(), origin.xz()) - radius * radius;
  if (b * b - a * c <= 0 || (b >= 0 && a == 0)) return {};
  const f32 root = sqrt(b * b - a * c);
  const f32 t = b < 0 ? c / (root - b) : -(b + root) / a;
  if (t < chord.start.t || t > chord.end) return {};
  const vec3f point = origin + t * path;
  return {unit_or({point.x, -slope * radius_at(point), point.z}, {0, 1, 0}), t};
}

inline Entrance enter_capsule(vec3f origin, vec3f path, vec3f size) {
  const vec3f up(0, size.y, 0);
  const f32 sine = (size.x - size.z) / (2 * size.y);
  const vec2f tangent(sqrt(1 - sine * sine), sine);
  return earlier(earlier(enter_sphere(origin + up, path, size.x), enter_sphere(origin - up, path, size.z)),
                 enter_frustum(origin, path, size.x * tangent - up.xy(), size.z * tangent + up.xy()));
}

/// From either side. Two triangles judge their common edge by the same product, so no ray slips between them.
inline Entrance enter_triangle(vec3f origin, vec3f path, Triangle corners) {
  const auto side = [&](vec3f from, vec3f to) { return dot(path, cross(to - from, (from + to) - 2 * origin)); };
  const vec3f sides(side(corners[0], corners[1]), side(corners[1], corners[2]), side(corners[2], corners[0]));
  const vec3f normal = normal_of(corners);
  const f32 rate = dot(normal, path);
  if ((any(less_than(sides, vec3f())) && any(greater_than(sides, vec3f()))) || rate == 0) return {};
  return {rate < 0 ? normal : -normal, dot(normal, corners[0] - origin) / rate};
}

inline Entrance enter_shape(ShapePool pool, Geometry shape, u32 triangle, vec3f origin, vec3f path) {
  Entrance found;
  if (shape.has_triangles()) {
    found = enter_triangle(origin, path, pool.triangle(shape, triangle));
  } else if (shape.form == Form::sphere) {
    found = enter_sphere(origin, path, shape.size.x);
  } else if (shape.form == Form::capsule || shape.form == Form::cylinder) {
    // A quadratic is precise only from nearby.
    const f32 middle = -dot(origin, path) / dot(path, path);
    const vec3f near = origin + middle * path;
    found = shape.form == Form::capsule
                ? enter_capsule(near, path, shape.size)
                : enter_frustum(near, path, {shape.size.x, -shape.size.y}, {shape.size.z, shape.size.y});
    found.t += middle;
  } else {
    Chord chord(origin, path);
    if (shape.form == Form::plane) chord.cut({0, 1, 0}, 0);
    if (shape.form == Form::box) {
      const vec3f half = shape.size;
      WEFT_UNROLL for (u32 i = 0; i < 3; ++i) {
        chord.cut(mat3x3f::identity()[i], half[i]);
        chord.cut(-mat3x3f::identity()[i], half[i]);
      }
    }
    for (u32 i = 0; i < shape.faces; ++i) chord.cut(pool.plane(shape, i).xyz(), pool.plane(shape, i).w);
    found = chord.entrance();
  }
  return found;
}

}  // namespace weft::rigid
