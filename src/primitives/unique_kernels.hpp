// The kernels of `unique`. It is a compaction (see compact_tile.hpp) that keeps each key that differs from the one
// before.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

struct UniqueData {
  Constant<u32> key_words;
  Constant<u32> value_words;
  Constant<bool> are_floats;
  Storage<u32> length;
  Storage<u32> keys;
  Storage<u32> values;
  MutStorage<u32> unique_keys;
  MutStorage<u32> unique_values;
  MutStorage<u32> count;

  static AddWords monoid() { return {}; }
  static bool partitions() { return false; }
  u32 size() const { return length.size(); }
  void write_total(u32 total) const { count[0] = total; }

  /// Otherwise a handle is the key's position.
  bool is_own_handle() const { return key_words == 1 && value_words == 0; }

  /// Compares two keys of one word, or two doubles, by their high words in x and their low words in y. It goes by their
  /// bits, because a GPU may take subnormal numbers for 0.
  bool differ(vec2u a, vec2u b) const {
    if (!are_floats) return a != b;
    const u32 magnitude = a.x & 0x7fffffff;
    const bool is_nan = magnitude + (a.y != 0 ? 1 : 0) > (key_words == 1 ? 0x7f800000U : 0x7ff00000U);
    const bool are_zeros = (magnitude | (b.x & 0x7fffffff) | a.y | b.y) == 0;
    return is_nan || (a != b && !are_zeros);
  }

  bool is_first(u32 i) const {
    if (i == 0) return true;
    if (key_words == 1) return differ({keys[i], 0}, {keys[i - 1], 0});
    if (are_floats) return differ({keys[2 * i + 1], keys[2 * i]}, {keys[2 * i - 1], keys[2 * i - 2]});
    u32 changed = 0;
    WEFT_UNROLL for (u32 word = 0; word < key_words; ++word) {
      changed |= keys[i * key_words + word] ^ keys[(i - 1) * key_words + word];
    }
    return changed != 0;
  }

  template <class Take>
  void test(u32 i, const Take& take) const {
    take(is_own_handle() ? keys[i] : i, is_first(i));
  }

  template <class Take>
  void test4(u32 quad, const Take& take) const {
    if (key_words != 1) {
      WEFT_UNROLL for (u32 k = 0; k < 4; ++k) take(k, 4 * quad + k, is_first(4 * quad + k));
      return;
    }
    const std::array<u32, 4> loaded = keys.load4(quad);
    u32 before = keys[std::max(4 * quad, 1U) - 1];
    WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
      take(k, is_own_handle() ? loaded[k] : 4 * quad + k, 4 * quad + k == 0 || differ({loaded[k], 0}, {before, 0}));
      before = loaded[k];
    }
  }

  template <class Packed>
  void store_kept(u32 before, const Packed& items) const {
    items.for_each_word(key_words, [&](u32 i, u32 handle, u32 word) {
      unique_keys[before * key_words + i] = is_own_handle() ? handle : keys[handle * key_words + word];
    });
    if (value_words == 0) return;
    items.for_each_word(value_words, [&](u32 i, u32 handle, u32 word) {
      unique_values[before * value_words + i] = values[handle * value_words + word];
    });
  }

  template <class Packed>
  void store_rejected(u32 /*before*/, const Packed& /*items*/) const {}
};

inline constexpr CompactKernels<UniqueData> unique_compaction;

}  // namespace weft::detail
