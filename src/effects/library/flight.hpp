// A particle's way through one step, and its rebounds.
#pragma once

#include "effects/library/sampling.hpp"

namespace weft::effects {

/// A surface's point, where a particle or another surface meets it.
struct Impact {
  vec3f position;
  vec3f normal;
  vec3f velocity;
  f32 speed = 0;  ///< At which they closed, or 0 if there was no impact.
  f32 impulse = 0;
  f32 seconds_left = 0;  ///< Of the particle's step.
  u32 seed = 0;          ///< For a contact of bodies.
};

/// What is left of the way: a straight line, along which the velocity changes evenly.
struct Flight {
  vec3f from;
  vec3f from_velocity;
  vec3f to;
  vec3f to_velocity;
  f32 seconds = 0;
  f32 bounce = 0;
  f32 friction = 0;
  u32 stops = 0;  ///< At the first touch.
  Impact impact;  ///< The first.
};

inline vec3f deflected(vec3f velocity, vec3f normal, f32 bounce, f32 friction) {
  const f32 closing = max(-dot(velocity, normal), 0.0F);
  const vec3f sliding = velocity - dot(velocity, normal) * normal;
  const f32 push = (1 + bounce) * closing;
  return velocity + push * normal - min(friction * push, length(sliding)) * unit_or_zero(sliding);
}

/// From `share` of the way on. The surface is where it will be at the step's end.
inline Flight rebound(Flight flight, f32 share, Impact surface) {
  const vec3f velocity = mix(flight.from_velocity, flight.to_velocity, share);
  const vec3f arriving = velocity - surface.velocity;
  surface.speed = max(-dot(arriving, surface.normal), 1e-6F);
  surface.seconds_left = (1 - share) * flight.seconds;
  // What rests on a surface falls into it anew in each step, which is no impact.
  const bool strikes = surface.speed > 1e-3F + 1.5F * distance(flight.from_velocity, flight.to_velocity);
  if (flight.impact.speed == 0 && (strikes || flight.stops != 0)) flight.impact = surface;

  const vec3f leaving = deflected(arriving, surface.normal, strikes ? max(flight.bounce, 0.0F) : 0, flight.friction);
  const vec3f last = deflected(leaving + flight.to_velocity - velocity, surface.normal, 0, flight.friction);
  flight.seconds = flight.stops != 0 ? 0 : surface.seconds_left;
  flight.from = surface.position - flight.seconds * surface.velocity;
  flight.to = surface.position + 0.5F * flight.seconds * (leaving + last);
  flight.from_velocity = flight.stops != 0 ? velocity : leaving + surface.velocity;
  flight.to_velocity = flight.stops != 0 ? velocity : last + surface.velocity;
  return flight;
}

inline Flight off_plane(Flight flight, vec3f point, vec3f direction) {
  const vec3f normal = unit_or_zero(direction);
  const f32 first = max(dot(flight.from - point, normal), 0.0F);
  const f32 last = dot(flight.to - point, normal);
  if (last >= 0) return flight;
  const f32 share = first / (first - last);
  const vec3f there = mix(flight.from, flight.to, share);
  return rebound(flight, share, {.position = there - dot(there - point, normal) * normal, .normal = normal});
}

}  // namespace weft::effects
