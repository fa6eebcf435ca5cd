// Merges and sorts a tile in workgroup memory. merge_plan.hpp has the method as a whole.
//
// Each invocation owns a few neighbouring places of the tile, and keeps their keys in registers. To merge two runs, it
// finds where its places start by merge path, and merges serially from there. A sort orders each invocation's keys by
// odd-even transposition, and then merges runs of doubling length. Where two runs meet, only the segment that lies
// across that point is merged, so short segments leave most invocations idle in the later rounds. Values stay where
// they are until the end, and then follow their keys' first places.
#pragma once

#include <weft/detail/primitives/merge_plan.hpp>
#include <weft/kernel/workgroup.hpp>

namespace weft::detail {

/// With a word for each of 256 invocations, this fills WebGPU's default workgroup memory.
inline constexpr u32 merge_tile_words = 15 * 256;

template <class Key>
struct MergeShape {
  static constexpr u32 key_words = (sizeof(Key) + 3) / 4;
  static constexpr u32 places = merge_tile_words / key_words;
  /// More keys for each invocation spread the cost of its search, but long keys would not fit its registers.
  static constexpr u32 least_each = key_words <= 4 ? 5 : key_words <= 8 ? 3 : 1;
  static constexpr u32 threads = std::min(256U, std::bit_floor(places / least_each));
  /// It is odd, so that the places of neighbouring invocations are in different banks.
  static constexpr u32 most_each = (places / threads - 1) | 1;
};

using MergeMemory = std::array<u32, merge_tile_words>;

/// One invocation's view of a tile. The memory holds the keys, with each of their words in a plane of its own, or else
/// one word for each place.
template <class Order>
struct MergeTile {
  using Key = typename Order::Key;
  using Shape = MergeShape<Key>;
  using KeyWords = std::array<u32, Shape::key_words>;
  using Keys = std::array<KeyWords, Shape::most_each>;
  using Words = std::array<u32, Shape::most_each>;

  struct alignas(4) alignas(Key) PaddedKey {
    Key key;
  };

  const KeyOrder& order;
  const Constant<u32>& each;
  const Invocation& ctx;
  MergeMemory& memory;

  static KeyWords to_words(const Key& key) { return std::bit_cast<KeyWords>(PaddedKey{key}); }
  static Key to_key(const KeyWords& words) { return std::bit_cast<PaddedKey>(words).key; }
  bool less(const KeyWords& a, const KeyWords& b) const { return Order::less(order, to_key(a), to_key(b)); }

  /// The caller's k-th place while it merges.
  u32 blocked(u32 k) const { return ctx.local_index * each + k; }
  /// Its k-th place while it reads or writes a buffer, so that the accesses coalesce.
  u32 striped(u32 k) const { return k * Shape::threads + ctx.local_index; }

  KeyWords load(u32 place) const {
    KeyWords key{};
    WEFT_UNROLL for (u32 word = 0; word < Shape::key_words; ++word) key[word] = memory[word * Shape::places + place];
    return key;
  }

  void store(u32 place, const KeyWords& key) const {
    WEFT_UNROLL for (u32 word = 0; word < Shape::key_words; ++word) memory[word * Shape::places + place] = key[word];
  }

  /// Fills the tile with `key_at(place)` for `size` places. The places after them repeat the last key, so that no load
  /// needs a branch, and a comparator sees only the user's own keys.
  template <class KeyAt>
  void fill(u32 size, const KeyAt& key_at) const {
    Keys keys{};
    WEFT_UNROLL for (u32 k = 0; k < each; ++k) keys[k] = to_words(key_at(std::min(striped(k), size - 1)));
    WEFT_UNROLL for (u32 k = 0; k < each; ++k) store(striped(k), keys[k]);
    workgroup_memory_barrier();
  }

  /// These two put the caller's registers in its places if `takes_part`, once all have finished with the memory.
  void share_keys(const Keys& keys, bool takes_part) const {
    workgroup_memory_barrier();
    if (takes_part) {
      WEFT_UNROLL for (u32 k = 0; k < each; ++k) store(blocked(k), keys[k]);
    }
    workgroup_memory_barrier();
  }

  void share_words(const Words& words, bool takes_part) const {
    workgroup_memory_barrier();
    if (takes_part) {
      WEFT_UNROLL for (u32 k = 0; k < each; ++k) memory[blocked(k)] = words[k];
    }
    workgroup_memory_barrier();
  }

