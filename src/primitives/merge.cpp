#include <weft/primitives/merge.hpp>
#include <weft/primitives/sort.hpp>

#include "base/fail.hpp"
#include "ir/grid_record.hpp"
#include "merge_kernels.weft.hpp"
#include "primitives/radix_sort.hpp"
#include "primitives/segment_marks.hpp"
#include "primitives/tuning.hpp"

namespace weft::detail {
namespace {

Arguments<KeyOrder> order_arguments(const CallChecks& check, const RawOrder& order, const RawView& keys) {
  if (order.comparator) return {order.kind, false, vec2u()};
  const SortOptions options = checked_options(check, order.options, keys);
  const auto bits_below = [](u32 bit) { return bit == 64 ? ~u64{0} : (u64{1} << bit) - 1; };
  return {order.kind, options.descending,
          std::bit_cast<vec2u>(bits_below(options.end_bit) & ~bits_below(options.begin_bit))};
}

/// Records the kernels of one order. Those of all orders have the same bindings but for the type of the keys, so this
/// fills in those for 32 bits, with views that keep their true element size.
class MergePasses {
 public:
  MergePasses(Commands& commands, const CallChecks& check, const RawOrder& order, const RawView& keys)
      : commands_(commands),
        tuning_(tuning_for(commands.device())),
        order_(order_arguments(check, order, keys)),
        kernels_(order.comparator.value_or(keys.element_bytes == 4 ? raw_merge_kernels(merge_32_bits)
                                                                   : raw_merge_kernels(merge_64_bits))),
        is_serial_(commands.device().info().traits.has_serial_workgroups),
        items_each_(is_serial_ ? tuning_.merged_items_each : std::min(tuning_.merged_items_each, kernels_.most_each)),
        tile_items_(is_serial_ ? items_each_ : items_each_ * kernels_.threads) {}

  /// `item_count` is empty, or takes the length of the result.
  void merge(const SortSide& a, const SortSide& b, const SortSide& out, const View<u32>& item_count) {
    const u32 tiles = std::max(tiles_of(out.keys), 1U);
    const Buffer<MergeJob> jobs = commands_.scratch<MergeJob>(tiles);
    const Buffer<u32> job_count = commands_.scratch<u32>(1);
    plan({order_, no_segment_table(out.keys), false, MergePlanParams{tile_items_, 0}, typed<u32>(a.keys),
          typed<u32>(b.keys), jobs, job_count, item_count},
         tiles);
    const bool is_known = !a.keys.count && !b.keys.count;
    do_jobs(is_known ? jobs.first(tiles_of(out.keys)) : jobs.first(job_count), a, b, out);
  }

  void sort(const MarkedSegments& segments, const SortSide& side) {
    const u32 tiles = tiles_of(side.keys);
    const auto scratch_for = [&](const RawView& model) {
      return model.element_bytes != 0 && (tiles > 1 || is_serial_) ? scratch_like(commands_, model)
                                                                   : raw(unused(model));
    };
    const SortSide other{scratch_for(side.keys), scratch_for(side.values)};
    dispatch(is_serial_ ? kernels_.sort_on_host : kernels_.sort,
             Arguments<TileSortLayout<Numbers>>{order_, segments, items_each_, value_words(side), typed<u32>(side.keys),
                                                words_of(side.values), typed<u32>(without_count(other.keys)),
                                                words_of(other.values)},
             {Extent::Unit::items, {tile_items_, 1, 1}, &side.keys});
    if (tiles > 1) merge_runs(segments, side, other);
  }

 private:
  using Numbers = ByRank<u32>;

  static u32 value_words(const SortSide& side) { return static_cast<u32>(side.values.element_bytes / 4); }
  u32 tiles_of(const RawView& keys) const { return ir::divide_rounding_up(static_cast<u32>(keys.size), tile_items_); }

  template <class Layout>
  void dispatch(const KernelInfo* kernel, const Arguments<Layout>& arguments, const Extent& extent) {
    ArgumentList list;
    arguments.weft_collect(list);
    record_dispatch(Internals::state(commands_), *kernel, list, extent);
  }

  void plan(const Arguments<MergePlanLayout<Numbers>>& arguments, u32 invocations) {
    dispatch(kernels_.plan, arguments, {Extent::Unit::threads, {invocations, 1, 1}});
  }

  /// Where only the device knows the number of jobs, a small grid loops over them, which saves preparing a grid.
  void do_jobs(const View<MergeJob>& jobs, const SortSide& a, const SortSide& b, const SortSide& out) {
    const auto most = static_cast<u32>(jobs.size());
    const auto whole = [](const RawView& keys) { return typed<u32>(without_count(keys)); };
    dispatch(
        is_serial_ ? kernels_.merge_on_host : kernels_.merge,
        Arguments<MergeLayout<Numbers>>{order_, items_each_, value_words(out), jobs, whole(a.keys), whole(b.keys),
                                        words_of(a.values), words_of(b.values), whole(out.keys), words_of(out.values)},
        {Extent::Unit::groups, {raw(jobs).count ? std::min(most, tuning_.most_runs) : most, 1, 1}});
  }

