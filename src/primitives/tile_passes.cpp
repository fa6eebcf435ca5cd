#include "primitives/tile_passes.hpp"

#include <weft/transfer.hpp>

#include "ir/grid_record.hpp"
#include "scan_kernels.weft.hpp"

namespace weft::detail {
namespace {

template <class T>
RawArgument value_argument(const T& value) {
  return {nullptr, std::as_bytes(std::span(&value, 1))};
}

}  // namespace

/// The grid follows the capacity, but is small enough that workgroups with nothing to do cost next to nothing.
u32 TilePasses::runs() const {
  const u32 tile_items = 4 * std::min(tuning_.rounds, kernels_.most_rounds) * kernels_.threads;
  return std::clamp(ir::divide_rounding_up(static_cast<u32>(items_.size), std::max(tile_items, tuning_.least_run_items)), 1U, tuning_.most_runs);
}

void TilePasses::over_runs(const KernelInfo& kernel, const RawView& partials) {
  const u32 rounds = std::min(tuning_.rounds, kernels_.most_rounds);
  ArgumentList arguments = data_;
  arguments.insert(arguments.end(), {value_argument(rounds), {&partials, {}}});
  record_dispatch(Internals::state(commands_), kernel, arguments, {Extent::Unit::groups, {partials.size, 1, 1}});
}

void TilePasses::reduce(const RawView& partials) { over_runs(*kernels_.reduce, partials); }

void TilePasses::one_pass() {
  const u32 rounds = std::min(tuning_.one_pass_rounds, kernels_.most_rounds);
  const u32 tile_items = 4 * rounds * kernels_.threads;
  const auto status = commands_.scratch<vec2u>(ir::divide_rounding_up(static_cast<u32>(items_.size), tile_items));
  const View<u32> length = length_of(items_);
  commands_.dispatch_over(clear_tile_status, {tile_items, length, status}, length, tile_items * clear_tile_status.workgroup_size.x);

  ArgumentList arguments = data_;
  arguments.insert(arguments.end(), {value_argument(rounds), value_argument(tuning_.look), {&raw(status), {}}});
  record_dispatch(Internals::state(commands_), *kernels_.one_pass, arguments, {Extent::Unit::items, {tile_items, 1, 1}, &items_});
}

void TilePasses::scan(bool may_go_in_one_pass, const RawView* total, u32 identity) {
  if (may_go_in_one_pass && kernels_.one_pass != nullptr && items_.size >= tuning_.one_pass_from) {
    // With a count of 0, no workgroup runs.
    if (total != nullptr && items_.count) fill(commands_, typed<u32>(*total), identity);
    return one_pass();
  }
  const RawView partials = take_scratch(Internals::state(commands_), runs(), kernels_.value_bytes);
  if (partials.size > 1) reduce(partials);
  over_runs(*kernels_.scan, partials);
}

}  // namespace weft::detail
