// Bodies as the solver sees them, and a pair of them under one constraint. The notation is that of Catto, "Iterative
// Dynamics with Temporal Coherence" (2005).
//
//   v, ω    a body's linear and angular velocity; V holds those of both bodies
//   r       a lever arm, from a body's centre of mass to the point where the constraint acts
//   M⁻¹     the inverse masses and the inverse inertia tensors of both bodies
//   J       a Jacobian row. Along a direction n it is (−n, −r_a × n, n, r_b × n), so J V is a relative velocity
//   λ       an impulse along the row, which changes V by M⁻¹ Jᵀ λ
//   K       the inverse effective mass J M⁻¹ Jᵀ, so that λ changes J V by K λ
#pragma once

#include "rigid/rotation.hpp"
#include "rigid/step_data.hpp"

namespace weft::rigid {

struct Velocity {
  vec3f linear;
  vec3f angular;

  friend constexpr bool operator==(Velocity, Velocity) = default;
  friend constexpr Velocity operator+(Velocity a, Velocity b) { return {a.linear + b.linear, a.angular + b.angular}; }
  friend constexpr Velocity operator-(Velocity a, Velocity b) { return {a.linear - b.linear, a.angular - b.angular}; }
  friend constexpr Velocity operator*(f32 factor, Velocity a) { return {factor * a.linear, factor * a.angular}; }
};

constexpr f32 inner(Velocity a, Velocity b) { return dot(a.linear, b.linear) + dot(a.angular, b.angular); }

/// A body's inverse mass, and its inverse inertia tensor in the world's axes. Both are zero unless the body is
/// simulated, which means dynamic and awake.
struct alignas(16) InverseMass {
  packed_vec3f diagonal;
  f32 linear = 0;
  packed_vec3f off_diagonal;  ///< The tensor's entries yz, zx and xy.
  /// The refinement of its island, or 0 if it is not simulated, and `struck_bit`. That is set once the body has strayed
  /// from the motion by which its contacts were found. The passes over contacts read this word anyway.
  u32 state = 0;

  static constexpr u32 struck_bit = 1U << 31;

  constexpr bool is_simulated() const { return state != 0; }
  constexpr u32 refinement() const { return state & ~struck_bit; }

  constexpr vec3f times_inverse_inertia(vec3f torque) const {
    const vec3f off = off_diagonal;
    return vec3f(diagonal) * torque + off.zxy() * torque.yzx() + off.yzx() * torque.zxy();
  }

  constexpr InverseMass scaled(f32 factor) const {
    return {factor * vec3f(diagonal), factor * linear, factor * vec3f(off_diagonal), state};
  }
};

inline InverseMass inverse_mass_of(const Body& body, Quat rotation, u32 state) {
  const mat3x3f axes = to_matrix(rotation * body.principal_axes);
  InverseMass inverse_mass{.linear = body.inverse_mass, .state = state};
  vec3f diagonal;
  vec3f off_diagonal;
  WEFT_UNROLL for (u32 i = 0; i < 3; ++i) {
    diagonal += body.inverse_inertia[i] * axes[i] * axes[i];
    off_diagonal += body.inverse_inertia[i] * axes[i].yzx() * axes[i].zxy();
  }
  const bool is_isotropic = body.inverse_inertia == vec3f(body.inverse_inertia.x);
  inverse_mass.diagonal = is_isotropic ? body.inverse_inertia : diagonal;
  inverse_mass.off_diagonal = is_isotropic ? vec3f() : off_diagonal;
  return inverse_mass;
}

struct SolverBody {
  Velocity velocity;
  InverseMass inverse_mass;
  /// The velocity's integral since the step began. For a kinematic body it is that over the whole step.
  Velocity displacement;
  /// The velocity without what contacts have added in this substep. Their Jacobians stay the same through a step, so
  /// the difference is the next substep's warm start, which then needs no pass over the contacts.
  Velocity without_contacts;

