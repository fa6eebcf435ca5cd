// The first two steps of one pass of the radix sort (see sort_keys.hpp). `count_digits` makes a histogram of each
// tile's digits, and `scan_rows` turns the counts of each digit into an exclusive scan over the tiles.
#pragma once

#include "primitives/sort_keys.hpp"

namespace weft::detail {

inline constexpr u32 count_threads = digit_count;

/// Lanes count in different copies, so that equal keys do not queue at one word.
inline constexpr u32 count_copies = 8;

using CountMemory = std::array<Atomic<u32>, std::size_t{digit_count} * count_copies>;

/// `HasQuads` says whether `load4` is one load. On the web it is not, and there single loads make a sort 2% faster.
template <bool HasQuads>
void count_tile(const CountLayout& res, const Invocation& ctx, ItemSpan own, CountMemory& counts) {
  const SortKeys& keys = res.keys;
  const auto count = [&](u32 digit) { counts[digit * count_copies + ctx.local_index % count_copies].fetch_add(1); };
  const bool is_whole = keys.words == 1 && own.end - own.first == res.tile_items;
  if (is_whole && !HasQuads) {
    std::array<u32, 32> loaded;
    const u32 rounds = res.tile_items / count_threads;
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) loaded[round] =
        keys.in[own.first + round * count_threads + ctx.local_index];
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) count(keys.digit_of(loaded[round]));
  } else if (is_whole) {
    constexpr u32 most_rounds = 16;
    const u32 quads = res.tile_items / 4;
    const u32 rounds = (quads + count_threads - 1) / count_threads;
    std::array<std::array<u32, 4>, most_rounds> loaded;
    const auto quad = [&](u32 round) { return round * count_threads + ctx.local_index; };
    const auto exists = [&](u32 round) { return (round + 1) * count_threads <= quads || quad(round) < quads; };
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) {
      if (exists(round)) loaded[round] = keys.in.load4(own.first / 4 + quad(round));
    }
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) {
      if (!exists(round)) continue;
      for (const u32 key : loaded[round]) count(keys.digit_of(key));
    }
  } else {
    for (u32 i = own.first + ctx.local_index; i < own.end; i += count_threads) count(keys.digit_at(i));
  }
}

template <bool HasQuads>
void count_batch(const CountLayout& res, u32 size, const Invocation& ctx, Workgroup<CountMemory> counts) {
  const DigitTable table{ctx.workgroup_count.x};
  const u32 digit = ctx.local_index;
  const u32 first = ctx.workgroup_id.x * res.batch_tiles;
  u32 total = 0;
  for (u32 tile = first; tile < first + res.batch_tiles && tile * res.tile_items < size; ++tile) {
    if (res.batch_tiles > 1) res.table[table.tile_entry(digit, tile)] = total;
    count_tile<HasQuads>(res, ctx, tile_span(size, tile, res.tile_items), *counts);
    workgroup_memory_barrier();
    total = 0;
    WEFT_UNROLL for (u32 copy = 0; copy < count_copies; ++copy) total +=
        (*counts)[digit * count_copies + (copy + digit / 4) % count_copies].load();
    workgroup_memory_barrier();
  }
  res.table[table.batch_entry(digit, ctx.workgroup_id.x)] = total;
}

inline void count_digits(CountLayout res, Invocation ctx, Workgroup<CountMemory> counts) {
  count_batch<true>(res, res.keys.size(), ctx, counts);
}

struct RowLayout {
  Uniform<u32> batch_items;
  Storage<u32> length;
  MutStorage<u32> table;
};

template <u32 Threads>
using RowMemory = Workgroup<std::array<u32, Threads>, Memory::uninitialized>;

/// Each workgroup scans one digit's row.
template <u32 Threads>
void scan_row(MutStorage<u32> words, u32 entries, const Invocation& ctx, RowMemory<Threads> memory) {
  constexpr u32 each = 8;
  const DigitTable table{entries};
  const u32 row = table.batch_entry(ctx.workgroup_id.x, 0);
  u32 total = 0;
  for (u32 done = 0; done < entries; done += each * Threads) {
    const u32 first = done + each * ThreadGroup<Threads>::rank(ctx);
    std::array<u32, each> counts;
    u32 own = 0;
    for (u32 k = 0; k < each; ++k) counts[k] = first + k < entries ? words[row + first + k] : 0;
    for (const u32 count : counts) own += count;
    const Scanned<u32> scanned = scan_threads<Threads>(ctx, *memory, own, 0U, AddWords{});
    u32 before = total + scanned.before;
    for (u32 k = 0; k < each; ++k) {
      if (first + k < entries) words[row + first + k] = before;
      before += counts[k];
    }
    total += scanned.total;
  }
  if (ctx.local_index == 0) words[table.total(ctx.workgroup_id.x)] = total;
}

template <u32 Threads>
void scan_rows(RowLayout res, Invocation ctx, RowMemory<Threads> memory) {
  scan_row<Threads>(res.table, (res.length.size() + *res.batch_items - 1) / *res.batch_items, ctx, memory);
}

inline constexpr Compute<count_digits, count_threads> sort_count;
inline constexpr Compute<scan_rows<256>, 256> sort_scan;

}  // namespace weft::detail
