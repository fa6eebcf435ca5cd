// A particle's flight through one step, and its response to the surfaces that it hits.
//
// A flight is a straight line along which the velocity changes evenly. All of an effect's planes and bodies act
// together: the particle goes to whichever it hits first, bounces, and flies on for the rest of the step. With its
// velocity v relative to the surface, the normal n, the restitution e and the friction μ, a hit gives
//
//   j = (1 + e) max(−v · n, 0)                 the normal impulse for each unit of mass, by Newton's law
//   v ← v + j n − min(μ j, |v_t|) v_t / |v_t|  where v_t is the tangential velocity, by Coulomb's law
//
// A particle that is pressed into two surfaces slides along their crease n₁ × n₂, and three surfaces hold it still, as
// in the movement code of Quake.
#pragma once

#include "effects/library/sampling.hpp"

namespace weft::effects {

/// A place where two bodies begin to touch.
struct ContactEvent {
  vec3f position;
  vec3f normal;
  vec3f velocity;
  f32 speed = 0;  ///< Their closing speed, or 0 if there was no impact.
  f32 impulse = 0;
  u32 seed = 0;
};

/// One of an effect's collisions, for one particle: a plane, or else the bodies in some groups.
struct Obstacle {
  vec3f point;
  vec3f normal;
  vec3f velocity;  ///< A plane's, which is at `point` when the flight ends. It moves only among bodies.
  f32 bounce = 0;
  f32 friction = 0;
  u32 kills = 0;
  u32 groups = 0;
  f32 radius = 0;  ///< These two are the particle's.
  f32 mass = 0;
};

/// A point at which a particle's centre is when it touches a surface.
struct SurfacePoint {
  vec3f position;
  vec3f normal;
  vec3f velocity;
};

/// A particle's impact on a surface.
struct ParticleImpact {
  SurfacePoint surface;
  vec3f arriving;  ///< The particle's velocity before the impact.
  vec3f leaving;
  f32 speed = 0;         ///< Their closing speed, or 0 if there was no impact.
  f32 seconds_left = 0;  ///< What was left of the particle's step at the impact.
  u32 count = 0;         ///< The number of all its impacts in the step.
  f32 radius = 0;
};

/// What is left of a particle's path in this step.
struct Flight {
  vec3f from;
  vec3f from_velocity;
  vec3f to;
  vec3f to_velocity;
  f32 seconds = 0;
  f32 time_scale = 1;  ///< The world's seconds for each of the particle's.
  u32 hit_count = 0;
  u32 is_killed = 0;      ///< If it is set, the particle has ended at `from`, with `seconds` unused.
  ParticleImpact impact;  ///< Its first impact in the step.
};

/// The place where a flight first meets an obstacle.
struct SweepHit {
  /// The fraction of the path before the hit. It is above 1 for a miss, and below 0 if the path starts inside.
  f32 fraction = 2;
  f32 bounce = 0;
  f32 friction = 0;
  u32 kills = 0;
  SurfacePoint at_hit;  ///< The surface at the moment of the hit.
  SurfacePoint at_end;  ///< The same point of the surface, at the step's end.
  f32 radius = 0;
};

/// A flight, and what it remembers between its bounces.
struct FlightState {
  Flight flight;
  vec3f acceleration;             ///< The acceleration that it would have with no surface in the way.
  f32 restitution_threshold = 0;  ///< A slower hit is no impact, and does not bounce.
  SurfacePoint last;              ///< The surface that it hit last, or zeros.
  vec3f second_normal;            ///< The normal of another surface that it touched there, or zero.
};

/// Returns how far off a surface a particle is put, so that rounding leaves it outside. That is about 30 units of its
/// position's rounding, and 10 µm near the origin, where the collider's own coordinates set the error.
inline f32 clearance_at(vec3f point) { return 1e-5F + 4e-6F * length(point); }

/// A particle that rests on a surface falls into it anew in each step, by one step's gain of speed. The restitution
/// threshold is half as much again, plus 1 mm/s for a particle under no force.
inline FlightState begin_flight(Flight flight) {
  const vec3f gain = flight.to_velocity - flight.from_velocity;
  return {flight, gain / max(flight.seconds, 1e-20F), 1e-3F + 1.5F * length(gain), SurfacePoint(), vec3f()};
}

/// Returns `first`, or the hit on the plane if that comes sooner. A path cannot enter a plane that it has just left.
inline SweepHit sweep_plane(FlightState state, Obstacle plane, SweepHit first) {
  const vec3f normal = normalize_or_zero(plane.normal);
  const vec3f point = plane.point + plane.radius * normal;
  const f32 start = dot(state.flight.from - point, normal);
  const f32 end = dot(state.flight.to - point, normal);
  const f32 fraction = start > 0 ? start / max(start - end, 1e-30F) : start;
  if (end >= 0 || fraction >= first.fraction || state.flight.is_killed != 0 || normal == state.last.normal ||
      normal == state.second_normal)
    return first;
  const vec3f there = mix(state.flight.from, state.flight.to, max(fraction, 0.0F));
  const vec3f on_plane = there - dot(there - point, normal) * normal;
  // In a groove through the origin the position would sink to subnormal numbers, with which a CPU is slow.
  const SurfacePoint surface{select(on_plane, vec3f(), less_than(abs(on_plane), vec3f(1e-12F))), normal, vec3f()};
  return {fraction, plane.bounce, plane.friction, plane.kills, surface, surface, plane.radius};
}

/// Returns the velocity after a hit, by the equations at the top of this file.
inline vec3f deflect(vec3f velocity, vec3f normal, f32 bounce, f32 friction) {
  const f32 closing_speed = max(-dot(velocity, normal), 0.0F);
  const vec3f sliding = velocity - dot(velocity, normal) * normal;
  const f32 push = (1 + bounce) * closing_speed;
  return velocity + push * normal - min(friction * push, length(sliding)) * normalize_or_zero(sliding);
}

/// Returns what two surfaces leave of a velocity. Friction goes by the sum of their normal impulses.
inline vec3f along_crease(vec3f velocity, vec3f normal, vec3f other, f32 friction) {
  const vec3f axis = normalize_or_zero(cross(normal, other));
  const f32 push = max(-dot(velocity, normal + other), 0.0F) / max(1 + dot(normal, other), 1e-6F);
  const f32 speed = dot(velocity, axis);
  return sign(speed) * max(abs(speed) - friction * push, 0.0F) * axis;
}

struct Slide {
  vec3f velocity;
  vec3f other;  ///< The normal of the other surface that matters most.
};

/// Slides along a surface without entering two others, whose normals may be zero.
inline Slide slide_along(vec3f velocity, vec3f normal, vec3f first, vec3f second, f32 friction) {
  // A velocity along a surface may seem to enter it by rounding, so a hundred units of that are allowed.
  const f32 least = -1e-5F * length(velocity);
  const vec3f alone = deflect(velocity, normal, 0, friction);
  const bool enters_first = dot(alone, first) < least;
  const bool enters_second = dot(alone, second) < least;
  if (!enters_first && !enters_second) return {alone, first};
  const vec3f with_first = along_crease(velocity, normal, first, friction);
  if (enters_first && dot(with_first, second) >= least) return {with_first, first};
  const vec3f with_second = along_crease(velocity, normal, second, friction);
  return {enters_second && dot(with_second, first) >= least ? with_second : vec3f(), second};
}

/// A particle as it arrives at a hit.
struct Arrival {
  vec3f velocity;
  vec3f relative;  ///< Its velocity relative to the surface.
  f32 speed = 0;   ///< The speed at which it closes. It is above 0, which marks an impact.
  f32 seconds_left = 0;
};

inline Arrival arrival_at(Flight flight, SweepHit hit) {
  const f32 fraction = max(hit.fraction, 0.0F);
  const vec3f velocity = mix(flight.from_velocity, flight.to_velocity, fraction);
  const vec3f relative = velocity - hit.at_end.velocity;
  return {velocity, relative, max(-dot(relative, hit.at_end.normal), 1e-6F), (1 - fraction) * flight.seconds};
}

/// Returns the rest of the flight. `leaving` and `last` are the velocities relative to the surface, just after the hit
/// and at the step's end.
inline FlightState continue_flight(FlightState state, SweepHit hit, vec3f leaving, Slide last) {
  const Arrival arrival = arrival_at(state.flight, hit);
  const bool kills = hit.kills != 0;
  Flight flight = state.flight;
  flight.seconds = arrival.seconds_left;
  flight.from = hit.at_hit.position;
  flight.to = kills ? flight.from : hit.at_end.position + 0.5F * flight.seconds * (leaving + last.velocity);
  flight.from_velocity = kills ? arrival.velocity : leaving + hit.at_end.velocity;
  flight.to_velocity = kills ? arrival.velocity : last.velocity + hit.at_end.velocity;
  flight.is_killed = hit.kills;
  ++flight.hit_count;
  if (kills || arrival.speed > state.restitution_threshold) {
    if (flight.impact.count == 0)
      flight.impact = {hit.at_hit, arrival.velocity, flight.from_velocity, arrival.speed, flight.seconds,
                       0,          hit.radius};
    ++flight.impact.count;
  }
  return {flight, state.acceleration, state.restitution_threshold, hit.at_end, last.other};
}

/// Responds to a hit on a surface that has no other beside it.
inline FlightState resolve_single_hit(FlightState state, SweepHit hit) {
  if (hit.fraction > 1) return state;
  const Arrival arrival = arrival_at(state.flight, hit);
  const f32 bounce = arrival.speed > state.restitution_threshold ? max(hit.bounce, 0.0F) : 0;
  const vec3f leaving = deflect(arrival.relative, hit.at_end.normal, bounce, hit.friction);
  const vec3f unhindered = leaving + arrival.seconds_left * state.acceleration;
  return continue_flight(state, hit, leaving, {deflect(unhindered, hit.at_end.normal, 0, hit.friction), vec3f()});
}

/// If a hit lies behind the surface that was hit before, this moves it along its own surface to their crease. Surfaces
/// within 0.6° of parallel have no crease nearby. Those that move differently have none either, so then only a depth
/// below 1 mm is corrected.
inline SweepHit out_of_crease(SweepHit hit, SurfacePoint before) {
  const f32 height = dot(hit.at_end.position - before.position, before.normal);
  const vec3f out = before.normal - dot(before.normal, hit.at_end.normal) * hit.at_end.normal;
  if (height < 0 && dot(out, out) > 1e-4F && (height > -1e-3F || hit.at_end.velocity == before.velocity)) {
    const vec3f shift = -height / dot(out, out) * out;
    hit.at_hit.position += shift;
    hit.at_end.position += shift;
  }
  return hit;
}

/// Responds to a hit on a surface that may meet those which the particle has touched before.
inline FlightState resolve_hit(FlightState state, SweepHit found) {
  if (found.fraction > 1) return state;
  const SweepHit hit = out_of_crease(found, state.last);
  const Arrival arrival = arrival_at(state.flight, hit);
  if (arrival.speed > state.restitution_threshold) return resolve_single_hit(state, hit);
  const vec3f normal = hit.at_end.normal;
  const vec3f moved = hit.at_end.position - state.last.position;
  const f32 tolerance = 2 * clearance_at(hit.at_end.position);
  const vec3f first = dot(moved, state.last.normal) <= tolerance ? state.last.normal : vec3f();
  const vec3f second = dot(moved, state.second_normal) <= tolerance ? state.second_normal : vec3f();
  const vec3f leaving = slide_along(arrival.relative, normal, first, second, hit.friction).velocity;
  const vec3f unhindered = leaving + arrival.seconds_left * state.acceleration;
  return continue_flight(state, hit, leaving, slide_along(unhindered, normal, first, second, hit.friction));
}

/// A particle that has had all the bounces that a step allows waits at its next hit, and keeps its velocity.
inline Flight end_flight(FlightState state, SweepHit next) {
  Flight flight = state.flight;
  if (next.fraction <= 1) {
    flight.to = out_of_crease(next, state.last).at_end.position;
    flight.to_velocity = arrival_at(state.flight, next).velocity;
  }
  return flight;
}

}  // namespace weft::effects
