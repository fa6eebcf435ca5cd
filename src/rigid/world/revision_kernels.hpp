// Fits the last step's contacts to bodies that have been changed since, before the next step starts from them.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// What a change of one body asks of its contacts.
struct ContactRevision {
  u32 body = none;
  f32 warm_start_scale = 1;
  /// The body has become dynamic. Contacts of one colour could share it before, and now may not.
  bool32 drops_colors;
};

struct RevisionLayout {
  Storage<ContactRevision> revisions;  ///< They are sorted by their bodies.
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;

  ContactRevision revision_of(u32 body) const {
    u32 first = 0;
    for (u32 end = revisions.size(); first < end;) {
      const u32 middle = (first + end) / 2;
      const bool is_before = revisions[middle].body < body;
      first = is_before ? middle + 1 : first;
      end = is_before ? end : middle;
    }
    ContactRevision found;
    if (first < revisions.size() && revisions[first].body == body) found = revisions[first];
    return found;
  }
};

inline void apply_revision(RevisionLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  Contact& contact = res.contacts[i];
  const ContactRevision a = res.revision_of(contact.body_a);
  const ContactRevision b = res.revision_of(contact.body_b);
  if (a.drops_colors || b.drops_colors) contact.color = none;
  const f32 scale = min(a.warm_start_scale, b.warm_start_scale);
  if (scale == 1) return;
  contact.impulse *= scale;
  contact.angular_impulse *= scale;
  for (u32 k = 0; k < contact.point_count; ++k) {
    ContactPoint& point = res.points[i][k];
    point.normal_impulse *= scale;
    point.friction_impulse = scale * vec3f(point.friction_impulse);
  }
}

inline constexpr Compute<apply_revision, 64> apply_revisions;

}  // namespace weft::rigid
