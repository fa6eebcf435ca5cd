// How a body responds to a stiff force. The solver takes a force that is constant through a step of length h, which is
// stable only while h is short beside the force's own time scales. With a damping D and a stiffness K, the linearly
// implicit step (Baraff and Witkin, "Large Steps in Cloth Simulation", 1998) has instead
//
//   (M + S) a = F        S = θ h D + e h² K
//
// So S acts as an added mass, which may differ by direction, where a body's mass cannot. A free body takes the least of
// it for the step, and its force is changed to give the acceleration above. That would be wrong for a body that
// contacts or joints hold, since they must bear the whole of F. Such a body takes the greatest, and keeps its force.
//
// θ makes a linear drag decay by exactly exp(−h D / M). The share e is 0 until an oscillation would advance by more
// than a radian in a step, and from there on it holds that rate.
#pragma once

#include "rigid/cramer.hpp"
#include "rigid/fields/immersion.hpp"

namespace weft::rigid {

/// Returns the least and the greatest eigenvalue of a matrix's symmetric part, by the trigonometric solution of the
/// cubic (Smith, "Eigenvalues of a symmetric 3 × 3 matrix", 1961).
inline vec2f eigenvalue_range(mat3x3f matrix) {
  const f32 mean = trace_of(matrix) / 3;
  const mat3x3f rest = 0.5F * (matrix + transpose(matrix)) - mean * mat3x3f::identity();
  const vec3f sizes = max(abs(rest[0]), max(abs(rest[1]), abs(rest[2])));
  const f32 scale = max(sizes.x, max(sizes.y, sizes.z));
  if (scale < 1e-30F) return vec2f(mean);
  const mat3x3f unit = 1 / scale * rest;
  const f32 spread = sqrt(trace_of(unit * unit) / 6);
  const f32 angle = acos(clamp(determinant(unit) / (2 * spread * spread * spread), -1.0F, 1.0F)) / 3;
  return mean + 2 * scale * spread * vec2f(cos(angle + 2 * std::numbers::pi_v<f32> / 3), cos(angle));
}

/// Returns the square root of an inverse inertia tensor in the world's axes, from its principal values.
inline mat3x3f inverse_inertia_root(vec3f inverse_inertia, mat3x3f axes) {
  const vec3f roots = sqrt(inverse_inertia);
  return mat3x3f(roots.x * axes[0], roots.y * axes[1], roots.z * axes[2]) * transpose(axes);
}

/// A step's torque stays fixed in the world while the body turns, so a little of it leaks onto each principal axis.
/// That would spin a slender body wildly about its length. This returns inverse moments for which the leak adds no more
/// than the torque does about the heaviest axis, or than a tenth of the spin. Only a slender body that tumbles gets new
/// ones.
inline vec3f without_leaks(vec3f inverse_inertia, vec3f local_spin, f32 torque, f32 h) {
  const vec3f squares = local_spin * local_spin;
  const vec3f leaks = min(0.5F * h * sqrt(squares.yzx() + squares.zxy()), 1.0F);
  const f32 heaviest = min(inverse_inertia.x, min(inverse_inertia.y, inverse_inertia.z));
  const f32 most = max(heaviest, 0.1F * length(local_spin) / max(h * torque, 1e-25F));
  return select(inverse_inertia, most / max(leaks, 1e-9F), greater_than(leaks * inverse_inertia, vec3f(most)));
}

/// Returns θ for a drag that would take `decay` times the velocity in an explicit step.
inline f32 implicit_weight(f32 decay) { return decay < 0.25F ? 0.5F + decay / 12 : 1 / (1 - exp(-decay)) - 1 / decay; }

struct Response {
  vec3f force;
  f32 mass_factor = 1;
};

/// Works out the step above. `root` is the square root of M⁻¹, and `others` is the rest of the force on the body.
inline Response implicit_response(const FieldForce& field, mat3x3f root, vec3f others, bool is_held, f32 h) {
  if (field.damping == mat3x3f() && field.stiffness == mat3x3f()) return {field.value, 1};
  const vec2f decays = h * eigenvalue_range(root * field.damping * root);
  const f32 weight = implicit_weight(max(decays.y, 0.0F));
  const f32 stiffest = h * h * eigenvalue_range(root * field.stiffness * root).y;
  const f32 bearable = 1 + max(weight * decays.x, 0.0F);
  const f32 share = stiffest > bearable ? 1 - bearable / stiffest : 0.0F;
  const mat3x3f added =
      weight * h * field.damping + 0.5F * share * h * h * (field.stiffness + transpose(field.stiffness));

  const vec2f masses = 1 + eigenvalue_range(root * added * root);
  if (is_held) {
    // The part that only turns the velocity, as a magnetic force does, is no mass.
    const f32 greatest = max(masses.y, 1.0F);
    const mat3x3f turning = 0.5F / greatest * (added - transpose(added)) * (root * root);
    return {solve_by_cramer(mat3x3f::identity() + turning, field.value + others) - others, greatest};
  }
  // A force that feeds the motion may take away no more than half of the mass. The derivatives are good to about three
  // digits, so the masses in two directions may differ by no more than that.
  const f32 shift = max(max(0.5F, 1e-3F * masses.y) - masses.x, 0.0F);
  const f32 factor = max(masses.x + shift, 1.0F);
  const mat3x3f rest = 1 / factor * ((1 + shift) * mat3x3f::identity() + added * (root * root));
  return {solve_by_cramer(rest, field.value + others) - others, factor};
}

/// Returns the force for the solver, and the factor for the body's mass or inertia.
inline Response respond(const FieldForce& field, mat3x3f root, vec3f others, bool is_held, f32 h) {
  const Response linear = implicit_response(field, root, others, is_held, h);
  const f32 factor = linear.mass_factor;

  // A quadratic drag has no derivative at rest, so a light body would overshoot its terminal speed by far. The implicit
  // step divides its change of velocity Δ by the f for which f² − f = C Δ² / F.
  const vec3f change = h / factor * (root * (root * (linear.force + others)));
  const vec3f way = normalize_or(change, {});
  const f32 push = dot(way, field.value + others);
  const f32 excess = push > 0 ? dot(way, field.quadratic_damping * way) * dot(change, change) / push : 0.0F;
  return {linear.force, excess > 0 ? factor * (0.5F + sqrt(0.25F + excess)) : factor};
}

}  // namespace weft::rigid
