// A scan that reads its input once, for values of one or two words whose order of combining does not matter. passes.hpp
// describes `Tile`.
//
// Each workgroup publishes its tile's total, called its aggregate, then looks back over earlier tiles until it meets
// one that has published its inclusive prefix (Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled
// Look-back", 2016). WebGPU does not promise that an earlier workgroup ever runs while a later one waits. So the wait
// is bounded, and after it the workgroup totals the missing tile itself (as in Smith, Levien and Owens, "Decoupled
// Fallback: A Portable Single-Pass GPU Scan", 2025).
#pragma once

#include <weft/detail/lanes.hpp>
#include <weft/kernel/atomic.hpp>
#include <weft/kernel/bindings.hpp>

namespace weft::detail {

enum class TileFlag : u32 { invalid, aggregate, prefix };

template <class Value>
struct TileState {
  TileFlag flag;
  Value value;
};

/// Each dispatch marks what it publishes with a tag of its own, so nothing has to be cleared between dispatches.
inline constexpr u32 most_status_tags = (1 << 14) - 1;

/// WebGPU's atomics have 32 bits and no ordering. So each half of a word of the value travels with its own copy of the
/// tag and the kind, and a reader takes them only when all agree.
template <class Value>
struct TileStatus {
  using Words = std::array<u32, sizeof(Value) / 4>;
  static constexpr u32 half_count = sizeof(Value) / 2;

  std::array<Atomic<u32>, half_count> halves;

  static u32 word(u32 tag, TileFlag flag, u32 bits, u32 half) {
    return tag << 18 | static_cast<u32>(flag) << 16 | (bits >> (16 * (half % 2)) & 0xffff);
  }

  void publish(u32 tag, TileFlag flag, Value value) {
    const auto words = std::bit_cast<Words>(value);
    WEFT_UNROLL for (u32 half = 0; half < half_count; ++half) halves[half].store(
        word(tag, flag, words[half / 2], half));
  }

  /// Publishes the aggregate of another workgroup's tile, unless its owner has published something meanwhile. It only
  /// saves others the same work, so it may fail.
  void offer_aggregate(u32 tag, Value value) {
    const auto words = std::bit_cast<Words>(value);
    WEFT_UNROLL for (u32 half = 0; half < half_count; ++half) {
      u32 seen = halves[half].load();
      if (seen >> 18 != tag)
        halves[half].compare_exchange_weak(seen, word(tag, TileFlag::aggregate, words[half / 2], half));
    }
  }

  TileState<Value> read(u32 tag) const {
    std::array<u32, half_count> seen{};
    WEFT_UNROLL for (u32 half = 0; half < half_count; ++half) seen[half] = halves[half].load();
    u32 differing = 0;
    WEFT_UNROLL for (u32 half = 1; half < half_count; ++half) differing |= seen[half] ^ seen[0];
    Words words{};
    WEFT_UNROLL for (u32 half = 0; half < half_count; half += 2) words[half / 2] =
        seen[half + 1] << 16 | (seen[half] & 0xffff);
    const bool is_whole = seen[0] >> 18 == tag && differing >> 16 == 0;
    return {is_whole ? static_cast<TileFlag>(seen[0] >> 16 & 3) : TileFlag::invalid, std::bit_cast<Value>(words)};
  }
};

struct LookBack {
  u32 window;       ///< How many tiles are looked at together, one by each invocation.
  u32 spin_limit;   ///< How often a status is read before the workgroup falls back on totalling that tile.
  u32 stall_every;  ///< Tests set this above 0, and then each tile whose number it divides publishes nothing.

  /// A grid of up to this many tiles starts all at once, so no prefix is near, and its window is the whole workgroup.
  /// In a larger grid so wide a window would only crowd the cache.
  u32 small_grid;
};

template <class Tile>
struct OnePassLayout {
  typename Tile::Data data;
  Constant<u32> rounds;
  Uniform<LookBack> look_back;
  Uniform<u32> tag;
  MutStorage<TileStatus<typename Tile::Value>> status;  ///< There is one for each tile.