  void merge_runs(const MarkedSegments& segments, const SortSide& side, const SortSide& other) {
    const u32 tiles = tiles_of(side.keys);
    const auto passes = static_cast<u32>(std::bit_width(tiles - 1));
    const View<MergeJob> jobs = commands_.scratch<MergeJob>(segments.is_given ? 2 * tiles : tiles);
    const Buffer<u32> job_counts = commands_.scratch<u32>(passes);
    if (segments.is_given) zero(commands_, job_counts);
    for (u32 later = passes; later-- > 0;) {
      const SortSide& from = later % 2 == 0 ? other : side;
      const View<u32> keys = typed<u32>(from.keys);
      const View<u32> job_count = job_counts.subspan(later, 1);
      plan(
          {order_, segments, true, MergePlanParams{tile_items_, later}, keys, keys, jobs, job_count, unused(side.keys)},
          2 * tiles);
      const bool is_known = !segments.is_given && !side.keys.count;
      do_jobs(is_known ? jobs : jobs.first(job_count), from, from, later % 2 == 0 ? side : other);
    }
  }

  Commands& commands_;
  Tuning tuning_;
  Arguments<KeyOrder> order_;
  RawMergeKernels kernels_;
  bool is_serial_;
  u32 items_each_;
  u32 tile_items_;
};

SortSide side_of(const KeyedView& keyed) {
  return {keyed.keys, keyed.values != nullptr ? *keyed.values : raw(length_of(keyed.keys))};
}

/// Returns the part of `out` that may be written.
RawView check_room_for_merge(const CallChecks& check, const Named& out, std::size_t size) {
  check.has_known_size(out);
  if (out.view.size < size) {
    fail("{}: '{}' needs room for the {} elements of both inputs, and has {} ({})", check.call(), out.name, size,
         out.view.size, describe(out.view));
  }
  RawView needed = subspan(out.view, 0, size);
  check.within_limits({{out.name, needed}}, most_items);
  return needed;
}

}  // namespace

void record_merge(Commands& commands, const KeyedView& a, const KeyedView& b, const KeyedView& out,
                  const RawView* count, const RawOrder& order) {
  const bool has_values = out.values != nullptr;
  const CallChecks check(commands, has_values ? "merge_by_key" : "merge");
  const Named a_keys{has_values ? "a_keys" : "a", a.keys};
  const Named b_keys{has_values ? "b_keys" : "b", b.keys};
  const Named out_keys{has_values ? "out_keys" : "out", out.keys};
  const RawView item_count = count != nullptr ? *count : raw(unused(out.keys).first(0));
  check.access({a_keys, b_keys}, {out_keys, {"count", item_count}});
  if (count != nullptr) check.has_size({"count", *count}, 1);

  const std::size_t size = a.keys.size + b.keys.size;
  SortSide written{check_room_for_merge(check, out_keys, size), raw(unused(out.keys))};
  if (has_values) {
    check.access({a_keys, b_keys, {"a_values", *a.values}, {"b_values", *b.values}},
                 {out_keys, {"out_values", *out.values}, {"count", item_count}});
    check.paired(a_keys, {"a_values", *a.values});
    check.paired(b_keys, {"b_values", *b.values});
    written.values = check_room_for_merge(check, {"out_values", *out.values}, size);
  }
  MergePasses(commands, check, order, out.keys).merge(side_of(a), side_of(b), written, typed<u32>(item_count));
}

void record_merge_sort(Commands& commands, const Offsets* offsets, const RawView& keys, const RawView* values,
                       const RawOrder& order) {
  const std::string call =
      fmt::format("{}sort{}", offsets != nullptr ? "segmented_" : "", values != nullptr ? "_by_key" : "");
  const CallChecks check(commands, call);
  check_sort(check, keys, values);
  if (offsets != nullptr) check_offsets(check, *offsets, {"keys", keys});
  if (offsets != nullptr && values != nullptr) check_offsets(check, *offsets, {"values", *values});
  MergePasses passes(commands, check, order, keys);
  const MarkedSegments segments = offsets != nullptr ? mark_segments(commands, *offsets, keys) : no_segment_table(keys);
  if (keys.size < 2) return;
  if (values == nullptr || values->element_bytes <= most_carried_bytes)
    return passes.sort(segments, side_of({keys, values}));

  const RawView indices = scratch_like(commands, with_length_of({.element_bytes = sizeof(u32)}, keys));
  iota(commands, typed<u32>(indices));
  passes.sort(segments, {keys, indices});
  const RawView moved = scratch_like(commands, *values);
  record_lookup(commands, Lookup::gather, typed<u32>(indices), {*values}, {moved});
  record_copy(commands, {moved}, {*values});
}

}  // namespace weft::detail
