#pragma once

#include <weft/kernel/bucket_range.hpp>
#include <weft/primitives/offsets.hpp>
#include <weft/primitives/order.hpp>

namespace weft {
namespace detail {

/// `values` may be null.
void record_sort(Commands& commands, const RawView& keys, KeyKind kind, const RawView* values,
                 const SortOptions& options);
/// `offsets` and `values` may be null.
void record_merge_sort(Commands& commands, const Offsets* offsets, const RawView& keys, const RawView* values,
                       const RawOrder& order);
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

/// A stable merge sort, in place, by a `Comparator` from a kernel header. If that is no strict weak order, the views'
/// contents become unspecified, but nothing outside them is touched.
template <class Key, auto Less>
  requires OrderOf<Comparator<Less>, Key>
void sort(Commands& commands, const View<Key>& keys, const Comparator<Less>& order) {
  detail::record_merge_sort(commands, nullptr, detail::raw(keys), nullptr, detail::order_for<Key>(order));
}

template <class Key, class T, auto Less>
  requires OrderOf<Comparator<Less>, Key>
void sort_by_key(Commands& commands, const View<Key>& keys, const View<T>& values, const Comparator<Less>& order) {
  detail::record_merge_sort(commands, nullptr, detail::raw(keys), detail::sorted_values(values),
                            detail::order_for<Key>(order));
}

/// Sorts each segment stably and in place, in the order that `sort` gives. Items in no segment stay as they are.
template <class Key, OrderOf<Key> Order = SortOptions>
void segmented_sort(Commands& commands, const Offsets& offsets, const View<Key>& keys, const Order& order = {}) {
  detail::record_merge_sort(commands, &offsets, detail::raw(keys), nullptr, detail::order_for<Key>(order));
}

template <class Key, class T, OrderOf<Key> Order = SortOptions>
void segmented_sort_by_key(Commands& commands, const Offsets& offsets, const View<Key>& keys, const View<T>& values,
                           const Order& order = {}) {
  detail::record_merge_sort(commands, &offsets, detail::raw(keys), detail::sorted_values(values),
                            detail::order_for<Key>(order));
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
