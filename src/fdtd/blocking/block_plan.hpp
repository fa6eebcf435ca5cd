// Decides whether a slab takes its steps in blocks, and how. tile.hpp describes the method.
#pragma once

#include "fdtd/blocking/probe_taps.hpp"
#include "fdtd/blocking/tiling.hpp"
#include "fdtd/model.hpp"

namespace weft::fdtd {

struct BlockPlan {
  u32 depth;  ///< The most steps in a block.
  vec3u halo;
  vec3f interior_scale;  ///< Unless the grid is graded, the scales of all derivatives in interior tiles.
  Tiling tiling;
  std::array<vec2u, 2> source_media;  ///< In 3D, it has `SummedCurrents::media` for each field.
  std::vector<u32> stepwise;          ///< The entries of the stepwise region.
  std::optional<ProbeTaps> taps;      ///< If there are none, the probes read the stepwise region.
};

/// Returns the most steps in a block on this grid.
u32 block_depth(const YeeGrid& grid);

/// Returns nothing if steps are faster one at a time.
std::optional<BlockPlan> plan_blocks(const DeviceInfo& device, const Model& model, const SlabModel& slab,
                                     const Sampler& probes);

/// Returns the device's memory that a plan takes beyond that of single steps.
double extra_bytes(const BlockPlan& plan, const Model& model, const YeeGrid& local_grid);

/// While it lives, the calling thread's runs step in one way, whichever is faster. If they do not take `blocks`, their
/// halos are shallow. If they do, they take a few single steps too, as in a `BlockRace`. Tests compare the two.
class ScopedBlocking {
 public:
  explicit ScopedBlocking(bool blocks);
  ScopedBlocking(const ScopedBlocking&) = delete;
  ScopedBlocking& operator=(const ScopedBlocking&) = delete;
  ~ScopedBlocking();

 private:
  std::optional<bool> before_;
};

/// Returns whether a `ScopedBlocking` has a batch take its steps in blocks, if there is one. Batches count from 0.
std::optional<bool> is_forced_to_block(u64 batch);

}  // namespace weft::fdtd
