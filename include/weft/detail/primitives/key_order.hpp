// The orders of keys: that of numbers, which goes by their bits alone, and that of a user's comparator.
#pragma once

#include <weft/detail/primitives/key_kind.hpp>
#include <weft/detail/primitives/monoid.hpp>

namespace weft::detail {

/// A key's rank is the unsigned number that has the key's place in the order. This returns its high or its low word.
/// `high` is the last of the key's `words`. `low` is its first if it has two, and else 0.
inline u32 rank_word(KeyKind kind, bool descending, u32 words, u32 high, u32 low, bool wants_high) {
  const u32 sign_bit = wants_high ? 0x80000000 : 0;
  u32 word = wants_high ? high : low;
  if (kind == KeyKind::signed_integer) word ^= sign_bit;
  if (kind == KeyKind::floating) {
    const u32 magnitude = high & 0x7fffffff;
    const u32 infinity = words == 1 ? 0x7f800000 : 0x7ff00000;
    if (magnitude + (low != 0 ? 1 : 0) > infinity) return ~0U;
    word = high >= 0x80000000 && (magnitude | low) != 0 ? ~word : word | sign_bit;
  }
  return descending ? ~word : word;
}

/// It is part of each layout that compares keys. A comparator does not use it, but so one piece of host code can bind
/// the kernels of any order.
struct KeyOrder {
  Constant<KeyKind> kind;
  Constant<bool> descending;
  Uniform<vec2u> mask;  ///< The bits of a rank that decide, with the low word first.

  u32 rank(u32 key) const { return rank_word(kind, descending, 1, key, 0, true) & mask->x; }

  vec2u rank(vec2u key) const {
    return {rank_word(kind, descending, 2, key.y, key.x, false) & mask->x,
            rank_word(kind, descending, 2, key.y, key.x, true) & mask->y};
  }
};

/// `Bits` is `u32` or `vec2u`, for keys of 32 or 64 bits.
template <class Bits>
struct ByRank {
  using Key = Bits;

  static bool is_below(u32 a, u32 b) { return a < b; }
  static bool is_below(vec2u a, vec2u b) { return a.y == b.y ? a.x < b.x : a.y < b.y; }
  static bool less(const KeyOrder& order, Key a, Key b) { return is_below(order.rank(a), order.rank(b)); }
};

template <auto Less>
struct ByComparator {
  using Key = typename FirstParameter<decltype(Less)>::Type;
  static_assert(sizeof(Key) <= 2048, "a comparator's keys take at most 2048 bytes: sort longer records as values");

  /// A function of values alone is not inlined, so the kernels hold the user's code once.
  static bool compare(Key a, Key b) { return Less(a, b); }
  static bool less(const KeyOrder& /*order*/, const Key& a, const Key& b) { return compare(a, b); }
};

}  // namespace weft::detail
