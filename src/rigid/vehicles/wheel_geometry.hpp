// Where a wheel is. It is a thin disc that slides along the chassis's up axis, and that its steering turns about it.
#pragma once

#include "rigid/vehicles/vehicle_data.hpp"

namespace weft::rigid {

/// Ground that is steeper than this cosine, 72° to the chassis, is a wall and carries no wheel.
inline constexpr f32 least_wheel_cosine = 0.3F;

/// Returns a control within its ranges.
inline VehicleControl within_ranges(VehicleControl control, const Vehicle& vehicle) {
  const vec3f given(control.throttle, control.brake, control.steer);
  const vec3f safe = clamp(select(vec3f(), given, isfinite(given)), vec3f(-1, 0, -max_steer), vec3f(1, 1, max_steer));
  return {
      safe.x, safe.y, safe.z,
      control.gear == automatic_gear ? automatic_gear : clamp(control.gear, -1, static_cast<i32>(vehicle.gear_count))};
}

/// Ackermann's condition: all axles point at one centre, which is L / tan δ beside the axle that does not steer.
inline f32 steer_angle_of(const Vehicle& vehicle, const Wheel& wheel, f32 steer) {
  if (!wheel.steers || steer == 0) return 0;
  const f32 curvature = tan(steer) / vehicle.wheelbase;
  return atan2(curvature * wheel.ahead, 1 - curvature * wheel.aside);
}

/// A wheel's axes in the world, and its mount from the chassis's centre of mass.
struct WheelFrame {
  vec3f mount;
  vec3f up;
  vec3f heading;
  vec3f axle;  ///< It points to the left.

  /// Returns the unit vector from the centre to the point of the rim that is deepest along `-normal`.
  vec3f toward_ground(vec3f normal) const { return -normalize_or(normal - dot(normal, axle) * axle, up); }
  f32 cosine_to(vec3f normal) const { return max(dot(normal, up), least_wheel_cosine); }

  /// Returns how far below its mount the wheel touches a plane.
  f32 length_to(vec3f point, vec3f normal, f32 radius) const {
    return dot(mount + radius * toward_ground(normal) - point, normal) / cosine_to(normal);
  }
};

inline WheelFrame wheel_frame(const Vehicle& vehicle, const Wheel& wheel, f32 steer, const Body& chassis,
                              Quat rotation) {
  const vec3f up = rotation * vec3f(vehicle.up);
  const vec3f heading = rotation * (rotation_through(steer * vec3f(vehicle.up)) * vec3f(vehicle.forward));
  return {rotation * (vec3f(wheel.mount) - chassis.local_center), up, heading, cross(up, heading)};
}

/// A wheel on its ground, part of the way through a step. Points are from the chassis's centre of mass at that time.
struct WheelContact {
  WheelFrame frame;
  mat3x3f axes;  ///< Forward, to the left, and the ground's normal.
  vec3f point;
  vec3f ground_center;
  f32 length = 0;
};

struct SolverBodies {
  Storage<SolverBody> states;
  Storage<SolverPose> poses;
};

/// `fraction` is the part of the step that the chassis's island has come to.
inline WheelContact wheel_contact(const SolverBodies& solver, const Vehicle& vehicle, const Wheel& wheel,
                                  const WheelCast& cast, const Body& chassis, f32 fraction) {
  const SolverPose& pose = solver.poses[vehicle.body];
  const SolverBody& own = solver.states[vehicle.body];
  WheelContact contact{.frame = wheel_frame(vehicle, wheel, cast.steer, chassis, rotation_at(own, pose, fraction)),
                       .length = 2 * wheel.travel};
  if (cast.ground == none) return contact;
  const Velocity moved = solver.states[cast.ground].displacement_at(fraction);
  const vec3f start_center = vec3f(solver.poses[cast.ground].center) - vec3f(pose.center);
  const vec3f shift = moved.linear - own.displacement_at(fraction).linear;
  vec3f point = vec3f(cast.point) + shift;
  vec3f normal = cast.normal;
  if (moved.angular != vec3f()) {
    const Quat turn = rotation_through(moved.angular);
    point = start_center + shift + turn * (vec3f(cast.point) - start_center);
    normal = turn * normal;
  }
  const WheelFrame frame = contact.frame;
  const vec3f forward = normalize_or(cross(frame.axle, normal), frame.heading);
  contact.axes = {forward, cross(normal, forward), normal};
  contact.length = frame.length_to(point, normal, wheel.radius);
  contact.point = frame.mount - contact.length * frame.up + wheel.radius * frame.toward_ground(normal);
  contact.ground_center = start_center + shift;
  return contact;
}

/// Returns the rotation that shows a wheel, whose own y is its axle.
inline Quat wheel_rotation(const Vehicle& vehicle, const Wheel& wheel, Quat chassis) {
  const vec3f axle(0, 1, 0);
  return unit_quat((chassis * rotation_through(wheel.steer * vec3f(vehicle.up)) *
                    rotation_between(axle, vehicle.left()) * rotation_through(wheel.angle * axle))
                       .xyzw());
}

}  // namespace weft::rigid
