// Solves all contacts at once in each substep h. Each gives the impulse that would bring its r to 0 at the substep's
// end, within Coulomb's cone:
//
//   j = −(r + h ṙ) / (h w)        w = Σ |bᵢ| Lᵢ / mᵢ
//
// Lᵢ is the sum of |bᵢ| over all contacts at vertex i. So the contacts share each vertex's mass, and cannot overshoot
// together (Tonge, Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation", 2012).
// A lone contact is exact. Others act as critically damped springs of about m / h², which heavy loads stiffen.
#pragma once

#include "deformable/solid/contacts/contact.hpp"

namespace weft::deformable::solid {

/// How a contact's two points move.
struct ContactMotion {
  vec3f apart;  ///< r
  vec3f velocity;
  vec4f responses;   ///< The change of each vertex's velocity for a unit of impulse.
  f32 mobility = 0;  ///< The vertices' part of w, were it not for the stiffening.
  f32 top_speed = 0;
  f32 body_retreat = 0;  ///< How fast the body moves away along the normal.
};

/// All that contacts move.
struct Movers {
  Uniform<Clock> clock;
  Storage<vec4f> shifts;
  Storage<vec4f> velocities;
  Storage<BodyMotion> bodies;

  ContactMotion motion_of(const Contact& contact, vec3f arm, f32 seconds) const {
    ContactMotion motion;
    motion.apart = contact.offset_at(seconds, *clock);
    for (u32 k = 0; k < 4; ++k) {
      const vec4f shift = shifts[contact.vertices[k]];
      const vec4f own = velocities[contact.vertices[k]];
      motion.apart += contact.weights[k] * shift.xyz();
      motion.velocity += contact.weights[k] * own.xyz();
      motion.responses[k] = contact.weights[k] * shift.w;
      motion.mobility += abs(contact.weights[k]) * own.w;
      motion.top_speed = max(motion.top_speed, length(own.xyz()));
    }
    if (contact.body != none) {
      motion.apart -= bodies[contact.body].shift.at(arm);
      const vec3f velocity = bodies[contact.body].velocity.at(arm);
      motion.velocity -= velocity;
      motion.body_retreat = -dot(velocity, vec3f(contact.normal));
    }
    return motion;
  }
};

struct SolveContactsLayout {
  Uniform<SubstepTime> time;
  Movers movers;
  MutStorage<Contact> contacts;
  Storage<ContactSource> sources;
  PushSums sums;
};

inline void push_vertex(const PushSums& sums, u32 vertex, vec3f change) {
  constexpr f32 most = 500;
  const vec3f steps = VertexPush::steps_per_speed * clamp(change, -most, most);
  for (u32 axis = 0; axis < 3; ++axis) {
    const auto rounded = static_cast<i32>(round(steps[axis]));
    if (rounded != 0) sums.vertices[4 * vertex + axis].fetch_add(rounded);
  }
}

/// Against a heavy body a contact's damping is slight, and a crate would bounce on a tablecloth. So while a body moves
/// away, the overlap goes sixteen times as fast, and gives back that much less of its energy. The rest is excused.
inline f32 forgotten_overlap(f32 overlap, const ContactMotion& motion, vec3f normal, f32 substep) {
  // Slower motion is the trembling of a contact at rest, which would make it creep.
  constexpr f32 least_rate = 0.01F;
  const f32 rate = min(dot(motion.velocity, normal), motion.body_retreat);
  return clamp(15 * substep * (rate - least_rate), 0.0F, overlap);
}

inline void solve_contact(SolveContactsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  const Contact contact = res.contacts[i];
  if (contact.has(Contact::firm)) return;
  const f32 substep = res.movers.clock->substep;
  const vec3f normal = contact.normal;
  const ContactSource source = contact.body != none ? res.sources[i] : ContactSource();
  const ContactMotion motion = res.movers.motion_of(contact, source.arm, res.time->in_round);
  vec3f apart = motion.apart + substep * motion.velocity;
  const f32 separation = dot(apart, normal);
  const bool was_counted = contact.has(Contact::counted);
  const bool is_pin = contact.has(Contact::pinning);
  const bool is_counted = is_pin || may_push_soon(separation, dot(motion.velocity, normal), substep);
  if (is_counted != was_counted) {
    res.contacts[i].flags = contact.flags ^ Contact::counted;
    res.sums.count(contact, is_counted ? 1 : -1);
  }
  if (!is_counted) return;

  f32 mobility = motion.mobility / contact.stiffening;
  if (source.body_mobility > 0) {
    BodyPush& body = res.sums.bodies[contact.body];
    body.contacts[1 - res.time->parity].fetch_add(1);
    mobility += source.body_mobility * static_cast<f32>(body.contacts[res.time->parity].load());
  }
  if (!is_pin) {
    const f32 overlap = was_counted ? max(-separation, 0.0F) : 0.0F;
    const vec3f lost = contact.lost_slip(apart, overlap);
    const vec3f change = forgotten_overlap(overlap, motion, normal, substep) * normal - lost;
    if (change != vec3f()) res.contacts[i].offset = vec3f(contact.offset) + change;
    if (overlap == 0) return;
    apart = contact.resisted(apart, overlap, lost);
  }
  const vec3f impulse = -1 / (substep * mobility) * apart;
  if (mobility == 0 || !all(isfinite(impulse))) return;
  for (u32 k = 0; k < 4; ++k) push_vertex(res.sums, contact.vertices[k], motion.responses[k] * impulse);
  if (source.body_mobility > 0)
    res.sums.bodies[contact.body].from_solids.add({-impulse, cross(impulse, vec3f(source.arm))});
}

struct RememberLayout {
  Movers movers;
  Storage<Contact> contacts;
  Storage<ContactSource> sources;
  Storage<BodyPush> bodies;
  MutStorage<Atomic<u32>> heads;  ///< These three are `Memories`.
  MutStorage<u32> links;
  MutStorage<ContactMemory> memories;
};

inline void remember_contact(RememberLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  const Contact contact = res.contacts[i];
  if (!contact.has(Contact::counted) && contact.excused <= 1e-6F) return;
  const Clock& clock = *res.movers.clock;
  const ContactSource source = res.sources[i];
  const ContactMotion motion = res.movers.motion_of(contact, source.arm, clock.round);

  // There is no use in making the vertices heavier than a good part of the body.
  f32 most = motion.mobility > 0 ? most_stiffening : 1;
  if (source.body_mobility > 0) {
    const auto& counts = res.bodies[contact.body].contacts;
    const auto count = static_cast<f32>(max(max(counts[0].load(), counts[1].load()), 1U));
    most = min(0.1F * motion.mobility / (count * source.body_mobility), most);
  }
  const f32 limit = overlap_limit(contact.give, contact.excused, clock.substep * motion.top_speed);
  const f32 stiffening = next_stiffening(contact.stiffening, -dot(motion.apart, vec3f(contact.normal)), limit, most);
  res.memories[i] = {stiffening * vec3f(contact.normal), min(contact.stiffening / stiffening, 1.0F) * motion.apart,
                     source.key};
  res.links[i] = res.heads[source.owner].exchange(i + 1);
}

inline constexpr Compute<solve_contact, 128> solve_contacts;
inline constexpr Compute<remember_contact, 128> remember_contacts;

}  // namespace weft::deformable::solid
