#pragma once

#include <weft/commands.hpp>
#include <weft/detail/primitives/key_kind.hpp>
#include <weft/kernel/bucket_range.hpp>

namespace weft {

/// `u32`, `i32`, `f32`, their 64-bit counterparts, or an enum of those sizes.
template <class Key>
concept SortKey = (std::is_arithmetic_v<Key> || std::is_enum_v<Key>) && (sizeof(Key) == 4 || sizeof(Key) == 8);

struct SortOptions {
  bool descending = false;

  /// Only bits `begin_bit` up to `end_bit` decide the order; each 8 fewer save a pass. For signed and float keys they
  /// are bits of the unsigned number that has the key's place in the order. The default end is the key's own.
  u32 begin_bit = 0;
  u32 end_bit = ~0U;
};

namespace detail {

template <SortKey Key>
constexpr KeyKind key_kind() {
  if constexpr (std::is_enum_v<Key>) {
    return key_kind<std::underlying_type_t<Key>>();
  } else {
    return std::is_floating_point_v<Key> ? KeyKind::floating
           : std::is_signed_v<Key>       ? KeyKind::signed_integer
                                         : KeyKind::unsigned_integer;
  }
}

template <class T>
const RawView* sorted_values(const View<T>& values) {
  static_assert(sizeof(T) % 4 == 0, "a sort's values are whole 32-bit words");
  return &raw(values);
}

/// `values` may be null.
void record_sort(Commands& commands, const RawView& keys, KeyKind kind, const RawView* values,
                 const SortOptions& options);
void record_bucket_sort(Commands& commands, const View<u32>& keys, const RawView* values,
                        const View<BucketRange>& ranges);

}  // namespace detail

/// A stable radix sort, in place. Among floats -0 equals +0, and NaNs come last in either direction; all keep their
/// bits. Scratch memory is at most 1.1 times the data.
template <SortKey Key>
void sort(Commands& commands, const View<Key>& keys, const SortOptions& options = {}) {
  detail::record_sort(commands, detail::raw(keys), detail::key_kind<Key>(), nullptr, options);
}

/// As `sort`, and each value goes where its key does.
template <SortKey Key, class T>
void sort_by_key(Commands& commands, const View<Key>& keys, const View<T>& values, const SortOptions& options = {}) {
  detail::record_sort(commands, detail::raw(keys), detail::key_kind<Key>(), detail::sorted_values(values), options);
}

/// Sorts stably by bucket, with only as many passes as `ranges.size()` buckets need, and gives each bucket's range.
/// A key past the last bucket is reported like a failed assertion, and nothing outside the views is written.
template <class T>
void bucket_sort(Commands& commands, const View<u32>& keys, const View<T>& values, const View<BucketRange>& ranges) {
  detail::record_bucket_sort(commands, keys, detail::sorted_values(values), ranges);
}

inline void bucket_sort(Commands& commands, const View<u32>& keys, const View<BucketRange>& ranges) {
  detail::record_bucket_sort(commands, keys, nullptr, ranges);
}

/// `to[i] = first + i`: as a sort's values, these become the order of its keys.
void iota(Commands& commands, const View<u32>& to, u32 first = 0);

}  // namespace weft
