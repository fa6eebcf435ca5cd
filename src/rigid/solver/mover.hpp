// Bodies as the solver sees them, and two of them under one constraint.
//
// A row J of a constraint measures the rate J·v of a gap. An impulse λ along it changes the velocities by M⁻¹ Jᵀ λ, and
// that rate by K λ, where K = J M⁻¹ Jᵀ is its mobility.
#pragma once

#include "rigid/step_data.hpp"

namespace weft::rigid {

struct Velocity {
  vec3f linear;
  vec3f angular;

  friend constexpr Velocity operator+(Velocity a, Velocity b) { return {a.linear + b.linear, a.angular + b.angular}; }
  friend constexpr Velocity operator-(Velocity a, Velocity b) { return {a.linear - b.linear, a.angular - b.angular}; }
};

/// M⁻¹ in the world's axes, as it is at the start of the step. It is zero for a body that nothing pushes.
struct alignas(16) Mobility {
  packed_vec3f diagonal;
  f32 inverse_mass = 0;
  packed_vec3f off_diagonal;  ///< yz, zx and xy.
  bool32 is_pushed;

  constexpr vec3f spin_from(vec3f torque) const {
    const vec3f off = off_diagonal;
    return vec3f(diagonal) * torque + off.zxy() * torque.yzx() + off.yzx() * torque.zxy();
  }

  constexpr Mobility times(f32 factor) const {
    return {factor * vec3f(diagonal), factor * inverse_mass, factor * vec3f(off_diagonal), is_pushed};
  }
};

struct Mover {
  Velocity velocity;
  Mobility mobility;
  Velocity moved;  ///< The velocity's integral since the step began.
  /// The velocity without what contacts have added in this substep. Their rows stay the same through a step, so the
  /// difference is the next substep's warm start, which then needs no pass over the contacts.
  Velocity coasting;
};

/// What only joints and the bodies' own passes need.
struct Stance {
  Quat rotation;
  packed_vec3f center;  ///< At the start of the step.
  bool32 is_held;       ///< Contacts bore on it in the step before.
};

struct Row {
  vec3f linear;
  vec3f on_a;
  vec3f on_b;
};

/// The rate at which `b`'s point moves from `a`'s along `direction`.
constexpr Row row_along(vec3f direction, vec3f arm_a, vec3f arm_b) {
  return {direction, cross(arm_a, direction), cross(arm_b, direction)};
}

constexpr f32 rate_of(Row row, Velocity a, Velocity b) {
  return dot(row.linear, b.linear - a.linear) + dot(row.on_b, b.angular) - dot(row.on_a, a.angular);
}

struct TwoBodies {
  Velocity a;
  Velocity b;
  Mobility mobility_a;
  Mobility mobility_b;

  constexpr f32 rate(Row row) const { return rate_of(row, a, b); }

  constexpr f32 mobility(Row row, Row other) const {
    return (mobility_a.inverse_mass + mobility_b.inverse_mass) * dot(row.linear, other.linear) +
           dot(row.on_a, mobility_a.spin_from(other.on_a)) + dot(row.on_b, mobility_b.spin_from(other.on_b));
  }

  constexpr void push(Row row, f32 impulse) {
    a.linear -= impulse * mobility_a.inverse_mass * row.linear;
    a.angular -= impulse * mobility_a.spin_from(row.on_a);
    b.linear += impulse * mobility_b.inverse_mass * row.linear;
    b.angular += impulse * mobility_b.spin_from(row.on_b);
  }

  /// Each constraint of a split batch works on parts of its bodies, whose changes are then averaged (Tonge,
  /// Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation", 2012).
  constexpr TwoBodies split(vec2f parts) const { return {a, b, mobility_a.times(parts.x), mobility_b.times(parts.y)}; }
};

constexpr f32 inverse_or_zero(f32 mobility) { return mobility > 1e-30F ? 1 / mobility : 0; }

inline void add_change(BodySums& sums, Velocity change, f32 parts) {
  sums.is_used.store(1);
  for (u32 i = 0; i < 3; ++i) {
    sums.linear[i].add(change.linear[i] / parts);
    sums.angular[i].add(change.angular[i] / parts);
  }
}

}  // namespace weft::rigid
