// A tyre and its wheel in one substep. The tyre is a brush model with a linear range and a friction circle (Pacejka,
// "Tire and Vehicle Dynamics", 2012, chapter 3, with the curve taken as two straight lines):
//
//   s    the tread's velocity over the ground: (v_x − ω r, v_y)        λ    the impulse of friction
//   N    the impulse along the normal                                  C    the slip stiffness
//
//   λ = −C N s / |v_x|      while |λ| ≤ μ N, and otherwise μ N against s
//
// This is solved for the velocities at the end of the substep, as a constraint with the compliance |v_x| / (C N). At
// rest that is 0, so the tyre then sticks, where an explicit force would creep or ring. The brake is dry friction on
// the spin, and is solved together with the tyre, since a wheel is far lighter than what it carries.
#pragma once

#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

/// Returns the λ within `bound` that leaves the least of `slip` + K λ, for a diagonal K. On the circle that is
/// −slip / (K + ν) for some ν, which Newton's method finds from 1 / |λ|, as that is nearly linear in ν (Moré and
/// Sorensen, "Computing a Trust Region Step", 1983).
inline vec2f friction_within_circle(vec2f slip, vec2f inverse_mass, f32 bound) {
  if (bound <= 0) return {};
  vec2f impulse = -slip / inverse_mass;
  if (length(impulse) <= bound) return impulse;
  vec2f softened = inverse_mass;
  for (u32 iteration = 0; iteration < 3; ++iteration) {
    const vec2f direction = normalize(impulse);
    softened += (length(impulse) / bound - 1) / dot(direction, direction / softened);
    impulse = -slip / softened;
  }
  return bound * normalize(impulse);
}

struct TyreProblem {
  vec2f velocity;      ///< That of the chassis over the ground at the contact, with no friction.
  vec2f inverse_mass;  ///< K, with the tyre's compliance.
  f32 max_friction = 0;
  f32 free_spin = 0;
  f32 max_braking = 0;  ///< It is an angular impulse.
  f32 radius = 0;
  f32 inertia = 0;
};

struct TyreSolution {
  vec2f impulse;
  f32 spin = 0;
};

/// It first supposes that the brake holds the wheel still. If that takes more than the brake has, the brake gives all
/// that it has and the wheel turns.
inline TyreSolution solve_tyre(const TyreProblem& tyre) {
  const f32 r = tyre.radius;
  f32 spin = tyre.free_spin;
  if (tyre.max_braking > 0) {
    const vec2f locked = friction_within_circle(tyre.velocity, tyre.inverse_mass, tyre.max_friction);
    const f32 momentum = tyre.inertia * tyre.free_spin - r * locked.x;
    if (abs(momentum) <= tyre.max_braking) return {locked, 0};
    spin -= sign(momentum) * tyre.max_braking / tyre.inertia;
  }
  const vec2f impulse = friction_within_circle(tyre.velocity - vec2f(spin * r, 0),
                                               tyre.inverse_mass + vec2f(r * r / tyre.inertia, 0), tyre.max_friction);
  return {impulse, spin - r * impulse.x / tyre.inertia};
}

}  // namespace weft::rigid
