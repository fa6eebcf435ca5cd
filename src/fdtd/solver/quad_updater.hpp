#pragma once

#include "fdtd/solver/updater.hpp"
#include "solver/fused_kernels.weft.hpp"

namespace weft::fdtd {

/// Takes steps one at a time, with an invocation for each quad. In 2D a step is one dispatch from one pair of buffers
/// to another, and in 3D it is two passes in place.
class QuadUpdater : public Updater {
 public:
  QuadUpdater(const Device& device, const Model& model, const SlabModel& slab, const StepBuffers& buffers)
      : QuadUpdater(device, model, slab, buffers, model.is_fused) {}

  void record_step(Commands& commands, BatchStep step) override;
  FieldViews fields() const override { return now_; }

 protected:
  QuadUpdater(const Device& device, const Model& model, const SlabModel& slab, const StepBuffers& buffers,
              bool has_two_pairs);

  Step uniforms_of(BatchStep step) const { return {packing_, step.number, step.row * buffers_.signals_in_row}; }

  StepBuffers buffers_;
  FieldViews now_;
  FieldViews next_;  ///< With one pair of buffers, it is the same as `now_`.
  detail::Arguments<FusedLayout> bindings_;

 private:
  void record_fused(Commands& commands, u32 row);
  void record_passes(Commands& commands, u32 row) const;
};

}  // namespace weft::fdtd
