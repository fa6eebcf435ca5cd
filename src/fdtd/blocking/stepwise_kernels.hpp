// The passes of one step over a stepwise region, which stepwise_region.hpp describes.
#pragma once

#include "fdtd/blocking/tile.hpp"
#include "fdtd/solver/pass.hpp"

namespace weft::fdtd {

struct StepwiseReach {
  u32 updated;  ///< Quads at less than this distance are updated.
  u32 copied;   ///< Those at less than this distance also go to the other buffer.
};

struct StepwiseLayout {
  PassLayout pass;
  Uniform<StepwiseReach> reach;
  Storage<u32> entries;
  MutStorage<vec4f> other;
};

template <Mode M, Field F>
void stepwise_pass(StepwiseLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.entries.size()) return;
  const u32 entry = res.entries[ctx.global_id.x];
  const u32 distance = entry % (1 << distance_bits);
  if (distance >= res.reach->updated) return;
  const vec3u size = res.pass.inputs.step->packing.size;
  const u32 quad = entry >> distance_bits;
  const u32 row = quad / size.x;
  const vec3u at(quad - row * size.x, M == Mode::full ? vec2u(row % size.y, row / size.y) : vec2u(row, 0));
  update_in_place<M, F>(res.pass, {at, quad}, [&](u32 index, vec4f value) {
    if (distance < res.reach->copied) res.other[index] = value;
  });
}

inline constexpr Compute<stepwise_pass<Mode::tmz, Field::magnetic>, 128> tmz_stepwise_h;
inline constexpr Compute<stepwise_pass<Mode::tmz, Field::electric>, 128> tmz_stepwise_e;
inline constexpr Compute<stepwise_pass<Mode::tez, Field::magnetic>, 128> tez_stepwise_h;
inline constexpr Compute<stepwise_pass<Mode::tez, Field::electric>, 128> tez_stepwise_e;
inline constexpr Compute<stepwise_pass<Mode::full, Field::magnetic>, 128> full_stepwise_h;
inline constexpr Compute<stepwise_pass<Mode::full, Field::electric>, 128> full_stepwise_e;

}  // namespace weft::fdtd
