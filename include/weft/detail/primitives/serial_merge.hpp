// Merges and sorts a tile in the shape that suits a CPU: each workgroup is one invocation, and its tile has
// `items_each` items. merge_plan.hpp has the method as a whole.
#pragma once

#include <weft/detail/primitives/merge_plan.hpp>

namespace weft::detail {

template <class Order>
struct SerialMerge {
  using Key = typename Order::Key;

  const KeyOrder& order;
  u32 words;  ///< Of a value.
  Storage<Key> a;
  Storage<Key> b;
  Storage<u32> a_values;
  Storage<u32> b_values;
  MutStorage<Key> out;
  MutStorage<u32> out_values;

  void run(MergeJob job) const {
    u32 i = job.a.first;
    u32 j = job.b.first;
    for (u32 place = job.out; place < job.out + job.size(); ++place) {
      const bool takes_b = j < job.b.end && (i == job.a.end || Order::less(order, b[j], a[i]));
      out[place] = takes_b ? b[j] : a[i];
      for (u32 word = 0; word < words; ++word)
        out_values[place * words + word] = takes_b ? b_values[j * words + word] : a_values[i * words + word];
      i += takes_b ? 0U : 1U;
      j += takes_b ? 1U : 0U;
    }
  }

  /// Merges the runs of `width` items in pairs.
  void merge_runs(ItemSpan items, u32 width) const {
    for (u32 first = items.first; first < items.end; first += 2 * width) {
      const u32 middle = std::min(first + width, items.end);
      run({{first, middle}, {middle, std::min(middle + width, items.end)}, first});
    }
  }
};

template <class Order>
void merge_tiles_serially(MergeLayout<Order> res, Invocation ctx) {
  const SerialMerge<Order> merge{res.order,    res.value_words, res.a,   res.b,
                                 res.a_values, res.b_values,    res.out, res.out_values};
  for (u32 number = ctx.workgroup_id.x; number < res.jobs.size(); number += ctx.workgroup_count.x)
    merge.run(res.jobs[number]);
}

template <class Order>
void sort_tiles_serially(TileSortLayout<Order> res, Invocation ctx) {
  const SerialMerge<Order> there{res.order,  res.value_words, res.keys,       res.keys,
                                 res.values, res.values,      res.other_keys, res.other_values};
  const SerialMerge<Order> back{res.order,        res.value_words,  res.other_keys, res.other_keys,
                                res.other_values, res.other_values, res.keys,       res.values};
  const u32 end = std::min((ctx.workgroup_id.x + 1) * res.items_each, res.keys.size());
  for (u32 first = ctx.workgroup_id.x * res.items_each; first < end;) {
    const ItemSpan segment = sorted_segment(res.segments, res.keys.size(), first);
    const ItemSpan items{first, std::min(segment.end, end)};
    // A round more than the items need only moves them to the other array.
    const u32 needed = merge_passes({0, items.size()}, 1);
    const u32 rounds = needed + (needed + merge_passes(segment, res.items_each)) % 2;
    for (u32 round = 0; round < rounds; ++round) {
      if (round % 2 == 0) there.merge_runs(items, 1U << round);
      if (round % 2 != 0) back.merge_runs(items, 1U << round);
    }
    first = items.end;
  }
}

}  // namespace weft::detail
