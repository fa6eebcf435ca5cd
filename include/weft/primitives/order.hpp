// The orders that sorts and merges take.
#pragma once

#include <weft/detail/primitives/calls.hpp>

namespace weft {

/// `u32`, `i32`, `f32`, their 64-bit counterparts, or an enum of those sizes.
template <class Key>
concept SortKey = (std::is_arithmetic_v<Key> || std::is_enum_v<Key>) && (sizeof(Key) == 4 || sizeof(Key) == 8);

struct SortOptions {
  bool descending = false;

  /// Only bits `begin_bit` up to `end_bit` decide the order; each 8 fewer save a radix sort a pass. For signed and
  /// float keys they are bits of the unsigned number that has the key's place in the order. The default end is the
  /// key's own.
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
  static_assert(sizeof(T) % 4 == 0, "the values of keys are whole 32-bit words");
  return &raw(values);
}

/// The kernels of one order, and the shape of their tiles on a GPU.
struct RawMergeKernels {
  const KernelInfo* plan;
  const KernelInfo* sort;
  const KernelInfo* merge;
  const KernelInfo* sort_on_host;
  const KernelInfo* merge_on_host;
  u32 threads;
  u32 most_each;
};

template <class Order>
RawMergeKernels raw_merge_kernels(const MergeKernels<Order>& kernels) {
  using Shape = typename MergeKernels<Order>::Shape;
  return {info_of(kernels.plan),          info_of(kernels.sort), info_of(kernels.merge), info_of(kernels.sort_on_host),
          info_of(kernels.merge_on_host), Shape::threads,        Shape::most_each};
}

/// The order of a comparator if there is one, and else that of numbers.
struct RawOrder {
  KeyKind kind = KeyKind::unsigned_integer;
  SortOptions options{};
  std::optional<RawMergeKernels> comparator{};
};

template <SortKey Key>
RawOrder order_for(const SortOptions& options) {
  return {key_kind<Key>(), options};
}

template <class Key, auto Less>
  requires std::same_as<Key, typename Comparator<Less>::value_type>
RawOrder order_for(const Comparator<Less>& comparator) {
  return {.comparator = raw_merge_kernels(comparator)};
}

}  // namespace detail

/// `SortOptions` for a `SortKey`, or a `Comparator` of `Key` from a kernel header.
template <class Order, class Key>
concept OrderOf = requires(const Order& order) { detail::order_for<Key>(order); };

}  // namespace weft
