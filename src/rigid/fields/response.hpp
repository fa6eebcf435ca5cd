// How a body responds to a stiff force. The solver takes a force that is constant through a step of length h, which is
// stable only while h is short beside the force's own time scales. With a damping D and a stiffness K, the linearly
// implicit step (Baraff and Witkin, "Large Steps in Cloth Simulation", 1998) has instead
//
//   (M + S) a = F        S = θ h D + e h² K
//
// So S acts as an added mass. As far as it is the same in all directions, the body really takes it for the step, and so
// contacts and joints feel it too, and a body at rest bears the whole of F. Only the rest of S changes the force.
//
// θ makes a linear drag decay by exactly exp(−h D / M). The share e is 0 until an oscillation would advance by more
// than a radian in a step, and from there on it holds that rate.
#pragma once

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

/// Returns the square root of a body's inverse inertia tensor, in the world's axes.
inline mat3x3f inverse_inertia_root(const Body& body, Quat rotation) {
  const mat3x3f axes = to_matrix(rotation * body.principal_axes);
  const vec3f roots = sqrt(body.inverse_inertia);
  return mat3x3f(roots.x * axes[0], roots.y * axes[1], roots.z * axes[2]) * transpose(axes);
}

/// Returns θ for a drag that would take `decay` times the velocity in an explicit step.
inline f32 implicit_weight(f32 decay) { return decay < 0.25F ? 0.5F + decay / 12 : 1 / (1 - exp(-decay)) - 1 / decay; }

inline vec3f solve_by_cramer(mat3x3f m, vec3f b) {
  return vec3f(dot(b, cross(m[1], m[2])), dot(b, cross(m[2], m[0])), dot(b, cross(m[0], m[1]))) / determinant(m);
}

struct Response {
  vec3f force;
  f32 mass_factor = 1;
};

/// Works out the step above. `root` is the square root of M⁻¹, and `others` is the rest of the force on the body.
inline Response implicit_response(const FieldForce& field, mat3x3f root, vec3f others, f32 h) {
  if (field.damping == mat3x3f() && field.stiffness == mat3x3f()) return {field.value, 1};
  const vec2f decays = h * eigenvalue_range(root * field.damping * root);
  const f32 weight = implicit_weight(max(decays.y, 0.0F));
  const f32 stiffest = h * h * eigenvalue_range(root * field.stiffness * root).y;
  const f32 bearable = 1 + max(weight * decays.x, 0.0F);
  const f32 share = stiffest > bearable ? 1 - bearable / stiffest : 0.0F;
  const mat3x3f added =
      weight * h * field.damping + 0.5F * share * h * h * (field.stiffness + transpose(field.stiffness));

  // A force that feeds the motion may take away no more than half of the mass. The derivatives are good to about three
  // digits, so the masses in two directions may differ by no more than that.
  const vec2f masses = 1 + eigenvalue_range(root * added * root);
  const f32 shift = max(max(0.5F, 1e-3F * masses.y) - masses.x, 0.0F);
  const f32 factor = max(masses.x + shift, 1.0F);
  const mat3x3f rest = 1 / factor * ((1 + shift) * mat3x3f::identity() + added * (root * root));
  return {solve_by_cramer(rest, field.value + others) - others, factor};
}

/// Returns the force for the solver, and the factor for the body's mass or inertia.
inline Response respond(const FieldForce& field, mat3x3f root, vec3f others, f32 h) {
  const f32 given_factor = 1 + field.added_mass;
  const Response linear = implicit_response(field, inverse_sqrt(given_factor) * root, others, h);
  const f32 factor = given_factor * linear.mass_factor;

  // A quadratic drag has no derivative at rest, so a light body would overshoot its terminal speed by far. The implicit
  // step divides its change of velocity Δ by the f for which f² − f = h c Δ / M.
  const mat3x3f mobility = h / factor * (root * root);
  const vec3f change = mobility * (linear.force + others);
  const vec3f way = normalize_or(change, {});
  const f32 excess = dot(field.quadratic_damping, way * way) * dot(way, change) * dot(way, mobility * way);
  return {linear.force, excess > 0 ? factor * (0.5F + sqrt(0.25F + excess)) : factor};
}

}  // namespace weft::rigid
