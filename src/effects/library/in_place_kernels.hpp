// Updates and compacts an effect's particles where they lie, so that each is read once and written once.
//
// A workgroup holds a tile of particles in its registers, and updates them. The look-back of one_pass.hpp then counts
// the survivors of all earlier tiles, which gives the places of its own. Those places lie in this tile or in earlier
// ones, and an earlier tile publishes its count only once it holds all its particles. So nothing is overwritten before
// it has been read.
//
// WebGPU does not promise that the earlier workgroup runs while this one waits. If the wait is too long, the tile is
// set aside in the working buffer, and a later dispatch moves it. The result is the same either way.
#pragma once

#include <weft/detail/primitives/one_pass.hpp>

#include "effects/step_end.hpp"

namespace weft::effects {

inline constexpr u32 tile_threads = 256;
inline constexpr u32 max_held_each = 8;

/// Stands for an effect's own code. The effects' compiler follows each assignment to an array here with that code, for
/// the particle that an invocation holds at that index.
struct Hooks {
  std::array<u32, max_held_each> load;  ///< Each takes a particle's place. This one loads it as the step found it.
  std::array<u32, max_held_each> load_working;
  std::array<u32, max_held_each> update;  ///< It sets the last three members.
  std::array<u32, max_held_each> store_persistent;
  std::array<u32, max_held_each> store_working;
  f32 age;
  f32 lifetime;
  u32 digest;  ///< It depends on every word that was loaded.
};

/// What the workgroups of one dispatch share. It is zero between steps.
struct TileCounters {
  Atomic<u32> started;
  Atomic<u32> set_aside;
  Atomic<u32> survivors;
  Atomic<u32> fault;
};

struct SurvivorTile {
  using Value = u32;
  static constexpr u32 threads = tile_threads;
  struct Data {
    static constexpr weft::detail::AddWords monoid() { return {}; }
  };
  struct Shared {
    std::array<u32, threads> totals;
    std::array<Atomic<u32>, max_held_each * threads / flags_per_word> dead;
    std::array<u32, max_held_each * threads / flags_per_word> firsts;
    u32 number;
  };
};

struct InPlaceLayout {
  MutStorage<Hooks> hooks;
  weft::detail::OnePassLayout<SurvivorTile> tiles;
  /// The workgroups of a folded grid may start in any order, so they take the tiles' numbers as they do.
  Constant<bool> takes_turns;
  Storage<StepCounts> step;
  Uniform<u32> capacity;
  MutStorage<TileCounters> tile_counters;
  MutStorage<u32> survivor_flags;
  MutStorage<u32> first_survivors;  ///< For each word of flags. It is right only if no tile is set aside.
  MutStorage<u32> set_aside_flags;
};

inline void update_tile(InPlaceLayout res, Invocation ctx, weft::detail::OnePassShared<SurvivorTile> memory) {
  using namespace weft::detail;
  SurvivorTile::Shared& shared = memory->tile;
  const u32 rounds = res.tiles.rounds;
  const u32 tile_words = rounds * tile_threads / flags_per_word;
  const u32 own = ctx.local_index;
  const u32 present = res.step[0].present;
  if (ctx.workgroup_id.x * rounds * tile_threads >= present) return;

  if (own == 0) memory->least.store(~0U);
  if (own < tile_words) shared.dead[own].store(0);
  Invocation as_tile = ctx;
  if (res.takes_turns) {
    if (own == 0) shared.number = res.tile_counters[0].started.fetch_add(1);
    as_tile.workgroup_id.x = workgroup_uniform_load(shared.number);
  } else {
    workgroup_memory_barrier();
  }
  const u32 first = as_tile.workgroup_id.x * rounds * tile_threads;
  const auto in_tile = [&](u32 round) { return round * tile_threads + own; };
  const u32 own_flag = 1U << own % flags_per_word;
  res.tiles.prefetch_status(as_tile);

  WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) res.hooks[0].load[round] =
      min(first + in_tile(round), present - 1);
  WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) {
    res.hooks[0].update[round] = min(first + in_tile(round), present - 1);
    const f32 age = res.hooks[0].age;
    // No driver can know that the second test fails, so each load has returned before the count is published.
    const bool is_gone = first + in_tile(round) >= present || (res.hooks[0].digest & *res.tiles.tag >> 16) != 0;
    if (is_gone || !(age < res.hooks[0].lifetime)) shared.dead[in_tile(round) / flags_per_word].fetch_or(own_flag);
    if (age == faulty_age) res.tile_counters[0].fault.fetch_max(static_cast<u32>(res.hooks[0].lifetime));
  }
  workgroup_memory_barrier();

  const u32 word = ThreadGroup<tile_threads>::rank(ctx);
  const u32 flags = word < tile_words ? ~shared.dead[word].load() : 0;
  const Scanned<u32> survivors = scan_threads<tile_threads>(ctx, shared.totals, count_one_bits(flags), 0U, AddWords{});
  if (word < tile_words) shared.firsts[word] = survivors.before;
  if (first > 0) res.tiles.publish(as_tile, TileFlag::aggregate, survivors.total);
  u32 before = 0;
  LookedBack looked{as_tile.workgroup_id.x, TileFlag::aggregate};
  while (looked.end > 0 && looked.flag == TileFlag::aggregate)
    looked = look_further(res.tiles, ctx, *memory, looked.end, before);
  const bool is_placed = looked.flag != TileFlag::invalid;
  if (is_placed) res.tiles.publish(as_tile, TileFlag::prefix, before + survivors.total);
  workgroup_memory_barrier();

  WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) {
    const u32 living = ~shared.dead[in_tile(round) / flags_per_word].load();
    const u32 to = before + shared.firsts[in_tile(round) / flags_per_word] + count_one_bits(living & (own_flag - 1));
    if ((living & own_flag) == 0) continue;
    if (!is_placed)
      res.hooks[0].store_working[round] = first + in_tile(round);
    else if (to < *res.capacity)
      res.hooks[0].store_persistent[round] = to;
  }
  if (const u32 at = first / flags_per_word + word; word < tile_words && at < res.step[0].words) {
    res.survivor_flags[at] = flags;
    res.first_survivors[at] = before + survivors.before;
    res.set_aside_flags[at] = is_placed ? 0 : flags;
  }
  if (own != 0) return;
  if (!is_placed) res.tile_counters[0].set_aside.store(1);
  if (present - first <= rounds * tile_threads) res.tile_counters[0].survivors.store(before + survivors.total);
}

