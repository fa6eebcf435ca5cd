// Operators, predicates and comparators for the primitives. Name them in a kernel header, as `constexpr` objects, and
// weftc compiles the primitives' kernels for them:
//
//   inline Affine compose(Affine first, Affine second) { ... }
//   inline constexpr weft::Operator<compose> composition;
#pragma once

#include <weft/detail/primitives/compact_tile.hpp>
#include <weft/detail/primitives/item_tile.hpp>
#include <weft/detail/primitives/items.hpp>
#include <weft/detail/primitives/merge_tile.hpp>
#include <weft/detail/primitives/one_pass.hpp>
#include <weft/detail/primitives/passes.hpp>
#include <weft/detail/primitives/serial_merge.hpp>

namespace weft {
namespace detail {

/// Each kernel comes in a shape for GPUs and one for `host`.
template <class Monoid>
struct ScanKernels {
  template <class Items>
  using GpuTile = ItemTile<Items, threads_for<typename Items::Value>>;

  RunKernels<GpuTile<PlainItems<Monoid>>> plain;
  RunKernels<GpuTile<SegmentedItems<Monoid>>> segmented;
  RunKernels<ItemTile<PlainItems<Monoid>, 1>> plain_on_host;
  RunKernels<ItemTile<SegmentedItems<Monoid>, 1>> segmented_on_host;
};

template <class Data>
struct CompactKernels {
  using GpuTile = CompactTile<Data, 256>;

  RunKernels<GpuTile> runs;
  Compute<scan_in_one_pass<GpuTile>, GpuTile::threads> one_pass;
  RunKernels<CompactTile<Data, 1>> on_host;
};

template <class Order>
struct MergeKernels {
  using Shape = MergeShape<typename Order::Key>;

  Compute<plan_merges<Order>, 64> plan;
  Compute<sort_tiles<Order>, Shape::threads> sort;
  Compute<merge_tiles<Order>, Shape::threads> merge;
  Compute<sort_tiles_serially<Order>, 1> sort_on_host;
  Compute<merge_tiles_serially<Order>, 1> merge_on_host;
};

}  // namespace detail

/// `Combine` is a function `T(T earlier, T later)` that is associative, and need not commute. `Identity` leaves any
/// value as it is when combined with it: a value, a function that returns one, or by default `T{}`.
template <auto Combine, auto Identity = detail::DefaultIdentity{}>
struct Operator : detail::ScanKernels<detail::UserMonoid<Combine, Identity>> {
  using value_type = typename detail::FirstParameter<decltype(Combine)>::Type;

  static value_type identity() { return detail::UserMonoid<Combine, Identity>::identity(); }
};

/// `Test` is a function `bool(T item)`.
template <auto Test>
struct Predicate
    : detail::CompactKernels<
          detail::CompactData<detail::ByPredicate<typename detail::FirstParameter<decltype(Test)>::Type, Test>>> {
  using value_type = typename detail::FirstParameter<decltype(Test)>::Type;
};

/// `Less` is a function `bool(T a, T b)` that tells whether `a` comes before `b`. It is a strict weak order, as for
/// `std::sort`.
template <auto Less>
struct Comparator : detail::MergeKernels<detail::ByComparator<Less>> {
  using value_type = typename detail::FirstParameter<decltype(Less)>::Type;
};

}  // namespace weft
