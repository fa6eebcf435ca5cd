// Joints in the soft step of Catto, "Solver2D" (2024). solver_body.hpp defines J, V and K, and joint_rows.hpp the rows.
//
//   C    the error of a row's coordinate        h       the length of a substep
//   v    its rate, J V                          β, c    the bias rate and the compliance of the joints' `Softness`
//   λ    its impulse in this substep            k, d    a spring's stiffness and damping, with a target velocity u
//
// The locked axes are solved together as one block, in which K is a 6 × 6 matrix. A rigid limit that has been reached
// is the same with one row. In the relaxing pass β and c are 0.
//
//   Δλ = −(K⁻¹ (v + β C) + c λ) / (1 + c)                   locked axes, and a limit that has been reached
//   Δλ = −(v + C / h) / K                                   a limit that has not, so that it may close and no more
//   Δλ = (u − v) / K                                        a motor, and a servo with the u of servo.hpp
//   Δλ = (h (d u − k C) − R v − λ) / (1 + R K)              a spring and a damper, where R = h (d + θ h k)
//
// λ is then clamped to the limit's side, and to h times the greatest force.
//
// Each limit and drive acts along J′ = J − K_JL K_LL⁻¹ J_L, where L stands for the locked rows. That is its own row
// plus the reactions which keep the locked axes still. So a motor feels the whole inertia of a long arm, and converges
// in one pass.
#pragma once

#include "rigid/solver/joint_pass.hpp"

