// A collider that moves and turns at constant rates through an interval of time.
#pragma once

#include "rigid/collision/shape_pair.hpp"
#include "rigid/rotation.hpp"

namespace weft::rigid {

/// Returns the radius at which a rotation about the centre of mass moves the collider's surface. Turning a sphere about
/// its own centre moves nothing, so round parts do not count.
inline f32 swing_radius(Geometry shape, f32 offset) {
  if (shape.type == ShapeType::sphere) return offset;
  return offset + (shape.type == ShapeType::capsule ? shape.size.y : shape.outer_radius());
}

struct ColliderSweep {
  Geometry geometry;
  Pose pose;        ///< The collider's pose at the start.
  vec3f lever_arm;  ///< From its body's centre of mass to its own origin.
  vec3f path;       ///< The displacement of that centre of mass.
  vec3f turn;       ///< The body's rotation about it, as an axis times an angle.

  /// Returns the collider as it has turned after `fraction` of the interval, with its body still at the start.
  ColliderSweep turned(f32 fraction) const {
    const Quat rotation = rotation_through(fraction * turn);
    const vec3f arm = rotation * lever_arm;
    return {geometry, {pose.position + (arm - lever_arm), rotation * pose.rotation}, arm, path, turn};
  }

  vec3f center() const { return pose.position - lever_arm; }

  /// Returns the farthest that the rotation can move its surface along the unit vector `direction`.
  f32 swing_along(vec3f direction) const {
    return length(cross(turn, direction)) * swing_radius(geometry, length(lever_arm));
  }
};

inline ShapePair make_shape_pair(const ColliderSweep& a, const ColliderSweep& b) {
  return make_shape_pair(a.geometry, a.pose, b.geometry, b.pose, a.path - b.path);
}

/// Returns the most by which a separation along `normal`, which is in the pair's frame, can close in the interval.
inline f32 closing_bound(const ColliderSweep& a, const ColliderSweep& b, const ShapePair& shapes, vec3f normal) {
  const vec3f direction = shapes.frame.rotation * normal;
  return a.swing_along(direction) + b.swing_along(direction) - dot(normal, shapes.path);
}

}  // namespace weft::rigid