  /// Merges the two runs of `span` that meet at `middle`. The caller must have a place in the span. For each of those
  /// it gets the key, and for all its places the one that the key comes from.
  void merge(ItemSpan span, u32 middle, Keys& keys, Words& sources) const {
    const auto is_b_first = [&](u32 i, u32 j) { return less(load(middle + j), load(span.first + i)); };
    const u32 diagonal = less_or_zero(blocked(0), span.first);
    const u32 from_a = merge_path(diagonal, less_or_zero(diagonal, span.end - middle),
                                  std::min(diagonal, middle - span.first), is_b_first);
    u32 a = span.first + from_a;
    u32 b = middle + diagonal - from_a;
    KeyWords at_a = load(std::min(a, span.end - 1));
    KeyWords at_b = load(std::min(b, span.end - 1));
    WEFT_UNROLL for (u32 k = 0; k < each; ++k) {
      sources[k] = blocked(k);
      if (span.contains(blocked(k))) {
        const bool is_b_less = less(at_b, at_a);
        const bool takes_b = b < span.end && (a >= middle || is_b_less);
        keys[k] = takes_b ? at_b : at_a;
        sources[k] = takes_b ? b : a;
        const KeyWords next = load(std::min(sources[k] + 1, span.end - 1));
        at_a = takes_b ? at_a : next;
        at_b = takes_b ? next : at_b;
        a += takes_b ? 0U : 1U;
        b += takes_b ? 1U : 0U;
      }
    }
  }

  /// Sorts the caller's keys, and their `origins` with them. No key moves past a place whose bit in `heads` is set.
  void sort_own(u32 heads, Keys& keys, Words& origins) const {
    for (u32 round = 0; round < each; round += 2) {
      WEFT_UNROLL for (u32 parity = 1; parity <= 2; ++parity) {
        WEFT_UNROLL for (u32 k = parity; k < each; k += 2) {
          const KeyWords earlier = keys[k - 1];
          const u32 its_origin = origins[k - 1];
          const bool swaps = less(keys[k], earlier) && (heads >> k & 1) == 0;
          keys[k - 1] = swaps ? keys[k] : earlier;
          keys[k] = swaps ? earlier : keys[k];
          origins[k - 1] = swaps ? origins[k] : its_origin;
          origins[k] = swaps ? its_origin : origins[k];
        }
      }
    }
  }
};

/// Moves the values of a job, given their sources in the tile's memory. Neighbouring invocations take neighbouring
/// words.
template <class Order>
void move_merged_values(const MergeLayout<Order>& res, const MergeTile<Order>& tile, const MergeJob& job) {
  const u32 words = res.value_words;
  for (u32 part = 0; part < words; ++part) {
    typename MergeTile<Order>::Words loaded{};
    WEFT_UNROLL for (u32 k = 0; k < res.items_each; ++k) {
      const u32 i = std::min(tile.striped(part * res.items_each + k), job.size() * words - 1);
      const u32 source = tile.memory[i / words];
      loaded[k] = source < job.a.size() ? res.a_values[(job.a.first + source) * words + i % words]
                                        : res.b_values[(job.b.first + source - job.a.size()) * words + i % words];
    }
    WEFT_UNROLL for (u32 k = 0; k < res.items_each; ++k) {
      const u32 i = tile.striped(part * res.items_each + k);
      if (i < job.size() * words) res.out_values[job.out * words + i] = loaded[k];
    }
  }
}

template <class Order>
void merge_tiles(MergeLayout<Order> res, Invocation ctx, Workgroup<MergeMemory, Memory::uninitialized> memory) {
  using Tile = MergeTile<Order>;
  const Tile tile{res.order, res.items_each, ctx, *memory};
  for (u32 number = ctx.workgroup_id.x; number < res.jobs.size(); number += ctx.workgroup_count.x) {
    const MergeJob job = res.jobs[number];
    tile.fill(job.size(), [&](u32 place) -> typename Order::Key {
      return place < job.a.size() ? res.a[job.a.first + place] : res.b[job.b.first + place - job.a.size()];
    });
    typename Tile::Keys keys{};
    typename Tile::Words sources{};
    const bool takes_part = tile.blocked(0) < job.size();
    if (takes_part) tile.merge({0, job.size()}, job.a.size(), keys, sources);
    tile.share_keys(keys, takes_part);
    WEFT_UNROLL for (u32 k = 0; k < res.items_each; ++k) {
      if (tile.striped(k) < job.size()) res.out[job.out + tile.striped(k)] = Tile::to_key(tile.load(tile.striped(k)));
    }
    if (res.value_words > 0) {
      tile.share_words(sources, takes_part);
      move_merged_values(res, tile, job);
    }
    workgroup_memory_barrier();
  }
}

template <class Key>
struct TileSortMemory {
  MergeMemory tile;
  /// For each invocation, the places of the segment that its first place is in: the first, and 16 bits above, the end.
  std::array<u32, MergeShape<Key>::threads> segments;
};

/// One invocation's part in sorting the tile of the items `own`.
template <class Order>
struct TileSort {
  using Tile = MergeTile<Order>;
  using Keys = typename Tile::Keys;
  using Words = typename Tile::Words;

  const TileSortLayout<Order>& res;
  const Tile& tile;
  TileSortMemory<typename Order::Key>& memory;
  ItemSpan own;

  ItemSpan segment_at(u32 item) const { return sorted_segment(res.segments, res.keys.size(), item); }

