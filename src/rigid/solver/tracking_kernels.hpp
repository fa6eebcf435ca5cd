// After the solver, each joint counts its whole turns, and each servo notes how the step went and moves its target on.
#pragma once

#include "rigid/solver/joint_tracking.hpp"

namespace weft::rigid {

struct TrackingLayout {
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<Body> bodies;
  Storage<SolverBody> solver_bodies;
  MutStorage<Joint> joints;
};

/// Returns the least change of a coordinate that is more than rounding: about eight units in its last place near 1.
inline f32 least_move(f32 value) { return 1e-6F * (1 + abs(value)); }

/// Returns a drive's reaction time after a step that has left its coordinate at `value`. A servo that swings through
/// a still target is too quick for what it moves, or for a solver that needs many substeps to stop a long arm. So each
/// crossing doubles the time, up to 0.2 s, and it then falls back over about ten seconds.
inline f32 next_reaction_time(const LimitOrDrive& drive, f32 value, f32 seconds) {
  const f32 before = drive.memory.value;
  const bool has_crossed = drive.has(LimitOrDrive::servo) && drive.velocity == 0 &&
                           abs(before - drive.lower) > least_move(value) &&
                           sign(drive.lower - before) * (value - drive.lower) > least_move(value);
  const f32 time = drive.memory.reaction_time;
  return max(min(has_crossed ? 2 * time : (1 - 0.1F * seconds) * time, 0.2F), reaction_steps * seconds);
}

/// Returns a servo after a step that has left its coordinate at `value` and `rate`. It learns only from a step that
/// began and ended with the same force, to 2% of the greatest: its load if it cruised or stood, and its acceleration if
/// it gave all that it has.
inline LimitOrDrive observed(LimitOrDrive servo, f32 value, f32 rate, f32 seconds) {
  const ServoMemory before = servo.memory;
  const f32 way = sign(servo.lower - value);
  const f32 tolerance = least_move(value);
  const bool moves = abs(value - before.value) > tolerance;
  if (way * (value - before.value) > tolerance || way * rate > 0.5F * servo.max_speed)
    servo.flags |= LimitOrDrive::wakes;

  if (servo.max_force == large_float || abs(servo.force - before.force) > 0.02F * servo.max_force) return servo;
  if (abs(servo.force) < 0.98F * servo.max_force) {
    if (!moves || min(way * rate, way * before.rate) > 0.99F * servo.max_speed) servo.memory.load = servo.force;
  } else if (!moves) {
    servo.memory.acceleration = 0;
  } else if (servo.force * (rate - before.rate) > 0) {
    // What it has run into is no part of its mass, so the quickest step of a move counts.
    const f32 known = measured_inverse_mass(servo);
    servo.memory.acceleration = (rate - before.rate) / seconds;
    if (measured_inverse_mass(servo) < known) servo.memory.acceleration = before.acceleration;
  }
  return servo;
}

inline void track_joint(TrackingLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.counts[0].is_running == 0 || res.joints[i].condition != Joint::intact) return;
  Joint& joint = res.joints[i];
  Body a;
  Body b;
  Velocity moved_a;
  Velocity moved_b;
  if (joint.a != none) {
    a = res.bodies[joint.a];
    moved_a = res.solver_bodies[joint.a].displacement;
  }
  if (joint.b != none) {
    b = res.bodies[joint.b];
    moved_b = res.solver_bodies[joint.b].displacement;
  }
  const JointFrames frames = frames_between(joint.frame_a, joint.frame_b, a, b);

  // A fast wheel makes several turns in a step. The integral of its spin tells how many.
  for (u32 axis = 0; axis < 3; ++axis) {
    if (!counts_turns(joint, 8U << axis)) continue;
    const JointCoordinate twist = frames.measure(8U << axis, 0);
    const f32 expected = joint.twists[axis] + jacobian_times(twist.row, moved_a, moved_b);
    joint.turns[axis] += round_even((expected - twist.value) / whole_turn);
    joint.twists[axis] = twist.value;
  }

  const f32 seconds = res.step->seconds;
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    LimitOrDrive drive = joint.constraints[r];
    if (!drive.has(LimitOrDrive::drives)) continue;
    const JointCoordinate coordinate = counted_coordinate(frames, drive.axes, joint.twists, joint.turns);
    const f32 rate = rate_along(coordinate.row, a, b);
    drive.flags &= ~LimitOrDrive::wakes;
    drive.memory.reaction_time = next_reaction_time(drive, coordinate.value, seconds);
    if (drive.has(LimitOrDrive::servo)) {
      drive = observed(drive, coordinate.value, rate, seconds);
      drive.lower += seconds * drive.velocity;
      drive = within_limits(drive, joint);
    }
    drive.memory.value = coordinate.value;
    drive.memory.rate = rate;
    drive.memory.force = drive.force;
    joint.constraints[r] = drive;
  }
}

inline constexpr Compute<track_joint, 64> track_joints;

}  // namespace weft::rigid
