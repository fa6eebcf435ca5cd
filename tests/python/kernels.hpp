#pragma once

#include <cassert>
#include <complex>
#include <weft/kernel.hpp>

namespace sample {

using namespace weft;

struct Particle {
  vec3f pos;
  f32 mass;
  std::array<vec3f, 2> trail;
  bool32 is_held;
};

struct Wind {
  vec3f velocity;
  u32 gusts;
};

struct StepLayout {
  Uniform<f32> dt;
  Uniform<Wind> wind;
  Uniform<mat3x3f> turn;
  Constant<bool> is_on;
  MutStorage<Particle> particles;
};

inline void step(StepLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.particles.size() || !res.is_on) return;
  Particle& p = res.particles[ctx.global_id.x];
  if (!p.is_held) p.pos += *res.turn * res.wind->velocity * (*res.dt * static_cast<f32>(res.wind->gusts)) / p.mass;
  p.trail[1] = p.pos;
}
inline constexpr Compute<step, 64> step_particles;

struct AddLayout {
  Uniform<f32> amount;
  MutStorage<f32> values;
};

inline void add(AddLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.values.size()) res.values[ctx.global_id.x] += *res.amount;
}
inline constexpr Compute<add, 64> add_to;

struct MixedLayout {
  Uniform<vec3f> shift;
  Storage<packed_vec3f> points;
  MutStorage<std::complex<float>> waves;
  MutStorage<Atomic<u32>> groups;
};

inline void mix(MixedLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x + 2 * ctx.global_id.y;
  const vec3f point = vec3f(res.points[i]) + *res.shift;
  res.waves[i] *= std::complex(point.x, point.z);
  res.groups[0].fetch_add(1);
  if (i == 3) print("last {}", point.y);
}
inline constexpr Compute<mix, 1> mixed;

struct WrongLayout {
  Uniform<u32> fault;
  Uniform<i32> far;
  MutStorage<i32> values;
};

inline void go_wrong(WrongLayout res, Invocation /*ctx*/) noexcept {
  i32 plain[2]{};  // NOLINT(modernize-avoid-c-arrays): these have a check of their own
  std::array<i32, 2> checked{};
  if (*res.fault == 0) res.values[*res.far] = 1;
  if (*res.fault == 1) plain[*res.far] = 1;
  if (*res.fault == 2) checked[static_cast<u32>(*res.far)] = 1;
  if (*res.fault == 3) res.values[0] = *res.far / res.values[1];
  assert(*res.fault != 4);
  res.values[0] += plain[0] + checked[0];
}
inline constexpr Compute<go_wrong, 1> wrong;

/// `host` runs this in the lanes of vectors.
inline void spin_unguarded(AddLayout res, Invocation ctx) {
  f32 x = res.values[ctx.global_id.x];
  for (f32 i = 0; i < *res.amount; ++i) x = sqrt(x + i);  // NOLINT(*-flp30-c,*FloatLoopCounter)
  res.values[ctx.global_id.x] = x;
}
inline constexpr Compute<spin_unguarded, 64> spin;

}  // namespace sample
