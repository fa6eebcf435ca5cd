#pragma once

#include <weft/primitives/order.hpp>

namespace weft {
namespace detail {

/// Keys with their values, which may be null.
struct KeyedView {
  const RawView& keys;
  const RawView* values = nullptr;
};

/// `count` may be null.
void record_merge(Commands& commands, const KeyedView& a, const KeyedView& b, const KeyedView& out,
                  const RawView* count, const RawOrder& order);

}  // namespace detail

/// Merges `a` and `b`, which are both sorted in `order`, into the start of `out`. Of equal keys, those of `a` come
/// first. Each input may have its own count on the device, and `out` has room for all that both can have. If an input
/// is not sorted, the result is unspecified, but nothing outside the views is touched.
template <class Key, OrderOf<Key> Order = SortOptions>
void merge(Commands& commands, const View<Key>& a, const View<Key>& b, const View<Key>& out, const Order& order = {}) {
  detail::record_merge(commands, {detail::raw(a)}, {detail::raw(b)}, {detail::raw(out)}, nullptr,
                       detail::order_for<Key>(order));
}

/// As `merge`, and each value goes where its key does.
template <class Key, class T, OrderOf<Key> Order = SortOptions>
void merge_by_key(Commands& commands, const View<Key>& a_keys, const View<T>& a_values, const View<Key>& b_keys,
                  const View<T>& b_values, const View<Key>& out_keys, const View<T>& out_values,
                  const Order& order = {}) {
  detail::record_merge(commands, {detail::raw(a_keys), detail::sorted_values(a_values)},
                       {detail::raw(b_keys), detail::sorted_values(b_values)},
                       {detail::raw(out_keys), detail::sorted_values(out_values)}, nullptr,
                       detail::order_for<Key>(order));
}

/// With these two, `count`, one element, also becomes the length of the result.
template <class Key, OrderOf<Key> Order = SortOptions>
void merge(Commands& commands, const View<Key>& a, const View<Key>& b, const View<Key>& out, const View<u32>& count,
           const Order& order = {}) {
  detail::record_merge(commands, {detail::raw(a)}, {detail::raw(b)}, {detail::raw(out)}, &detail::raw(count),
                       detail::order_for<Key>(order));
}

template <class Key, class T, OrderOf<Key> Order = SortOptions>
void merge_by_key(Commands& commands, const View<Key>& a_keys, const View<T>& a_values, const View<Key>& b_keys,
                  const View<T>& b_values, const View<Key>& out_keys, const View<T>& out_values, const View<u32>& count,
                  const Order& order = {}) {
  detail::record_merge(commands, {detail::raw(a_keys), detail::sorted_values(a_values)},
                       {detail::raw(b_keys), detail::sorted_values(b_values)},
                       {detail::raw(out_keys), detail::sorted_values(out_values)}, &detail::raw(count),
                       detail::order_for<Key>(order));
}

}  // namespace weft
