#pragma once

#include "fdtd/blocking/block_plan.hpp"
#include "fdtd/solver/updater.hpp"

namespace weft::fdtd {

/// What a slab's blocks come to.
struct BlockSize {
  u32 depth = 1;
  double extra_bytes = 0;
};

/// Makes an updater that takes its steps in blocks, to the same bits as one that takes them one at a time.
std::unique_ptr<Updater> make_blocked_updater(const Device& device, const Model& model, const SlabModel& slab,
                                              const StepBuffers& buffers, const BlockPlan& plan);

}  // namespace weft::fdtd
