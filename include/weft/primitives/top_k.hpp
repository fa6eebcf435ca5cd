#pragma once

#include <weft/primitives/order.hpp>

namespace weft {

struct TopKOptions {
  bool smallest = false;

  /// Without it, the chosen keys stay in the order that they had in the input, which saves a sort of them.
  bool sorted = true;
};

namespace detail {

/// `values` and `top_values` are both null, or neither is.
void record_top_k(Commands& commands, const RawView& keys, KeyKind kind, const RawView* values, const RawView& top_keys,
                  const RawView* top_values, const TopKOptions& options);

}  // namespace detail

/// Fills `top_keys` with the largest of `keys`, the largest first. So k is its length, which may be on the device. The
/// result is the start of what `sort` would give: of equal keys the earliest are chosen, and NaNs are chosen last. If
/// there are fewer than k keys, the rest of `top_keys` is left as it is.
template <SortKey Key>
void top_k(Commands& commands, const View<Key>& keys, const View<Key>& top_keys, const TopKOptions& options = {}) {
  detail::record_top_k(commands, detail::raw(keys), detail::key_kind<Key>(), nullptr, detail::raw(top_keys), nullptr,
                       options);
}

/// As `top_k`, and each chosen key's value goes with it.
template <SortKey Key, class T>
void top_k_by_key(Commands& commands, const View<Key>& keys, const View<T>& values, const View<Key>& top_keys,
                  const View<T>& top_values, const TopKOptions& options = {}) {
  detail::record_top_k(commands, detail::raw(keys), detail::key_kind<Key>(), detail::sorted_values(values),
                       detail::raw(top_keys), detail::sorted_values(top_values), options);
}

}  // namespace weft
