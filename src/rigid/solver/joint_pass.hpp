// What the batches' passes over joints and over couplings share. joint_kernels.hpp has the symbols.
#pragma once

#include "rigid/solver/joint_ends.hpp"
#include "rigid/solver/servo.hpp"

namespace weft::rigid {

enum class JointPass : u32 { warm_start, solve, relax };

struct JointPassLayout {
  Uniform<JointPass> pass;
  Uniform<u32> substep;
  Uniform<bool32> is_split;
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<SolverPose> poses;
  MutStorage<Joint> joints;
  MutStorage<SolverBody> solver_bodies;
  MutStorage<SplitSums> sums;
};

inline f32 spring_impulse_change(LimitOrDrive constraint, f32 rate, f32 inverse_effective_mass, f32 h) {
  const SpringLaw law = spring_law(constraint, inverse_effective_mass, h);
  return (law.impulse_at_rest - law.resistance * rate - constraint.impulse) /
         (1 + law.resistance * inverse_effective_mass);
}

/// Returns the limit or the drive after one pass, with its coordinate at `value`.
inline LimitOrDrive solve_limit_or_drive(LimitOrDrive constraint, f32 value, f32 rate, f32 inverse_effective_mass,
                                         bool relaxes, Softness softness, f32 h) {
  const auto [error, side, least_impulse, greatest_impulse, is_two_sided] = limit_state(constraint, value, h);
  if (!relaxes) constraint.spring_error = error;
  f32 change = 0;
  if (!constraint.has(LimitOrDrive::rigid)) {
    change = is_two_sided || side * constraint.spring_error < 0
                 ? spring_impulse_change(constraint, rate, inverse_effective_mass, h)
                 : -constraint.impulse;
  } else if (!is_two_sided && side * error > 0) {
    change = -(rate + error / h) / inverse_effective_mass;
  } else if (constraint.has(LimitOrDrive::servo)) {
    change = (servo_velocity(constraint, value, inverse_effective_mass, h) - rate) / inverse_effective_mass;
  } else if (relaxes || constraint.has(LimitOrDrive::drives)) {
    change = (constraint.velocity - rate) / inverse_effective_mass;
  } else {
    change =
        -((rate + softness.bias_rate * error) / inverse_effective_mass + softness.compliance * constraint.impulse) /
        (1 + softness.compliance);
  }
  constraint.impulse = clamp(constraint.impulse + change, least_impulse, greatest_impulse);
  constraint.force = constraint.impulse / h;
  return constraint;
}

inline void store_end(const JointPassLayout& res, u32 body, const SolverBody& before, Velocity after, f32 split_count) {
  if (!before.is_simulated()) return;
  if (*res.is_split) return add_change(res.sums[body], after - before.velocity, split_count);
  res.solver_bodies[body].velocity = after;
  res.solver_bodies[body].without_contacts = after - (before.velocity - before.without_contacts);
}

}  // namespace weft::rigid
