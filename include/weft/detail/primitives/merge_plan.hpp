// Cuts merges into jobs of one tile each, by merge path (Odeh, Green, Mwassi, Shmueli and Birk, "Merge Path: Parallel
// Merging Made Simple", 2012). Of the first d items of the stable merge of A and B, i come from A, where i is the least
// number with B[d - 1 - i] < A[i].
//
// A merge sort first sorts each segment's part of each tile. A segment that reaches into t tiles then takes ⌈log₂ t⌉
// passes, each of which merges pairs of its runs from one array into the other. The host records the passes that the
// longest possible segment would need, and each segment takes part in the last ones only. Its tiles are sorted into
// whichever array makes it end in the right one, so nothing is ever copied. A plain sort has one segment.
#pragma once

#include <weft/detail/primitives/key_order.hpp>
#include <weft/detail/primitives/segment_table.hpp>
#include <weft/kernel/atomic.hpp>
#include <weft/kernel/compute.hpp>

namespace weft::detail {

/// Returns the i above for `diagonal`, given that it is from `low` to `high`. `is_b_first(i, j)` is B[j] < A[i].
template <class IsBFirst>
u32 merge_path(u32 diagonal, u32 low, u32 high, const IsBFirst& is_b_first) {
  while (low < high) {
    const u32 middle = low + (high - low) / 2;
    const bool is_past = is_b_first(middle, diagonal - 1 - middle);
    high = is_past ? middle : high;
    low = is_past ? low : middle + 1;
  }
  return low;
}

inline u32 less_or_zero(u32 from, u32 taken) { return from - std::min(from, taken); }

inline u32 merge_passes(ItemSpan segment, u32 tile_items) {
  return 32 - count_leading_zeros((segment.end - 1) / tile_items - segment.first / tile_items);
}

/// Returns the segment of a sort that has `item` in it. There are `size` items in all.
inline ItemSpan sorted_segment(const SegmentTable& segments, u32 size, u32 item) {
  return segments.is_given ? segments.span_of(item) : ItemSpan{0, size};
}

/// Two sorted runs, and the place in the output where their merge starts.
struct MergeJob {
  ItemSpan a;
  ItemSpan b;
  u32 out;

  u32 size() const { return a.size() + b.size(); }
};

struct MergePlanParams {
  u32 tile_items;
  u32 later_passes;  ///< How many passes of the sort follow this one.
};

template <class Order>
struct MergePlanLayout {
  KeyOrder order;
  SegmentTable segments;
  Constant<bool> sorts;  ///< If it is set, `a` and `b` are the same array.
  Uniform<MergePlanParams> params;
  Storage<typename Order::Key> a;
  Storage<typename Order::Key> b;
  MutStorage<MergeJob> jobs;
  MutStorage<Atomic<u32>> job_count;  ///< With segments, it starts as 0.
  MutStorage<u32> item_count;         ///< It is empty, or takes the length of a merge of two arrays.
};

/// Returns the part of `whole` that makes the items `out`. The second search stays within reach of the first, so the
/// job fits a tile even if the runs are not sorted.
template <class Order>
MergeJob part_of_merge(const MergePlanLayout<Order>& res, const MergeJob& whole, ItemSpan out) {
  const auto is_b_first = [&](u32 i, u32 j) {
    return Order::less(res.order, res.b[whole.b.first + j], res.a[whole.a.first + i]);
  };
  const u32 start = out.first - whole.out;
  const u32 end = out.end - whole.out;
  const u32 a_start =
      merge_path(start, less_or_zero(start, whole.b.size()), std::min(start, whole.a.size()), is_b_first);
  const u32 a_end = merge_path(end, std::max(a_start, less_or_zero(end, whole.b.size())),
                               std::min(a_start + out.size(), whole.a.size()), is_b_first);
  return {{whole.a.first + a_start, whole.a.first + a_end},
          {whole.b.first + start - a_start, whole.b.first + end - a_end},
          out.first};
}

/// Returns the two runs of a segment that are merged into `tile`, where a run has 2^level tiles.
inline MergeJob runs_around(ItemSpan segment, u32 tile, u32 level, u32 tile_items) {
  const u32 first = (tile - (tile - segment.first / tile_items) % (2U << level)) * tile_items;
  const u32 middle = std::min(first + (tile_items << level), segment.end);
  const u32 start = std::max(first, segment.first);
  return {{start, middle}, {middle, middle + std::min(tile_items << level, segment.end - middle)}, start};
}

/// The items `out` of the merge `whole`. There is nothing to do if `out` is empty.
struct MergeShare {
  MergeJob whole;
  ItemSpan out;
};

/// Two invocations look at the segment that crosses the start of each tile. They take its items in that tile, and in
/// the tile before if it begins there, so a short segment is one job.
template <class Order>
MergeShare share_of_pass(const MergePlanLayout<Order>& res, u32 invocation) {
  const u32 tile_items = res.params->tile_items;
  const u32 tile = invocation / 2;
  const u32 edge = tile * tile_items;
  if (edge >= res.a.size()) return {};
  const ItemSpan segment = sorted_segment(res.segments, res.a.size(), edge);
  const u32 passes = merge_passes(segment, tile_items);
  if (segment.first == edge || passes <= res.params->later_passes) return {};
  const u32 end = std::min(edge + tile_items, segment.end);
  const u32 start = edge - segment.first <= tile_items ? segment.first : edge;
  const u32 first = std::min(start + invocation % 2 * tile_items, end);
  return {runs_around(segment, tile, passes - 1 - res.params->later_passes, tile_items),
          {first, std::min(first + tile_items, end)}};
}

template <class Order>
void plan_merges(MergePlanLayout<Order> res, Invocation ctx) {
  const u32 tile_items = res.params->tile_items;
  const u32 size = res.sorts ? res.a.size() : res.a.size() + res.b.size();
  if (ctx.global_id.x == 0 && !res.segments.is_given) {
    const bool is_idle = size == 0 || (res.sorts && merge_passes({0, size}, tile_items) <= res.params->later_passes);
    res.job_count[0].store(is_idle ? 0 : (size - 1) / tile_items + 1);
    if (!res.sorts && !res.item_count.empty()) res.item_count[0] = size;
  }
  const u32 first = std::min(ctx.global_id.x * tile_items, size);
  const MergeShare share =
      res.sorts ? share_of_pass(res, ctx.global_id.x)
                : MergeShare{{{0, res.a.size()}, {0, res.b.size()}, 0}, {first, std::min(first + tile_items, size)}};
  if (share.out.size() == 0) return;
  // The order of the jobs in the list has no effect on the result.
  const u32 number = res.segments.is_given ? res.job_count[0].fetch_add(1) : share.out.first / tile_items;
  res.jobs[number] = part_of_merge(res, share.whole, share.out);
}

/// The bindings of the kernels that do the jobs.
template <class Order>
struct MergeLayout {
  KeyOrder order;
  Constant<u32> items_each;
  Constant<u32> value_words;
  Storage<MergeJob> jobs;
  Storage<typename Order::Key> a;
  Storage<typename Order::Key> b;
  Storage<u32> a_values;
  Storage<u32> b_values;
  MutStorage<typename Order::Key> out;
  MutStorage<u32> out_values;
};

/// The bindings of the kernels that sort the tiles.
template <class Order>
struct TileSortLayout {
  KeyOrder order;
  SegmentTable segments;
  Constant<u32> items_each;
  Constant<u32> value_words;
  MutStorage<typename Order::Key> keys;
  MutStorage<u32> values;
  MutStorage<typename Order::Key> other_keys;
  MutStorage<u32> other_values;
};

}  // namespace weft::detail
