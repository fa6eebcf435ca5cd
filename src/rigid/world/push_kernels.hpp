// What the host has asked of bodies and joints since the last step.
#pragma once

#include "rigid/finiteness.hpp"
#include "rigid/forced_sleep.hpp"
#include "rigid/solver/joint.hpp"

namespace weft::rigid {

struct Push {
  /// `join` is for a body that has been given a joint. It wakes the body, unless that was just put to sleep.
  enum Kind : u32 { impulse, force, velocity, pose, wake, join, sleep, damping, gravity_scale, can_sleep };

  vec3f linear;   ///< It holds the position for `pose`, and the new values for the last three kinds.
  vec3f angular;  ///< With `is_at_point`, it holds the point where `linear` acts.
  Quat rotation;
  u32 body = 0;
  Kind kind = wake;
  bool32 is_at_point;
};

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
    } else if (push.kind != Push::join || !was_put_to_sleep(body)) {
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

inline void change_drive(DriveLayout res, Invocation ctx) {
  u32 i = ctx.global_id.x;
  if (i >= res.changes.size() || (i > 0 && res.changes[i - 1].joint == res.changes[i].joint)) return;
  const u32 index = res.changes[i].joint;
  for (; i < res.changes.size() && res.changes[i].joint == index; ++i) {
    LimitOrDrive constraint = res.changes[i].constraint;
    LimitOrDrive& old = res.joints[index].constraints[res.changes[i].index];
    constraint.axes = old.axes;
    constraint.impulse = old.impulse;
    constraint.twist = old.twist;
    old = constraint;
  }
}

inline constexpr Compute<push_body, 64> push_bodies;
inline constexpr Compute<change_drive, 64> change_drives;

}  // namespace weft::rigid
