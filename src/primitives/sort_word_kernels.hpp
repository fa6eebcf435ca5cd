// Kernels that take 64-bit keys apart into an array of low words and one of high words, and put them together again.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

struct SplitKeysLayout {
  Storage<u32> keys;
  MutStorage<u32> low;
  MutStorage<u32> high;
};

inline void split_key(SplitKeysLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.low.size()) return;
  const vec2u words(res.keys[2 * i], res.keys[2 * i + 1]);
  res.low[i] = words.x;
  res.high[i] = words.y;
}

struct JoinKeysLayout {
  Storage<u32> low;
  Storage<u32> high;
  MutStorage<u32> keys;
};

inline void join_key(JoinKeysLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.low.size()) return;
  const vec2u words(res.low[i], res.high[i]);
  res.keys[2 * i] = words.x;
  res.keys[2 * i + 1] = words.y;
}

inline constexpr Compute<split_key, 256> split_keys;
inline constexpr Compute<join_key, 256> join_keys;

}  // namespace weft::detail