  constexpr bool is_simulated() const { return inverse_mass.is_simulated(); }

  /// Returns the displacement so far, for an island that has come to `fraction` of the step. Each island has its own
  /// substeps, so a kinematic body is wherever the one that asks has come to.
  constexpr Velocity displacement_at(f32 fraction) const { return (is_simulated() ? 1 : fraction) * displacement; }
};

/// The part of a body that the passes over contacts do not read. It is kept apart so that their loads stay small.
struct SolverPose {
  enum Flag : u32 {
    supported = 1,  ///< Contacts or joints carried it in the last substep.
    jointed = 2,
    direct = 4,
    kinematic = 8,
    has_bounced = 16,  ///< It has had an impact in this substep.
    gyroscopic = 32,
    turning = 64,  ///< It turns so fast that its inertia tensor is renewed in each substep.
  };

  Quat rotation;        ///< For a kinematic body it stays that of the step's start.
  packed_vec3f center;  ///< The centre of mass at the start of the step.
  u32 flags = 0;
  packed_vec3f acceleration;  ///< What gravity and its force would give it if it were free.
  f32 warm_start_scale = 0;   ///< It scales the impulses of its last substep to the length of this step's.
  f32 swing_radius = 0;       ///< A turn moves its surface by no more than the angle times this.
  f32 size = large_float;     ///< The inner radius of a dynamic body.
  f32 crushing_impulse = 0;   ///< That of its island.
  u32 island_bodies = 0;

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }

  /// Returns the factor by which its motion may pass the usual bounds before its contacts count as fast. In a large
  /// heap something always tumbles, and finding its points in each substep would hold up all the rest.
  constexpr f32 leeway() const { return island_bodies > max_direct_bodies ? 8 : 1; }
};

/// What one pass over the bodies leaves for a later one in the same step. body_kernels.hpp has the symbols.
struct alignas(16) SubstepMemory {
  packed_vec3f spin_lead;    ///< Δω
  f32 warm_start_speed = 0;  ///< The size of the warm start that the last substep began with.
};

inline Quat rotation_at(const SolverBody& body, const SolverPose& pose, f32 fraction) {
  return pose.has(SolverPose::kinematic) ? rotation_through(fraction * body.displacement.angular) * pose.rotation
                                         : pose.rotation;
}

/// Returns the velocity with which a body began a substep of length `h`, once gravity and forces have been added to it.
constexpr Velocity starting_velocity(const SolverBody& body, const SolverPose& pose, f32 h) {
  return {body.without_contacts.linear - h * vec3f(pose.acceleration), body.without_contacts.angular};
}

/// One substep of an island. The dispatches of a substep pass over the islands that have already finished the step.
struct Substep {
  f32 seconds = 0;
  f32 begin = 0;  ///< These two are fractions of the step.
  f32 end = 0;
  bool exists = false;
};

constexpr Substep substep_of(const StepParams& step, u32 refinement, u32 index) {
  const u32 count = step.substeps * refinement;
  const auto parts = static_cast<f32>(max(count, 1U));
  return {step.seconds / parts, static_cast<f32>(index) / parts, static_cast<f32>(index + 1) / parts, index < count};
}

/// Returns the factor for the impulses that a constraint between two bodies kept from its last substep.
constexpr f32 warm_start_scale(const SolverPose& a, const SolverPose& b) {
  return max(a.warm_start_scale, b.warm_start_scale);
}

/// J is (−linear, −angular_a, linear, angular_b).
struct JacobianRow {
  vec3f linear;
  vec3f angular_a;
  vec3f angular_b;
};

/// Returns the row for the velocity of `b`'s point relative to `a`'s, along `direction`.
constexpr JacobianRow point_jacobian(vec3f direction, vec3f lever_arm_a, vec3f lever_arm_b) {
  return {direction, cross(lever_arm_a, direction), cross(lever_arm_b, direction)};
}

