// Contacts before and after the solver: manifolds become constraints in the order of their batches, and what began and
// ended is told.
#pragma once

#include "rigid/solver/contact_kernels.hpp"

namespace weft::rigid {

struct Found {
  Storage<u32> order;
  Storage<Link> links;
  Storage<Manifold> manifolds;
  Storage<BucketRange> ranges;
  Storage<Mover> movers;

  /// The impulse that a contact is likely to need in this step. A body in the split batch is shared out by these, so
  /// the floor under a plate gets as much of it as the thousands of boxes on it do.
  f32 likely_load(Link link, f32 seconds) const {
    const Manifold& manifold = manifolds[link.manifold];
    f32 inverse_mass = 0;
    vec3f closing;
    if (link.a != none) {
      inverse_mass += ease_of(link.a);
      closing += movers[link.a].coasting.linear;
    }
    if (link.b != none) {
      inverse_mass += ease_of(link.b);
      closing -= movers[link.b].coasting.linear;
    }
    const f32 speed = dot(closing, vec3f(manifold.normal)) - max(manifold.points[0].arm_and_gap.w, 0.0F) / seconds;
    return manifold.impulse + (max(speed, 0.0F) + 0.1F) / inverse_mass;
  }

  f32 ease_of(u32 body) const {
    return movers[body].mobility.inverse_mass > 0 ? movers[body].mobility.inverse_mass : 1;
  }
};

struct ShareLayout {
  Uniform<StepParams> step;
  Found found;
  MutStorage<BodySums> sums;
};

inline void add_up_loads(ShareLayout res, Invocation ctx) {
  const BucketRange range = res.found.ranges[split_batch];
  for (u32 i = range.begin + ctx.global_id.x; i < range.end; i += ctx.workgroup_count.x * contact_group) {
    const Link link = res.found.links[res.found.order[i]];
    const f32 load = res.found.likely_load(link, res.step->seconds);
    if (link.a != none) res.sums[link.a].load.add(load * res.found.ease_of(link.a));
    if (link.b != none) res.sums[link.b].load.add(load * res.found.ease_of(link.b));
  }
}

/// `rule` is the first of two `Combine`s.
inline f32 combined(f32 a, f32 b, u32 rule) {
  return rule == 1 ? min(a, b) : rule == 2 ? max(a, b) : rule == 3 ? a * b : 0.5F * (a + b);
}

/// A little under the inverse of the greatest mobility along the surface.
inline f32 friction_mass_at(const TwoBodies& bodies, vec3f normal, vec3f arm_a, vec3f arm_b) {
  const vec3f tangent = perpendicular(normal);
  const Row u = row_along(tangent, arm_a, arm_b);
  const Row v = row_along(cross(normal, tangent), arm_a, arm_b);
  const f32 uu = bodies.mobility(u, u);
  const f32 vv = bodies.mobility(v, v);
  return inverse_or_zero(0.5F * (uu + vv) + length(vec2f(0.5F * (uu - vv), bodies.mobility(u, v))));
}

struct PrepareLayout {
  Uniform<StepParams> step;
  Found found;
  Storage<Part> parts;
  MutStorage<BodySums> sums;
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;
};

inline void prepare_contact(PrepareLayout res, Invocation ctx) {
  constexpr f32 slowest_slide = 0.01F;
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  const Link link = res.found.links[res.found.order[i]];
  const Manifold& manifold = res.found.manifolds[link.manifold];
  const Part& a = res.parts[manifold.key.a];
  const Part& b = res.parts[manifold.key.b];
  const bool is_idle = i >= res.found.ranges[split_batch].end;
  Contact contact{.normal = manifold.normal,
                  .arm_offset = manifold.arm_offset,
                  .restitution = combined(a.restitution, b.restitution, min(a.rules >> 8, b.rules >> 8)),
                  .body_a = a.body,
                  .body_b = b.body,
                  .point_count = manifold.point_count,
                  .flags = manifold.flags | (is_idle ? Contact::idle : 0U),
                  .key = manifold.key,
                  .color = link.color,
                  .center_a = manifold.center_a,
                  .impulse = manifold.impulse,
                  .split = {1, 1}};
  if (!is_idle && link.color >= split_batch) {
    const f32 load = res.found.likely_load(link, res.step->seconds);
    if (link.a != none) contact.split.x = max(res.sums[link.a].load.value() / (load * res.found.ease_of(link.a)), 1.0F);
    if (link.b != none) contact.split.y = max(res.sums[link.b].load.value() / (load * res.found.ease_of(link.b)), 1.0F);
  }

  // The compliance is that of the whole bodies, so a contact settles as deep in one batch as in another.
  const TwoBodies whole = bodies_of(res.found.movers[a.body], res.found.movers[b.body]);
  const TwoBodies parts = whole.split(contact.split);
  const f32 give = link.a == none || link.b == none ? res.step->anchored_contact.give : res.step->contact.give;
  const vec3f normal = contact.normal;
  f32 least_slip = far;
  for (u32 k = 0; k < contact.point_count; ++k) {
    const vec3f arm = manifold.points[k].arm_and_gap.xyz();
    const vec4f impulse = res.step->carry * manifold.points[k].impulse;
    const Row row = row_of(contact, arm);
    res.points[i][k] = {arm,
                        manifold.points[k].arm_and_gap.w,
                        impulse.xyz() - dot(impulse.xyz(), normal) * normal,
                        impulse.w,
                        parts.mobility(row, row),
                        give * whole.mobility(row, row),
                        friction_mass_at(parts, normal, arm, arm + vec3f(contact.arm_offset))};
    contact.approach[k] = -whole.rate(row);
    least_slip = min(least_slip, length(slip_at(contact, whole, arm)));
  }
  const u32 rule = min(a.rules & 255, b.rules & 255);
  contact.friction = least_slip < slowest_slide ? combined(a.static_friction, b.static_friction, rule)
                                                : combined(a.friction, b.friction, rule);
  res.contacts[i] = contact;
}

inline EventRecord event_of(const Contact& contact, EventRecord::Kind kind, u32 step) {
  return {.key = contact.key,
          .kind = kind,
          .body_a = contact.body_a,
          .body_b = contact.body_b,
          .step = step,
          .is_sensed = contact.has(Contact::sensing)};
}

struct EndLayout {
  Uniform<StepParams> step;
  Storage<Contact> contacts;
  Storage<u32> is_kept;
  EventLog events;
};

inline void tell_lost_contact(EndLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size() || res.is_kept[i] != 0) return;
  const Contact& contact = res.contacts[i];
  if (contact.has(Contact::reporting) && contact.has(Contact::touching))
    res.events.add(event_of(contact, EventRecord::ended, res.step->index));
}

