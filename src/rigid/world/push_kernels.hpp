// What the host has asked of bodies and joints since the last step.
#pragma once

#include "rigid/finiteness.hpp"
#include "rigid/forced_sleep.hpp"
#include "rigid/solver/joint_tracking.hpp"

namespace weft::rigid {

struct Push {
  /// `join` is for a body that has been given a joint. It wakes the body, unless that was just put to sleep.
  enum Kind : u32 { impulse, force, velocity, pose, move, wake, join, sleep, damping, gravity_scale, can_sleep };

  vec3f linear;   ///< It holds the position for `pose` and `move`, and the new values for the last three kinds.
  vec3f angular;  ///< With `is_at_point`, it holds the point where `linear` acts.
  Quat rotation;
  u32 body = 0;
  Kind kind = wake;
  bool32 is_at_point;
  f32 seconds = 0;  ///< The time that a `move` takes.

  /// A kinematic body is active for as long as it moves, so one that is told to stand still disturbs nothing.
  constexpr bool wakes(Motion motion) const {
    return motion != Motion::kinematic || (kind != velocity && kind != move);
  }
};

/// Returns the velocities that take a body to `target` in `seconds`. What is left of the last move is only rounding:
/// up to 2·10⁻⁶ rad, and four units in the last place of a coordinate. That gives no velocity, so the body can rest.
inline Velocity velocity_toward(const Body& body, Pose target, f32 seconds) {
  const Quat turn = target.rotation * inverse(body.rotation);
  const vec3f axis = turn.w < 0 ? -turn.xyz() : turn.xyz();
  const f32 sine = length(axis);
  const vec3f way = target.position - body.position;
  const vec3f rounding = 4.8e-7F * max(abs(target.position), vec3f(length(body.local_center)));
  Velocity motion;
  for (u32 i = 0; i < 3; ++i) motion.linear[i] = abs(way[i]) > rounding[i] + 1e-12F ? way[i] : 0.0F;
  if (sine > 1e-6F) {
    motion.angular = 2 * atan2(sine, abs(turn.w)) / sine * axis;
    motion.linear += target.rotation * body.local_center - body.rotation * body.local_center;
  }
  return {motion.linear / seconds, motion.angular / seconds};
}

struct PushLayout {
  Storage<Push> pushes;  ///< Those of one body are together, in the order of their calls.
  MutStorage<Body> bodies;
  MutStorage<Counters> counters;
};

/// Pushes that would leave a body not finite are left out, and the next step reports the body.
inline void push_body(PushLayout res, Invocation ctx) {
  u32 i = ctx.global_id.x;
  if (i >= res.pushes.size() || (i > 0 && res.pushes[i - 1].body == res.pushes[i].body)) return;
  const u32 index = res.pushes[i].body;
  Body body = res.bodies[index];
  if (body.motion == Motion::absent) return;
  const bool was_finite = is_finite(body);
  for (; i < res.pushes.size() && res.pushes[i].body == index; ++i) {
    const Push push = res.pushes[i];
    const vec3f angular = push.is_at_point ? cross(push.angular - body.center_of_mass(), push.linear) : push.angular;
    if (push.kind == Push::impulse) {
      body.velocity += body.inverse_mass * push.linear;
      body.angular_velocity += body.spin_from(angular);
    } else if (push.kind == Push::force) {
      body.force += push.linear;
      body.torque += angular;
    } else if (push.kind == Push::velocity) {
      body.velocity = push.linear;
      body.angular_velocity = angular;
    } else if (push.kind == Push::pose) {
      body.position = push.linear;
      body.rotation = push.rotation;
    } else if (push.kind == Push::move) {
      const Velocity velocity = velocity_toward(body, {push.linear, push.rotation}, push.seconds);
      body.velocity = velocity.linear;
      body.angular_velocity = velocity.angular;
    } else if (push.kind == Push::damping) {
      body.linear_damping = push.linear.x;
      body.angular_damping = push.linear.y;
    } else if (push.kind == Push::gravity_scale) {
      body.gravity_scale = push.linear.x;
    } else if (push.kind == Push::can_sleep) {
      body.can_sleep = push.linear.x != 0;
    }
    if (push.kind == Push::sleep) {
      put_to_sleep(body);
    } else if (push.wakes(body.motion) && (push.kind != Push::join || !was_put_to_sleep(body))) {
      body.wake();
      body.is_asleep = false;
    }
  }
  if (was_finite && !is_finite(body)) {
    res.counters[0].bad_body.fetch_max(~index);
  } else {
    res.bodies[index] = body;
  }
}

struct DriveChange {
  LimitOrDrive constraint;
  u32 joint = 0;
  u32 index = 0;
};

struct DriveLayout {
  Storage<DriveChange> changes;  ///< Those of one joint are together, as pushes are.
  MutStorage<Joint> joints;
};

/// Returns the drive `old` with the settings of `wanted`.
inline LimitOrDrive changed_drive(LimitOrDrive wanted, const LimitOrDrive& old, const Joint& joint) {
  wanted.axes = old.axes;
  wanted.impulse = old.impulse;
  wanted.spring_error = old.spring_error;
  wanted.twist = old.twist;
  wanted.force = old.force;
  wanted.memory = old.memory;
  if (wanted.has(LimitOrDrive::servo)) {
    wanted = within_limits(wanted, joint);
    // A motor has not counted its turns. A new target begins a new move, perhaps with another payload.
    if (!old.has(LimitOrDrive::servo)) wanted.twist = old.memory.value;
    if (wanted.velocity == 0 && wanted.lower != old.lower) wanted.memory.acceleration = 0;
  }
  if (wanted.flags != old.flags || wanted.lower != old.lower || wanted.velocity != old.velocity ||
      wanted.stiffness != old.stiffness || wanted.damping != old.damping || wanted.max_force != old.max_force ||
      wanted.max_speed != old.max_speed)
    wanted.flags |= LimitOrDrive::wakes;
  return wanted;
}

inline void change_drive(DriveLayout res, Invocation ctx) {
  u32 i = ctx.global_id.x;
  if (i >= res.changes.size() || (i > 0 && res.changes[i - 1].joint == res.changes[i].joint)) return;
  const u32 index = res.changes[i].joint;
  for (; i < res.changes.size() && res.changes[i].joint == index; ++i) {
    LimitOrDrive& drive = res.joints[index].constraints[res.changes[i].index];
    drive = changed_drive(res.changes[i].constraint, drive, res.joints[index]);
  }
}

inline constexpr Compute<push_body, 64> push_bodies;
inline constexpr Compute<change_drive, 64> change_drives;

}  // namespace weft::rigid
