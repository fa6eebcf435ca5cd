// The kernels behind every scan, reduction and compaction. A `Tile` says what is scanned:
//
//   Tile::Data                 bindings, with size(), monoid() and write_total(total)
//   Tile::threads, Value       the workgroup's size, and what is combined
//   Tile::items(rounds)        items in a tile; `rounds` is the device's choice of how much each invocation takes
//   Tile::thread_total(...)    where the monoid commutes: any share of a tile, combined
//   tile.load(...)             reads a tile into registers, and gives the total of the caller's subgroup
//   tile.store(..., before)    writes the results, given all that comes before the subgroup
//   Tile::Shared               workgroup memory: `totals`, with a value for each invocation, and the tile's own
//
// `Data` may also save work. With skips_tile(first, items), it names tiles that hold only identities and have no
// results. With tiles_to_reduce(run, items) and tiles_to_scan(run, items), it names the part of a run that each kernel
// needs.
//
// Reduce-then-scan gives each workgroup a run of tiles. `reduce_runs` combines each run, and `scan_runs` goes over it
// again. No workgroup waits for another, the order of combining is fixed, and the input may be the output.
#pragma once

#include <weft/detail/lanes.hpp>
#include <weft/detail/primitives/tile_order.hpp>
#include <weft/kernel/bindings.hpp>

namespace weft::detail {

/// Calls `visit(round, quad, is_whole)` for the caller's share of a tile. A quad is four neighbouring items, and
/// `is_whole` says that all of the tile exists. A subgroup takes a contiguous part of the tile, and in each round its
/// lanes take neighbouring quads, so that loads and stores coalesce. Only the last tile pays for tests against `size`.
template <u32 Threads, class Visit>
void for_each_quad(const Invocation& ctx, u32 rounds, u32 first, u32 size, const Visit& visit) {
  const u32 width = ThreadGroup<Threads>::width(ctx);
  const u32 own = first / 4 + ThreadGroup<Threads>::subgroup(ctx) * rounds * width + ThreadGroup<Threads>::lane(ctx);
  if (size - first >= 4 * rounds * Threads) {
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) visit(round, own + round * width, true);
  } else {
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) visit(round, own + round * width, false);
  }
}

template <class Tile>
struct RunLayout {
  typename Tile::Data data;
  Constant<u32> rounds;
  MutStorage<typename Tile::Value> partials;  ///< There is one for each workgroup.
};

template <class Tile>
using RunMemory = Workgroup<typename Tile::Shared, Memory::uninitialized>;

/// A run is the tiles from `first` up to `end`, which one workgroup takes.
struct Run {
  u32 first;
  u32 end;
};

inline Run own_run(const Invocation& ctx, u32 size, u32 tile_items) {
  const u32 tiles = size / tile_items + (size % tile_items != 0 ? 1 : 0);
  const u32 each = (tiles + ctx.workgroup_count.x - 1) / ctx.workgroup_count.x;
  return {std::min(ctx.workgroup_id.x * each, tiles), std::min((ctx.workgroup_id.x + 1) * each, tiles)};
}

template <class Data>
bool skips_tile(const Data& data, u32 first, u32 tile_items) {
  if constexpr (requires { data.skips_tile(first, tile_items); }) return data.skips_tile(first, tile_items);
  return false;
}

template <class Tile>
void reduce_runs(RunLayout<Tile> res, Invocation ctx, RunMemory<Tile> memory) {
  const auto combine = res.data.monoid();
  const u32 tile_items = Tile::items(res.rounds);
  Run run = own_run(ctx, res.data.size(), tile_items);
  if constexpr (requires { res.data.tiles_to_reduce(run, tile_items); })
    run = res.data.tiles_to_reduce(run, tile_items);
  using Value = typename Tile::Value;
  const auto tile_total = [&](u32 i, const Value& /*before*/) -> Value {
    if (skips_tile(res.data, i * tile_items, tile_items)) return combine.identity();
    if constexpr (Tile::commutes) {
      return Tile::thread_total(res.data, ctx, res.rounds, i * tile_items);
    } else {
      Tile tile;
      const auto own = tile.load(res.data, ctx, res.rounds, i * tile_items);
      return scan_subgroups<Tile::threads>(ctx, memory->totals, own, combine.identity(), combine).total;
    }
  };
  Value total = combine_tiles<Tile::threads>(combine, combine.identity(), run.first, run.end, tile_total);
  if (Tile::commutes && run.first < run.end)
    total = scan_threads<Tile::threads>(ctx, memory->totals, total, combine.identity(), combine).total;
  if (ctx.local_index == 0) res.partials[ctx.workgroup_id.x] = total;
}

/// Returns all runs before the caller's, combined. There are so few that each workgroup does this for itself.
template <class Tile>
typename Tile::Value before_run(const RunLayout<Tile>& res, const Invocation& ctx, RunMemory<Tile> memory) {
  const auto combine = res.data.monoid();
  const u32 runs = ctx.workgroup_id.x;
  const u32 each = (runs + Tile::threads - 1) / Tile::threads;
  const u32 first = ThreadGroup<Tile::threads>::rank(ctx) * each;
  const auto partial = [&](u32 i, const typename Tile::Value& /*before*/) { return res.partials[i]; };
  const auto total =
      combine_tiles<Tile::threads>(combine, combine.identity(), first, std::min(first + each, runs), partial);
  return scan_threads<Tile::threads>(ctx, memory->totals, total, combine.identity(), combine).total;
}

template <class Tile>
void scan_runs(RunLayout<Tile> res, Invocation ctx, RunMemory<Tile> memory) {
  const auto combine = res.data.monoid();
  const u32 tile_items = Tile::items(res.rounds);
  Run run = own_run(ctx, res.data.size(), tile_items);
  if constexpr (requires { res.data.tiles_to_scan(run, tile_items); }) run = res.data.tiles_to_scan(run, tile_items);
  const bool is_last = ctx.workgroup_id.x + 1 == ctx.workgroup_count.x;
  if (run.first == run.end && !is_last) return;

  const auto scan_tile = [&](u32 i, const typename Tile::Value& before) -> typename Tile::Value {
    if (skips_tile(res.data, i * tile_items, tile_items)) return combine.identity();
    Tile tile;
    const auto own = tile.load(res.data, ctx, res.rounds, i * tile_items);
    const auto scanned = scan_subgroups<Tile::threads>(ctx, memory->totals, own, combine.identity(), combine);
    tile.store(res.data, ctx, res.rounds, i * tile_items, *memory, combine(before, scanned.before));
    return scanned.total;
  };
  const auto total = combine_tiles<Tile::threads>(combine, before_run(res, ctx, memory), run.first, run.end, scan_tile);
  if (is_last && ctx.local_index == 0) res.data.write_total(total);
}

template <class Tile>
struct RunKernels {
  Compute<reduce_runs<Tile>, Tile::threads> reduce;
  Compute<scan_runs<Tile>, Tile::threads> scan;
};

}  // namespace weft::detail
