// The contacts of the step before, which a hash table finds by their colliders. A contact that persists keeps its
// colour, and its impulses warm-start the solver (Catto, "Iterative Dynamics with Temporal Coherence", 2005).
#pragma once

#include "rigid/step_data.hpp"

namespace weft::rigid {

/// The multipliers are large odd numbers that spread neighbouring indices. No result depends on them.
constexpr u32 hash_of(ContactKey key) {
  u32 hash = key.a * 0x9e3779b1U ^ key.b * 0x85ebca77U ^ key.triangle * 0xc2b2ae3dU;
  hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
  return hash ^ hash >> 13;
}

/// Returns whether a contact's impulses still apply along its new normal. One that has turned by more than 37° belongs
/// to another face, and they would push the wrong way.
constexpr bool keeps_impulses(vec3f old_normal, vec3f normal) { return dot(old_normal, normal) >= 0.8F; }

/// Returns the index of the manifold's point that is nearest to the end of `lever_arm`.
inline u32 nearest_point(const Manifold& manifold, vec3f lever_arm) {
  u32 nearest = 0;
  f32 least = large_float;
  for (u32 j = 0; j < 4; ++j) {
    const f32 apart = distance(manifold.points[j].arm_and_separation.xyz(), lever_arm);
    if (j >= manifold.point_count || apart >= least) continue;
    least = apart;
    nearest = j;
  }
  return nearest;
}

/// The contacts of the step before.
struct ContactCache {
  Storage<Contact> contacts;
  Storage<ContactPoints> points;
  Storage<u32> table;

  /// Returns the contact's index, or `none`.
  u32 find(ContactKey key) const {
    u32 entry = 0;
    for (u32 slot = hash_of(key);; ++slot) {
      entry = table[slot & (table.size() - 1)];
      if (entry == 0 || contacts[entry - 1].key == key) break;
    }
    return entry - 1;
  }

  /// Two colliders that are both at rest have the same points as in the step before.
  void copy_points(u32 old, Manifold& manifold) const {
    const Contact& contact = contacts[old];
    manifold.normal = contact.normal;
    manifold.arm_offset = contact.arm_offset;
    manifold.center_a = contact.center_a;
    manifold.point_count = contact.point_count;
    for (u32 k = 0; k < 4; ++k) manifold.points[k].arm_and_separation = {vec3f(points[old][k].arm), points[old][k].gap};
  }

  /// Each old impulse goes to the nearest new point, so the total load is kept even when the points change.
  void warm_start(u32 old, Manifold& manifold) const {
    const Contact& contact = contacts[old];
    manifold.color = contact.color;
    manifold.flags |= contact.flags & Contact::touching;
    if (contact.has(Contact::reporting)) manifold.flags |= Contact::was_reporting;
    if (!keeps_impulses(contact.normal, manifold.normal) || manifold.is_placeholder()) return;
    manifold.impulse = contact.impulse;
    manifold.angular_impulse = contact.angular_impulse;
    for (u32 k = 0; k < contact.point_count; ++k) {
      const ContactPoint& point = points[old][k];
      const u32 nearest = nearest_point(manifold, point.arm);
      for (u32 j = 0; j < 4; ++j) {
        if (j == nearest) manifold.points[j].impulse += vec4f(vec3f(point.friction_impulse), point.normal_impulse);
      }
    }
  }
};

}  // namespace weft::rigid
