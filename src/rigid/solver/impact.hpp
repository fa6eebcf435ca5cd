// Impacts within a substep. A point that arrives at the time τ of the substep bounces then: the velocities that the
// bodies have at τ are reflected, and the displacements are set back by Δv τ, so that moving at the new velocity for
// the whole substep ends at the right place.
//
// A reflection is (1 + e) times the impulse that would just stop the approach, as in Poisson's law. That impulse is a
// projection in the metric of the masses, so with a restitution e of at most 1 no reflection can add energy.
#pragma once

#include "rigid/sleep.hpp"
#include "rigid/solver/contact_rows.hpp"

namespace weft::rigid {

/// A body's motion through a substep if nothing stops it.
struct FreeMotion {
  Velocity displacement;
  Velocity velocity;  ///< These two are at the start of the substep.
  vec3f acceleration;

  FreeMotion(const SolverBody& body, const SolverPose& pose, const Substep& substep)
      : displacement(body.displacement_at(substep.begin)),
        velocity(starting_velocity(body, pose, substep.seconds)),
        acceleration(pose.has(SolverPose::supported) ? vec3f() : vec3f(pose.acceleration)) {
    // The solver's velocity is that of half a substep earlier.
    velocity.linear += 0.5F * substep.seconds * acceleration;
  }

  Velocity velocity_at(f32 time) const { return {velocity.linear + time * acceleration, velocity.angular}; }
};

/// The separation of a point over the time of a substep.
struct Approach {
  f32 separation = 0;
  f32 speed = 0;
  f32 pull = 0;

  Approach(JacobianRow row, f32 gap, const FreeMotion& a, const FreeMotion& b)
      : separation(gap + jacobian_times(row, a.displacement, b.displacement)),
        speed(-jacobian_times(row, a.velocity, b.velocity)),
        pull(dot(row.linear, a.acceleration - b.acceleration)) {}

  f32 separation_at(f32 time) const { return separation - time * (speed + 0.5F * time * pull); }
  f32 speed_at(f32 time) const { return speed + time * pull; }

  /// Returns the first time from `now` on at which it arrives faster than `threshold`, or `large_float`.
  f32 arrival(f32 now, f32 threshold) const {
    const f32 distance = max(separation_at(now), 0.0F);
    const f32 square = speed_at(now) * speed_at(now) + 2 * pull * distance;
    if (speed_at(now) <= 0 || square <= threshold * threshold) return large_float;
    return now + 2 * distance / (speed_at(now) + sqrt(square));
  }
};

/// Points that are within this many inner radii of touching when another arrives take part in its impact. So a box that
/// lands flat leaves without a spin.
inline constexpr f32 impact_window = 0.005F;

/// The solver must not stop a point that is about to bounce, whatever the rounding. So one that arrives within this
/// many substeps bounces in the present one.
inline constexpr f32 impact_horizon = 1.01F;

/// Returns the speed below which a contact does not bounce. A resting body closes at up to a step's fall, and one under
/// `load`, which is the impulse of its last substep times K, jitters at a few times that.
inline f32 bounce_threshold(const StepParams& step, vec3f normal, const SolverPose& a, const SolverPose& b, f32 load,
                            f32 h) {
  const f32 pull = max(abs(dot(normal, vec3f(a.acceleration))), abs(dot(normal, vec3f(b.acceleration))));
  return 0.5F * resting_speed(min(a.size, b.size)) + 2 * pull * h * static_cast<f32>(step.substeps) + 4 * load;
}

inline f32 load_of(const Contact& contact, const ContactPoints& points) {
  f32 load = 0;
  for (u32 k = 0; k < contact.point_count; ++k) load += points[k].normal_impulse * points[k].mobility;
  return load;
}

/// Gives a body the change of velocity of an impact at `time`. Its spin is set back along with its rotation, since its
/// energy would otherwise change with its inertia tensor.
inline void apply_impact(const Body& body, SolverBody& solver_body, SolverPose& pose, Velocity change, f32 time) {
  solver_body.velocity = solver_body.velocity + change;
  solver_body.without_contacts = solver_body.without_contacts + change;
  solver_body.displacement = solver_body.displacement - time * change;
  if (change.angular == vec3f()) return;
  const Quat setback = rotation_through(-time * change.angular);
  pose.rotation = unit_quat((setback * pose.rotation).xyzw());
  if (body.inverse_inertia == vec3f(body.inverse_inertia.x)) return;
  solver_body.velocity.angular = setback * solver_body.velocity.angular;
  solver_body.without_contacts.angular = setback * solver_body.without_contacts.angular;
  solver_body.inverse_mass =
      inverse_mass_of(body, pose.rotation, solver_body.inverse_mass.state | InverseMass::struck_bit);
  pose.flags |= SolverPose::turning | SolverPose::has_bounced;
}

}  // namespace weft::rigid
