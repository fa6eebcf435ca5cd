#include "primitives/tuning.hpp"

#include <utility>

#include "primitives/sort_scatter_kernels.hpp"

namespace weft::detail {
namespace {

thread_local const Tuning* chosen_tuning = nullptr;

}  // namespace

Tuning tuning_for(const Device& device) {
  if (chosen_tuning != nullptr) return *chosen_tuning;
  const DeviceInfo& info = device.info();
  Tuning tuning;
  tuning.large_sort_tiles = info.limits.workgroup_memory_bytes >= sizeof(ScatterMemory<LargeSortTile>);
  if (info.traits.is_wide && info.subgroup_size == 32) tuning.staged_sort_bytes = info.limits.workgroup_memory_bytes;
  if (info.traits.budgets_registers) {
    tuning.longest_rounds = 24;
    tuning.look_back.window = 8;
  }
  if (info.traits.has_serial_workgroups) {
    tuning.most_runs = 512;
    tuning.least_run_items = 1 << 15;
    tuning.merged_items_each = 1 << 14;
  } else if (info.traits.most_iterations != 0) {
    // lavapipe starts its threads far apart in the grid, and a look back over half of the tiles can take more
    // iterations than it allows.
    tuning.one_pass = false;
    tuning.rounds = 2;
    // It compiles unrolled loops slowly.
    tuning.merged_items_each = 3;
    tuning.short_sort_rounds = 4;
    tuning.short_items = 1 << 18;  // Beyond this, the table for such small tiles would take too much memory.
  } else if (!info.traits.is_wide) {
    // One workgroup runs at a time, so waiting is of no use.
    tuning.look_back.spin_limit = 1;
  }
  return tuning;
}

ScopedTuning::ScopedTuning(const Tuning& tuning) : tuning_(tuning), before_(std::exchange(chosen_tuning, &tuning_)) {}
ScopedTuning::~ScopedTuning() { chosen_tuning = before_; }

}  // namespace weft::detail
