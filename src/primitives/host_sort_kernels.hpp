// One pass of the radix sort (see sort_keys.hpp) in the shape that suits a CPU. Each workgroup is one invocation, which
// does a counting sort of a long tile.
#pragma once

#include "primitives/sort_count_kernels.hpp"

namespace weft::detail {

inline constexpr u32 host_tile_items = 1 << 16;

/// Calls `visit(i, digit)`. Unsigned keys get a loop of their own, as a CPU cannot fold the `Constant`s.
template <class Visit>
void for_own_digits(const SortKeys& keys, const Invocation& ctx, const Visit& visit) {
  const ItemSpan own = tile_span(keys.size(), ctx.workgroup_id.x, host_tile_items);
  if (keys.kind == KeyKind::unsigned_integer && keys.words == 1 && !keys.descending) {
    const DigitParams params = *keys.params;
    for (u32 i = own.first; i < own.end; ++i) visit(i, keys.in[i] >> params.shift & params.mask);
  } else {
    for (u32 i = own.first; i < own.end; ++i) visit(i, keys.digit_at(i));
  }
}

inline void count_digits_serially(CountLayout res, Invocation ctx) {
  // Each digit has several counters, because equal keys in a row would each wait for the store of the last.
  constexpr u32 copies = 4;
  std::array<std::array<u32, copies>, digit_count> counts{};
  for_own_digits(res.keys, ctx, [&](u32 i, u32 digit) { ++counts[digit][i % copies]; });
  for (u32 digit = 0; digit < digit_count; ++digit) {
    u32 total = 0;
    for (const u32 count : counts[digit]) total += count;
    res.table[DigitTable{ctx.workgroup_count.x}.batch_entry(digit, ctx.workgroup_id.x)] = total;
  }
}

inline void scatter_digits_serially(ScatterLayout res, Invocation ctx) {
  const DigitTable table{ctx.workgroup_count.x};
  std::array<u32, digit_count> next{};
  u32 smaller = 0;
  for (u32 digit = 0; digit < digit_count; ++digit) {
    next[digit] = smaller + res.table[table.batch_entry(digit, ctx.workgroup_id.x)];
    smaller += res.table[table.total(digit)];
  }
  const u32 key_words = res.keys.words;
  const u32 value_words = res.value_words;
  if (key_words == 1 && value_words == 0) {
    return for_own_digits(res.keys, ctx, [&](u32 i, u32 digit) { res.keys_out[next[digit]++] = res.keys.in[i]; });
  }
  for_own_digits(res.keys, ctx, [&](u32 i, u32 digit) {
    const u32 place = next[digit]++;
    for (u32 word = 0; word < key_words; ++word)
      res.keys_out[place * key_words + word] = res.keys.in[i * key_words + word];
    for (u32 word = 0; word < value_words; ++word)
      res.values_out[place * value_words + word] = res.values[i * value_words + word];
  });
}

inline constexpr Compute<count_digits_serially, 1> host_sort_count;
inline constexpr Compute<scan_rows<1>, 1> host_sort_scan;
inline constexpr Compute<scatter_digits_serially, 1> host_sort_scatter;

}  // namespace weft::detail
