// Matrices for models and cameras, with WebGPU's conventions. They act on columns, so `a * b` does `b` first. Space is
// right-handed, a camera looks along its own -z, and depth runs from 0 at the near plane to 1 at the far one. Angles
// are in radians.
#pragma once

#include <weft/kernel.hpp>

namespace weft {

/// Applies `linear`, and then moves by `offset`.
constexpr mat4x4f affine(mat3x3f linear, vec3f offset = {}) {
  return {vec4f(linear[0], 0), vec4f(linear[1], 0), vec4f(linear[2], 0), vec4f(offset, 1)};
}

constexpr mat3x3f linear_part(mat4x4f m) { return {m[0].xyz(), m[1].xyz(), m[2].xyz()}; }

constexpr mat4x4f translation(vec3f offset) { return affine(mat3x3f::identity(), offset); }

constexpr mat4x4f scaling(vec3f factors) {
  return affine({vec3f(factors.x, 0, 0), vec3f(0, factors.y, 0), vec3f(0, 0, factors.z)});
}

/// It turns anticlockwise as seen from where `axis` points, which must not be zero.
inline mat4x4f rotation_about(vec3f axis, f32 angle) {
  const vec3f unit = normalize(axis);
  const f32 cosine = cos(angle);
  const f32 sine = sin(angle);
  const auto turned = [&](vec3f v) { return cosine * v + sine * cross(unit, v) + (1 - cosine) * dot(unit, v) * unit; };
  return affine({turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})});
}

/// Returns the view matrix of a camera at `eye`. If it looks along `up`, the top of its picture is toward another axis.
inline mat4x4f look_at(vec3f eye, vec3f target, vec3f up = {0, 1, 0}) {
  const vec3f back = normalize(eye - target);
  vec3f right = cross(up, back);
  if (dot(right, right) <= 1e-12F * dot(up, up))
    right = cross(abs(back.z) < 0.9F ? vec3f(0, 0, -1) : vec3f(0, 1, 0), back);
  right = normalize(right);
  const mat3x3f to_view = transpose(mat3x3f(right, cross(back, right), back));
  return affine(to_view, -(to_view * eye));
}

/// `field_of_view` is from the picture's top to its bottom, and `aspect` its width over its height. The far plane is at
/// infinity.
inline mat4x4f perspective(f32 field_of_view, f32 aspect, f32 near_depth) {
  const f32 scale = 1 / tan(0.5F * field_of_view);
  return {vec4f(scale / aspect, 0, 0, 0), vec4f(0, scale, 0, 0), vec4f(0, 0, -1, -1), vec4f(0, 0, -near_depth, 0)};
}

/// Swap the two depths for a reversed depth buffer.
inline mat4x4f perspective(f32 field_of_view, f32 aspect, f32 near_depth, f32 far_depth) {
  return scaling({1, 1, 1 / (1 - near_depth / far_depth)}) * perspective(field_of_view, aspect, near_depth);
}

/// It shows a box of that size around the camera's axis.
constexpr mat4x4f orthographic(f32 width, f32 height, f32 near_depth, f32 far_depth) {
  return scaling({2 / width, 2 / height, 1 / (near_depth - far_depth)}) * translation({0, 0, near_depth});
}

/// These three need a determinant that is not 0.
constexpr mat2x2f inverse(mat2x2f m) {
  return mat2x2f(vec2f(m[1].y, -m[0].y), vec2f(-m[1].x, m[0].x)) * (1 / determinant(m));
}

constexpr mat3x3f inverse(mat3x3f m) {
  return transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1 / determinant(m));
}

constexpr mat4x4f inverse(mat4x4f m) {
  // Row i of the inverse is orthogonal to all columns but the i-th.
  const auto orthogonal = [](vec4f a, vec4f b, vec4f c) {
    const vec3f bc = cross(b.xyz(), c.xyz());
    return vec4f(a.w * bc + b.w * cross(c.xyz(), a.xyz()) + c.w * cross(a.xyz(), b.xyz()), -dot(a.xyz(), bc));
  };
  const mat4x4f rows(orthogonal(m[1], m[2], m[3]), -orthogonal(m[2], m[3], m[0]), orthogonal(m[3], m[0], m[1]),
                     -orthogonal(m[0], m[1], m[2]));
  return transpose(rows) * (1 / dot(rows[0], m[0]));
}

/// It divides by w, so after a projection it gives x and y from -1 to 1, and the depth.
constexpr vec3f transform_point(mat4x4f m, vec3f point) {
  const vec4f moved = m * vec4f(point, 1);
  return moved.xyz() / moved.w;
}

constexpr vec3f transform_direction(mat4x4f m, vec3f direction) { return linear_part(m) * direction; }

/// It keeps normals perpendicular to a surface that `m` stretches. Normalise them afterwards.
constexpr mat3x3f normal_matrix(mat4x4f m) { return transpose(inverse(linear_part(m))); }

struct CameraRay {
  vec3f origin;     ///< It lies on the near plane.
  vec3f direction;  ///< It has length 1.
};

/// Returns the ray through a place in a picture, in pixels from its top left corner. A pixel's middle is at a half.
/// `to_world` is `inverse(projection * view)`.
inline CameraRay camera_ray(mat4x4f to_world, vec2f place, vec2f picture_size) {
  vec4f start = to_world * vec4f(2 * place.x / picture_size.x - 1, 1 - 2 * place.y / picture_size.y, 0, 1);
  vec4f deeper = to_world[2];
  // w is the reciprocal of the distance, so a perspective in which it grows with the depth is a reversed one.
  if (deeper.w > 0) {
    start += deeper;
    deeper = -deeper;
  }
  const vec3f origin = start.xyz() / start.w;
  // This is the derivative of the point by its depth, which needs no second point on the ray.
  return {origin, normalize(deeper.xyz() - deeper.w * origin)};
}

}  // namespace weft