struct EndTilesLayout {
  Uniform<StepEnd> step_end;
  MutStorage<TileCounters> tile_counters;
  Storage<u32> flags;
  MutStorage<u32> firsts;
  Storage<StepCounts> step;
  MutStorage<Counters> counters;
};

using EndTilesMemory = Workgroup<std::array<u32, tile_threads>, Memory::uninitialized>;

/// One workgroup ends the step with what the tiles have counted. If any was set aside, it scans the flags again.
inline void end_tiles(EndTilesLayout res, Invocation ctx, EndTilesMemory memory) {
  using namespace weft::detail;
  TileCounters& tiles = res.tile_counters[0];
  if (ctx.local_index == 0) (*memory)[0] = tiles.set_aside.exchange(0) != 0 ? res.step[0].words : 0;
  const u32 words = workgroup_uniform_load((*memory)[0]);
  u32 total = 0;
  for (u32 done = 0; done < words; done += tile_threads) {
    const u32 word = done + ThreadGroup<tile_threads>::rank(ctx);
    const u32 count = word < words ? count_one_bits(res.flags[word]) : 0;
    const Scanned<u32> scanned = scan_threads<tile_threads>(ctx, *memory, count, 0U, AddWords{});
    if (word < words) res.firsts[word] = total + scanned.before;
    total += scanned.total;
  }
  workgroup_barrier();
  if (ctx.local_index != 0) return;
  const u32 placed = tiles.survivors.exchange(0);
  res.counters[0].alive = words == 0 ? placed : total;
  res.counters[0].fault = max(res.counters[0].fault, tiles.fault.exchange(0));
  res.counters[0].set_aside = words * flags_per_word;
  tiles.started.store(0);
  close_counters(*res.step_end, res.step[0], res.flags, res.firsts, res.counters[0]);
}

struct SetAsideLayout {
  MutStorage<Hooks> hooks;
  Uniform<u32> capacity;
  Storage<Counters> counters;
  Storage<u32> set_aside_flags;
  Storage<u32> first_survivors;
};

/// It hardly ever has work, so a small grid that strides over the particles costs less than one that fits them.
inline void move_set_aside(SetAsideLayout res, Invocation ctx) {
  for (u32 i = ctx.global_id.x; i < res.counters[0].set_aside; i += ctx.workgroup_count.x * tile_threads) {
    const u32 flags = res.set_aside_flags[i / flags_per_word];
    const u32 own_flag = 1U << i % flags_per_word;
    const u32 to = res.first_survivors[i / flags_per_word] + count_one_bits(flags & (own_flag - 1));
    if ((flags & own_flag) == 0 || to >= *res.capacity) continue;
    res.hooks[0].load_working[0] = i;
    res.hooks[0].store_persistent[0] = to;
  }
}

/// These two never run as they are.
inline constexpr Compute<update_tile, tile_threads> update_in_place;
inline constexpr Compute<move_set_aside, tile_threads> move_set_aside_tiles;
inline constexpr Compute<end_tiles, tile_threads> end_step_in_place;

}  // namespace weft::effects
