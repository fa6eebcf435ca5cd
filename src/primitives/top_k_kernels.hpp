// The kernels of `top_k`, which is a radix select (Alabi, Blanchard, Gordon and Steinbach, "Fast k-Selection Algorithms
// for Graphics Processing Units", 2012). The wanted keys are those of the k lowest ranks (see key_order.hpp).
//
// Each pass finds the next 11 bits of the k-th rank, from a histogram of the keys whose ranks start with the bits that
// are known. A scan then counts the keys below that rank and at it, which gives each chosen key its place, and takes
// the earliest of the ties. The first pass also notes each tile's lowest rank, and all later kernels skip the tiles
// that cannot hold a wanted key. So for a small k the keys are read about twice.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

inline constexpr u32 select_digit_bits = 11;
inline constexpr u32 select_digits = 1 << select_digit_bits;
inline constexpr u32 select_tile_items = 4096;

/// What is known of the k-th rank after a pass. Here a rank has its high word in x, and y is 0 for a key of one word.
struct Threshold {
  vec2u rank;
  vec2u known;  ///< It has a bit set for each bit of `rank` that has been found.
  u32 wanted;   ///< How many are to be chosen of the keys whose ranks have those bits.
  u32 chosen;   ///< How many are chosen in all.

  /// `best` is the complement of the high word of a tile's lowest rank, so that memory of zeros can gather it.
  bool rules_out(u32 best) const { return (~best & known.x) > rank.x; }
};

/// A digit lies within one word of the rank.
struct SelectDigit {
  u32 word;
  u32 shift;
  u32 mask;
};

struct RankedKeys {
  Constant<KeyKind> kind;
  Constant<bool> descending;
  Constant<u32> words;
  Storage<u32> length;
  Storage<u32> in;

  u32 size() const { return length.size(); }
  vec2u load(u32 i) const { return words == 1 ? vec2u(in[i], 0) : vec2u(in[2 * i + 1], in[2 * i]); }

  std::array<vec2u, 4> load4(u32 quad) const {
    const std::array<u32, 4> first = in.load4(words * quad);
    if (words == 1) return {vec2u(first[0], 0), vec2u(first[1], 0), vec2u(first[2], 0), vec2u(first[3], 0)};
    const std::array<u32, 4> second = in.load4(2 * quad + 1);
    return {vec2u(first[1], first[0]), vec2u(first[3], first[2]), vec2u(second[1], second[0]),
            vec2u(second[3], second[2])};
  }

  vec2u rank(vec2u key) const {
    return {rank_word(kind, descending, words, key.x, key.y, true),
            words == 1 ? 0 : rank_word(kind, descending, words, key.x, key.y, false)};
  }
};

struct SelectCountLayout {
  RankedKeys keys;
  Constant<bool> is_first;
  Uniform<SelectDigit> digit;
  Storage<Threshold> earlier;  ///< The first pass does not read it.
  MutStorage<Atomic<u32>> histogram;
  MutStorage<Atomic<u32>> best_of_tiles;
};

template <u32 Threads>
using SelectCounts = std::array<std::conditional_t<Threads == 1, u32, Atomic<u32>>, select_digits>;

/// Counts the caller's share of a tile, and returns the high word of the lowest rank in that share.
template <u32 Threads>
u32 count_candidates(const SelectCountLayout& res, const Invocation& ctx, const Threshold& threshold, u32 tile,
                     SelectCounts<Threads>& counts) {
  constexpr u32 rounds = 4;
  const SelectDigit digit = *res.digit;
  u32 lowest = ~0U;
  const auto count = [&](vec2u key) {
    const vec2u rank = res.keys.rank(key);
    lowest = std::min(lowest, rank.x);
    if ((rank & threshold.known) != threshold.rank) return;
    auto& counter = counts[(digit.word == 0 ? rank.x : rank.y) >> digit.shift & digit.mask];
    if constexpr (Threads == 1) {
      ++counter;
    } else {
      counter.fetch_add(1);
    }
  };
  const u32 first = tile * select_tile_items;
  if (Threads == 1 || res.keys.size() - first < select_tile_items) {
    const u32 end = std::min(first + select_tile_items, res.keys.size());
    for (u32 i = first + ctx.local_index; i < end; i += Threads) count(res.keys.load(i));
  } else if constexpr (Threads > 1) {
    static_assert(4 * rounds * Threads == select_tile_items);
    std::array<std::array<vec2u, 4>, rounds> loaded;
    WEFT_UNROLL for (u32 round = 0; round < rounds; ++round) {
      loaded[round] = res.keys.load4(first / 4 + round * Threads + ctx.local_index);
    }
    WEFT_UNROLL for (u32 k = 0; k < 4 * rounds; ++k) count(loaded[k / 4][k % 4]);
  }
  return lowest;
}

template <u32 Threads>
void count_select_digits(SelectCountLayout res, Invocation ctx, Workgroup<SelectCounts<Threads>> counts) {
  const Threshold threshold = res.is_first ? Threshold{} : res.earlier[0];
  const Run run = own_run(ctx, res.keys.size(), select_tile_items);
  if (run.first == run.end) return;
  for (u32 tile = run.first; tile < run.end; ++tile) {
    u32 lowest = ~0U;
    if (res.is_first || !threshold.rules_out(res.best_of_tiles[tile].load()))
      lowest = count_candidates<Threads>(res, ctx, threshold, tile, *counts);
    if (!res.is_first) continue;
    if constexpr (Threads > 1) {
      if (has_subgroups()) lowest = subgroup_min(lowest);
    }
    if (ThreadGroup<Threads>::lane(ctx) == 0) res.best_of_tiles[tile].fetch_max(~lowest);
  }
  ThreadGroup<Threads>::barrier();
  for (u32 digit = ctx.local_index; digit < select_digits; digit += Threads) {
    const auto count = std::bit_cast<u32>((*counts)[digit]);
    if (count != 0) res.histogram[digit].fetch_add(count);
  }
}

