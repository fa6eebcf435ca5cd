// The forces on particles. Each function returns the velocity v after a time dt, for a particle at x.
//
//   acceleration a                v + a dt
//   drag k toward the wind w      w + exp(−k dt) (v − w), which is exact, and so stable at any step
//   attractor of strength S at p  v + dt S d / (|d|² + r²)^(3/2), with d = p − x and Plummer's softening radius r
//   turbulence                    v + dt S curl(x / size), with the curl noise of noise.hpp
#pragma once

#include "effects/library/noise.hpp"

namespace weft::effects {

struct ForceInput {
  vec3f position;
  vec3f velocity;
  f32 dt = 0;
  vec2f time;  ///< The instance's clock, in extended precision.
};

inline vec3f apply_acceleration(ForceInput now, vec3f value) { return now.velocity + now.dt * value; }

inline vec3f apply_radial_acceleration(ForceInput now, f32 value, vec3f origin) {
  return apply_acceleration(now, value * normalize_or_zero(now.position - origin));
}

inline vec3f apply_tangential_acceleration(ForceInput now, f32 value, vec3f origin, vec3f axis) {
  return apply_acceleration(now, value * normalize_or_zero(cross(axis, now.position - origin)));
}

inline vec3f apply_drag(ForceInput now, f32 value, vec3f wind) {
  return wind + exp(-value * now.dt) * (now.velocity - wind);
}

/// Returns (1 − exp(−decay)) / decay: the part of a step's steady acceleration that survives a drag whose rate times
/// the step is `decay`. Below 0.05 the subtraction would lose digits, and four terms of the series are exact to a
/// float.
inline f32 drag_factor(f32 decay) {
  return abs(decay) < 0.05F ? 1 - decay * (0.5F - decay * (1.0F / 6 - decay / 24)) : (1 - exp(-decay)) / decay;
}

inline vec3f apply_attractor(ForceInput now, vec3f position, f32 strength, f32 radius) {
  const vec3f offset = position - now.position;
  const f32 nearness = inverse_sqrt(max(dot(offset, offset) + radius * radius, 1e-12F));
  return apply_acceleration(now, strength * nearness * nearness * nearness * offset);
}

inline vec3f apply_conform_to_sphere(ForceInput now, vec3f center, f32 radius, f32 acceleration, f32 max_speed,
                                     f32 reach) {
  const vec3f out = normalize_or_zero(now.position - center);
  const f32 gap = radius - distance(now.position, center);
  // It moves no faster than it can brake from with half of its acceleration, nor than would close the gap in this step.
  const f32 speed = min(max_speed, min(sqrt(abs(acceleration * gap)), abs(gap) / max(now.dt, 1e-9F)));
  const f32 most = abs(gap) <= reach ? abs(acceleration) * now.dt : 0;
  return now.velocity + min(max(sign(gap) * speed - dot(now.velocity, out), -most), most) * out;
}

/// Two fields of noise slide through one another, so that the eddies change without seeming to travel. They are offset
/// by an arbitrary 31.7 to make them independent, and 1 / √2 keeps the root mean square of their sum at 1.
inline vec3f apply_turbulence(ForceInput now, f32 strength, f32 size, f32 rate) {
  const vec3f point = now.position / max(abs(size), 1e-6F);
  // A slide of 75 in this direction is 9, 12 and 20 blocks of the noise.
  const Blocks slid = in_blocks(extended_product(now.time, {rate, 0}), 75);
  const vec3f slide = slid.rest * vec3f(0.36F, 0.48F, 0.8F);
  const vec3u blocks = slid.count * vec3u(9, 12, 20);
  return apply_acceleration(
      now,
      strength * 0.7071F * (simplex_curl(point + slide, blocks) + simplex_curl(point - slide + 31.7F, 0U - blocks)));
}

}  // namespace weft::effects
