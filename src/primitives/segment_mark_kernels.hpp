// The kernel that checks offsets and fills in a `SegmentTable`, which segment_table.hpp describes.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

inline constexpr u32 mark_threads = 256;

/// It has room for the largest value of an operator.
using IdentityWords = std::array<vec4u, 16>;

struct MarkLayout {
  Constant<u32> total_words;  ///< Of each of `totals`, or 0 if there are none.
  Uniform<IdentityWords> identity;
  Uniform<u32> uncounted_offsets;  ///< There are this many more offsets than `counted` has elements.
  Storage<u32> counted;
  Storage<u32> items;  ///< It gives only their number.
  Storage<u32> offsets;
  MutStorage<Atomic<u32>> header;  ///< It starts as 0.
  MutStorage<vec2u> blocks;
  MutStorage<u32> totals;  ///< Those of empty segments are written here, as no item stands for them.

  u32 offset_count() const { return counted.size() + *uncounted_offsets; }
};

/// The offsets have not been checked yet, so the loop must end whatever they are.
inline vec2u marks_of_block(const MarkLayout& res, u32 first) {
  const u32 count = res.offset_count();
  const u32 up_to_first = offsets_up_to(res.offsets, first, 0, count);
  u32 heads = up_to_first > 0 && res.offsets[up_to_first - 1] == first ? 1 : 0;
  u32 last = first;
  for (u32 next = up_to_first; next < count;) {
    const u32 offset = res.offsets[next];
    if (offset <= last || offset - first >= SegmentTable::block_items) break;
    heads |= 1U << (offset - first);
    last = offset;
    next = nearby_offsets_up_to(res.offsets, offset, next + 1, count);
  }
  return {heads, up_to_first};
}

inline void check_offset(const MarkLayout& res, u32 i) {
  const u32 offset = res.offsets[i];
  const bool is_last = i + 1 == res.offset_count();
  const bool offset_is_not_past_the_items = offset <= res.items.size();
  const bool offset_is_not_above_the_next = is_last || offset <= res.offsets[i + 1];
  if (!offset_is_not_past_the_items || !offset_is_not_above_the_next)
    res.header[0].fetch_max(SegmentTable::bad_offsets);
  WEFT_ASSERT(offset_is_not_past_the_items);
  WEFT_ASSERT(offset_is_not_above_the_next);
  if (is_last || offset != res.offsets[i + 1]) return;
  for (u32 word = 0; word < res.total_words; ++word)
    res.totals[i * res.total_words + word] = (*res.identity)[word / 4][word % 4];
}

/// Calls `visit(i)` for the caller's share of the numbers up to `count`.
template <class Visit>
void for_own_numbers(const Invocation& ctx, u32 count, const Visit& visit) {
  const Run run = own_run(ctx, count, mark_threads);
  const u32 end = std::min(run.end * mark_threads, count);
  for (u32 i = run.first * mark_threads + ctx.local_index; i < end; i += mark_threads) visit(i);
}

inline void write_marks(MarkLayout res, Invocation ctx) {
  if (ctx.global_id.x == 0) res.header[0].fetch_max(res.offset_count());
  for_own_numbers(ctx, SegmentTable::blocks_for(res.items.size()),
                  [&](u32 block) { res.blocks[block] = marks_of_block(res, block * SegmentTable::block_items); });
  for_own_numbers(ctx, res.offset_count(), [&](u32 i) { check_offset(res, i); });
}

inline constexpr Compute<write_marks, mark_threads> segment_marks;

}  // namespace weft::detail
