// Finds what holds each dynamic body. A support is a contact with a static or a kinematic body, or with a body below
// that rests on one through fewer others. That body gets the load one step later, through the world's own contact.
#pragma once

#include <weft/rigid/contact.hpp>

#include "deformable/solid/bodies/follower.hpp"

namespace weft::deformable::solid {

inline constexpr u32 most_support_depth = 4;

/// All its bytes start as zeros.
struct BodyHold {
  static constexpr u32 loaded_bit = 1U << 31;

  /// How near it is to the ground: `most_support_depth` if it lies on it, and 0 if it is too far.
  Atomic<u32> footing;
  /// Its supports by falling rank. A rank is `loaded_bit` if the contact pushes, and the contact's index plus one.
  std::array<Atomic<u32>, 4> ranks;

  bool has_support(u32 contact) const {
    bool has = false;
    for (const Atomic<u32>& place : ranks) has = has || (place.load() & ~loaded_bit) == contact + 1;
    return has;
  }
};

/// The contacts of the world's step.
struct WorldContacts {
  Storage<rigid::Body> starts;
  Storage<rigid::Body> bodies;
  Storage<rigid::Contact> contacts;
  Storage<rigid::ContactPoints> points;

  /// Returns the k-th point of a contact as one of its bodies sees it.
  Support point_of(u32 own, u32 index, u32 k, f32 seconds) const {
    const rigid::Contact& contact = contacts[index];
    const rigid::ContactPoint& point = points[index][k];
    const bool is_second = contact.body_b == own;
    const u32 other = is_second ? contact.body_a : contact.body_b;
    const rigid::Body& body = bodies[own];
    const f32 sign = is_second ? 1.0F : -1.0F;
    const vec3f normal = sign * vec3f(contact.normal);
    const vec3f arm = vec3f(point.arm) + (is_second ? vec3f(contact.arm_offset) : vec3f());
    const vec3f place = body.center_of_mass() + arm;
    const vec3f travel = (body.center_of_mass() - starts[own].center_of_mass()) -
                         (bodies[other].center_of_mass() - starts[other].center_of_mass());
    // The points have the impulses of the last substep, and the contact has that of the whole step.
    f32 last = 0;
    for (u32 j = 0; j < contact.point_count; ++j) last += points[index][j].normal_impulse;
    const f32 force = body.is_asleep ? last / max(body.substep, 1e-9F) : contact.impulse / seconds;
    const vec3f share = last > 0 ? (point.normal_impulse * normal + sign * vec3f(point.friction_impulse)) / last
                                 : normal / static_cast<f32>(contact.point_count);
    return {.arm = arm,
            .gap = point.normal_impulse > 0 ? 0 : clamp(point.gap + dot(normal, travel), 0.0F, 1e3F),
            .normal = normal,
            .friction = contact.friction,
            .force = force * share,
            .slip = body.velocity_at(place) - bodies[other].velocity_at(place),
            .impulse = {}};
  }
};

struct HoldLayout {
  Uniform<Clock> clock;
  Uniform<u32> footing;  ///< The one that this pass gives, or 0 in the last pass, which lists the supports.
  Storage<rigid::Body> bodies;
  Storage<rigid::Contact> contacts;
  MutStorage<BodyHold> holds;
};

/// `normal` points from the other body to this one.
inline void hold_body(HoldLayout res, u32 contact, u32 body, u32 other, vec3f normal) {
  if (res.bodies[body].motion != rigid::Motion::dynamic) return;
  BodyHold& hold = res.holds[body];
  const bool is_firm = res.bodies[other].motion != rigid::Motion::dynamic;
  const u32 others_footing = is_firm ? most_support_depth + 1 : res.holds[other].footing.load();
  const bool is_loaded = res.contacts[contact].impulse > 0 || res.contacts[contact].has(rigid::Contact::touching);
  const bool is_above = dot(normal, res.clock->gravity) < -0.5F * length(res.clock->gravity);
  if (*res.footing != 0) {
    if (is_loaded && is_above && others_footing == *res.footing + 1) hold.footing.fetch_max(*res.footing);
  } else if (is_firm || (is_above && others_footing > hold.footing.load())) {
    // Each place keeps the greater rank and passes on the lesser, so the order of the invocations does not matter.
    u32 rank = (is_loaded ? BodyHold::loaded_bit : 0U) | (contact + 1);
    for (Atomic<u32>& place : hold.ranks) rank = min(rank, place.fetch_max(rank));
  }
}

inline void hold_by_contact(HoldLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size() || res.contacts[i].has(rigid::Contact::sensing) || res.contacts[i].point_count == 0)
    return;
  const rigid::Contact& contact = res.contacts[i];
  hold_body(res, i, contact.body_b, contact.body_a, contact.normal);
  hold_body(res, i, contact.body_a, contact.body_b, -vec3f(contact.normal));
}

inline constexpr Compute<hold_by_contact, 64> hold_by_contacts;

}  // namespace weft::deformable::solid
