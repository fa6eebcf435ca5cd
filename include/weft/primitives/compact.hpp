#pragma once

#include <weft/detail/primitives/calls.hpp>

namespace weft {

/// Copies the items whose flag is not 0 to the start of `out`, in order. `count`, one element, becomes their number,
/// so `out.first(count)` is the result. `out` has room for all of `in`; elements past the count are left as they are.
template <class T>
void compact(Commands& commands, const View<T>& in, const View<u32>& flags, const View<T>& out,
             const View<u32>& count) {
  detail::record_compact(commands, detail::raw(in), detail::selection_for<T>(flags), detail::raw(out),
                         detail::raw(count));
}

/// The same for the items that a `Predicate` from a kernel header accepts.
template <class T, auto Test>
  requires std::same_as<T, typename Predicate<Test>::value_type>
void compact(Commands& commands, const View<T>& in, const Predicate<Test>& keep, const View<T>& out,
             const View<u32>& count) {
  detail::record_compact(commands, detail::raw(in), detail::selection_for<T>(keep), detail::raw(out),
                         detail::raw(count));
}

}  // namespace weft
