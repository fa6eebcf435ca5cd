// The tile of a compaction; see passes.hpp. In each round a subgroup's lanes take neighbouring items, and a ballot
// gives those that are kept neighbouring places.
#pragma once

#include <weft/detail/lanes.hpp>
#include <weft/kernel/bindings.hpp>
#include <weft/kernel/bits.hpp>

namespace weft::detail {

/// Selections differ only in their types, so that one piece of host code can bind any of them.
template <class Selection>
struct CompactData {
  using Item = typename Selection::Item;

  Constant<u32> item_words;
  Storage<Item> tested;  ///< The items or their flags.
  Storage<u32> words;    ///< The items, if flags are tested.
  MutStorage<Item> out;
  MutStorage<u32> count;

  static AddWords algebra() { return {}; }
  u32 size() const { return tested.size(); }
  void write_total(u32 total) const { count[0] = total; }
};

struct ByFlags {
  using Item = u32;
  static bool keeps(u32 flag) { return flag != 0; }

  static void write(const CompactData<ByFlags>& data, u32 from, u32 to, u32 /*flag*/) {
    for (u32 word = 0; word < data.item_words; ++word) data.out[to * data.item_words + word] = data.words[from * data.item_words + word];
  }
};

template <class T, auto Test>
struct ByPredicate {
  using Item = T;
  static bool keeps(const T& item) { return Test(item); }
  static void write(const CompactData<ByPredicate>& data, u32 /*from*/, u32 to, const T& item) { data.out[to] = item; }
};

/// How many lanes before the caller vote yes, and how many in all.
template <u32 Threads>
Scanned<u32> count_votes(const Invocation& ctx, bool vote) {
  if constexpr (Threads > 1) {
    if (has_subgroups() && ctx.subgroup_size <= 32) {
      const u32 votes = subgroup_ballot(vote).x;
      return {count_one_bits(votes & ((1U << ctx.subgroup_lane) - 1)), count_one_bits(votes)};
    }
  }
  return scan_lanes<Threads>(ctx, vote ? 1U : 0U, 0U, AddWords{});
}

template <class Selection, u32 Threads>
struct CompactTile {
  using Data = CompactData<Selection>;
  using Item = typename Selection::Item;
  using Value = u32;
  static constexpr u32 threads = Threads;
  static constexpr bool commutes = true;
  static constexpr u32 most_rounds = std::clamp(u32{(Threads == 1 ? 16 : 64) / sizeof(Item)}, 1U, 16U);

  static constexpr u32 items(u32 rounds) { return 4 * rounds * Threads; }

  static u32 position(const Invocation& ctx, u32 rounds, u32 first, u32 k) {
    return first + (Team<Threads>::subgroup(ctx) * 4 * rounds + k) * Team<Threads>::width(ctx) + Team<Threads>::lane(ctx);
  }

  static u32 thread_total(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    CompactTile tile;
    return tile.test(data, ctx, rounds, first);
  }

  static u32 thread_total_slowly(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    u32 total = 0;
    for (u32 i = ctx.local_index; i < items(rounds); i += Threads) total += Selection::keeps(data.tested[first + i]) ? 1U : 0U;
    return total;
  }

  /// Returns how many of its items this invocation keeps.
  u32 test(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    // Loads past the end repeat the last item, so that none needs a branch.
    const u32 last = data.size() - 1;
    WEFT_UNROLL for (u32 k = 0; k < 4 * rounds; ++k) held[k] = data.tested[std::min(position(ctx, rounds, first, k), last)];
    kept = {};
    WEFT_UNROLL for (u32 k = 0; k < 4 * rounds; ++k) {
      const bool passes = Selection::keeps(held[k]);
      kept[k / 32] |= passes && position(ctx, rounds, first, k) <= last ? 1U << (k % 32) : 0U;
    }
    return count_one_bits(kept.x) + count_one_bits(kept.y);
  }

  u32 load(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    return scan_lanes<Threads>(ctx, test(data, ctx, rounds, first), 0U, AddWords{}).total;
  }

  void store(const Data& data, const Invocation& ctx, u32 rounds, u32 first, u32 before) {
    WEFT_UNROLL for (u32 k = 0; k < 4 * rounds; ++k) {
      const bool keeps = (kept[k / 32] >> (k % 32) & 1) != 0;
      const Scanned<u32> votes = count_votes<Threads>(ctx, keeps);
      if (keeps) Selection::write(data, position(ctx, rounds, first, k), before + votes.before, held[k]);
      before += votes.total;
    }
  }

  std::array<Item, std::size_t{4} * most_rounds> held;
  vec2u kept;  ///< A bit for each.
};

}  // namespace weft::detail
