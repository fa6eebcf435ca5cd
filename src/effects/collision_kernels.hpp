// Collides particles with the bodies of a world, at the end of the world's step. library/flight.hpp has the response.
//
// The bodies have moved already, so each sweep is made in the frame of the body as it stands at the end. Let the body's
// centre be c, and let Δx and Δθ be the translation and the rotation that would take it back to the start of the
// flight. A point p at the fraction f of the flight then maps to
//
//   c + R(−(1 − f) Δθ) (p − c − (1 − f) Δx)
//
// The mapped path is straight for a body that only translates. For one that turns it is curved, and is cast as several
// segments. A triangle of a cloth or a soft body has no such frame, and is met as it moves.
#pragma once

#include <weft/rigid/collision_query.hpp>
#include <weft/rigid/deformable_query.hpp>

#include "effects/body_push.hpp"
#include "effects/library/flight.hpp"

namespace weft::effects {

struct FlightsLayout {
  Constant<bool> has_radius;
  Constant<bool> has_mass;
  Constant<bool> has_deformables;
  Uniform<u32> obstacles_each;
  rigid::CollisionQuery world;  ///< Its boxes hold the bodies all through the step.
  rigid::DeformableQuery deformables;
  Storage<rigid::Body> bodies;
  Storage<rigid::Body> unpushed;  ///< The bodies before any particle pushed them in this step.
  Storage<rigid::Body> rewound;
  Storage<Obstacle> obstacles;
  MutStorage<Flight> flights;
  MutStorage<ParticlePush> pushes;  ///< With a mass, each flight has `pushes_each`.
};

/// A body's motion through the rest of a flight, backward from the step's end.
struct Rewind {
  vec3f center;
  vec3f translation;
  vec3f rotation;

  /// Returns where the body's point that is at `point` at `fraction` of the flight will be at its end.
  vec3f to_end_frame(vec3f point, f32 fraction) const {
    if (rotation == vec3f()) return point - (1 - fraction) * translation;
    return center + rigid::rotation_by((fraction - 1) * rotation) * (point - center - (1 - fraction) * translation);
  }

