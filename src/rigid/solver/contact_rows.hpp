// The Jacobians of a contact point, which the solver shares with the kernels before and after it. solver_body.hpp has
// the symbols.
#pragma once

#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

/// The workgroup size of the kernels that stride over a batch.
inline constexpr u32 contact_group = 64;

/// An overlap is pushed apart no faster than this, in m/s, so deep ones do not explode. It is Box2D's default.
inline constexpr f32 max_push_speed = 3;

/// The contacts whose points are found again in each substep, in no particular order.
struct FastContacts {
  MutStorage<Counters> counters;
  MutStorage<u32> indices;

  void add(Contact& contact, u32 index) const {
    if (contact.has(Contact::guided)) return;
    contact.flags |= Contact::fast;
    const u32 place = counters[0].fast_contacts.fetch_add(1);
    indices[place] = index;
  }
};

/// Returns the row along the normal. `lever_arm` is that of body `a`.
inline JacobianRow row_of(const Contact& contact, vec3f lever_arm) {
  return point_jacobian(contact.normal, lever_arm, lever_arm + vec3f(contact.arm_offset));
}

inline BodyPair bodies_of(const SolverBody& a, const SolverBody& b) {
  return {a.velocity, b.velocity, a.inverse_mass, b.inverse_mass};
}

/// Returns the velocity of `b`'s point along the surface of `a`.
inline vec3f tangent_velocity(const Contact& contact, const BodyPair& bodies, vec3f lever_arm) {
  const vec3f normal = contact.normal;
  const vec3f velocity = bodies.b.linear + cross(bodies.b.angular, lever_arm + vec3f(contact.arm_offset)) -
                         bodies.a.linear - cross(bodies.a.angular, lever_arm);
  return velocity - dot(velocity, normal) * normal;
}

/// Returns the row for an impulse on `b` at a point, as if it were a direction.
inline JacobianRow row_along(const Contact& contact, vec3f lever_arm, vec3f impulse) {
  return point_jacobian(impulse, lever_arm, lever_arm + vec3f(contact.arm_offset));
}

inline JacobianRow row_of_impulse(const Contact& contact, const ContactPoint& point) {
  return row_along(contact, point.arm, point.normal_impulse * vec3f(contact.normal) + vec3f(point.friction_impulse));
}

/// Returns the least effective mass in any tangent direction, which is 1 over the greater eigenvalue of the 2 × 2
/// matrix K of two tangents. With it, a friction update overshoots in no direction.
inline f32 friction_mass_at(const Contact& contact, const BodyPair& bodies, vec3f lever_arm) {
  const vec3f tangent = perpendicular(contact.normal);
  const JacobianRow u = row_along(contact, lever_arm, tangent);
  const JacobianRow v = row_along(contact, lever_arm, cross(vec3f(contact.normal), tangent));
  const f32 uu = bodies.inverse_effective_mass(u, u);
  const f32 vv = bodies.inverse_effective_mass(v, v);
  return inverse_or_zero(0.5F * (uu + vv) + length(vec2f(0.5F * (uu - vv), bodies.inverse_effective_mass(u, v))));
}

/// Returns a point as the solver needs it. The compliance is that of the whole bodies, so a contact settles equally
/// deep in every batch.
inline ContactPoint make_point(const StepParams& step, const Contact& contact, const BodyPair& bodies,
                               ManifoldPoint found) {
  const bool is_static_contact = !bodies.inverse_mass_a.is_simulated() || !bodies.inverse_mass_b.is_simulated();
  const f32 compliance = is_static_contact ? step.static_contact.compliance : step.contact.compliance;
  const BodyPair split = bodies.split(contact.split);
  const vec3f normal = contact.normal;
  const vec3f lever_arm = found.arm_and_separation.xyz();
  const JacobianRow row = row_of(contact, lever_arm);
  return {lever_arm,
          found.arm_and_separation.w,
          found.impulse.xyz() - dot(found.impulse.xyz(), normal) * normal,
          found.impulse.w,
          split.inverse_effective_mass(row, row),
          compliance * bodies.inverse_effective_mass(row, row),
          friction_mass_at(contact, split, lever_arm)};
}

}  // namespace weft::rigid
