// Reynolds's flock, "Flocks, herds, and schools" (1987). A kernel steers each bird, and one draw shows them all.
#pragma once
#include <weft/graphics.hpp>

namespace boids {
using namespace weft;

/// The sky reaches from -`half_sky` to `half_sky`, and wraps round at its edges.
inline constexpr vec2f half_sky{16.0F / 9, 1};

struct Boid {
  vec2f position;
  vec2f velocity;
};

struct Rules {
  f32 dt = 0;
  f32 sight = 0.09F;
  f32 cohesion = 1.5F;
  f32 alignment = 4;
  f32 separation = 0.5F;
};

inline vec2f wrapped(vec2f place) { return place - 2.0F * half_sky * round_even(place / (2.0F * half_sky)); }

struct FlockLayout {
  Uniform<Rules> rules;
  Storage<Boid> before;
  MutStorage<Boid> after;
};

inline void steer(FlockLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.before.size()) return;
  const Rules rules = *res.rules;
  const Boid own = res.before[ctx.global_id.x];
  vec2f steering;
  f32 company = 0;
  for (const Boid& other : res.before) {
    const vec2f offset = wrapped(other.position - own.position);
    const f32 nearness = 1 - dot(offset, offset) / (rules.sight * rules.sight);
    if (nearness <= 0) continue;
    const vec2f crowding = offset * (rules.sight * nearness * nearness / (dot(offset, offset) + 1e-5F));
    steering += nearness * (rules.cohesion * offset + rules.alignment * (other.velocity - own.velocity)) -
                rules.separation * crowding;
    company += nearness;
  }
  const vec2f wanted = own.velocity + rules.dt * steering / company;
  const f32 speed = max(length(wanted), 1e-6F);
  const vec2f velocity = wanted * (clamp(speed, 0.2F, 0.45F) / speed);
  res.after[ctx.global_id.x] = {wrapped(own.position + rules.dt * velocity), velocity};
}

inline constexpr Compute<steer, 64> step_flock;

struct BirdLayout {
  Uniform<f32> aspect;
  PerVertex<vec2f> outline;
  PerInstance<Boid> flock;
};

struct BirdVaryings {
  vec4f position;
  vec3f color;
};

inline BirdVaryings place_bird(BirdLayout res) {
  const vec2f ahead = normalize(res.flock->velocity);
  const vec2f place = res.flock->position + res.outline->x * ahead + res.outline->y * vec2f(-ahead.y, ahead.x);
  // The sky fills the window, and what does not fit is cut off.
  const vec2f scale = vec2f(1 / *res.aspect, 1) * max(*res.aspect / half_sky.x, 1.0F);
  const f32 lightness = res.outline->x > 0 ? 0.92F : 0.7F;
  return {{place * scale, 0, 1}, from_oklch(lightness, 0.13F, atan2(ahead.y, ahead.x))};
}

inline vec4f color_bird(BirdLayout /*res*/, BirdVaryings in) { return {in.color, 1}; }

inline constexpr Render<place_bird, color_bird> draw_birds;

}  // namespace boids
