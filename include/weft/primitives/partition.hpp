#pragma once

#include <weft/detail/primitives/calls.hpp>

namespace weft {

/// A buffer or a view with a `u32` flag for each item, which selects it if it is not 0, or a `Predicate` of `T` from a
/// kernel header.
template <class Selection, class T>
concept SelectionOf = requires(const Selection& selection) { detail::selection_for<T>(selection); };

/// Copies the selected items to the start of `out`, and the others after them, both in their order. `count`, one
/// element, becomes the number of selected items. `out` has room for all of `in`.
template <class T, SelectionOf<T> Selection>
void partition(Commands& commands, const View<T>& in, const Selection& selection, const View<T>& out,
               const View<u32>& count) {
  detail::record_partition(commands, detail::raw(in), detail::selection_for<T>(selection), detail::raw(out),
                           detail::raw(count));
}

/// The same into two arrays, each with room for all of `in`. The two elements of `counts` become their lengths, and
/// elements past those are left as they are. It reads `in` once, where `partition` reads it twice.
template <class T, SelectionOf<T> Selection>
void partition_copy(Commands& commands, const View<T>& in, const Selection& selection, const View<T>& selected,
                    const View<T>& rejected, const View<u32>& counts) {
  detail::record_partition_copy(commands, detail::raw(in), detail::selection_for<T>(selection), detail::raw(selected),
                                detail::raw(rejected), detail::raw(counts));
}

}  // namespace weft
