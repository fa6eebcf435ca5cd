// What a joint remembers from one step to the next, beside its impulses: its whole turns, and what its servos have met.
// The host and the kernels both use this.
#pragma once

#include "rigid/solver/joint_ends.hpp"
#include "rigid/solver/servo.hpp"

namespace weft::rigid {

inline f32 rate_along(JacobianRow row, const Body& a, const Body& b) {
  return jacobian_times(row, {a.velocity, a.angular_velocity}, {b.velocity, b.angular_velocity});
}

constexpr bool is_twist(u32 axes) { return axes == 8 || axes == 16 || axes == 32; }

/// Returns whether the twist about one axis counts whole turns. Where several rotations are free, a path around the
/// sphere can add a turn that no axis has made, so only those count that have a limit or a drive.
inline bool counts_turns(const Joint& joint, u32 axes) {
  bool counts = (~joint.locks & 56) == axes;
  for (u32 r = 0; r < joint.constraint_count; ++r) counts = counts || joint.constraints[r].axes == axes;
  return counts;
}

/// Returns the coordinate for a set of `Axes`. A twist has its whole turns.
inline JointCoordinate counted_coordinate(const JointFrames& frames, u32 axes, vec3f twists, vec3f turns) {
  if (!is_twist(axes)) return frames.measure(axes, 0);
  const JointCoordinate twist = frames.measure(axes, twists[axes >> 4]);
  return {twist.row, twist.value + whole_turn * turns[axes >> 4]};
}

/// Returns a servo with its target within the joint's rigid limits, which it would else fight with all its force.
inline LimitOrDrive within_limits(LimitOrDrive servo, const Joint& joint) {
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    const LimitOrDrive& limit = joint.constraints[r];
    if (limit.axes != servo.axes || limit.has(LimitOrDrive::drives) || !limit.has(LimitOrDrive::rigid)) continue;
    const bool leaves = servo.velocity > 0 ? servo.lower >= limit.upper : servo.lower <= limit.lower;
    if (leaves || servo.lower < limit.lower || servo.lower > limit.upper) servo.velocity = 0;
    servo.lower = clamp(servo.lower, limit.lower, limit.upper);
  }
  servo.upper = servo.lower;
  return servo;
}

/// Sets a joint's memory from its bodies as they are. Each twist starts in the turn that its limits and springs have.
inline void begin_tracking(Joint& joint, const Body& a, const Body& b) {
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    const LimitOrDrive& constraint = joint.constraints[r];
    if (is_twist(constraint.axes) && constraint.twist != 0) joint.twists[constraint.axes >> 4] = constraint.twist;
  }
  const JointFrames frames = frames_between(joint.frame_a, joint.frame_b, a, b);
  for (u32 i = 0; i < 3; ++i) joint.twists[i] = frames.measure(8U << i, joint.twists[i]).value;
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    LimitOrDrive& constraint = joint.constraints[r];
    const JointCoordinate coordinate = counted_coordinate(frames, constraint.axes, joint.twists, joint.turns);
    constraint.memory = {.value = coordinate.value, .rate = rate_along(coordinate.row, a, b)};
    if (!constraint.has(LimitOrDrive::servo)) continue;
    constraint.twist = coordinate.value;
    constraint = within_limits(constraint, joint);
  }
}

}  // namespace weft::rigid
