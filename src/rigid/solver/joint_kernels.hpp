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

#include "rigid/solver/joint.hpp"
#include "rigid/solver/joint_rows.hpp"
#include "rigid/solver/servo.hpp"

namespace weft::rigid {

enum class JointPass : u32 { first_warm_start, warm_start, solve, relax };

struct JointLayout {
  Uniform<JointPass> pass;
  Uniform<bool32> is_split;
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<BatchedJoint> batch;
  Storage<SolverPose> poses;
  MutStorage<Joint> joints;
  MutStorage<SolverBody> solver_bodies;
  MutStorage<SplitSums> sums;
};

/// Returns the change of impulse that a spring and a damper ask for. θ is min((2 h ω)², 1) for a spring of angular
/// frequency ω. So a spring that the substep resolves is nearly explicit, and keeps its energy. From h ω = ½ on it is
/// fully implicit, and stays stable.
inline f32 spring_impulse_change(LimitOrDrive constraint, f32 rate, f32 inverse_effective_mass, f32 h) {
  const f32 scale = constraint.has(LimitOrDrive::per_mass) ? 1 / inverse_effective_mass : 1;
  const f32 stiffness = scale * constraint.stiffness;
  const f32 damping = scale * constraint.damping;
  const f32 resistance = h * (damping + min(4 * h * h * stiffness * inverse_effective_mass, 1.0F) * h * stiffness);
  return (h * (damping * constraint.velocity - stiffness * constraint.spring_error) - resistance * rate -
          constraint.impulse) /
         (1 + resistance * inverse_effective_mass);
}

/// Returns the limit or the drive after one pass, with its coordinate at `value`.
inline LimitOrDrive solve_limit_or_drive(LimitOrDrive constraint, f32 value, f32 rate, f32 inverse_effective_mass,
                                         bool relaxes, Softness softness, f32 h) {
  const bool is_two_sided = constraint.lower == constraint.upper;
  const f32 side = value < 0.5F * (constraint.lower + constraint.upper) ? 1 : -1;
  const f32 error = value - (side > 0 ? constraint.lower : constraint.upper);
  if (!relaxes) constraint.spring_error = error;
  f32 change = 0;
  if (!constraint.has(LimitOrDrive::rigid)) {
    change = is_two_sided || side * constraint.spring_error < 0
                 ? spring_impulse_change(constraint, rate, inverse_effective_mass, h)
                 : -constraint.impulse;
  } else if (!is_two_sided && side * error > 0) {
    change = -(rate + error / h) / inverse_effective_mass;
  } else if (constraint.has(LimitOrDrive::servo)) {
    change = (servo_velocity(constraint, value, rate, inverse_effective_mass, h) - rate) / inverse_effective_mass;
  } else if (relaxes || constraint.has(LimitOrDrive::drives)) {
    change = (constraint.velocity - rate) / inverse_effective_mass;
  } else {
    change =
        -((rate + softness.bias_rate * error) / inverse_effective_mass + softness.compliance * constraint.impulse) /
        (1 + softness.compliance);
  }
  const f32 max_impulse = h * constraint.max_force;
  constraint.impulse = clamp(constraint.impulse + change, is_two_sided || side < 0 ? -max_impulse : 0,
                             is_two_sided || side > 0 ? max_impulse : 0);
  constraint.force = constraint.impulse / h;
  return constraint;
}

struct JointEnd {
  SolverBody solver_body;
  Quat rotation;  ///< The rotation of the joint's frame, in the world.
  vec3f center;
  vec3f lever_arm;
};

inline JointEnd end_of(const JointLayout& res, u32 body, Pose frame) {
  if (body == none) return {{}, frame.rotation, frame.position, {}};
  const SolverPose pose = res.poses[body];
  return {res.solver_bodies[body], pose.rotation * frame.rotation, pose.center, pose.rotation * frame.position};
}

inline void store_end(const JointLayout& res, u32 body, const SolverBody& before, Velocity after, f32 split_count) {
  if (!before.inverse_mass.is_simulated) return;
  if (*res.is_split) return add_change(res.sums[body], after - before.velocity, split_count);
  res.solver_bodies[body].velocity = after;
  res.solver_bodies[body].without_contacts = after - (before.velocity - before.without_contacts);
}

inline void solve_joint(JointLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.batch.size() || res.counts[0].is_running == 0) return;
  const BatchedJoint batched = res.batch[ctx.global_id.x];
  Joint& joint = res.joints[batched.joint];
  const JointEnd a = end_of(res, joint.a, joint.frame_a);
  const JointEnd b = end_of(res, joint.b, joint.frame_b);
  if (joint.condition != Joint::intact ||
      (!a.solver_body.inverse_mass.is_simulated && !b.solver_body.inverse_mass.is_simulated))
    return;

  const bool warm_starts = *res.pass <= JointPass::warm_start;
  const bool relaxes = *res.pass == JointPass::relax;
  const f32 warm_start_scale = *res.pass == JointPass::first_warm_start ? res.step->warm_start_scale : 1;
  const f32 h = res.step->substep;
  const Softness softness = relaxes ? Softness() : res.step->joint;
  const vec3f offset = (b.center - a.center) + (b.solver_body.displacement.linear - a.solver_body.displacement.linear) +
                       (b.lever_arm - a.lever_arm);
  const JointFrames frames{a.lever_arm + offset, b.lever_arm, offset, a.rotation, inverse(a.rotation) * b.rotation};
  BodyPair bodies =
      BodyPair{a.solver_body.velocity, b.solver_body.velocity, a.solver_body.inverse_mass, b.solver_body.inverse_mass}
          .split({batched.split_a, batched.split_b});

  LockedAxes locks{};
  LockValues impulses{};
  LockValues changes{};
  WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
    const JointCoordinate lock =
        (joint.locks >> i & 1) != 0 ? frames.lock(i, (joint.locks & 7) == 7) : JointCoordinate();
    locks.rows[i] = lock.row;
    impulses[i] = warm_start_scale *
                  (i < 3 ? dot(lock.row.linear, joint.linear_impulse) : dot(lock.row.angular_b, joint.angular_impulse));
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
    // A motor does not count its whole turns, because a growing angle would only lose precision.
    constraint.twist = constraint.has(LimitOrDrive::drives) && constraint.stiffness == 0 ? 0 : coordinate.value;
    if (warm_starts) {
      constraint.impulse *= warm_start_scale;
      bodies.apply_impulse(coordinate.row, constraint.impulse);
    } else {
      LockValues reactions{};
      WEFT_UNROLL for (u32 i = 0; i < 6; ++i) reactions[i] =
          -bodies.inverse_effective_mass(locks.rows[i], coordinate.row);
      reactions = locks.solve(reactions);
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
  if (relaxes) {
    const vec3f force = (linear + joint.linear_impulse) / h;
    const vec3f torque = (angular + joint.angular_impulse) / h;
    joint.force = force;
    joint.torque = torque;
    if (length(force) > joint.breaking_force || length(torque) > joint.breaking_torque)
      joint.condition = Joint::breaking;
  }
  store_end(res, joint.a, a.solver_body, bodies.a, batched.split_a);
  store_end(res, joint.b, b.solver_body, bodies.b, batched.split_b);
}

inline constexpr Compute<solve_joint, 64> solve_joints;

}  // namespace weft::rigid
