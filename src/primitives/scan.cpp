#include <weft/primitives/segmented.hpp>

#include "base/contract.hpp"
#include "primitives/segment_marks.hpp"
#include "primitives/tile_passes.hpp"
#include "scan_kernels.weft.hpp"

namespace weft::detail {
namespace {

using PlainArguments = Arguments<PlainItems<BuiltinMonoid>>;
using SegmentedArguments = Arguments<SegmentedItems<BuiltinMonoid>>;

PlainArguments plain_arguments(const RawOperator& op, Results results, const RawView& in, const RawView& out,
                               const RawView* total) {
  const bool in_place = in.bytes() != 0 && same_elements(in, out);
  const auto stored = [&](const RawView& view) {
    return op.is_wide ? words_of(view) : typed<u32>(without_count(view));
  };
  return {{op.kind},   results,          op.widening,
          in_place,    length_of(in),    in_place ? unused(in) : stored(in),
          stored(out), total != nullptr, total != nullptr ? typed<u32>(*total) : unused(in)};
}

/// `beside` is another input, or `in` again.
void check_scan(const CallChecks& check, const Named& beside, const RawView& in, const RawView& out) {
  check.access({beside, {"in", in}, {"out", out}}, {});
  check.paired({"in", in}, {"out", out});
  check.paired(beside, {"in", in});
  check.within_limits({beside, {"in", in}, {"out", out}}, most_items);
  if (!same_elements(in, out)) check.access({{"in", in}}, {{"out", out}});
  check.access({{beside.name, &beside.view == &in ? raw(length_of(in)) : beside.view}}, {{"out", out}});
}

void reduce_into(Commands& commands, const RawView& in, const RawView& total, const RawOperator& op, bool may_split) {
  const PlainArguments data = plain_arguments(op, Results::inclusive, in, raw(unused(in)), nullptr);
  TilePasses passes(commands, op.plain, data, in);
  if (passes.runs() == 1 || !may_split) return passes.reduce(total);
  if (passes.can_reduce_in_one_pass()) {
    const PlainArguments with_total = plain_arguments(op, Results::inclusive, in, raw(unused(in)), &total);
    return TilePasses(commands, op.plain, with_total, in).reduce_in_one_pass();
  }
  const RawView partials = take_scratch(Internals::state(commands), passes.runs(), total.element_bytes);
  passes.reduce(partials);
  RawOperator on_partials = op;
  on_partials.widening = Widening::none;
  reduce_into(commands, partials, total, on_partials, false);
}

void scan_by_offsets(Commands& commands, Results results, const Arguments<SegmentTable>& table, const RawView& in,
                     const RawView& out, const RawOperator& op) {
  if (in.size == 0) return;
  const View<u32> none = unused(in);
  const SegmentedArguments data{plain_arguments(op, results, in, out, nullptr), 0U, none, none, none, table};
  TilePasses passes(commands, op.segmented, data, in);
  passes.lengthen_runs();
  passes.scan(false);
}

}  // namespace

RawOperator builtin_operator(Builtin kind) {
  RawOperator op = raw_operator(builtin_scan);
  op.kind = kind;
  op.identity.x = BuiltinMonoid{Constant(kind)}.identity();
  // The order in which one pass combines tiles changes from run to run, which shows in floats.
  if (combines_floats(kind)) return op;
  op.plain.on_gpu.scan_in_one_pass = info_of(builtin_scan_one_pass);
  op.plain.on_gpu.reduce_in_one_pass = info_of(builtin_reduce_one_pass);
  return op;
}

void record_scan(Commands& commands, Results results, const RawView& in, const RawView& out, const RawView* total,
                 const RawOperator& op) {
  WEFT_EXPECTS(results == Results::inclusive || results == Results::exclusive);
  const CallChecks check(commands, results == Results::inclusive ? "inclusive_scan" : "exclusive_scan");
  check_scan(check, {"in", in}, in, out);
  if (total != nullptr) {
    check.access({{"in", in}, {"out", out}}, {{"total", *total}});
    check.has_size({"total", *total}, 1);
  } else if (in.size == 0) {
    return;
  }
  const PlainArguments data = plain_arguments(op, results, in, out, total);
  // A workgroup that totals a missing tile must find that tile's input still there.
  TilePasses(commands, op.plain, data, in).scan(!same_elements(in, out), total, op.identity);
}

void record_reduce(Commands& commands, const RawView& in, const RawView& total, const RawOperator& op) {
  const CallChecks check(commands, "reduce");
  check.access({{"in", in}}, {{"total", total}});
  check.has_size({"total", total}, 1);
  check.within_limits({{"in", in}}, most_items);
  reduce_into(commands, in, total, op, true);
}

void record_segmented_scan(Commands& commands, Results results, const Segments& segments, const RawView& in,
                           const RawView& out, const RawOperator& op) {
  const CallChecks check(commands, segments.are_flags ? "segmented_scan" : "scan_by_key");
  check_scan(check, {segments.are_flags ? "heads" : "keys", segments.keys}, in, out);
  if (in.size == 0) return;
  const auto key_words = static_cast<u32>(segments.are_flags ? 0 : segments.keys.element_bytes / 4);
  const SegmentedArguments data{plain_arguments(op, results, in, out, nullptr),
                                key_words,
                                words_of(segments.keys),
                                unused(in),
                                unused(in),
                                no_segment_table(in)};
  TilePasses(commands, op.segmented, data, in).scan(false);
}

void record_segmented_scan(Commands& commands, Results results, const Offsets& offsets, const RawView& in,
                           const RawView& out, const RawOperator& op) {
  const CallChecks check(commands, "segmented_scan");
  check_scan(check, {"in", in}, in, out);
  check_offsets(check, offsets, {"out", out});
  scan_by_offsets(commands, results, mark_segments(commands, offsets, in), in, out, op);
}

void record_segmented_reduce(Commands& commands, const Offsets& offsets, const RawView& in, const RawView& totals,
                             const RawOperator& op, std::span<const u32> identity) {
  const CallChecks check(commands, "segmented_reduce");
  check.access({{"in", in}}, {{"totals", totals}});
  check.within_limits({{"in", in}}, most_items);
  check_offsets(check, offsets, {"totals", totals});
  const RawView needed = check_room_for_segments(check, offsets, {"totals", totals});
  scan_by_offsets(commands, Results::segment_totals, mark_segments(commands, offsets, in, {words_of(needed), identity}),
                  in, needed, op);
}

void record_reduce_by_key(Commands& commands, const RawView& keys, const RawView* values, const RawView& unique_keys,
                          const RawView& totals, const RawView& count, const RawOperator& op) {
  const CallChecks check(commands, values != nullptr ? "reduce_by_key" : "run_length_encode");
  const Named results{values != nullptr ? "totals" : "lengths", totals};
  const RawView in = values != nullptr ? *values : raw(length_of(keys));
  check.access({{"keys", keys}, {"values", in}}, {{"unique_keys", unique_keys}, results, {"count", count}});
  check.paired({"keys", keys}, {"values", in});
  check.has_capacity({"unique_keys", unique_keys}, {"keys", keys});
  check.has_capacity(results, {"keys", keys});
  check.has_size({"count", count}, 1);
  check.within_limits({{"keys", keys}, {"values", in}}, most_items);

  const auto needed = [&](const RawView& out) { return subspan(without_count(out), 0, keys.size); };
  const SegmentedArguments data{
      plain_arguments(op, values != nullptr ? Results::segment_totals : Results::segment_lengths, in, needed(totals),
                      nullptr),
      static_cast<u32>(keys.element_bytes / 4),
      words_of(keys),
      words_of(needed(unique_keys)),
      typed<u32>(count),
      no_segment_table(in)};
  TilePasses(commands, op.segmented, data, keys).scan(false);
}

}  // namespace weft::detail
