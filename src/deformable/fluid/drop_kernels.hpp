#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable {

struct FluidDropLayout {
  Uniform<vec4f> gravity_and_seconds;
  MutStorage<vec4f> positions;
  MutStorage<vec4f> velocities;
};

inline void fluid_drop(FluidDropLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec4f step = *res.gravity_and_seconds;
  res.velocities[i] += vec4f(step.w * step.xyz(), 0.0F);
  res.positions[i] += step.w * res.velocities[i];
}

inline constexpr Compute<fluid_drop, 256> fluid_drops;

}  // namespace weft::deformable
