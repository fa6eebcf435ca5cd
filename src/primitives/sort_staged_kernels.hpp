// The scatter of sort_scatter_kernels.hpp for a device with much workgroup memory, and keys and values of one word.
//
// That one keeps its items and their ranks in registers, until the histograms can make room for the tile. This one
// counts the digits first, so that ranking gives each item its last place at once, and puts it there. It so needs half
// the registers for each item, and can take larger tiles. What limits it is the number of runs that it stores: on an
// H200, 2^28 pairs take 12.1 ms in tiles of 4096, and 8.0 ms in tiles of 16,384.
#pragma once

#include "primitives/sort_scatter_kernels.hpp"

namespace weft::detail {

template <u32 Threads, u32 ItemWords>
struct StagedTile : SortTile<Threads, 32> {
  static constexpr u32 item_words = ItemWords;
  static constexpr u32 words_beside_histograms = 0;
  static constexpr bool holds_ranks = false;
};

using StagedKeysTile = StagedTile<256, 1>;
using StagedPairsTile = StagedTile<512, 2>;

template <class Tile>
struct StagedMemory {
  ScatterMemory<Tile> digits;
  std::array<std::array<u32, Tile::threads * Tile::most_rounds>, Tile::item_words> items;
  u32 shift;
};

/// Leaves the tile in workgroup memory, ordered by its digits.
template <class Tile>
void stage_tile(const Scatter<Tile>& tile, StagedMemory<Tile>& memory) {
  const ScatterLayout& res = tile.res;
  typename Scatter<Tile>::Words keys;
  typename Scatter<Tile>::Words values;
  tile.load_words(keys, res.keys.in, 1, 0);
  if constexpr (Tile::item_words == 2) tile.load_words(values, res.values, 1, 0);
  tile.clear_histograms();
  if (tile.ctx.local_index == 0) memory.shift = res.keys.params->shift;
  const auto starts = tile.find_starts();
  workgroup_memory_barrier();

  WEFT_UNROLL for (u32 round = 0; round < tile.rounds(); ++round)
      tile.counter(tile.half_warp(), tile.digit_in(keys, round))
          .fetch_add(0x10000);
  workgroup_memory_barrier();
  tile.place_digits(starts, 16);
  workgroup_memory_barrier();

  // A compiler that could see that this is the same shift would keep each key's digit in a register.
  const u32 shift = memory.shift;
  WEFT_UNROLL for (u32 round = 0; round < tile.rounds(); ++round) {
    const u32 key = keys[round];
    const u32 place = tile.next_rank(tile.exists(tile.source(round)) ? res.keys.digit_of(key, shift) : digit_count - 1);
    memory.items[0][place] = key;
    if constexpr (Tile::item_words == 2) memory.items[1][place] = values[round];
  }
  workgroup_memory_barrier();
}

/// Stores the ordered tile.
///
/// A store that fills only part of a 32-byte sector makes the cache read and rewrite the rest. That cannot be helped at
/// the ends of a digit's run, but it can where one warp's items end and the next one's begin. So the warps' items
/// overlap, and a sector belongs to the warp in whose share its last word falls.
template <class Tile>
void store_by_sectors(const Scatter<Tile>& tile, const StagedMemory<Tile>& memory) {
  constexpr u32 warp = 32;
  constexpr u32 sector_words = 8;
  constexpr u32 overlap = sector_words - 1;
  constexpr u32 share = warp - overlap;
  const ScatterLayout& res = tile.res;
  const u32 lane = tile.ctx.local_index % warp;
  WEFT_UNROLL for (u32 first = 0; first < res.tile_items + overlap; first += Tile::threads / warp * share) {
    const u32 place = first + tile.ctx.local_index / warp * share + lane - overlap;
    const u32 read = std::min(place, res.tile_items - 1);
    const u32 key = memory.items[0][read];
    const u32 value = memory.items[Tile::item_words - 1][read];
    const u32 destination = place + memory.digits.shifts[res.keys.digit_of(key)];
    if (place >= tile.size || lane - destination % sector_words >= share) continue;
    res.keys_out[destination] = key;
    if constexpr (Tile::item_words == 2) res.values_out[destination] = value;
  }
}

template <class Tile>
void scatter_staged(ScatterLayout res, Invocation ctx, Workgroup<StagedMemory<Tile>, Memory::uninitialized> memory) {
  const ItemSpan own = tile_span(res.keys.size(), ctx.workgroup_id.x, res.tile_items);
  const Scatter<Tile> tile{res, ctx, memory->digits, own.first, own.end - own.first, false};
  if (tile.size == res.tile_items) {
    stage_tile(Scatter<Tile>{res, ctx, memory->digits, own.first, tile.size, true}, *memory);
  } else {
    stage_tile(tile, *memory);
  }
  store_by_sectors(tile, *memory);
}

inline constexpr Compute<scatter_staged<StagedKeysTile>, StagedKeysTile::threads> sort_scatter_staged_keys;
inline constexpr Compute<scatter_staged<StagedPairsTile>, StagedPairsTile::threads> sort_scatter_staged_pairs;

}  // namespace weft::detail
