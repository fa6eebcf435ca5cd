// The last step of one pass of the radix sort (see sort_keys.hpp). Each workgroup ranks its tile's keys by their digit,
// puts them in that order in workgroup memory, and stores them at the places that the scanned counts give.
#pragma once

#include "primitives/sort_keys.hpp"

namespace weft::detail {

/// A half-warp is sixteen neighbouring lanes, which rank their keys together in a histogram of their own. One word of
/// it then has room for a digit's count so far, above a bit for each lane that has the digit in this round.
inline constexpr u32 half_warp_lanes = 16;

/// The distance between histograms is one more than the digits, so that the two half-warps of a 32-lane subgroup use
/// different banks for equal keys.
inline constexpr u32 histogram_stride = digit_count + 1;

template <u32 Threads, u32 MostRounds>
struct SortTile {
  static constexpr u32 threads = Threads;
  static constexpr u32 most_rounds = MostRounds;
  static constexpr u32 half_warps = Threads / half_warp_lanes;
  /// Each invocation scans the counts of this many digits. If there are fewer digits than invocations, several of those
  /// share one, and each takes some of the histograms.
  static constexpr u32 digits_each = std::max(1U, digit_count / Threads);
  static constexpr u32 sharers = std::max(1U, Threads / digit_count);
  static constexpr u32 histograms_each = half_warps / sharers;
  static constexpr u32 words_beside_histograms = Threads * MostRounds;
  static constexpr bool holds_ranks = true;           ///< Each item's rank stays in a register until all are known.
  static constexpr bool has_subgroup_barrier = true;  ///< Without one, a half-warp waits for its whole workgroup.
};

/// Under Vulkan, the workgroups on one multiprocessor of an H200 share 48 KiB. With 24 KiB each, two run at a time.
using LargeSortTile = SortTile<256, 22>;
using SmallSortTile = SortTile<128, 28>;  ///< This one fits WebGPU's default limits.

template <class Tile>
struct ScatterMemory {
  /// At first this holds the half-warps' histograms. Later it holds the tile in its new order, one word of each item at
  /// a time.
  std::array<Atomic<u32>, std::max(Tile::half_warps* histogram_stride, Tile::words_beside_histograms)> words;
  /// For each digit, what to add to a place in the ordered tile to get the place in the output.
  std::array<u32, digit_count> shifts;
  std::array<u32, Tile::threads> totals;
};

/// One invocation's part in scattering a tile: it orders the tile in workgroup memory, so that the stores of each digit
/// are contiguous.
template <class Tile>
struct Scatter {
  using Words = std::array<u32, Tile::most_rounds>;
  using PerDigit = std::array<u32, Tile::digits_each>;
  using Group = ThreadGroup<Tile::threads>;

  static constexpr u32 own_counters = Tile::digits_each * Tile::histograms_each;

  const ScatterLayout& res;
  const Invocation& ctx;
  ScatterMemory<Tile>& memory;
  u32 first;  ///< The tile's first item.
  u32 size;   ///< How many items the tile has.
  bool is_whole;

  bool exists(u32 place) const { return is_whole || place < size; }
  u32 rounds() const { return res.tile_items / Tile::threads; }
  u32 half_warp() const { return Group::rank(ctx) / half_warp_lanes; }
  u32 own_digit(u32 k) const { return Group::rank(ctx) / Tile::sharers * Tile::digits_each + k; }
  bool leads_digit() const { return Tile::sharers == 1 || Group::rank(ctx) % Tile::sharers == 0; }
  bool has_short_keys() const { return res.keys.words == 1; }

  /// Returns the caller's item of that round, within the tile. A half-warp takes its items in order, sixteen in each
  /// round.
  u32 source(u32 round) const {
    return (half_warp() * rounds() + round) * half_warp_lanes + Group::rank(ctx) % half_warp_lanes;
  }

  /// Past the end it repeats the last item, so that no load needs a branch.
  u32 item(u32 round) const { return first + (is_whole ? source(round) : std::min(source(round), size - 1)); }

  /// A rank key is the word that is ranked and reordered first. It is the key itself, or the digit of a key of two
  /// words.
  u32 digit_of(u32 rank_key) const { return has_short_keys() ? res.keys.digit_of(rank_key) : rank_key; }

