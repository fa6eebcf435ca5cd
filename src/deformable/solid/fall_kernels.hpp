#pragma once
#include <weft/kernel.hpp>
namespace weft::deformable {
struct SolidFallLayout {
  Uniform<vec4f> gravity;
  MutStorage<vec4f> positions;
  MutStorage<vec4f> velocities;
};
inline void solid_fall(SolidFallLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size() || res.positions[i].w == 0) return;
  res.velocities[i] += vec4f(res.gravity->w * res.gravity->xyz(), 0);
  res.positions[i] += res.gravity->w * res.velocities[i];
}
inline constexpr Compute<solid_fall, 64> solid_falls;
}  // namespace weft::deformable
