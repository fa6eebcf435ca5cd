// Read by weftc and by your compiler.
#pragma once
#include <weft/kernel.hpp>

namespace demo {
using namespace weft;

struct Particle {
  vec3f pos;
  vec3f vel;
};

struct SimParams {
  f32 dt;
  u32 count;
};

struct ParticleLayout {
  Uniform<SimParams> params;
  MutStorage<Particle> particles;
};

inline Particle integrate(Particle p, f32 dt) {
  if (length(p.vel) > 0.0f) return {p.pos + p.vel * dt, p.vel};
  return p;
}

inline void particle_kernel(ParticleLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.params->count) res.particles[i] = integrate(res.particles[i], res.params->dt);
}

inline constexpr Compute<particle_kernel, 64> step_particles;  // workgroup size X[, Y[, Z]]
}  // namespace demo
