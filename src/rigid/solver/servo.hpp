// A servo is a rigid motor whose velocity comes from its distance to the target.
//
//   e    the distance to the target         b    the deceleration at which it plans to brake
//   u    the target's own velocity          τ    its reaction time
//   F    its greatest force                 K    the inverse effective mass of its coordinate
//
// It closes at the speed v from which it could still stop at the target, if it began to brake a time τ later:
//
//   e = v τ + v² / 2b        so        v = 2e / (τ + √(τ² + 2e / b))
//
// Far from the target that is braking at b, and near it an exponential approach, which never crosses.
//
// K knows only the joint's own two bodies, and not the rest of an arm, a payload or their weight. So b also goes by
// what the servo has met (`ServoMemory`). One that gains its speed in too few steps to measure that can also lose it
// within τ.
#pragma once

#include "rigid/solver/joint.hpp"

namespace weft::rigid {

/// A servo's shortest reaction time, in steps. It measures a moving target once in a step, and with less than one step
/// it would correct too much.
inline constexpr f32 reaction_steps = 1.5F;

/// It plans to brake with this share of the force that its load leaves it. The rest is for what it has not measured.
inline constexpr f32 braking_share = 0.5F;

/// Returns the inverse mass that a servo has shown under its greatest force, or 0 if it has not needed that force.
inline f32 measured_inverse_mass(const LimitOrDrive& servo) {
  const f32 acceleration = servo.memory.acceleration;
  const f32 spare_force = servo.max_force - sign(acceleration) * servo.memory.load;
  return spare_force > 0 ? abs(acceleration) / spare_force : 0.0F;
}

/// Returns 1 / b. Whatever a servo has measured, it plans with at least 10⁻³ of K and 2% of F, and so always moves on.
inline f32 inverse_braking(const LimitOrDrive& servo, f32 error, f32 inverse_effective_mass) {
  const f32 measured = measured_inverse_mass(servo);
  const f32 inverse_mass =
      measured > 0 ? clamp(measured, 1e-3F * inverse_effective_mass, inverse_effective_mass) : inverse_effective_mass;
  const f32 force = max(servo.max_force + min(sign(error) * servo.memory.load, 0.0F), 0.02F * servo.max_force);
  return 1 / max(braking_share * inverse_mass * force, 1e-15F);
}

/// Returns the velocity that a servo holds in a substep of length `h`, with its coordinate at `value`.
inline f32 servo_velocity(const LimitOrDrive& servo, f32 value, f32 inverse_effective_mass, f32 h) {
  // A target that moves is known where the step began, so the error is that of the same moment. It can be corrected
  // only once the length of a step is known.
  const bool is_new = servo.memory.reaction_time == 0;
  const f32 tracking_error = is_new ? 0.0F : servo.lower - servo.memory.value;
  const f32 error = servo.velocity != 0 ? tracking_error : servo.lower - value;
  // A quarter of the error in a substep is about what a rigid limit takes.
  const f32 reaction = max(is_new ? reaction_steps / 60 : servo.memory.reaction_time, 4 * h);
  const f32 braking =
      servo.max_force < large_float ? 2 * abs(error) * inverse_braking(servo, error, inverse_effective_mass) : 0.0F;
  return clamp(servo.velocity + 2 * error / (reaction + sqrt(reaction * reaction + braking)), -servo.max_speed,
               servo.max_speed);
}

}  // namespace weft::rigid