struct ChooseDigitLayout {
  Constant<bool> is_first;
  Uniform<SelectDigit> digit;
  Storage<u32> keys;  ///< These two give only their lengths.
  Storage<u32> top_keys;
  Storage<u32> histogram;
  Storage<Threshold> earlier;
  MutStorage<Threshold> later;
};

inline constexpr u32 choose_threads = 128;

/// One workgroup scans the histogram, and the invocation in whose digits the count reaches `wanted` writes the result.
inline void choose_digit(ChooseDigitLayout res, Invocation ctx,
                         Workgroup<std::array<u32, choose_threads>, Memory::uninitialized> memory) {
  constexpr u32 each = select_digits / choose_threads;
  const u32 chosen = std::min(res.keys.size(), res.top_keys.size());
  Threshold threshold = res.is_first ? Threshold{{}, {}, chosen, chosen} : res.earlier[0];
  u32 digit = ThreadGroup<choose_threads>::rank(ctx) * each;
  u32 own = 0;
  WEFT_UNROLL for (u32 k = 0; k < each; ++k) own += res.histogram[digit + k];
  const u32 before = scan_threads<choose_threads>(ctx, *memory, own, 0U, AddWords{}).before;
  if ((digit != 0 && threshold.wanted <= before) || threshold.wanted > before + own) return;
  threshold.wanted -= before;
  for (; res.histogram[digit] < threshold.wanted; ++digit) threshold.wanted -= res.histogram[digit];
  threshold.rank[res.digit->word] |= digit << res.digit->shift;
  threshold.known[res.digit->word] |= res.digit->mask << res.digit->shift;
  res.later[0] = threshold;
}

struct AddPairs {
  static vec2u identity() { return {}; }
  vec2u operator()(vec2u a, vec2u b) const { return a + b; }
};

/// The `Items` of the last scan, which counts in x the keys below the k-th rank, and in y those at it.
struct ChosenItems {
  using Value = vec2u;
  static constexpr bool commutes = true;

  RankedKeys keys;
  Constant<u32> value_words;
  Storage<Threshold> threshold;
  Storage<u32> best_of_tiles;
  Storage<u32> values;
  MutStorage<u32> top_keys;
  MutStorage<u32> top_values;

  static AddPairs monoid() { return {}; }
  static bool is_exclusive() { return true; }
  static void write_total(vec2u /*total*/) {}
  u32 size() const { return keys.size(); }

  /// The scan's tiles are no longer than those of the passes, so each touches at most two of them.
  bool skips_tile(u32 first, u32 items) const {
    const u32 last = std::min(first + items, size()) - 1;
    return threshold[0].rules_out(
        std::max(best_of_tiles[first / select_tile_items], best_of_tiles[last / select_tile_items]));
  }

  vec2u counts_of(vec2u key) const {
    const vec2u rank = keys.rank(key);
    const vec2u last = threshold[0].rank;
    return {ByRank<vec2u>::is_below(rank.yx(), last.yx()) ? 1U : 0U, rank == last ? 1U : 0U};
  }

  vec2u load(u32 i) const { return counts_of(keys.load(i)); }

  std::array<vec2u, 4> load4(u32 quad) const {
    std::array<vec2u, 4> loaded = keys.load4(quad);
    for (vec2u& key : loaded) key = counts_of(key);
    return loaded;
  }

  void store_if_chosen(u32 i, vec2u own, vec2u before) const {
    const u32 ties = threshold[0].wanted;
    if (own.x == 0 && (own.y == 0 || before.y >= ties)) return;
    const u32 place = before.x + std::min(before.y, ties);
    for (u32 word = 0; word < keys.words; ++word) top_keys[place * keys.words + word] = keys.in[i * keys.words + word];
    if (value_words == 0) return;
    for (u32 word = 0; word < value_words; ++word)
      top_values[place * value_words + word] = values[i * value_words + word];
  }

  void store(u32 i, vec2u before) const { store_if_chosen(i, load(i), before); }

  void store4(u32 quad, const std::array<vec2u, 4>& before) const {
    const std::array<vec2u, 4> own = load4(quad);
    for (u32 k = 0; k < 4; ++k) store_if_chosen(4 * quad + k, own[k], before[k]);
  }
};

using ChosenTile = ItemTile<ChosenItems, 256>;
static_assert(ChosenTile::items(ChosenTile::most_rounds) <= select_tile_items);

inline constexpr Compute<count_select_digits<256>, 256> top_k_count;
inline constexpr Compute<count_select_digits<1>, 1> host_top_k_count;
inline constexpr Compute<choose_digit, choose_threads> top_k_choose;
inline constexpr RunKernels<ChosenTile> top_k_gather;
inline constexpr RunKernels<ItemTile<ChosenItems, 1>> host_top_k_gather;

}  // namespace weft::detail
