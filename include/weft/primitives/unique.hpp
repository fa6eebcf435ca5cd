#pragma once

#include <weft/primitives/order.hpp>
#include <weft/primitives/segmented.hpp>

namespace weft {

/// Floats are compared as `==` does: -0 equals +0, and a NaN equals nothing.
template <class Key>
concept UniqueKey = SegmentKey<Key> || (std::is_floating_point_v<Key> && SortKey<Key>);

namespace detail {

/// `values` and `unique_values` are both null, or neither is.
void record_unique(Commands& commands, const RawView& keys, bool are_floats, const RawView* values,
                   const RawView& unique_keys, const RawView* unique_values, const RawView& count);

}  // namespace detail

/// Copies the first key of each run of equal keys to `unique_keys`, in order. `count`, one element, becomes their
/// number. `unique_keys` has room for all of `keys`; elements past the count are left as they are.
template <UniqueKey Key>
void unique(Commands& commands, const View<Key>& keys, const View<Key>& unique_keys, const View<u32>& count) {
  detail::record_unique(commands, detail::raw(keys), std::is_floating_point_v<Key>, nullptr, detail::raw(unique_keys),
                        nullptr, detail::raw(count));
}

/// As `unique`, and the value of each of those keys goes with it.
template <UniqueKey Key, class T>
void unique_by_key(Commands& commands, const View<Key>& keys, const View<T>& values, const View<Key>& unique_keys,
                   const View<T>& unique_values, const View<u32>& count) {
  detail::record_unique(commands, detail::raw(keys), std::is_floating_point_v<Key>, detail::sorted_values(values),
                        detail::raw(unique_keys), detail::sorted_values(unique_values), detail::raw(count));
}

}  // namespace weft
