// What the kernels of the least-significant-digit radix sort share. Each pass sorts stably by one digit in three steps:
// it counts each tile's digits, scans the counts, and scatters each tile. No workgroup waits for another. For the
// method, see Satish, Harris and Garland, "Designing Efficient Sorting Algorithms for Manycore GPUs", 2009.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

inline constexpr u32 digit_bits = 8;
inline constexpr u32 digit_count = 1 << digit_bits;

struct DigitParams {
  u32 shift;  ///< The digit's first bit in the whole key. A digit lies within one word.
  u32 mask;
  u32 last_bucket;
};

struct SortKeys {
  Constant<KeyKind> kind;
  Constant<bool> descending;
  Constant<u32> words;  ///< A key has one word or two.
  Uniform<DigitParams> params;
  Storage<u32> length;
  Storage<u32> in;

  u32 size() const { return length.size(); }

  /// Returns the word of the key's rank that holds the digit. The arguments are those of `rank_word`.
  u32 ordered_word(u32 high, u32 low, bool wants_high) const {
    if (kind == KeyKind::bucket) return std::min(high, params->last_bucket);
    return rank_word(kind, descending, words, high, low, wants_high);
  }

  /// Returns the digit of a key that has one word.
  u32 digit_of(u32 key) const { return digit_of(key, params->shift); }
  u32 digit_of(u32 key, u32 shift) const { return ordered_word(key, 0, true) >> shift & params->mask; }

  u32 digit_at(u32 i) const {
    if (words == 1) return digit_of(in[i]);
    return ordered_word(in[2 * i + 1], in[2 * i], params->shift >= 32) >> (params->shift % 32) & params->mask;
  }
};

inline ItemSpan tile_span(u32 size, u32 tile, u32 tile_items) {
  const u32 first = tile * tile_items;
  return {first, std::min(first + tile_items, size)};
}

/// Tiles are counted in batches. The table has a row for each digit, with an entry for each batch; then the rows'
/// totals; then, if a batch has several tiles, each tile's digit counts in the tiles of its batch before it.
/// So a long sort has few of the rows' entries, which are far apart, and mostly contiguous ones.
struct DigitTable {
  u32 batches;

  constexpr u32 batch_entry(u32 digit, u32 batch) const { return digit * batches + batch; }
  constexpr u32 total(u32 digit) const { return digit_count * batches + digit; }
  constexpr u32 tile_entry(u32 digit, u32 tile) const { return digit_count * (batches + 1 + tile) + digit; }
};

struct CountLayout {
  SortKeys keys;
  Constant<u32> tile_items;
  Constant<u32> batch_tiles;
  MutStorage<u32> table;
};

struct ScatterLayout {
  SortKeys keys;
  Constant<u32> tile_items;
  Constant<u32> batch_tiles;
  Constant<bool> has_table;  ///< A sort of one tile needs no table.
  Constant<u32> value_words;
  Storage<u32> table;  ///< Its rows have been scanned.
  Storage<u32> values;
  MutStorage<u32> keys_out;
  MutStorage<u32> values_out;
};

}  // namespace weft::detail
