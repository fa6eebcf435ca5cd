// The host's side of segments by offsets: their checks, and the dispatch that makes their `SegmentTable`.
#pragma once

#include <weft/detail/primitives/segment_table.hpp>
#include <weft/primitives/offsets.hpp>

#include "runtime/call_checks.hpp"

namespace weft::detail {

/// Checks the offsets' view, and that `written` overlaps neither it nor its count.
void check_offsets(const CallChecks& check, const Offsets& offsets, const Named& written);

/// Checks that `out` has an element for each segment that there can be, and returns those elements.
RawView check_room_for_segments(const CallChecks& check, const Offsets& offsets, const Named& out);

/// Where each empty segment's total goes, and the words that it takes.
struct EmptyTotals {
  std::optional<View<u32>> words{};
  std::span<const u32> identity{};
};

/// The views that a `SegmentTable` binds.
struct MarkedSegments {
  bool is_given;
  View<u32> offsets;
  View<u32> marks;

  /// Only a file that includes a generated header knows the type of the result.
  template <std::same_as<SegmentTable> Table>
  operator Arguments<Table>() const {
    return {is_given, offsets, marks};
  }
};

MarkedSegments mark_segments(Commands& commands, const Offsets& offsets, const RawView& items,
                             const EmptyTotals& totals = {});

/// `any` gives it a device.
inline MarkedSegments no_segment_table(const RawView& any) { return {false, unused(any), unused(any)}; }

}  // namespace weft::detail
