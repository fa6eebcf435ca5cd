// Records the events of a step: contacts that began, persisted or ended, and joints that broke. A contact touches once
// it has taken an impulse or its separation has reached zero. It makes at most one record in a step, which is what the
// overflow check has counted on.
#pragma once

#include "rigid/forced_sleep.hpp"
#include "rigid/solver/contact_rows.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/solver/overload.hpp"

namespace weft::rigid {

inline EventRecord event_of(const Contact& contact, EventRecord::Kind kind) {
  return {.key = contact.key,
          .kind = kind,
          .body_a = contact.body_a,
          .body_b = contact.body_b,
          .is_sensed = contact.has(Contact::sensing)};
}

struct EndLayout {
  Storage<Contact> contacts;
  Storage<u32> is_kept;
  EventLog events;
};

/// Reports the end of an old contact for which this step has found no manifold.
inline void report_lost_contact(EndLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size() || res.is_kept[i] != 0) return;
  const Contact& contact = res.contacts[i];
  if (contact.has(Contact::reporting) && contact.has(Contact::touching))
    res.events.add(event_of(contact, EventRecord::ended));
}

struct FinishContactLayout {
  Storage<Body> bodies;
  Storage<ColliderData> colliders;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;
  EventLog events;
};

/// Returns whether there is anything to note about a contact whose bodies sleep. Either they have started or stopped
/// reporting it, or one was put to sleep in place, so that no step has yet seen whether they touch.
inline bool changes_in_sleep(const FinishContactLayout& res, const Contact& contact) {
  if (contact.has(Contact::touching)) return contact.has(Contact::reporting) != contact.has(Contact::was_reporting);
  return was_put_to_sleep(res.bodies[contact.body_a]) || was_put_to_sleep(res.bodies[contact.body_b]);
}

/// The host counts the contacts that touch and are reported, so one begins or ends when either of those changes.
inline void report_contact(const FinishContactLayout& res, const Contact& contact, bool touched, EventRecord event) {
  const bool counted = touched && contact.has(Contact::was_reporting);
  const bool counts = contact.has(Contact::touching) && contact.has(Contact::reporting);
  if (!counted && !counts) return;
  event.kind = !counted ? EventRecord::began : counts ? EventRecord::persisted : EventRecord::ended;
  const u32 flags = res.colliders[contact.key.a].flags | res.colliders[contact.key.b].flags;
  if (counted != counts || (!contact.has(Contact::idle) && (flags & ColliderData::reports_each_step) != 0))
    res.events.add(event);
}

/// Brings a contact's separations and its impulse up to the end of the step, notes whether it touches, and reports it.
inline void finish_contact(FinishContactLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  Contact& contact = res.contacts[i];
  const bool touched = contact.has(Contact::touching);
  const bool sleeps = contact.has(Contact::idle) && !contact.has(Contact::sensing);
  if (sleeps && !changes_in_sleep(res, contact)) return;

  EventRecord event = event_of(contact, EventRecord::began);
  f32 min_separation = large_float;
  f32 separation_before = large_float;
  vec4f weighted;
  for (u32 k = 0; k < contact.point_count; ++k) {
    ContactPoint& point = res.points[i][k];
    if (contact.has(Contact::sensing)) min_separation = min(min_separation, point.gap);
    separation_before = min(separation_before, point.gap);
    point.gap += jacobian_times(row_of(contact, point.arm), res.solver_bodies[contact.body_a].displacement,
                                res.solver_bodies[contact.body_b].displacement);
    min_separation = min(min_separation, point.gap);
    event.impulse += point.total_impulse;
    event.speed = max(event.speed, contact.approach[k]);
    // The points are weighted by their impulses. The tiny addition gives their plain mean if all those are zero.
    weighted += (point.total_impulse + 1e-20F) * vec4f(vec3f(point.arm), 1);
  }
  if (!sleeps) contact.impulse = event.impulse;
  const f32 size = min(res.poses[contact.body_a].size, res.poses[contact.body_b].size);
  if (!contact.has(Contact::sensing) && event.impulse > 0) {
    const f32 severity = contact_severity(separation_before, min_separation, size);
    if (severity > 1) res.events.counters[0].worst_contact.fetch_max(overload_key(severity, i));
  }
  // A contact ends only at 1 mm, or less for a small body, so that one which hovers about zero does not begin and end
  // in every step.
  const f32 parting_separation = min(1e-3F, 0.05F * size);
  // A body that was put to sleep cannot close the last of a gap, so it touches whatever it would not have parted from.
  const bool touches = (event.impulse > 0 && !contact.has(Contact::sensing)) || (sleeps && touched) ||
                       min_separation <= (touched || sleeps ? parting_separation : 0);
  if (touches != touched) contact.flags ^= touches ? Contact::touching | Contact::began : 0U + Contact::touching;
  event.point = vec3f(contact.center_a) + weighted.xyz() / weighted.w;
  event.normal = contact.normal;
  report_contact(res, contact, touched, event);
}

struct BreakLayout {
  MutStorage<Joint> joints;
  MutStorage<GraphNode> graph_nodes;
  EventLog events;
};

inline void report_break(BreakLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.joints[i].condition != Joint::breaking) return;
  Joint& joint = res.joints[i];
  joint.condition = Joint::broken;
  joint.force = {};
  joint.torque = {};
  const vec4u bodies = joint.bodies();
  for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] != none) res.graph_nodes[bodies[k]].flags.fetch_or(GraphNode::disturbed);
  }
  res.events.add({.key = {i}, .kind = EventRecord::broke, .body_a = joint.a, .body_b = joint.b});
}

inline constexpr Compute<report_lost_contact, 64> report_lost_contacts;
inline constexpr Compute<finish_contact, 64> finish_contacts;
inline constexpr Compute<report_break, 64> report_breaks;

}  // namespace weft::rigid
