#pragma once

#include <optional>
#include <weft/commands.hpp>

namespace weft {

/// Segments as the rows of a sparse matrix are given: segment `s` is the items from `view[s]` up to `view[s + 1]`, so
/// there is one more offset than segments. Segments may be empty, and need not cover the first or the last items. An
/// offset that is above the next one, or past the items, is reported like a failed assertion. No items are then moved
/// or combined.
struct Offsets {
  explicit Offsets(View<u32> offsets) : view(std::move(offsets)) {}

  /// The first `segments` of these segments. It throws if there are fewer.
  Offsets first(std::size_t segments) const;

  /// As many of these segments as the one element of `segments` says when a command runs, and at most all.
  Offsets first(const View<u32>& segments) const;

  View<u32> view;
  std::optional<View<u32>> count;  ///< What `first` was given, if that is on the device.
};

}  // namespace weft
