#include <weft/primitives/scan.hpp>

#include "primitives/tile_passes.hpp"
#include "scan_kernels.weft.hpp"

namespace weft::detail {
namespace {

using CompactArguments = Arguments<CompactData<ByFlags>>;

void check_selection(const CallChecks& check, const RawView& in, const RawSelection& selection, const Named& out,
                     const Named& count) {
  const RawView& flags = selection.predicate ? in : selection.flags;
  check.access({{"in", in}, {"flags", flags}}, {out, count});
  check.paired({"in", in}, {"flags", flags});
  check.has_capacity(out, {"in", in});
  check.within_limits({{"in", in}}, most_items);
}

CompactArguments selection_arguments(const RawView& in, const RawSelection& selection, Rejected rejected_go,
                                     const RawView& out, const RawView* rejected, const RawView& count) {
  const auto writable = [&](const RawView& view) {
    const RawView part = subspan(without_count(view), 0, in.size);
    return selection.predicate ? typed<u32>(part) : words_of(part);
  };
  return {selection.predicate ? 1U : static_cast<u32>(in.element_bytes / 4),
          rejected_go,
          typed<u32>(selection.predicate ? in : selection.flags),
          selection.predicate ? unused(in) : words_of(in),
          writable(out),
          rejected != nullptr ? writable(*rejected) : unused(in),
          typed<u32>(count)};
}

ShapedKernels selection_kernels(const RawSelection& selection) {
  return selection.predicate.value_or(raw_predicate(compact_by_flags));
}

}  // namespace

void record_compact(Commands& commands, const RawView& in, const RawSelection& selection, const RawView& out,
                    const RawView& count) {
  const CallChecks check(commands, "compact");
  check_selection(check, in, selection, {"out", out}, {"count", count});
  check.has_size({"count", count}, 1);
  const CompactArguments data = selection_arguments(in, selection, Rejected::nowhere, out, nullptr, count);
  TilePasses(commands, selection_kernels(selection), data, in).scan(true, &count);
}

void record_partition(Commands& commands, const RawView& in, const RawSelection& selection, const RawView& out,
                      const RawView& count) {
  const CallChecks check(commands, "partition");
  check_selection(check, in, selection, {"out", out}, {"count", count});
  check.has_size({"count", count}, 1);
  const CompactArguments data = selection_arguments(in, selection, Rejected::after_kept, out, nullptr, count);
  TilePasses passes(commands, selection_kernels(selection), data, in);
  const Buffer<u32> partials = commands.scratch<u32>(passes.runs());
  passes.reduce(raw(partials));
  reduce(commands, partials, typed<u32>(count));
  passes.scan_runs(raw(partials));
}

void record_partition_copy(Commands& commands, const RawView& in, const RawSelection& selection,
                           const RawView& selected, const RawView& rejected, const RawView& counts) {
  const CallChecks check(commands, "partition_copy");
  check_selection(check, in, selection, {"selected", selected}, {"counts", counts});
  check_selection(check, in, selection, {"rejected", rejected}, {"counts", counts});
  check.access({}, {{"selected", selected}, {"rejected", rejected}});
  check.has_size({"counts", counts}, 2);
  const CompactArguments data = selection_arguments(in, selection, Rejected::apart, selected, &rejected, counts);
  TilePasses(commands, selection_kernels(selection), data, in).scan(true, &counts);
}

}  // namespace weft::detail