namespace weft::rigid {

struct JointLayout {
  JointPassLayout common;
  Storage<BatchedJoint> batch;
};

/// Applies dry friction along the free axes. In a warm start it applies the last impulses, times `scale`.
inline void solve_joint_friction(Joint& joint, const JointFrames& frames, BodyPair& bodies, bool warm_starts, f32 scale,
                                 f32 h) {
  if (joint.friction_force + joint.friction_torque == 0) return;
  const vec3f slid = scale * vec3f(joint.sliding_impulse);
  const vec3f turned = scale * vec3f(joint.turning_impulse);
  vec3f sliding = slid;
  vec3f turning = turned;
  if (!warm_starts) {
    f32 inverse_mass = 0;
    vec3f velocity;
    WEFT_UNROLL for (u32 i = 0; i < 3; ++i) {
      const JacobianRow row = frames.translation_along(mat3x3f::identity()[i]).row;
      inverse_mass += bodies.inverse_effective_mass(row, row);
      velocity[i] = bodies.relative_velocity(row);
    }
    sliding -= inverse_or_zero(inverse_mass) * velocity;
    turning += bodies.stopping_angular_impulse(bodies.b.angular - bodies.a.angular);
  }
  sliding = limited(frames.free_part(sliding, joint.locks), h * joint.friction_force);
  turning = limited(frames.free_part(turning, joint.locks >> 3), h * joint.friction_torque);
  const vec3f torque = warm_starts ? turning : turning - turned;
  bodies.apply_impulse(frames.translation_along(warm_starts ? sliding : sliding - slid).row, 1);
  bodies.apply_impulse({{}, torque, torque}, 1);
  joint.sliding_impulse = sliding;
  joint.turning_impulse = turning;
}

inline void solve_joint(JointLayout layout, Invocation ctx) {
  const JointPassLayout& res = layout.common;
  if (ctx.global_id.x >= layout.batch.size() || res.counts[0].is_running == 0) return;
  const BatchedJoint batched = layout.batch[ctx.global_id.x];
  Joint& joint = res.joints[batched.joint];
  const JointEnd a = end_of(res.solver_bodies, res.poses, joint.a, joint.frame_a);
  const JointEnd b = end_of(res.solver_bodies, res.poses, joint.b, joint.frame_b);
  BodyPair bodies =
      BodyPair{a.solver_body.velocity, b.solver_body.velocity, a.solver_body.inverse_mass, b.solver_body.inverse_mass}
          .split({batched.split_a, batched.split_b});
  const Substep substep = substep_of(*res.step, bodies.refinement(), *res.substep);
  if (joint.condition != Joint::intact || !substep.exists || a.pose.has(SolverPose::direct) ||
      b.pose.has(SolverPose::direct))
    return;

  const bool warm_starts = *res.pass == JointPass::warm_start;
  const bool relaxes = *res.pass == JointPass::relax;
  const f32 scale = warm_starts && *res.substep == 0 ? warm_start_scale(a.pose, b.pose) : 1;
  const f32 h = substep.seconds;
  const Softness softness = relaxes ? Softness() : res.step->joint.refined(bodies.refinement());
  const JointFrames frames = frames_at(a, b, relaxes ? substep.end : substep.begin);
  solve_joint_friction(joint, frames, bodies, warm_starts, scale, h);

  LockedAxes locks{};
  LockValues impulses{};
  LockValues changes{};
  WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
    const JointCoordinate lock =
        (joint.locks >> i & 1) != 0 ? frames.lock(i, (joint.locks & 7) == 7) : JointCoordinate();
    locks.rows[i] = lock.row;
    impulses[i] =
        scale * (i < 3 ? dot(lock.row.linear, joint.linear_impulse) : dot(lock.row.angular_b, joint.angular_impulse));
    changes[i] = -bodies.relative_velocity(lock.row) - softness.bias_rate * lock.value;
  }
  if (warm_starts) {
    changes = impulses;
  } else {
    locks.factor(bodies);
    changes = locks.solve(changes);
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      changes[i] = (changes[i] - softness.compliance * impulses[i]) / (1 + softness.compliance);
      impulses[i] += changes[i];
    }
  }
  bodies.apply_impulse(locks.added_to({}, changes), 1);

  vec3f linear;
  vec3f angular;
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    LimitOrDrive constraint = joint.constraints[r];
    if ((constraint.axes & ~joint.locks) == 0) continue;
    const JointCoordinate coordinate = frames.measure(constraint.axes, constraint.twist);
    constraint.twist = kept_twist(constraint, coordinate.value);
    if (warm_starts) {
      constraint.impulse *= scale;
      bodies.apply_impulse(coordinate.row, constraint.impulse);
    } else {
      const LockValues reactions = locks.reactions_to(bodies, coordinate.row);
      const JacobianRow row = locks.added_to(coordinate.row, reactions);
      const f32 inverse_effective_mass = bodies.inverse_effective_mass(row, row);
      const f32 before = constraint.impulse;
      // If the locked axes already hold this coordinate, K′ is only rounding, and dividing by it would give a huge
      // impulse.
      if (inverse_effective_mass > 1e-9F * bodies.inverse_effective_mass(coordinate.row, coordinate.row) + 1e-30F)
        constraint = solve_limit_or_drive(constraint, coordinate.value, bodies.relative_velocity(coordinate.row),
                                          inverse_effective_mass, relaxes, softness, h);
      bodies.apply_impulse(row, constraint.impulse - before);
      WEFT_UNROLL for (u32 i = 0; i < 6; ++i) impulses[i] += (constraint.impulse - before) * reactions[i];
    }
    joint.constraints[r] = constraint;
    linear += constraint.impulse * coordinate.row.linear;
    if (constraint.axes >= 8) angular += constraint.impulse * coordinate.row.angular_b;
  }

  joint.linear_impulse = locks.added_to({}, impulses).linear;
  joint.angular_impulse = locks.added_to({}, {0, 0, 0, impulses[3], impulses[4], impulses[5]}).angular_b;
  joint.peak_force = 0;
  if (relaxes) record_load(joint, linear, angular, h);
  store_end(res, joint.a, a.solver_body, bodies.a, batched.split_a);
  store_end(res, joint.b, b.solver_body, bodies.b, batched.split_b);
}

inline constexpr Compute<solve_joint, 64> solve_joints;

}  // namespace weft::rigid