  /// Brings this tile's status into the cache while its items load, so that no look-back has to wait for memory.
  void prefetch_status(const Invocation& ctx) const {
    const u32 zero = *tag >> 16;  // A driver would drop an `or` with a constant 0.
    if (ctx.local_index == 0) status[ctx.workgroup_id.x].halves[0].fetch_or(zero);
  }

  void publish(const Invocation& ctx, TileFlag flag, typename Tile::Value value) const {
    const u32 number = ctx.workgroup_id.x;
    if (ctx.local_index == 0 && (look_back->stall_every == 0 || number % look_back->stall_every != 0))
      status[number].publish(*tag, flag, value);
  }
};

/// How far a look-back has come.
struct LookedBack {
  u32 end;        ///< The number of the last tile that it has met.
  TileFlag flag;  ///< What that tile had published.
};

template <class Tile>
struct OnePassMemory {
  typename Tile::Shared tile;
  LookedBack looked;
  typename Tile::Value before;
  Atomic<u32> least;
  u32 nearest;
};

template <class Tile>
using OnePassShared = Workgroup<OnePassMemory<Tile>, Memory::uninitialized>;

/// Returns the workgroup's least `value`, in a form that counts as uniform. `memory.least` holds all ones before and
/// after.
template <class Tile>
u32 least_in_workgroup(const Invocation& ctx, OnePassMemory<Tile>& memory, u32 value) {
  if (has_subgroups()) value = subgroup_min(value);
  if (value != ~0U && ThreadGroup<Tile::threads>::lane(ctx) == 0) memory.least.fetch_min(value);
  workgroup_memory_barrier();
  if (ctx.local_index == 0) memory.nearest = memory.least.exchange(~0U);
  return workgroup_uniform_load(memory.nearest);
}

/// Looks at the `window` tiles before `end`, and adds what they have to `before`. Each invocation of a group reads the
/// one at its `distance`. `least` and `combine_all` reduce across that group.
template <class Tile, class Value, class Least, class CombineAll>
LookedBack look_at_window(const OnePassLayout<Tile>& res, u32 end, u32 window, u32 distance, Value& before,
                          const Least& least, const CombineAll& combine_all) {
  const auto combine = res.data.monoid();
  window = std::min(window, end);
  TileState<Value> state{TileFlag::invalid, {}};
  if (distance < window) {
    for (u32 tries = 0; tries < res.look_back->spin_limit && state.flag == TileFlag::invalid; ++tries)
      state = res.status[end - 1 - distance].read(*res.tag);
  }

  // It stops at the nearest tile that has a prefix or nothing, or else at the last of the window.
  const bool stops = distance < window && (state.flag != TileFlag::aggregate || distance + 1 == window);
  const u32 nearest = least(stops ? distance << 2 | static_cast<u32>(state.flag) : ~0U);
  const u32 stop = nearest >> 2;
  const bool counts = distance <= stop && state.flag != TileFlag::invalid;
  before = combine(before, combine_all(counts ? state.value : combine.identity()));
  return {end - stop - 1, static_cast<TileFlag>(nearest & 3)};
}

/// The first subgroup goes on from window to window with no barrier, until it meets a prefix or a missing tile.
template <class Tile, class Value>
LookedBack look_by_subgroup(const OnePassLayout<Tile>& res, const Invocation& ctx, OnePassMemory<Tile>& memory, u32 end,
                            Value& before) {
  using Group = ThreadGroup<Tile::threads>;
  const auto combine = res.data.monoid();
  if (Group::subgroup(ctx) == 0) {
    LookedBack looked{end, TileFlag::aggregate};
    while (looked.end > 0 && looked.flag == TileFlag::aggregate) {
      looked = look_at_window(
          res, looked.end, std::min(res.look_back->window, Group::width(ctx)), Group::lane(ctx), before,
          [](u32 value) { return subgroup_min(value); },
          [&](Value value) { return scan_lanes<Tile::threads>(ctx, value, combine.identity(), combine).total; });
    }
    if (Group::lane(ctx) == 0) {
      memory.looked = looked;
      memory.before = before;
    }
  }
  workgroup_memory_barrier();
  before = memory.before;
  return workgroup_uniform_load(memory.looked);
}

/// Looks at one or more windows of the tiles before `end`, and adds what they have to `before`.
template <class Tile, class Value>
LookedBack look_further(const OnePassLayout<Tile>& res, const Invocation& ctx, OnePassMemory<Tile>& memory, u32 end,
                        Value& before) {
  constexpr u32 threads = Tile::threads;
  const auto combine = res.data.monoid();
  const bool is_small = ctx.workgroup_count.x <= res.look_back->small_grid;
  LookedBack looked{};
  if (ThreadGroup<threads>::has_lanes() && !is_small) {
    looked = look_by_subgroup(res, ctx, memory, end, before);
  } else {
    looked = look_at_window(
        res, end, is_small ? threads : res.look_back->window, ctx.local_index, before,
        [&](u32 value) { return least_in_workgroup(ctx, memory, value); },
        [&](Value value) {
          return scan_threads<threads>(ctx, memory.tile.totals, value, combine.identity(), combine).total;
        });
  }
  return looked;
}

/// Returns the exclusive prefix of the caller's tile, which combines all tiles before it.
template <class Tile>
typename Tile::Value look_back(const OnePassLayout<Tile>& res, const Invocation& ctx, OnePassShared<Tile> memory) {
  using Value = typename Tile::Value;
  const auto combine = res.data.monoid();
  Value before = combine.identity();
  LookedBack looked{ctx.workgroup_id.x, TileFlag::aggregate};
  while (looked.end > 0 && looked.flag != TileFlag::prefix) {
    looked = look_further(res, ctx, *memory, looked.end, before);
    if (looked.flag == TileFlag::invalid) {
      const Value own = Tile::fallback_total(res.data, ctx, res.rounds, looked.end * Tile::items(res.rounds));
      const Value missing =
          scan_threads<Tile::threads>(ctx, memory->tile.totals, own, combine.identity(), combine).total;
      if (ctx.local_index == 0) res.status[looked.end].offer_aggregate(*res.tag, missing);
      before = combine(before, missing);
    }
  }
  return before;
}

template <class Tile>
void scan_in_one_pass(OnePassLayout<Tile> res, Invocation ctx, OnePassShared<Tile> memory) {
  static_assert(Tile::commutes && sizeof(typename Tile::Value) <= 8);
  const auto combine = res.data.monoid();
  const u32 number = ctx.workgroup_id.x;
  const u32 first = number * Tile::items(res.rounds);
  res.prefetch_status(ctx);
  if (ctx.local_index == 0) memory->least.store(~0U);
  Tile tile;
  const auto own = tile.load(res.data, ctx, res.rounds, first);
  const auto scanned = scan_subgroups<Tile::threads>(ctx, memory->tile.totals, own, combine.identity(), combine);

  if (number > 0) res.publish(ctx, TileFlag::aggregate, scanned.total);
  const auto before = look_back(res, ctx, memory);
  res.publish(ctx, TileFlag::prefix, combine(before, scanned.total));

  tile.store(res.data, ctx, res.rounds, first, memory->tile, combine(before, scanned.before));
  if (ctx.local_index == 0 && number + 1 == ctx.workgroup_count.x) res.data.write_total(combine(before, scanned.total));
}

/// Reduces in one dispatch. Each workgroup publishes its aggregate, and only the last one looks back.
template <class Tile>
void reduce_in_one_pass(OnePassLayout<Tile> res, Invocation ctx, OnePassShared<Tile> memory) {
  const auto combine = res.data.monoid();
  res.prefetch_status(ctx);
  if (ctx.local_index == 0) memory->least.store(~0U);
  const u32 own = Tile::thread_total(res.data, ctx, res.rounds, ctx.workgroup_id.x * Tile::items(res.rounds));
  const u32 total = scan_threads<Tile::threads>(ctx, memory->tile.totals, own, combine.identity(), combine).total;
  if (ctx.workgroup_id.x + 1 < ctx.workgroup_count.x) return res.publish(ctx, TileFlag::aggregate, total);
  const u32 before = look_back(res, ctx, memory);
  if (ctx.local_index == 0) res.data.write_total(combine(before, total));
}

}  // namespace weft::detail
