// Finds the segment of an item, where segments are given by offsets as the rows of a sparse matrix are: segment s is
// the items from offsets[s] up to offsets[s + 1].
//
// A first dispatch checks the offsets, and writes two words for each block of 32 items: a bit for each item at which
// an offset points, called a head, and the number of offsets up to the block's first item. Kernels can then share out
// the items evenly, however the lengths of the segments vary, and need no long search.
#pragma once

#include <weft/kernel/bindings.hpp>
#include <weft/kernel/bits.hpp>

namespace weft::detail {

/// The items from `first` up to `end`.
struct ItemSpan {
  u32 first;
  u32 end;

  u32 size() const { return end - first; }
  bool contains(u32 item) const { return item - first < size(); }
};

/// Returns how many of the offsets are at most `item`, given that at least `low` and at most `high` are.
inline u32 offsets_up_to(Storage<u32> offsets, u32 item, u32 low, u32 high) {
  while (low < high) {
    const u32 middle = low + (high - low) / 2;
    if (offsets[middle] <= item) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Does the same by an exponential search, which is quicker if the result is near `low`.
inline u32 nearby_offsets_up_to(Storage<u32> offsets, u32 item, u32 low, u32 high) {
  u32 step = 1;
  for (; step <= high - low && offsets[low + step - 1] <= item; step *= 2) low += step;
  return offsets_up_to(offsets, item, low, low + std::min(step - 1, high - low));
}

struct SegmentTable {
  static constexpr u32 block_items = 32;
  static constexpr u32 header_words = 2;
  static constexpr u32 bad_offsets = ~0U;

  Constant<bool> is_given;  ///< Without it, the two bindings are not used.
  Storage<u32> offsets;
  /// The first word is the number of offsets, or `bad_offsets`. After the header come the words of the blocks, which
  /// reach a whole block past the last item.
  Storage<u32> marks;

  static constexpr u32 blocks_for(u32 items) { return items / block_items + 2; }

  /// Bad offsets count as none, so every kernel may rely on their order and their range.
  u32 offset_count() const { return marks[0] == bad_offsets ? 0 : marks[0]; }

  /// The items that are in some segment.
  ItemSpan covered() const {
    const u32 count = offset_count();
    return count == 0 ? ItemSpan{0, 0} : ItemSpan{offsets[0], offsets[count - 1]};
  }

  u32 heads_of_block(u32 block) const { return marks[header_words + 2 * block]; }

  /// Bit k tells whether `item + k` is a head, as far as the end of the item's block.
  u32 heads_in_block_from(u32 item) const { return heads_of_block(item / block_items) >> (item % block_items); }

  /// The same for all 32 bits.
  u32 heads_from(u32 item) const {
    return heads_in_block_from(item) | heads_of_block(item / block_items + 1) << 1 << (31 - item % block_items);
  }

  /// The item must be covered. Only empty segments make the search take a second step.
  u32 segment_of(u32 item) const {
    const u32 block = item / block_items;
    const u32 heads_passed = count_one_bits(heads_of_block(block) >> 1 & ((1U << (item % block_items)) - 1));
    return nearby_offsets_up_to(offsets, item, marks[header_words + 2 * block + 1] + heads_passed, offset_count()) - 1;
  }

  /// Returns the items of the item's segment, or the item alone if it is in none.
  ItemSpan span_of(u32 item) const {
    if (!covered().contains(item)) return {item, item + 1};
    const u32 segment = segment_of(item);
    return {offsets[segment], offsets[segment + 1]};
  }
};

}  // namespace weft::detail
