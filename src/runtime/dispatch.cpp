#include <fmt/format.h>

#include <limits>

#include "base/fail.hpp"
#include "base/out_of_memory.hpp"
#include "grid_kernels.weft.hpp"
#include "runtime/binding.hpp"
#include "runtime/process_exit.hpp"

namespace weft::detail {
namespace {

constexpr std::size_t most_prepared_grids = 16;

vec3u checked_groups(const LoadedKernel& kernel, vec3u groups) {
  if (!ir::grid_fits(groups))
    fail("kernel '{}' is dispatched with {} x {} x {} workgroups, and the most is {} in all", kernel.module.entry.name,
         groups.x, groups.y, groups.z, ir::most_groups);
  return groups;
}

vec3u groups_for_threads(const LoadedKernel& kernel, vec3u threads) {
  vec3u groups;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const u32 size = kernel.module.workgroup_size[axis];
    groups[axis] = ir::divide_rounding_up(threads[axis], size);
    if (u64{groups[axis]} * size > u64{1} << 32)
      fail("kernel '{}': {} threads in whole workgroups of {} would take global_id past 2^32", kernel.module.entry.name,
           threads[axis], size);
  }
  return groups;
}

/// Keeps a grid for the list's later dispatches, in place of the oldest.
RawView keep_grid(Recorder& list, Recorder::PreparedGrid grid) {
  if (list.prepared_grids.size() == most_prepared_grids) list.prepared_grids.erase(list.prepared_grids.begin());
  return list.prepared_grids.emplace_back(std::move(grid)).record;
}

RawView grid_for_count(const RecorderRef& recorder, const RawView& items, u32 items_per_group) {
  for (const Recorder::PreparedGrid& grid : recorder->prepared_grids) {
    if (overlap(grid.count, count_slice(items)) && grid.capacity == items.size &&
        grid.items_per_group == items_per_group)
      return grid.record;
  }
  auto commands = Internals::make<Commands>(recorder);
  const auto record = commands.scratch<ir::GridRecord>(1);
  commands.dispatch_groups(grid_from_length, {items_per_group, length_of(items), record}, 1);
  return keep_grid(*recorder, {count_slice(items), items.size, items_per_group, raw(record)});
}

RawView grid_for_groups(const RecorderRef& recorder, const RawView& groups) {
  if (groups.size != 3 || groups.count)
    fail("an indirect dispatch takes three elements, x, y and z, and was given {}", describe(groups));
  auto commands = Internals::make<Commands>(recorder);
  const auto record = commands.scratch<ir::GridRecord>(1);
  commands.dispatch_groups(grid_from_groups, {typed<u32>(groups), record}, 1);
  return raw(record);
}

/// Returns a grid that has no workgroups unless the flag is set. If it is, it is `grid`, or `groups` if `grid` is
/// empty.
RawView conditional_grid(const RecorderRef& recorder, const RawView& flag, const RawView& grid, vec3u groups) {
  for (const Recorder::PreparedGrid& kept : recorder->prepared_grids) {
    if (kept.items_per_group == 0 && kept.groups == groups && kept.given.buffer == grid.buffer &&
        (!grid.buffer || overlap(slice_of(kept.given), slice_of(grid))) && overlap(kept.count, slice_of(flag)))
      return kept.record;
  }
  auto commands = Internals::make<Commands>(recorder);
  const auto record = commands.scratch<ir::GridRecord>(1);
  const auto given = grid.buffer ? typed<ir::GridRecord>(grid) : record.first(0);
  commands.dispatch_groups(grid_if, {typed<u32>(flag), groups, given, record}, 1);
  return keep_grid(*recorder, {slice_of(flag), 0, 0, raw(record), grid, groups});
}

void add_dispatch(const RecorderRef& recorder, const KernelInfo& info, const ArgumentList& arguments,
                  const Extent& extent) {
  Recorder& list = recorder_of(recorder);
  DeviceState& device = *list.device;
  if (drops_late_work(device)) return;
  const auto lock = device.lock();
  const Transaction transaction(list);
  const StagedUniforms staged(recorder, info, arguments);
  DispatchCommand dispatch{.values_start = list.next_value(), .groups = extent.size};
  const std::shared_ptr<BoundCall> call = bind_call(list, device.pipelines.load(info), staged.arguments());
  const LoadedKernel& kernel = *call->kernel;
  dispatch.arguments = call->arguments;

  const LiftedConditions conditions(list);
  RawView grid;
  if (extent.view != nullptr) check_device(device, *extent.view, "the size of a dispatch");
  if (extent.unit == Extent::Unit::threads) dispatch.groups = groups_for_threads(kernel, extent.size);
  if (extent.unit == Extent::Unit::indirect) grid = grid_for_groups(recorder, *extent.view);
  if (extent.unit == Extent::Unit::items) {
    if (extent.size.x == 0) fail("kernel '{}' is dispatched with 0 items for each workgroup", kernel.module.entry.name);
    dispatch.groups.x = ir::divide_rounding_up(to_axis(extent.view->size), extent.size.x);
    if (extent.view->count && dispatch.groups.x != 0) grid = grid_for_count(recorder, *extent.view, extent.size.x);
  }
  const vec3u groups = checked_groups(kernel, dispatch.groups);
  if (!grid.buffer && (groups.x == 0 || groups.y == 0 || groups.z == 0)) return;
  for (const RawView& flag : conditions.flags()) grid = conditional_grid(recorder, flag, grid, groups);
  if (grid.buffer) dispatch.grid = slice_of(grid);

  const Backend& backend = *device.backend;
  call->target.folded_grid =
      grid.buffer ? backend.folds_indirect_grids : any(greater_than(groups, backend.most_groups));
  std::shared_ptr<Pipeline>& pipeline = call->pipelines[call->target.folded_grid ? 1 : 0];
  if (!pipeline) pipeline = device.pipelines.find(kernel, call->target);
  if (!pipeline && list.compiling == Compiling::together)
    return list.add_uncompiled(std::move(dispatch), {call->kernel, call->target});
  if (!pipeline) pipeline = device.pipelines.get(call->kernel, call->target);
  dispatch.pipeline = pipeline;
  list.add(std::move(dispatch));
}

}  // namespace

u32 to_axis(std::size_t value) {
  if (value > std::numeric_limits<u32>::max())
    fail("a dispatch's size is {}, and the most on one axis is {}", value, std::numeric_limits<u32>::max());
  return static_cast<u32>(value);
}

void record_dispatch(const RecorderRef& recorder, const KernelInfo& kernel, const ArgumentList& arguments,
                     const Extent& extent) {
  needing_memory("record a dispatch", [&] { add_dispatch(recorder, kernel, arguments, extent); });
}

}  // namespace weft::detail