  /// Items past the end take the last digit, and so the last places.
  u32 digit_in(const Words& rank_keys, u32 round) const {
    return exists(source(round)) ? digit_of(rank_keys[round]) : digit_count - 1;
  }

  Atomic<u32>& counter(u32 histogram, u32 digit) const { return memory.words[histogram * histogram_stride + digit]; }

  /// Returns one of the counters that the caller scans, in their order.
  Atomic<u32>& own_counter(u32 k) const {
    const u32 first_histogram = Group::rank(ctx) % Tile::sharers * Tile::histograms_each;
    return counter(first_histogram + k % Tile::histograms_each, own_digit(k / Tile::histograms_each));
  }

  void sync_half_warp() const {
    if (has_subgroups() && ctx.subgroup_size >= half_warp_lanes) {
      detail::subgroup_atomics_barrier();
    } else {
      workgroup_memory_barrier();
    }
  }

  void clear_histograms() const { WEFT_UNROLL for (u32 k = 0; k < own_counters; ++k) own_counter(k).store(0); }

  /// Each lane counts one item in its half-warp's histogram, and gets the count as if the lanes had gone in turn.
  u32 next_rank(u32 digit) const {
    const u32 own_bit = 1U << (Group::rank(ctx) % half_warp_lanes);
    Atomic<u32>& word = counter(half_warp(), digit);
    word.fetch_add(0x10000 | own_bit);
    sync_half_warp();
    const u32 seen = word.load();
    sync_half_warp();
    const u32 from_here = count_one_bits(seen & (0x10000 - own_bit));
    const u32 rank = (seen >> 16) - from_here;
    if constexpr (!Tile::has_subgroup_barrier) {
      // This is one more atomic for each lane, but it commutes with the next round's, and so saves a barrier.
      word.fetch_and(~own_bit);
      return rank;
    }
    // The two words are equal. The first needs the rank at once, so that a driver cannot put off working it out, and
    // hold both of its terms in registers meanwhile.
    if (from_here == 1) word.store(Tile::holds_ranks ? (rank + 1) << 16 : seen & 0xffff0000);
    sync_half_warp();
    return rank;
  }

  /// Turns each half-warp's counts into the place in the tile where its items of that digit start. `starts` says where
  /// each of the caller's digits starts in the output. The places are stored `shift` bits up.
  void place_digits(const PerDigit& starts, u32 shift) const {
    std::array<u32, own_counters> counts;
    u32 own_total = 0;
    WEFT_UNROLL for (u32 k = 0; k < own_counters; ++k) {
      counts[k] = own_counter(k).load() >> 16;
      own_total += counts[k];
    }
    u32 place = scan_threads<Tile::threads>(ctx, memory.totals, own_total, 0U, AddWords{}).before;
    WEFT_UNROLL for (u32 k = 0; k < own_counters; ++k) {
      const u32 digit = k / Tile::histograms_each;
      if (k % Tile::histograms_each == 0 && leads_digit())
        memory.shifts[own_digit(digit)] = res.has_table ? starts[digit] - place : 0;
      own_counter(k).store(place << shift);
      place += counts[k];
    }
  }

  /// Leaves `words` in workgroup memory in their new order.
  void reorder(const Words& words, const Words& places) const {
    workgroup_memory_barrier();
    WEFT_UNROLL for (u32 round = 0; round < rounds(); ++round) memory.words[places[round]].store(words[round]);
    workgroup_memory_barrier();
  }

  void load_words(Words& words, Storage<u32> from, u32 item_words, u32 word) const {
    WEFT_UNROLL for (u32 round = 0; round < rounds(); ++round) words[round] = from[item(round) * item_words + word];
  }

  void store_words(MutStorage<u32> to, u32 item_words, u32 word, const Words& destinations) const {
    WEFT_UNROLL for (u32 round = 0; round < rounds(); ++round) {
      const u32 place = round * Tile::threads + ctx.local_index;
      const u32 value = memory.words[place].load();
      if (exists(place)) to[destinations[round] * item_words + word] = value;
    }
  }