  /// The inverse of `to_end_frame`, for a surface whose body's centre has `velocity`.
  SurfacePoint from_end_frame(SurfacePoint surface, vec3f velocity, f32 fraction) const {
    if (rotation == vec3f()) return {surface.position + (1 - fraction) * translation, surface.normal, surface.velocity};
    const rigid::Quat back = rigid::rotation_by((1 - fraction) * rotation);
    return {center + (1 - fraction) * translation + back * (surface.position - center), back * surface.normal,
            velocity + back * (surface.velocity - velocity)};
  }
};

/// Finds where a straight path comes within its clearance of a leaf. The ray starts `lead` before the path does. The
/// particle stops short along its path, because a push along the normal might lead through another surface.
inline SweepHit sweep_leaf(FlightsLayout res, rigid::BvhLeaf leaf, vec3f from, vec3f to, f32 lead) {
  SweepHit sweep;
  const f32 path_length = distance(from, to);
  if (path_length < 1e-12F) return sweep;
  // A particle that rides on a body has a path of mere rounding, whose direction would lead to any surface nearby.
  lead = min(lead, 10 * path_length);
  const vec3f direction = (to - from) / path_length;
  const vec3f origin = from - lead * direction;
  const rigid::LeafHit hit = res.world.intersect_solid(leaf, origin, to - origin);
  if (!hit.is_hit()) return sweep;

  const vec3f point = mix(origin, to, hit.fraction);
  const f32 clearance = clearance_at(point);
  const f32 reached = clamp(hit.fraction * (lead + path_length) - lead, 0.0F, path_length);
  const f32 slope = max(-dot(direction, hit.normal), 1e-9F);
  const f32 back = min(clearance / slope, reached);
  sweep.fraction = (reached - back) / path_length;
  sweep.at_end.position = point - back * direction + (clearance - back * slope) * hit.normal;
  sweep.at_end.normal = hit.normal;
  return sweep;
}

/// The same for a sphere. One that overlaps the leaf is put back on it, unless its centre is deeper inside than `lead`.
inline SweepHit sweep_sphere(FlightsLayout res, rigid::BvhLeaf leaf, vec3f from, vec3f to, f32 radius, f32 lead) {
  SweepHit sweep;
  const f32 clearance = clearance_at(from);
  const rigid::SphereHit hit = res.world.intersect_sphere(leaf, from, to - from, radius, 0.25F * clearance);
  if (hit.fraction > 1 || hit.gap < -radius - lead) return sweep;
  sweep.fraction = hit.fraction;
  sweep.at_end.position = mix(from, to, hit.fraction) + (clearance - hit.gap) * hit.normal;
  sweep.at_end.normal = hit.normal;
  return sweep;
}

/// The first hit of a flight, and whom it pushes.
struct FirstHit {
  SweepHit sweep;
  u32 body = rigid::none;
  f32 mass = 0;
};

/// Replaces `first` if the flight meets the plane sooner.
inline void sweep_moving_plane(FlightState state, const Obstacle& plane, FirstHit& first) {
  state.flight.from += state.flight.seconds * plane.velocity;
  SweepHit sweep = sweep_plane(state, plane, first.sweep);
  if (sweep.fraction >= first.sweep.fraction) return;
  sweep.at_hit.position -= (1 - max(sweep.fraction, 0.0F)) * state.flight.seconds * plane.velocity;
  sweep.at_hit.velocity = sweep.at_end.velocity = plane.velocity;
  first = {sweep};
}

/// Replaces `first` if the flight meets the leaf sooner.
inline void sweep_collider(FlightsLayout res, const FlightState& state, const Obstacle& obstacle, rigid::BvhLeaf leaf,
                           FirstHit& first) {
  // The chord of 0.1 rad strays from its arc by 0.1% of the radius. The limit allows two whole turns in a step.
  constexpr f32 radians_per_segment = 0.1F;
  constexpr f32 max_segments = 128;
  const rigid::ColliderInfo collider = res.world.collider(leaf.collider);
  if (collider.is_sensor || (collider.filter.groups & obstacle.groups) == 0) return;
  const Flight& flight = state.flight;
  const rigid::Body& rewound = res.rewound[collider.body.index];
  const f32 time_scale = collider.is_static ? 0 : flight.time_scale;
  const f32 seconds = time_scale * flight.seconds;
  const Rewind rewind{rewound.center_of_mass(), seconds * rewound.velocity, seconds * rewound.angular_velocity};
  vec3f from = rewind.to_end_frame(flight.from, 0);

  // A body whose speed changed within the step did not move evenly, so the mapped start may lie just inside it. The ray
  // therefore starts early: by 2 mm, by half of the mapping's shift, and by the error of an acceleration of about 4 g.
  // It never starts so early that it could meet the far side of a solid, and a triangle has no inside.
  const f32 uncertainty = 0.002F + 0.5F * distance(from, flight.from) + 20 * seconds * seconds;
  const f32 lead = rigid::has_triangles(collider.type) ? 0 : min(uncertainty, 0.5F * collider.inner_radius);
  const f32 segments = clamp(ceil(length(rewind.rotation) / radians_per_segment), 1.0F, max_segments);
  SweepHit sweep;
  for (u32 segment = 0; segment < static_cast<u32>(segments) && sweep.fraction > 1; ++segment) {
    const f32 end = static_cast<f32>(segment + 1) / segments;
    const vec3f to = rewind.to_end_frame(mix(flight.from, flight.to, end), end);
    sweep = res.has_radius && obstacle.radius > 0 ? sweep_sphere(res, leaf, from, to, obstacle.radius, lead)
                                                  : sweep_leaf(res, leaf, from, to, lead);
    if (sweep.fraction <= 1) sweep.fraction = (static_cast<f32>(segment) + sweep.fraction) / segments;
    from = to;
  }
  if (sweep.fraction > 1 || sweep.fraction >= first.sweep.fraction) return;

  // A body that has struck something since the hit no longer has the velocity with which it came, so its mean velocity
  // is used. A change of more than about 2 g over the flight is taken for such an impact.
  const rigid::Body& body = res.unpushed[collider.body.index];
  const vec3f now = time_scale * body.velocity_at(sweep.at_end.position);
  const vec3f mean = -time_scale * rewound.velocity_at(sweep.at_end.position);
  const bool has_slowed = dot(mean - now, sweep.at_end.normal) > max(state.restitution_threshold, 20 * seconds);
  const vec3f pushed = time_scale * res.bodies[collider.body.index].velocity_at(sweep.at_end.position) - now;
  sweep.at_end.velocity = (has_slowed ? mean : now) + pushed;
  const SurfacePoint at_hit = rewind.from_end_frame(
      sweep.at_end, time_scale * (has_slowed ? -rewound.velocity : body.velocity), sweep.fraction);
  first = {{sweep.fraction, obstacle.bounce, obstacle.friction, obstacle.kills, at_hit, sweep.at_end, obstacle.radius},
           collider.body.index,
           body.motion == rigid::Motion::dynamic ? obstacle.mass : 0};
}

/// Replaces `first` if the flight meets a triangle of a cloth or a soft body sooner. The particle does not push it.
inline void sweep_deformable(rigid::DeformableQuery deformables, const Flight& flight, const Obstacle& obstacle,
                             u32 leaf, FirstHit& first) {
  // More than this might lift a particle through the next layer of a folded cloth.
  constexpr f32 max_dip = 1e-3F;
  const f32 clearance = clearance_at(flight.from);
  const rigid::DeformableSphereHit hit =
      deformables.intersect_sphere(leaf, flight.from, flight.to - flight.from, obstacle.radius,
                                   flight.time_scale * flight.seconds, 0.25F * clearance);
  if (hit.fraction > 1 || hit.fraction >= first.sweep.fraction) return;
  const vec3f velocity = flight.time_scale * hit.velocity;
  // A straight slide over a triangle that turns would dip into it on the way, and use up the bounces. So it starts
  // higher.
  const f32 slide = distance(flight.to - flight.from, flight.seconds * velocity);
  const f32 dip = obstacle.kills != 0 ? 0 : min(slide * distance(hit.normal, hit.normal_at_end), max_dip);
  const SurfacePoint at_hit{hit.center + (clearance + dip) * hit.normal, hit.normal, velocity};
  const SurfacePoint at_end{hit.center_at_end + clearance * hit.normal_at_end, hit.normal_at_end, velocity};
  first = {{hit.fraction, obstacle.bounce, obstacle.friction, obstacle.kills, at_hit, at_end, obstacle.radius}};
}

/// Adds what a hit that has changed the flight from `before` to `state` does to its body. The whole flight
/// lasts for `seconds`.
inline void add_push(FlightsLayout res, u32 particle, const FirstHit& hit, const Flight& before,
                     const FlightState& state, f32 seconds) {
  const Flight& after = state.flight;
  const SurfacePoint surface = hit.sweep.at_end;
  const bool is_killed = after.is_killed != 0;
  const vec3f change =
      (is_killed ? surface.velocity - after.to_velocity : after.to_velocity - before.to_velocity) / before.time_scale;
  const rigid::Body& body = res.bodies[hit.body];
  const vec3f arm = surface.position - hit.sweep.radius * surface.normal - body.center_of_mass();
  const vec3f lever = cross(arm, normalize_or_zero(change));
  const vec3f impulse = -hit.mass * change;
  const vec3f acceleration = state.acceleration / (before.time_scale * before.time_scale);
  const f32 fall = max(length(acceleration) * seconds * before.time_scale, 1e-20F);
  const bool sticks =
      distance(after.to_velocity, surface.velocity) <= 1e-3F * length(change) + 1e-6F * length(surface.velocity);
  for (u32 slot = particle * pushes_each; slot < (particle + 1) * pushes_each; ++slot) {
    BodyPush push = res.pushes[slot].push;
    if (push.body != hit.body && push.body != rigid::none) continue;
    push = add_pushes(push, {impulse, cross(arm, impulse), is_killed ? vec3f() : change});
    push.load = max(push.load, hit.mass * (body.inverse_mass + dot(lever, body.spin_from(lever))));
    push.body = hit.body;
    res.pushes[slot] = {push,
                        arm,
                        acceleration,
                        sticks ? vec3f() : rigid::normalize_or(push.change, surface.normal),
                        is_killed ? 0 : hit.mass,
                        after.impact.count == 0 ? saturate(length(push.change) / fall) : 0};
    break;
  }
}

inline void fly_among_bodies(FlightsLayout res, Invocation ctx) {
  // Three bounces settle a particle in a corner. The rest are for a fast one in a narrow gap, and bound its work.
  constexpr u32 max_bounces = 8;
  const u32 i = ctx.global_id.x;
  if (i >= res.flights.size()) return;
  FlightState state = begin_flight(res.flights[i]);
  for (u32 slot = 0; slot < pushes_each && res.has_mass; ++slot) res.pushes[i * pushes_each + slot] = ParticlePush();
  const f32 seconds = state.flight.seconds;
  FirstHit first;
  bool is_probing = false;
  for (u32 iteration = 0; iteration <= max_bounces; ++iteration) {
    const Flight before = state.flight;
    state = resolve_hit(state, first.sweep);
    if (res.has_mass && first.mass > 0) add_push(res, i, first, before, state, seconds);
    first = FirstHit();
    FlightState swept = state;
    if (is_probing) swept.flight.to += 0.5F * seconds * seconds * state.acceleration;
    const vec3f path = swept.flight.to - swept.flight.from;
    if (state.flight.seconds <= 0 || state.flight.is_killed != 0 || !all(isfinite(path))) break;
    for (u32 k = 0; k < *res.obstacles_each; ++k) {
      const Obstacle obstacle = res.obstacles[i * *res.obstacles_each + k];
      sweep_moving_plane(swept, obstacle, first);
      if (obstacle.groups == 0) continue;
      res.world.for_each_leaf(swept.flight.from, path, res.has_radius ? obstacle.radius : 0.0F,
                              [&](rigid::BvhLeaf leaf) { sweep_collider(res, swept, obstacle, leaf, first); });
      if (!res.has_deformables) continue;
      res.deformables.for_each_leaf(swept.flight.from, path, obstacle.radius, obstacle.groups, [&](u32 leaf) {
        sweep_deformable(res.deformables, swept.flight, obstacle, leaf, first);
      });
    }
    if (is_probing && first.mass == 0) first = FirstHit();
    // A body's substeps let it fall a little further than a particle does. So one that may be carried and has hit
    // nothing looks that much further, and keeps its contact.
    is_probing = res.has_mass && iteration == 0 && first.sweep.fraction > 1;
    if (first.sweep.fraction > 1 && !is_probing) break;
  }
  res.flights[i] = end_flight(state, first.sweep);
}

inline constexpr Compute<fly_among_bodies, 64> fly_particles;

}  // namespace weft::effects
