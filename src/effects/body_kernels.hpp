// Where effects meet a rigid-body world, at the end of its step.
#pragma once

#include "effects/library/flight.hpp"
#include "rigid/collision/space.hpp"

namespace weft::effects {

/// How far off a surface a particle is put, so that rounding leaves it outside.
inline f32 clearance_at(vec3f point) { return 1e-5F + 4e-6F * length(point); }

struct FlightsLayout {
  Uniform<u32> groups;
  rigid::Space space;
  Storage<rigid::Body> bodies;
  MutStorage<Flight> flights;
};

/// Improves `first` and `share` if the flight meets the leaf sooner. The leaf has moved already, so the flight's start
/// is carried along with it.
inline void try_collider(FlightsLayout res, const Flight& flight, rigid::Leaf leaf, Impact& first, f32& share) {
  const rigid::Proxy& proxy = res.space.proxies[leaf.part];
  if (proxy.has(rigid::Proxy::senses) || (proxy.filter.groups & *res.groups) == 0) return;
  const rigid::Body& body = res.bodies[proxy.body];
  const bool is_fixed = proxy.has(rigid::Proxy::fixed);
  vec3f from = flight.from;
  if (!is_fixed) {
    const vec3f center = body.center_of_mass();
    from = center + rigid::rotation_by(flight.seconds * body.angular_velocity) *
                        (from - center + flight.seconds * body.velocity);
  }
  // A body that changed its speed has carried it otherwise, perhaps to just inside. So the ray starts a little early.
  const f32 doubt = 0.002F + (is_fixed ? 0 : 0.5F * distance(from, flight.from) + 20 * flight.seconds * flight.seconds);
  const f32 lead = proxy.geometry.has_triangles() ? 0 : min(doubt, 0.5F * proxy.geometry.inner_radius);
  const f32 way = distance(from, flight.to);
  if (way < 1e-12F) return;
  const vec3f origin = from - lead / way * (flight.to - from);

  rigid::RayHit hit;
  res.space.try_leaf(leaf, origin, flight.to - origin, hit);
  const f32 reached = saturate((hit.t * (lead + way) - lead) / way);
  if (!hit.is_hit() || reached >= share) return;
  const vec3f point = mix(origin, flight.to, hit.t);
  share = reached;
  first = {point + clearance_at(point) * hit.normal, hit.normal, is_fixed ? vec3f() : body.velocity_at(point)};
}

inline void fly_among_bodies(FlightsLayout res, Invocation ctx) {
  constexpr u32 most_rebounds = 3;
  const u32 i = ctx.global_id.x;
  if (i >= res.flights.size()) return;
  Flight flight = res.flights[i];
  for (u32 round = 0; flight.seconds > 0 && all(isfinite(flight.to - flight.from)); ++round) {
    const rigid::Space::Slabs slabs(flight.from, flight.to - flight.from);
    Impact first;
    f32 share = 2;
    res.space.walk(
        res.space.first_node(), [&](u32 /*node*/, rigid::Bounds box) { return slabs.entry(box) <= 1; },
        [&](rigid::Leaf leaf) { try_collider(res, flight, leaf, first, share); });
    if (share > 1) break;
    flight = rebound(flight, share, first);
    if (round == most_rebounds) {
      flight.to = first.position;
      flight.seconds = 0;
    }
  }
  res.flights[i] = flight;
}

struct ContactFilter {
  f32 min_speed = 0;
  u32 groups = 0;
  u32 seed = 0;
};

struct ImpactsLayout {
  Uniform<ContactFilter> filter;
  Storage<rigid::Contact> contacts;
  Storage<rigid::ContactPoints> points;
  Storage<rigid::Part> parts;
  Storage<rigid::Body> bodies;
  MutStorage<Impact> impacts;
};

/// The normal leads out of the second body, which is the static one if either is.
inline void describe_contact(ImpactsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  const rigid::Contact& contact = res.contacts[i];
  const u32 groups = res.parts[contact.key.a].filter.groups | res.parts[contact.key.b].filter.groups;
  Impact impact;
  if (contact.has(rigid::Contact::began) && !contact.has(rigid::Contact::sensing) &&
      (groups & res.filter->groups) != 0) {
    vec4f sum;
    for (u32 k = 0; k < contact.point_count; ++k) {
      const rigid::ContactPoint& point = res.points[i][k];
      sum += (point.total_impulse + 1e-20F) * vec4f(vec3f(point.arm), 1);
      impact.speed = max(impact.speed, contact.approach[k]);
    }
    if (impact.speed < res.filter->min_speed) impact.speed = 0;
    impact.normal = -vec3f(contact.normal);
    impact.position = vec3f(contact.center_a) + sum.xyz() / sum.w;
    impact.position += clearance_at(impact.position) * impact.normal;
    impact.velocity = 0.5F * (res.bodies[contact.body_a].velocity_at(impact.position) +
                              res.bodies[contact.body_b].velocity_at(impact.position));
    impact.impulse = contact.impulse;
    impact.seed = child_seed(res.filter->seed, contact.key.a, contact.key.b, contact.key.triangle);
  }
  res.impacts[i] = impact;
}

inline constexpr Compute<fly_among_bodies, 64> fly_particles;
inline constexpr Compute<describe_contact, 64> describe_contacts;

}  // namespace weft::effects
