#include "fdtd/blocking/blocked_updater.hpp"

#include "base/contract.hpp"
#include "blocking/march_kernels.weft.hpp"
#include "blocking/plane_kernels.weft.hpp"
#include "blocking/stepwise_kernels.weft.hpp"
#include "fdtd/solver/quad_updater.hpp"

namespace weft::fdtd {
namespace {

using detail::Arguments;

class BlockedUpdater : public QuadUpdater {
 public:
  BlockedUpdater(const Device& device, const Model& model, const SlabModel& slab, const StepBuffers& buffers,
                 const BlockPlan& plan, const ProbeTaps& taps)
      : QuadUpdater(device, model, slab, buffers, true),
        depth_(plan.depth),
        has_second_pml_term_(slab.grid.pml_order() == 2),
        has_taps_(plan.taps.has_value()),
        interior_(device, plan.tiling.interior, "interior tiles"),
        border_(device, plan.tiling.border, "border tiles"),
        stepwise_(device, plan.stepwise, "stepwise region"),
        tap_stencils_(device, taps.stencils, "tap stencils"),
        tap_history_(device, taps.row_quads() * model.max_batch, "tap history"),
        currents_{Buffer<QuadVector>(device, size_t{depth_} * plan.source_media[0].y, "summed currents"),
                  Buffer<QuadVector>(device, size_t{depth_} * plan.source_media[1].y, "summed currents")},
        tiles_{{slab.grid.is_graded(),
                BlockShape{plan.halo, 0, plan.interior_scale, buffers.signals_in_row},
                bindings_.inputs,
                bindings_.electric,
                bindings_.magnetic,
                {plan.source_media[0], currents_[0]},
                {plan.source_media[1], currents_[1]},
                border_,
                now_.e,
                now_.h,
                next_.e,
                next_.h},
               {Buffer(device, taps.places, "taps"), vec2u(taps.quads, 0), tap_history_}} {}

  void record_step(Commands& commands, BatchStep step) override {
    is_in_blocks_ = step.may_block;
    if (!is_in_blocks_) return QuadUpdater::record_step(commands, step);
    tiles_.shared.inputs.step = uniforms_of(step);
    if (steps_left_ == 0) record_tiles(commands, step);
    if (!has_taps_) buffers_.probes.gather(commands, now_, buffers_.traces, step.row * buffers_.probes.count());
    if (!stepwise_.empty()) record_stepwise(commands);
    if (--steps_left_ == 0) std::swap(now_, next_);
  }

  void finish_batch(Commands& commands, u32 rows) override {
    WEFT_EXPECTS(steps_left_ == 0);
    const u32 samples = buffers_.probes.count();
    if (!is_in_blocks_ || !has_taps_ || samples == 0) return;
    const View<f32> traces = buffers_.traces.first(size_t{rows} * samples);
    const vec2u row(3 * lanes * tiles_.taps.step.value.x, samples);
    commands.dispatch_threads(sample_taps, {{buffers_.probes.grids, tap_stencils_}, row, tap_history_, traces},
                              traces.size());
  }

 private:
  /// Starts a block, and takes the tiles through all of it.
  void record_tiles(Commands& commands, BatchStep first) {
    Arguments<BlockLayout>& shared = tiles_.shared;
    shared.block.value.steps = steps_left_ = std::min(depth_, first.horizon);
    shared.old_e = now_.e;
    shared.old_h = now_.h;
    shared.new_e = next_.e;
    shared.new_h = next_.h;
    tiles_.taps.step.value.y = first.row;
    record_currents(commands, shared.electric, shared.electric_currents.media.value, currents_[0]);
    record_currents(commands, shared.magnetic, shared.magnetic_currents.media.value, currents_[1]);
    const auto record = [&](auto for_border, auto for_interior, const auto& bindings) {
      shared.tiles = border_;
      commands.dispatch_groups(for_border, bindings, border_.size());
      shared.tiles = interior_;
      if (!interior_.empty()) commands.dispatch_groups(for_interior, bindings, interior_.size());
    };
    switch (mode_) {
      case Mode::tmz: return record(tmz_border, tmz_interior, tiles_);
      case Mode::tez: return record(tez_border, tez_interior, tiles_);
      case Mode::full:
        return has_second_pml_term_ ? record(march_second_order_border, march_interior, shared)
                                    : record(march_border, march_interior, shared);
    }
    internal_error("unknown mode {}", static_cast<u32>(mode_));
  }

  void record_currents(Commands& commands, const Arguments<FieldTables>& tables, vec2u media,
                       const View<QuadVector>& all) const {
    if (all.empty()) return;
    const View<QuadVector> sums = all.first(size_t{steps_left_} * media.y);
    commands.dispatch_over(sum_currents, {tiles_.shared.inputs, tables, media, buffers_.signals_in_row, sums}, sums);
  }

  /// Takes the stepwise region through one step of the block.
  void record_stepwise(Commands& commands) const {
    const Arguments<BlockLayout>& shared = tiles_.shared;
    const u32 copied = steps_left_ == 1 ? depth_ : 0;
    const u32 reach = depth_ + steps_left_ - 1;
    // The update of E reads h one cell further out.
    const Arguments<StepwiseLayout> h{
        {shared.inputs, shared.magnetic, now_.h, now_.e}, StepwiseReach{reach + 1, copied}, stepwise_, next_.h};
    const Arguments<StepwiseLayout> e{
        {shared.inputs, shared.electric, now_.e, now_.h}, StepwiseReach{reach, copied}, stepwise_, next_.e};
    const auto record = [&](auto magnetic, auto electric) {
      commands.dispatch_threads(magnetic, h, stepwise_.size());
      commands.dispatch_threads(electric, e, stepwise_.size());
    };
    switch (mode_) {
      case Mode::tmz: return record(tmz_stepwise_h, tmz_stepwise_e);
      case Mode::tez: return record(tez_stepwise_h, tez_stepwise_e);
      case Mode::full: return record(full_stepwise_h, full_stepwise_e);
    }
    internal_error("unknown mode {}", static_cast<u32>(mode_));
  }

  u32 depth_;
  bool has_second_pml_term_;
  bool has_taps_;
  Buffer<Tile> interior_;
  Buffer<Tile> border_;
  Buffer<u32> stepwise_;
  Buffer<AxisStencil> tap_stencils_;
  Buffer<vec4f> tap_history_;
  std::array<Buffer<QuadVector>, 2> currents_;
  Arguments<PlaneLayout> tiles_;
  bool is_in_blocks_ = true;
  u32 steps_left_ = 0;  ///< The steps of the present block that have not been recorded.
};

}  // namespace

std::unique_ptr<Updater> make_blocked_updater(const Device& device, const Model& model, const SlabModel& slab,
                                              const StepBuffers& buffers, const BlockPlan& plan) {
  return std::make_unique<BlockedUpdater>(device, model, slab, buffers, plan, plan.taps.value_or(ProbeTaps()));
}

}  // namespace weft::fdtd