  /// Returns a bit for each of the caller's places, which is set if it starts a segment or is in none.
  u32 own_heads() const {
    const u32 item = std::min(own.first + tile.blocked(0), own.end);
    const ItemSpan covered = res.segments.is_given ? res.segments.covered() : own;
    const auto bits_before = [&](u32 end) { return (1U << std::min(less_or_zero(end, item), 31U)) - 1; };
    const u32 outside = bits_before(covered.first) | ~bits_before(covered.end);
    return res.segments.is_given ? outside | res.segments.heads_from(item) : outside;
  }

  void share_segment() const {
    const ItemSpan segment = segment_at(std::min(own.first + tile.blocked(0), own.end - 1));
    memory.segments[tile.ctx.local_index] =
        less_or_zero(segment.first, own.first) | (std::min(segment.end, own.end) - own.first) << 16;
  }

  /// Merges the runs of `width` invocations in pairs.
  void merge_runs(u32 width, Keys& keys, Words& origins) const {
    const u32 first = tile.ctx.local_index & ~(2 * width - 1);
    const u32 segment = res.segments.is_given ? memory.segments[first + width] : own.size() << 16;
    const u32 middle = (first + width) * res.items_each;
    const ItemSpan span{std::max(first * res.items_each, segment & 0xffff),
                        std::min((first + 2 * width) * res.items_each, segment >> 16)};
    const bool takes_part = span.first < middle && middle < span.end && span.first < tile.blocked(res.items_each) &&
                            tile.blocked(0) < span.end;
    Words sources{};
    tile.share_keys(keys, takes_part);
    if (takes_part) tile.merge(span, middle, keys, sources);
    if (res.value_words == 0) return;
    tile.share_words(origins, takes_part);
    if (takes_part) {
      WEFT_UNROLL for (u32 k = 0; k < res.items_each; ++k) origins[k] = memory.tile[sources[k]];
    }
  }

  /// Returns the items that stay in the first array. Only the tile's first and last segments can have passes to come.
  ItemSpan staying_items() const {
    const u32 tile_items = Tile::Shape::threads * res.items_each;
    const ItemSpan first = segment_at(own.first);
    const ItemSpan last = segment_at(own.end - 1);
    const u32 start = merge_passes(first, tile_items) % 2 != 0 ? std::min(first.end, own.end) : own.first;
    return {start, merge_passes(last, tile_items) % 2 != 0 ? std::max(last.first, start) : own.end};
  }

  /// Calls `put(k, item, stays)` for the caller's share of the output.
  template <class Put>
  void for_own_items(ItemSpan staying, const Put& put) const {
    WEFT_UNROLL for (u32 k = 0; k < res.items_each; ++k) {
      const u32 item = own.first + tile.striped(k);
      if (item < own.end) put(k, item, staying.contains(item));
    }
  }

  void move_values(ItemSpan staying, const Words& origins) const {
    tile.share_words(origins, true);
    for (u32 word = 0; word < res.value_words; ++word) {
      Words loaded{};
      WEFT_UNROLL for (u32 k = 0; k < res.items_each; ++k) {
        const u32 origin = memory.tile[std::min(tile.striped(k), own.size() - 1)];
        loaded[k] = res.values[(own.first + origin) * res.value_words + word];
      }
      workgroup_barrier();
      for_own_items(staying, [&](u32 k, u32 item, bool stays) {
        if (stays) res.values[item * res.value_words + word] = loaded[k];
        if (!stays) res.other_values[item * res.value_words + word] = loaded[k];
      });
    }
  }

  void run() const {
    const u32 heads = own_heads();
    if (res.segments.is_given) share_segment();
    const ItemSpan staying = staying_items();
    tile.fill(own.size(), [&](u32 place) -> typename Order::Key { return res.keys[own.first + place]; });
    // The invocations past the end have read the last key, which its owner will overwrite.
    workgroup_barrier();
    Keys keys{};
    Words origins{};
    WEFT_UNROLL for (u32 k = 0; k < res.items_each; ++k) {
      keys[k] = tile.load(tile.blocked(k));
      origins[k] = tile.blocked(k);
    }
    tile.sort_own(heads, keys, origins);
    for (u32 width = 1; width * res.items_each < own.size(); width *= 2) merge_runs(width, keys, origins);

    tile.share_keys(keys, true);
    for_own_items(staying, [&](u32 k, u32 item, bool stays) {
      const typename Order::Key key = Tile::to_key(tile.load(tile.striped(k)));
      if (stays) res.keys[item] = key;
      if (!stays) res.other_keys[item] = key;
    });
    if (res.value_words > 0) move_values(staying, origins);
  }
};

template <class Order>
void sort_tiles(TileSortLayout<Order> res, Invocation ctx,
                Workgroup<TileSortMemory<typename Order::Key>, Memory::uninitialized> memory) {
  const u32 tile_items = MergeTile<Order>::Shape::threads * res.items_each;
  const u32 first = ctx.workgroup_id.x * tile_items;
  const MergeTile<Order> tile{res.order, res.items_each, ctx, memory->tile};
  TileSort<Order>{res, tile, *memory, {first, std::min(first + tile_items, res.keys.size())}}.run();
}

}  // namespace weft::detail
