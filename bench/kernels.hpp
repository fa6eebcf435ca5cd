#pragma once

#include <weft/kernel.hpp>

#include "../examples/particles/particles.hpp"

namespace bench {
using namespace weft;

struct CopyLayout {
  Storage<vec4u> from;
  MutStorage<vec4u> to;
};

inline void copy_kernel(CopyLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.to.size()) res.to[ctx.global_id.x] = res.from[ctx.global_id.x];
}

struct MandelbrotLayout {
  Uniform<u32> side;
  MutStorage<u32> rounds;
};

/// Neighbouring invocations leave its loop at different times.
inline void mandelbrot_kernel(MandelbrotLayout res, Invocation ctx) {
  const vec2f c = vec2f(ctx.global_id.xy()) * (2.5F / f32(*res.side)) - vec2f(2, 1.25F);
  vec2f z;
  u32 round = 0;
  for (; round < 256 && dot(z, z) < 4; ++round) z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  res.rounds[ctx.global_id.y * *res.side + ctx.global_id.x] = round;
}

struct PullLayout {
  Storage<vec4f> bodies;
  MutStorage<vec4f> pulls;
};

/// It is `nbody` with no workgroup memory.
inline void pull_kernel(PullLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.pulls.size()) return;
  const vec3f own = res.bodies[ctx.global_id.x].xyz();
  vec3f pull;
  for (const vec4f other : res.bodies) {
    const vec3f way = other.xyz() - own;
    const f32 inverse = inverse_sqrt(0.01F + dot(way, way));
    pull += other.w * inverse * inverse * inverse * way;
  }
  res.pulls[ctx.global_id.x] = vec4f(pull, 0);
}

inline bool is_odd(u32 x) { return x % 2 != 0; }
inline bool is_less(u32 a, u32 b) { return a < b; }

inline constexpr Compute<copy_kernel, 256> copy_quads;
inline constexpr Compute<mandelbrot_kernel, 16, 4> mandelbrot;
inline constexpr Compute<pull_kernel, 64> sum_pulls;
inline constexpr Predicate<is_odd> odd;
inline constexpr Comparator<is_less> ascending;

}  // namespace bench
