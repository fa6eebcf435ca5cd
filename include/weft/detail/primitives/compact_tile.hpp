// The tile of a stream compaction, which keeps the items that pass a test, in their order. An item's place in the
// output is the exclusive scan of the tests' results (Blelloch, "Prefix Sums and Their Applications", 1990).
//
// A partition also writes the other items, each at its own position less that scan.
//
// passes.hpp says what a tile must have. This one reads as an `ItemTile` does. Each subgroup packs what it keeps of two
// rounds in workgroup memory, so that its stores are contiguous too.
#pragma once

#include <weft/detail/primitives/passes.hpp>
#include <weft/kernel/atomic.hpp>
#include <weft/kernel/bits.hpp>

namespace weft::detail {

/// Where the items go that fail the test.
enum class Rejected : u32 {
  nowhere,
  apart,       ///< They have an array of their own, and `count` has a second element for them.
  after_kept,  ///< They follow the kept items, whose number is in `count` already.
};

/// The bindings of a `CompactTile`. Selections differ only in their types, so that one piece of host code can bind any
/// of them.
template <class Selection>
struct CompactData {
  using Item = typename Selection::Item;

  Constant<u32> item_words;  ///< How many elements of `out` an item takes.
  Constant<Rejected> rejected_go;
  Storage<Item> tested;  ///< The items or their flags.
  Storage<u32> words;    ///< The items, if flags are tested.
  MutStorage<Item> out;
  MutStorage<Item> rejected;
  MutStorage<u32> count;

  static AddWords monoid() { return {}; }
  u32 size() const { return tested.size(); }
  bool partitions() const { return rejected_go != Rejected::nowhere; }
  u32 elements_each() const { return Selection::has_words ? *item_words : 1; }

  void write_total(u32 total) const {
    if (rejected_go != Rejected::after_kept) count[0] = total;
    if (rejected_go == Rejected::apart) count[1] = size() - total;
  }

  /// These two call `take(handle, is_kept)` for an item, and `take(k, handle, is_kept)` for each of a quad.
  template <class Take>
  void test(u32 i, const Take& take) const {
    const Item item = tested[i];
    take(Selection::handle(item, i), Selection::keeps(item));
  }

  template <class Take>
  void test4(u32 quad, const Take& take) const {
    const auto items = tested.load4(quad);
    for (u32 k = 0; k < 4; ++k) take(k, Selection::handle(items[k], 4 * quad + k), Selection::keeps(items[k]));
  }

  /// These two write the items of a `PackedItems`, after the `before` earlier ones of their kind.
  template <class Packed>
  void store_kept(u32 before, const Packed& items) const {
    items.for_each_word(elements_each(), [&](u32 i, u32 handle, u32 word) {
      out[before * elements_each() + i] = Selection::element(*this, handle, word);
    });
  }

  template <class Packed>
  void store_rejected(u32 before, const Packed& items) const {
    const u32 first = (rejected_go == Rejected::apart ? before : count[0] + before) * elements_each();
    items.for_each_word(elements_each(), [&](u32 i, u32 handle, u32 word) {
      const Item element = Selection::element(*this, handle, word);
      if (rejected_go == Rejected::apart) rejected[first + i] = element;
      if (rejected_go == Rejected::after_kept) out[first + i] = element;
    });
  }
};

/// Selects items by their flags. A selection gives a handle of one word for each item, which is its position or the
/// item itself, and later gives the item for its handle.
struct ByFlags {
  using Item = u32;
  static constexpr bool has_words = true;

  static bool keeps(u32 flag) { return flag != 0; }
  static u32 handle(u32 /*flag*/, u32 position) { return position; }
  static u32 element(const CompactData<ByFlags>& data, u32 handle, u32 word) {
    return data.words[handle * data.item_words + word];
  }
};

template <class T, auto Test>
struct ByPredicate {
  using Item = T;
  static constexpr bool has_words = false;
  static constexpr bool is_own_handle = sizeof(T) == sizeof(u32);

  static bool keeps(const T& item) { return Test(item); }

  static u32 handle(const T& item, u32 position) {
    if constexpr (is_own_handle) return std::bit_cast<u32>(item);
    return position;
  }

  static T element(const CompactData<ByPredicate>& data, u32 handle, u32 /*word*/) {
    if constexpr (is_own_handle) {
      return std::bit_cast<T>(handle);
    } else {
      return data.tested[handle];
    }
  }
};

/// The handles of `count` items that a subgroup has packed in workgroup memory, from `first` on. There are at most
/// eight for each lane.
template <u32 Threads>
struct PackedItems {
  const Invocation& ctx;
  std::array<Atomic<u32>, std::size_t{8} * Threads>& handles;
  u32 first;
  u32 count;