constexpr f32 jacobian_times(JacobianRow row, Velocity a, Velocity b) {
  return dot(row.linear, b.linear - a.linear) + dot(row.angular_b, b.angular) - dot(row.angular_a, a.angular);
}

/// A row that can move neither body takes no impulse. Below the threshold, products with the inverse would overflow.
constexpr f32 inverse_or_zero(f32 value) { return value > 1e-30F ? 1 / value : 0; }

struct BodyPair {
  Velocity a;
  Velocity b;
  InverseMass inverse_mass_a;
  InverseMass inverse_mass_b;

  /// Two simulated bodies under one constraint are in one island.
  constexpr u32 refinement() const { return max(inverse_mass_a.refinement(), inverse_mass_b.refinement()); }
  constexpr bool is_struck() const { return (inverse_mass_a.state | inverse_mass_b.state) >= InverseMass::struck_bit; }

  constexpr f32 relative_velocity(JacobianRow row) const { return jacobian_times(row, a, b); }

  /// Returns `row` M⁻¹ `other`ᵀ, which is K if the two are the same.
  constexpr f32 inverse_effective_mass(JacobianRow row, JacobianRow other) const {
    return (inverse_mass_a.linear + inverse_mass_b.linear) * dot(row.linear, other.linear) +
           dot(row.angular_a, inverse_mass_a.times_inverse_inertia(other.angular_a)) +
           dot(row.angular_b, inverse_mass_b.times_inverse_inertia(other.angular_b));
  }

  constexpr void apply_impulse(JacobianRow row, f32 impulse) {
    a.linear -= impulse * inverse_mass_a.linear * row.linear;
    a.angular -= impulse * inverse_mass_a.times_inverse_inertia(row.angular_a);
    b.linear += impulse * inverse_mass_b.linear * row.linear;
    b.angular += impulse * inverse_mass_b.times_inverse_inertia(row.angular_b);
  }

  /// Returns an angular impulse on `b` against `spin`, which overshoots about no axis.
  constexpr vec3f stopping_angular_impulse(vec3f spin) const {
    const vec3f diagonal = vec3f(inverse_mass_a.diagonal) + vec3f(inverse_mass_b.diagonal);
    return -inverse_or_zero(diagonal.x + diagonal.y + diagonal.z) * spin;
  }

  /// Each constraint of a split batch works on a copy of each body with 1 / `split_count` of its mass, and the copies'
  /// changes are then averaged (Tonge, Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel Rigid Body
  /// Simulation", 2012).
  constexpr BodyPair split(vec2f split_count) const {
    return {a, b, inverse_mass_a.scaled(split_count.x), inverse_mass_b.scaled(split_count.y)};
  }
};

inline void add_change(SplitSums& sums, Velocity change, f32 split_count) {
  sums.is_used.store(1);
  for (u32 i = 0; i < 3; ++i) {
    sums.linear[i].add(change.linear[i] / split_count);
    sums.angular[i].add(change.angular[i] / split_count);
  }
}

/// Returns what has been added up for a body, and clears all but `is_used`.
inline Velocity take_sums(SplitSums& sums) {
  Velocity change;
  for (u32 i = 0; i < 3; ++i) {
    change.linear[i] = sums.linear[i].value();
    change.angular[i] = sums.angular[i].value();
    sums.linear[i].clear();
    sums.angular[i].clear();
  }
  return change;
}

/// The same for one invocation that has the body to itself. It clears `is_used` too.
inline Velocity take_change(SplitSums& sums) {
  if (sums.is_used.load() == 0) return {};
  sums.is_used.store(0);
  return take_sums(sums);
}

/// Returns `impulse`, shortened to `bound` if it is longer.
inline vec3f limited(vec3f impulse, f32 bound) {
  const f32 size = length(impulse);
  return size > bound ? bound / size * impulse : impulse;
}

}  // namespace weft::rigid