  /// Moves whole items to the output, a word at a time. `words` must hold the first word of each item already.
  void move_words(Words& words, Storage<u32> from, MutStorage<u32> to, u32 item_words, const Words& places,
                  const Words& destinations) const {
    WEFT_UNROLL for (u32 word = 0; word < item_words; ++word) {
      if (word > 0) load_words(words, from, item_words, word);
      reorder(words, places);
      store_words(to, item_words, word, destinations);
    }
  }

  /// Returns where the tile's items of each of the caller's digits start in the output.
  PerDigit find_starts() const {
    PerDigit starts{};
    if (!res.has_table) return starts;
    const u32 tile = ctx.workgroup_id.x;
    const DigitTable table{(ctx.workgroup_count.x + res.batch_tiles - 1) / res.batch_tiles};
    u32 smaller = 0;
    for (u32 k = 0; k < Tile::digits_each; ++k) {
      if (!leads_digit()) continue;
      starts[k] = smaller + res.table[table.batch_entry(own_digit(k), tile / res.batch_tiles)];
      if (res.batch_tiles > 1) starts[k] += res.table[table.tile_entry(own_digit(k), tile)];
      smaller += res.table[table.total(own_digit(k))];
    }
    const u32 before = scan_threads<Tile::threads>(ctx, memory.totals, smaller, 0U, AddWords{}).before;
    for (u32& start : starts) start += before;
    return starts;
  }

  void run() const {
    Words rank_keys;
    WEFT_UNROLL for (u32 round = 0; round < rounds(); ++round) rank_keys[round] =
        has_short_keys() ? res.keys.in[item(round)] : res.keys.digit_at(item(round));
    clear_histograms();
    const PerDigit starts = find_starts();
    workgroup_memory_barrier();

    Words places;
    WEFT_UNROLL for (u32 round = 0; round < rounds(); ++round) places[round] = next_rank(digit_in(rank_keys, round));
    workgroup_memory_barrier();
    place_digits(starts, 0);
    workgroup_memory_barrier();
    WEFT_UNROLL for (u32 round = 0; round < rounds(); ++round) places[round] +=
        counter(half_warp(), digit_in(rank_keys, round)).load();
    reorder(rank_keys, places);

    // The values are on their way while the keys are stored.
    Words values;
    if (res.value_words > 0) load_words(values, res.values, res.value_words, 0);
    Words destinations;
    WEFT_UNROLL for (u32 round = 0; round < rounds(); ++round) {
      const u32 place = round * Tile::threads + ctx.local_index;
      const u32 rank_key = memory.words[place].load();
      destinations[round] = place + memory.shifts[digit_of(rank_key)];
      if (has_short_keys() && exists(place)) res.keys_out[destinations[round]] = rank_key;
    }
    move_words(values, res.values, res.values_out, res.value_words, places, destinations);
    if (has_short_keys()) return;
    load_words(rank_keys, res.keys.in, 2, 0);
    move_words(rank_keys, res.keys.in, res.keys_out, 2, places, destinations);
  }
};

template <class Tile>
void scatter_tile(const ScatterLayout& res, u32 all_items, const Invocation& ctx, ScatterMemory<Tile>& memory) {
  const ItemSpan own = tile_span(all_items, ctx.workgroup_id.x, res.tile_items);
  const u32 size = own.end - own.first;
  // The code is there twice, so that a whole tile tests nothing against its size.
  if (size == res.tile_items) {
    Scatter<Tile>{res, ctx, memory, own.first, size, true}.run();
  } else {
    Scatter<Tile>{res, ctx, memory, own.first, size, false}.run();
  }
}

template <class Tile>
void scatter_digits(ScatterLayout res, Invocation ctx, Workgroup<ScatterMemory<Tile>, Memory::uninitialized> memory) {
  scatter_tile(res, res.keys.size(), ctx, *memory);
}

inline constexpr Compute<scatter_digits<LargeSortTile>, LargeSortTile::threads> sort_scatter_large;
inline constexpr Compute<scatter_digits<SmallSortTile>, SmallSortTile::threads> sort_scatter_small;

}  // namespace weft::detail
