#include <weft/primitives/top_k.hpp>

#include "ir/grid_record.hpp"
#include "primitives/radix_sort.hpp"
#include "primitives/tile_passes.hpp"
#include "top_k_kernels.weft.hpp"

namespace weft::detail {
namespace {

/// Up to this many keys fit one tile of the merge sort on a GPU, which is one dispatch where the radix sort takes four.
constexpr std::size_t most_merge_sorted_keys = MergeShape<vec2u>::threads * MergeShape<vec2u>::most_each;

struct FoundThreshold {
  View<Threshold> threshold;
  View<u32> best_of_tiles;
};

FoundThreshold find_threshold(Commands& commands, const Arguments<RankedKeys>& ranked, const RawView& keys,
                              const RawView& top_keys) {
  constexpr u32 word_passes = ir::divide_rounding_up(32, select_digit_bits);
  const u32 passes = word_passes * static_cast<u32>(keys.element_bytes / 4);
  const u32 tiles = ir::divide_rounding_up(static_cast<u32>(keys.size), select_tile_items);
  const Buffer<u32> counters = commands.scratch<u32>(passes * select_digits + tiles);
  const View<u32> best_of_tiles = counters.subspan(passes * select_digits);
  zero(commands, counters);

  // Each workgroup adds all its counters to the histogram at its end, so there are no more than keep a GPU busy.
  const u32 groups = std::min(tiles, 2 * tuning_for(commands.device()).least_long_runs);
  View<Threshold> earlier = commands.scratch<Threshold>(1);
  View<Threshold> later = commands.scratch<Threshold>(1);
  for (u32 pass = 0; pass < passes; ++pass, std::swap(earlier, later)) {
    const u32 end = 32 - pass % word_passes * select_digit_bits;
    const u32 bits = std::min(end, select_digit_bits);
    const SelectDigit digit{pass / word_passes, end - bits, (1U << bits) - 1};
    const View<u32> histogram = counters.subspan(pass * select_digits, select_digits);
    const Arguments<SelectCountLayout> count{ranked, pass == 0, digit, earlier, histogram, best_of_tiles};
    if (commands.device().info().traits.has_serial_workgroups) {
      commands.dispatch_groups(host_top_k_count, count, groups);
    } else {
      commands.dispatch_groups(top_k_count, count, groups);
    }
    commands.dispatch_groups(top_k_choose,
                             {pass == 0, digit, length_of(keys), length_of(top_keys), histogram, earlier, later}, 1);
  }
  return {earlier, best_of_tiles};
}

/// `top` is the room for the chosen keys and values. `threshold` has their number, unless the host knows it.
void sort_chosen(Commands& commands, const SortSide& top, const View<Threshold>* threshold, KeyKind kind,
                 bool descending) {
  const auto chosen = [&](const RawView& room) {
    if (threshold == nullptr) return room;
    return with_count(room, raw(threshold->as<u32>().subspan(offsetof(Threshold, chosen) / sizeof(u32), 1)));
  };
  const RawView values = chosen(top.values);
  const RawView* carried = values.element_bytes != 0 ? &values : nullptr;
  if (top.keys.size <= most_merge_sorted_keys)
    return record_merge_sort(commands, nullptr, chosen(top.keys), carried, {kind, {descending}});
  record_sort(commands, chosen(top.keys), kind, carried, {descending});
}

}  // namespace

void record_top_k(Commands& commands, const RawView& keys, KeyKind kind, const RawView* values, const RawView& top_keys,
                  const RawView* top_values, const TopKOptions& options) {
  const CallChecks check(commands, values != nullptr ? "top_k_by_key" : "top_k");
  check.access({{"keys", keys}}, {{"top_keys", top_keys}});
  const RawView in = values != nullptr ? *values : raw(length_of(keys));
  const RawView out = values != nullptr ? *top_values : raw(length_of(top_keys));
  check.access({{"keys", keys}, {"values", in}}, {{"top_keys", top_keys}, {"top_values", out}});
  check.paired({"keys", keys}, {"values", in});
  check.paired({"top_keys", top_keys}, {"top_values", out});
  check.within_limits({{"keys", keys}, {"values", in}, {"top_keys", raw(length_of(top_keys))}}, most_items);
  const std::size_t most = std::min(keys.size, top_keys.size);
  if (most == 0) return;

  const Arguments<RankedKeys> ranked{kind, !options.smallest, static_cast<u32>(keys.element_bytes / 4), length_of(keys),
                                     words_of(keys)};
  const FoundThreshold found = find_threshold(commands, ranked, keys, top_keys);
  const SortSide top{subspan(without_count(top_keys), 0, most), subspan(without_count(out), 0, most)};
  const Arguments<ChosenItems> data{ranked,
                                    static_cast<u32>(in.element_bytes / 4),
                                    found.threshold,
                                    found.best_of_tiles,
                                    words_of(in),
                                    words_of(top.keys),
                                    words_of(top.values)};
  TilePasses passes(commands, {tile_kernels(top_k_gather), tile_kernels(host_top_k_gather)}, data, keys);
  passes.lengthen_runs();
  passes.scan(false);
  if (options.sorted)
    sort_chosen(commands, top, keys.count || top_keys.count ? &found.threshold : nullptr, kind, !options.smallest);
}

}  // namespace weft::detail
