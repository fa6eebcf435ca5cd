#include "primitives/segment_marks.hpp"

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "ir/grid_record.hpp"
#include "primitives/tuning.hpp"
#include "segment_mark_kernels.weft.hpp"

namespace weft {
namespace detail {
namespace {

std::size_t most_segments(const Offsets& offsets) { return std::max<std::size_t>(offsets.view.size(), 1) - 1; }

/// Returns a view that binds no memory, and whose length is the number of segments or of offsets, whichever is counted.
RawView counted_part(const Offsets& offsets) {
  RawView counted = raw(length_of(raw(offsets.view)));
  if (!offsets.count) return counted;
  counted.size = most_segments(offsets);
  return with_count(counted, raw(*offsets.count));
}

}  // namespace

void check_offsets(const CallChecks& check, const Offsets& offsets, const Named& written) {
  check.access({{"offsets", raw(offsets.view)}}, {written});
  check.access({{"offsets", counted_part(offsets)}}, {written});
  check.within_limits({{"offsets", raw(offsets.view)}}, most_items);
}

RawView check_room_for_segments(const CallChecks& check, const Offsets& offsets, const Named& out) {
  if (out.view.count && !(offsets.count && same_count(out.view, counted_part(offsets))))
    fail("{}: '{}' can take its length only from the count of segments that Offsets::first was given", check.call(),
         out.name);
  if (out.view.size < most_segments(offsets)) {
    fail("{}: '{}' needs room for the {} segments of 'offsets', and has {} ({})", check.call(), out.name,
         most_segments(offsets), out.view.size, describe(out.view));
  }
  RawView needed = subspan(without_count(out.view), 0, most_segments(offsets));
  check.within_limits({{out.name, needed}});
  return needed;
}

MarkedSegments mark_segments(Commands& commands, const Offsets& offsets, const RawView& items,
                             const EmptyTotals& totals) {
  WEFT_EXPECTS(totals.identity.size_bytes() <= sizeof(IdentityWords));
  IdentityWords identity{};
  for (std::size_t word = 0; word < totals.identity.size(); ++word)
    identity[word / 4][word % 4] = totals.identity[word];

  const u32 blocks = SegmentTable::blocks_for(static_cast<u32>(items.size));
  const View<u32> marks = commands.scratch<u32>(SegmentTable::header_words + 2 * std::size_t{blocks});
  const View<u32> header = marks.first(SegmentTable::header_words);
  const View<u32> all_offsets = typed<u32>(without_count(raw(offsets.view)));
  const u32 groups = ir::divide_rounding_up(std::max(blocks, static_cast<u32>(all_offsets.size())), mark_threads);
  zero(commands, header);
  commands.dispatch_groups(
      segment_marks,
      {static_cast<u32>(totals.identity.size()), identity, offsets.count && !all_offsets.empty() ? 1U : 0U,
       typed<u32>(counted_part(offsets)), length_of(items), all_offsets, header,
       marks.subspan(header.size()).as<vec2u>(), totals.words.value_or(unused(items))},
      std::min(groups, tuning_for(commands.device()).most_runs));
  return {true, all_offsets, marks};
}

}  // namespace detail

Offsets Offsets::first(std::size_t segments) const {
  if (segments > detail::most_segments(*this)) {
    fail("{} segments need {} offsets, and there are {} ({})", segments, segments + 1, view.size(),
         detail::describe(detail::raw(view)));
  }
  Offsets part = *this;
  part.view = view.first(std::min(segments + 1, view.size()));
  return part;
}

Offsets Offsets::first(const View<u32>& segments) const {
  if (count) fail("these Offsets have a count on the device already");
  Offsets part = *this;
  part.count = segments;
  detail::counted_part(part);  // It throws if the view has a count, or if this is no count.
  return part;
}

}  // namespace weft
