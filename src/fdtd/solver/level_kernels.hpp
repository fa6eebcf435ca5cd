#pragma once

#include "fdtd/solver/health.hpp"

namespace weft::fdtd {

inline Level join_levels(Level first, Level second) {
  const Level& stronger = second.strongest > first.strongest ? second : first;
  return {first.squares + second.squares, stronger.strongest, stronger.quad};
}

struct LevelLayout {
  Uniform<u32> quads;
  Storage<vec4f> e;  ///< These two end with their components.
  Storage<vec4f> h;
  MutStorage<Level> levels;
};

inline constexpr u32 level_group = 64;
inline constexpr u32 quads_in_level = 16;

inline void level_kernel(LevelLayout res, Invocation ctx) {
  Level level;
  for (u32 round = 0; round < quads_in_level; ++round) {
    const u32 quad = (ctx.workgroup_id.x * quads_in_level + round) * level_group + ctx.local_index;
    if (quad >= *res.quads) break;
    // What is too small to matter would be subnormal when squared.
    const auto square = [](vec4f value) {
      const vec4f coarse = (value + 1e-11F) - 1e-11F;
      return dot(coarse, coarse);
    };
    f32 squares = 0;
    for (u32 i = quad; i < res.e.size(); i += *res.quads) squares += square(res.e[i]);
    for (u32 i = quad; i < res.h.size(); i += *res.quads) squares += square(res.h[i]);
    level = join_levels(level, {squares, squares, quad});
  }
  res.levels[ctx.global_id.x] = level;
}

inline constexpr Compute<level_kernel, level_group> find_levels;
inline constexpr Operator<join_levels> joined_levels;

}  // namespace weft::fdtd