struct CloseLayout {
  Uniform<StepParams> step;
  Storage<Mover> movers;
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;
  EventLog events;
};

inline void close_contact(CloseLayout res, Invocation ctx) {
  constexpr f32 parting_gap = 1e-3F;
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  Contact& contact = res.contacts[i];
  const bool touched = contact.has(Contact::touching);
  if (contact.has(Contact::idle) && !contact.has(Contact::sensing)) return;

  EventRecord event = event_of(contact, touched ? EventRecord::ended : EventRecord::began, res.step->index);
  f32 least_gap = far;
  vec4f weighted;
  for (u32 k = 0; k < contact.point_count; ++k) {
    ContactPoint& point = res.points[i][k];
    if (contact.has(Contact::sensing)) least_gap = min(least_gap, point.gap);
    point.gap +=
        rate_of(row_of(contact, point.arm), res.movers[contact.body_a].moved, res.movers[contact.body_b].moved);
    least_gap = min(least_gap, point.gap);
    event.impulse += point.total_impulse;
    event.speed = max(event.speed, contact.approach[k]);
    weighted += (point.total_impulse + 1e-20F) * vec4f(vec3f(point.arm), 1);
  }
  contact.impulse = event.impulse;
  const bool touches =
      (event.impulse > 0 && !contact.has(Contact::sensing)) || least_gap <= (touched ? parting_gap : 0);
  if (touches == touched) return;
  contact.flags ^= touches ? Contact::touching | Contact::began : 0U + Contact::touching;
  event.point = vec3f(contact.center_a) + weighted.xyz() / weighted.w;
  event.normal = contact.normal;
  if (contact.has(Contact::reporting)) res.events.add(event);
}

inline constexpr Compute<add_up_loads, contact_group> share_out_bodies;
inline constexpr Compute<prepare_contact, 64> prepare_contacts;
inline constexpr Compute<tell_lost_contact, 64> tell_lost_contacts;
inline constexpr Compute<close_contact, 64> close_contacts;

}  // namespace weft::rigid
