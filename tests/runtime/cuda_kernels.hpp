// Kernels that need more than WebGPU offers.
#pragma once

#include <weft/kernel.hpp>

namespace beyond {
using namespace weft;

struct Out {
  MutStorage<u32> out;
};

inline constexpr u32 tile_words = 16'000;

/// Sums the whole tile from its far end, which other invocations have written.
inline void large_tile_kernel(Out res, Invocation ctx, Workgroup<std::array<u32, tile_words>> tile) {
  for (u32 i = ctx.local_index; i < tile_words; i += 250) (*tile)[i] += i + ctx.workgroup_id.x;
  workgroup_barrier();
  u32 sum = 0;
  for (u32 i = ctx.local_index; i < tile_words; i += 250) sum += (*tile)[tile_words - 1 - i];
  res.out[ctx.global_id.x] = sum;
}

inline void number_kernel(Out res, Invocation ctx) {
  if (ctx.global_id.x < res.out.size()) res.out[ctx.global_id.x] = ctx.global_id.x;
}

struct Lookup {
  Uniform<std::array<u32, 2000>> table;
  MutStorage<u32> out;
};

inline void look_up_kernel(Lookup res, Invocation ctx) {
  res.out[ctx.global_id.x] = (*res.table)[res.out[ctx.global_id.x]];
}

inline constexpr Compute<large_tile_kernel, 250> large_tile;
inline constexpr Compute<number_kernel, 256> number;
inline constexpr Compute<look_up_kernel, 1> look_up;

}  // namespace beyond
