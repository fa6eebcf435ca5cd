// Solves all contacts at once in each substep h. Each gives the impulse that would bring its r to 0 at the substep's
// end, within Coulomb's cone:
//
//   j = −(r + h ṙ) / (h w)        w = Σ |bᵢ| Lᵢ / mᵢ
//
// Lᵢ is the sum of |bᵢ| over all contacts at vertex i. So the contacts share each vertex's mass, and cannot overshoot
// together (Tonge, Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation", 2012).
// A lone contact is exact. Others act as critically damped springs of about m / h², which is stiffer than the solid.
#pragma once

#include "deformable/solid/contacts/contact.hpp"

namespace weft::deformable::solid {

struct SolveContactsLayout {
  Uniform<Clock> clock;
  Uniform<SubstepTime> time;
  Storage<vec4f> shifts;
  Storage<vec4f> velocities;
  Storage<BodyMotion> bodies;
  MutStorage<Contact> contacts;
  PushSums sums;
};

inline void apply_impulse(SolveContactsLayout res, const Contact& contact, vec3f impulse) {
  constexpr f32 most = 500;
  for (u32 k = 0; k < contact.count; ++k) {
    const u32 vertex = contact.vertices[k];
    const vec3f change = clamp(contact.weights[k] * res.shifts[vertex].w * impulse, -most, most);
    const vec3f steps = VertexPush::steps_per_speed * change;
    for (u32 axis = 0; axis < 3; ++axis) {
      const auto rounded = static_cast<i32>(steps[axis] + (steps[axis] < 0 ? -0.5F : 0.5F));
      if (rounded != 0) res.sums.vertices[4 * vertex + axis].fetch_add(rounded);
    }
  }
  if (contact.body_mobility > 0)
    res.sums.bodies[contact.body].from_solids.add({-impulse, cross(impulse, vec3f(contact.arm))});
}

inline void solve_contact(SolveContactsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  Contact& contact = res.contacts[i];
  if (contact.has(Contact::firm)) return;
  const f32 substep = res.clock->substep;
  const vec3f normal = contact.normal;
  vec3f apart = contact.offset_at(res.time->in_round, *res.clock);
  vec3f velocity;
  f32 mobility = 0;
  for (u32 k = 0; k < contact.count; ++k) {
    const vec4f own = res.velocities[contact.vertices[k]];
    apart += contact.weights[k] * res.shifts[contact.vertices[k]].xyz();
    velocity += contact.weights[k] * own.xyz();
    mobility += abs(contact.weights[k]) * own.w;
  }
  if (contact.body != none) {
    apart -= res.bodies[contact.body].shift.at(contact.arm);
    velocity -= res.bodies[contact.body].velocity.at(contact.arm);
  }
  apart += substep * velocity;
  const f32 separation = dot(apart, normal);
  const bool was_counted = contact.has(Contact::counted);
  const bool is_pin = contact.has(Contact::pinning);
  const bool is_counted = is_pin || may_push_soon(separation, dot(velocity, normal), substep);
  if (is_counted != was_counted) contact.flags ^= Contact::counted;
  if (!is_counted) return;
  res.sums.count(contact, 1 - res.time->parity);

  const f32 overlap = was_counted ? max(-separation, 0.0F) : 0.0F;
  if (!is_pin) {
    apart = contact.resisted(apart, overlap);
    if (overlap == 0) return;
  }
  if (contact.body_mobility > 0)
    mobility +=
        contact.body_mobility * static_cast<f32>(res.sums.bodies[contact.body].contacts[res.time->parity].load());
  if (mobility == 0) return;
  const vec3f impulse = -1 / (substep * mobility) * apart;
  if (all(isfinite(impulse))) apply_impulse(res, contact, impulse);
}

struct RememberLayout {
  Uniform<Clock> clock;
  Storage<vec4f> shifts;
  Storage<BodyMotion> bodies;
  Storage<Contact> contacts;
  MutStorage<ContactMemory> memories;
};

inline void remember_contact(RememberLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  const Contact& contact = res.contacts[i];
  ContactMemory memory;
  if (contact.has(Contact::counted) || contact.excused > 1e-6F) {
    vec3f apart = contact.offset_at(res.clock->round, *res.clock);
    for (u32 k = 0; k < contact.count; ++k) apart += contact.weights[k] * res.shifts[contact.vertices[k]].xyz();
    if (contact.body != none) apart -= res.bodies[contact.body].shift.at(contact.arm);
    memory = {contact.normal, apart, contact.key};
  }
  res.memories[i] = memory;
}

inline constexpr Compute<solve_contact, 128> solve_contacts;
inline constexpr Compute<remember_contact, 128> remember_contacts;

}  // namespace weft::deformable::solid
