#include "primitives/tile_passes.hpp"

#include <weft/transfer.hpp>

#include "base/contract.hpp"
#include "ir/grid_record.hpp"

namespace weft::detail {
namespace {

template <class T>
RawArgument value_argument(const T& value) {
  return {nullptr, std::as_bytes(std::span(&value, 1))};
}

}  // namespace

u32 TilePasses::one_pass_rounds() const {
  if (items_.size <= tuning_.short_items) return rounds();
  return std::min(items_.size <= tuning_.long_items ? tuning_.long_rounds : tuning_.longest_rounds,
                  kernels_.most_rounds);
}

u32 TilePasses::tiles(u32 rounds) const {
  return ir::divide_rounding_up(static_cast<u32>(items_.size), 4 * rounds * kernels_.threads);
}

/// The grid follows the capacity, but is small enough that workgroups with nothing to do cost next to nothing.
u32 TilePasses::runs() const {
  const u32 worth_starting = ir::divide_rounding_up(static_cast<u32>(items_.size), tuning_.least_run_items);
  return std::clamp(std::min(tiles(rounds()), worth_starting), 1U, tuning_.most_runs);
}

void TilePasses::lengthen_runs() {
  constexpr u32 tiles_each = 8;
  tuning_.most_runs = std::min(tuning_.most_runs, std::max(tiles(rounds()) / tiles_each, tuning_.least_long_runs));
}

void TilePasses::over_runs(const KernelInfo& kernel, const RawView& partials) {
  WEFT_EXPECTS(partials.size > 0 && !partials.count);
  const u32 each = rounds();
  ArgumentList arguments = data_;
  arguments.insert(arguments.end(), {value_argument(each), {&partials, {}}});
  record_dispatch(Internals::state(commands_), kernel, arguments, {Extent::Unit::groups, {partials.size, 1, 1}});
}

void TilePasses::reduce(const RawView& partials) { over_runs(*kernels_.reduce, partials); }

void TilePasses::one_pass(const KernelInfo& kernel) {
  const u32 each = one_pass_rounds();
  const TaggedView status = take_tagged(Internals::state(commands_), tiles(each),
                                        kernels_.value_bytes / 4 * sizeof(TileStatus<u32>), most_status_tags);
  ArgumentList arguments = data_;
  arguments.insert(
      arguments.end(),
      {value_argument(each), value_argument(tuning_.look_back), value_argument(status.tag), {&status.view, {}}});
  record_dispatch(Internals::state(commands_), kernel, arguments,
                  {Extent::Unit::items, {4 * each * kernels_.threads, 1, 1}, &items_});
}

bool TilePasses::can_reduce_in_one_pass() const {
  return kernels_.reduce_in_one_pass != nullptr && tuning_.one_pass && !items_.count &&
         tiles(one_pass_rounds()) <= kernels_.threads;
}

void TilePasses::scan(bool may_go_in_one_pass, const RawView* total, vec2u identity) {
  if (may_go_in_one_pass && kernels_.scan_in_one_pass != nullptr && tuning_.one_pass && runs() > 1) {
    // With a count of 0, no workgroup runs.
    if (total != nullptr && items_.count)
      record_fill(commands_, {*total}, std::as_bytes(std::span(&identity, 1)).first(total->element_bytes));
    return one_pass(*kernels_.scan_in_one_pass);
  }
  const RawView partials = take_scratch(Internals::state(commands_), runs(), kernels_.value_bytes);
  if (partials.size > 1) reduce(partials);
  scan_runs(partials);
}

}  // namespace weft::detail
