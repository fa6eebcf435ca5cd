// Finds what holds each dynamic body. A support is a contact with a static or a kinematic body, or with a body below
// that rests on one through fewer others. That body gets the load one step later, through the world's own contact.
#pragma once

#include <bit>
#include <weft/rigid/contact.hpp>

#include "deformable/solid/device_data.hpp"

namespace weft::deformable::solid {

inline constexpr u32 most_support_depth = 4;

/// All its bytes start as zeros.
struct BodyHold {
  static constexpr u32 loaded_bit = 1U << 31;

  /// How near it is to the ground: `most_support_depth` if it lies on it, and 0 if it is too far.
  Atomic<u32> footing;
  Atomic<u32> heaviest;  ///< The bits of the greatest mass that touches it and is no support.
  /// Its supports by falling rank. A rank is `loaded_bit` if the contact pushes, and the contact's index plus one.
  std::array<Atomic<u32>, 4> ranks;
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
  } else if (is_loaded) {
    hold.heaviest.fetch_max(std::bit_cast<u32>(1 / max(res.bodies[other].inverse_mass, 1e-20F)));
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
