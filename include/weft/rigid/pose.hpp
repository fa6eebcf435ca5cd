// Rotations and poses, for the host and for kernels.
#pragma once

#include <weft/kernel.hpp>

namespace weft::rigid {

/// A rotation as a unit quaternion. The default turns nothing.
struct alignas(16) Quat {
  f32 x = 0, y = 0, z = 0, w = 1;

  constexpr vec3f xyz() const { return {x, y, z}; }
  constexpr vec4f xyzw() const { return {x, y, z, w}; }
  friend constexpr bool operator==(Quat, Quat) = default;
};

/// `v`, which must not be zero, scaled to length 1.
inline Quat unit_quat(vec4f v) {
  const vec4f unit = normalize(v);
  return {unit.x, unit.y, unit.z, unit.w};
}

constexpr Quat inverse(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }

/// `b`, and then `a`.
constexpr Quat operator*(Quat a, Quat b) {
  const vec3f v = a.w * b.xyz() + b.w * a.xyz() + cross(a.xyz(), b.xyz());
  return {v.x, v.y, v.z, a.w * b.w - dot(a.xyz(), b.xyz())};
}

constexpr vec3f operator*(Quat q, vec3f v) {
  const vec3f twice = 2 * cross(q.xyz(), v);
  return v + q.w * twice + cross(q.xyz(), twice);
}

/// Its columns are where the x, y and z axes go.
constexpr mat3x3f to_matrix(Quat q) { return {q * vec3f(1, 0, 0), q * vec3f(0, 1, 0), q * vec3f(0, 0, 1)}; }

namespace detail {

constexpr bool is_small_turn(vec3f turn) { return dot(turn, turn) < 0.16F; }

/// Returns the quaternion of a small turn before it is normalised, by the series of tan(x) / x.
constexpr vec4f unnormalized_rotation(vec3f turn) {
  const f32 square = 0.25F * dot(turn, turn);
  return {(0.5F + square * (1.0F / 6 + square * (1.0F / 15 + square * (17.0F / 630)))) * turn, 1};
}

}  // namespace detail

/// About `turn`, by its length in radians.
inline Quat rotation_by(vec3f turn) {
  if (detail::is_small_turn(turn)) return unit_quat(detail::unnormalized_rotation(turn));
  const f32 half = sqrt(0.25F * dot(turn, turn));
  return unit_quat({sin(half) * 0.5F / half * turn, cos(half)});
}

/// A unit vector at a right angle to the unit vector `v`.
inline vec3f perpendicular(vec3f v) { return normalize(abs(v.x) > 0.57F ? vec3f(v.y, -v.x, 0) : vec3f(0, v.z, -v.y)); }

/// `v` scaled to length 1, or `otherwise` if it has no direction.
inline vec3f normalize_or(vec3f v, vec3f otherwise) {
  const f32 square = dot(v, v);
  return square > 1e-30F ? v / sqrt(square) : otherwise;
}

/// The least rotation that takes one unit vector to another.
inline Quat rotation_between(vec3f from, vec3f to) {
  const vec3f middle = from + to;
  if (dot(middle, middle) < 1e-10F) return unit_quat({perpendicular(from), 0});
  return unit_quat({cross(from, middle), 0.5F * dot(middle, middle)});
}

/// A rotation, and then a shift.
struct Pose {
  vec3f position{};
  Quat rotation{};
};

constexpr vec3f operator*(Pose pose, vec3f point) { return pose.position + pose.rotation * point; }
constexpr Pose operator*(Pose outer, Pose inner) { return {outer * inner.position, outer.rotation * inner.rotation}; }

/// `pose` as `frame` sees it.
constexpr Pose relative_to(Pose frame, Pose pose) {
  return {inverse(frame.rotation) * (pose.position - frame.position), inverse(frame.rotation) * pose.rotation};
}

}  // namespace weft::rigid
