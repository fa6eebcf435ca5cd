// Subgroup calls under conditions that the lanes of a subgroup share.
#pragma once

#include "idiom.hpp"

namespace idioms {

using Sums = std::array<float, 128>;

GROUP_IDIOM(warp_per_row, Sums, 64) {
  const u32 row = ctx.global_id.x / ctx.subgroup_size;
  if (row >= io.keys[0] % 2 + 3) return;
  float sum = 0;
  for (u32 j = io.sorted[40 * row] + ctx.subgroup_lane; j < io.sorted[40 * row + 40]; j += ctx.subgroup_size)
    sum += io.reals[j] * io.reals[io.keys[j]];
  sum = subgroup_add(sum);
  if (ctx.subgroup_lane == 0) out.results(sum);
}

GROUP_IDIOM(first_warp, Sums, 64) {
  float v = subgroup_add(io.reals[ctx.global_id.x]);
  if (ctx.subgroup_lane == 0) shared[ctx.local_index / ctx.subgroup_size] = v;
  workgroup_barrier();
  if (ctx.local_index / ctx.subgroup_size == 0) {
    v = subgroup_add(shared[ctx.subgroup_lane]);
    if (ctx.local_index == 0) out.results(v);
  }
}

inline int warp_of(int thread) { return thread / 32; }

GROUP_IDIOM(warps_of_32, Sums, 64) {
  const int tid = int(ctx.local_id.x);
  const u32 key = io.keys[ctx.global_id.x];
  if (tid < 32) out.words(subgroup_add(key));
  if (ctx.local_index >> 5 == 1) out.words(subgroup_max(key));
  if (ctx.local_index > 31) out.words(subgroup_shuffle_xor(key, 1));
  for (int i = warp_of(tid); i < 3; ++i) out.words(subgroup_min(key + u32(i)));
  for (std::size_t i = ctx.workgroup_id.x * 64 + ctx.local_index; i / 32 < 9; i += ctx.workgroup_count.x * 64)
    out.words(subgroup_or(io.keys[i]));
  for (u32 first = ctx.global_id.x - ctx.subgroup_lane; first < 200; first += 128)
    out.words(subgroup_ballot(first + ctx.subgroup_lane < 200).x);
}

GROUP_IDIOM(warp_per_line, Sums, 32, 2) {
  const vec2u id = ctx.global_id.xy();
  if (id.y == io.keys[1] % 2) return;
  out.words(subgroup_inclusive_add(io.keys[id.x + 64 * id.y]), ctx.local_index, ctx.local_id.x);
}

inline void first_eight_body(Io io, Invocation ctx) {
  if (ctx.local_index < 8) io.words[ctx.local_index] = subgroup_add(1U);
}
inline constexpr Compute<first_eight_body, 64> first_eight;

inline void ragged_rows_body(Io io, Invocation ctx) {
  if (ctx.global_id.x / ctx.subgroup_size == 0) io.words[ctx.global_id.x] = subgroup_add(1U);
}
inline constexpr Compute<ragged_rows_body, 48> ragged_rows;

struct Tiled {
  Constant<u32> width;
  MutStorage<u32> words;
};

inline void first_tile_body(Tiled res, Invocation ctx) {
  if (ctx.local_index / res.width == 0) res.words[ctx.local_index] = subgroup_add(1U);
}
inline constexpr Compute<first_tile_body, 64> first_tile;

}  // namespace idioms