  /// Calls `put(i, handle, word)` for the caller's share of their words, where `i` counts those of all the items.
  template <class Put>
  void for_each_word(u32 words, const Put& put) const {
    for (u32 part = 0; part < words; ++part) {
      WEFT_UNROLL for (u32 k = 0; k < 8; ++k) {
        const u32 i = (8 * part + k) * ThreadGroup<Threads>::width(ctx) + ThreadGroup<Threads>::lane(ctx);
        if (i < count * words) put(i, handles[first + i / words].load(), i % words);
      }
    }
  }
};

/// `Bindings` has the member functions of a `CompactData`.
template <class Bindings, u32 Threads>
struct CompactTile {
  using Data = Bindings;
  using Value = u32;
  static constexpr u32 threads = Threads;
  static constexpr bool commutes = true;
  static constexpr u32 most_rounds = Threads == 1 ? 4 : 10;

  static constexpr u32 items(u32 rounds) { return 4 * rounds * Threads; }

  struct Shared {
    std::array<u32, Threads> totals;
    std::array<Atomic<u32>, items(2)> handles;  ///< They are atomic only so that the cheapest barrier orders them.
  };

  static u32 thread_total(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    CompactTile tile;
    tile.test(data, ctx, rounds, first);
    return count_one_bits(tile.kept.x) + count_one_bits(tile.kept.y);
  }

  static u32 fallback_total(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    u32 total = 0;
    WEFT_NO_UNROLL for (u32 i = ctx.local_index; i < items(rounds); i += Threads)
        data.test(first + i, [&](u32 /*handle*/, bool is_kept) { total += is_kept ? 1U : 0U; });
    return total;
  }

  void test(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    kept = {};
    for_each_quad<Threads>(ctx, rounds, first, data.size(), [&](u32 round, u32 quad, bool is_whole) {
      const auto take = [&](u32 k, u32 handle, bool is_kept) {
        handles[4 * round + k] = handle;
        kept[round / 8] |= is_kept ? 1U << (round % 8 * 4 + k) : 0U;
      };
      if (is_whole) return data.test4(quad, take);
      WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
        if (4 * quad + k < data.size())
          data.test(4 * quad + k, [&](u32 handle, bool is_kept) { take(k, handle, is_kept); });
      }
    });
  }

  u32 kept_in(u32 round) const { return kept[round / 8] >> (round % 8 * 4) & 15; }

  u32 load(const Data& data, const Invocation& ctx, u32 rounds, u32 first) {
    test(data, ctx, rounds, first);
    return scan_lanes<Threads>(ctx, count_one_bits(kept.x) + count_one_bits(kept.y), 0U, AddWords{}).total;
  }

  void store(const Data& data, const Invocation& ctx, u32 rounds, u32 first, Shared& shared, u32 before) const {
    using Group = ThreadGroup<Threads>;
    const u32 width = Group::width(ctx);
    const u32 packed = 8 * width * Group::subgroup(ctx);
    WEFT_UNROLL for (u32 round = 0; round < rounds; round += 2) {
      // The two rounds share one scan, with a half of the word each.
      const u32 counts = count_one_bits(kept_in(round)) | count_one_bits(kept_in(round + 1)) << 16;
      const Scanned<u32> lanes = scan_lanes<Threads>(ctx, counts, 0U, AddWords{});
      const u32 count = (lanes.total & 0xffff) + (lanes.total >> 16);
      const u32 start = std::min(first + 4 * width * (Group::subgroup(ctx) * rounds + round), data.size());
      const u32 size = std::min(4 * width * std::min(2U, rounds - round), data.size() - start);
      WEFT_UNROLL for (u32 half = 0; half < std::min(2U, rounds - round); ++half) {
        u32 place = half == 0 ? lanes.before & 0xffff : (lanes.total & 0xffff) + (lanes.before >> 16);
        WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
          const u32 position = 4 * (half * width + Group::lane(ctx)) + k;
          if ((kept_in(round + half) >> k & 1) != 0) {
            shared.handles[packed + place++].store(handles[4 * (round + half) + k]);
          } else if (data.partitions() && position < size) {
            shared.handles[packed + count + position - place].store(handles[4 * (round + half) + k]);
          }
        }
      }
      Group::sync_subgroup_atomics();
      data.store_kept(before, PackedItems<Threads>{ctx, shared.handles, packed, count});
      if (data.partitions())
        data.store_rejected(start - before, PackedItems<Threads>{ctx, shared.handles, packed + count, size - count});
      Group::sync_subgroup_atomics();
      before += count;
    }
  }

  std::array<u32, std::size_t{4} * most_rounds> handles;
  vec2u kept;  ///< It has a bit for each handle, which is set if the item is kept.
};

}  // namespace weft::detail
