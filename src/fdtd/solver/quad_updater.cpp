#include "fdtd/solver/quad_updater.hpp"

#include "fdtd/solver/update_bindings.hpp"
#include "ir/grid_record.hpp"

namespace weft::fdtd {

QuadUpdater::QuadUpdater(const Device& device, const Model& model, const SlabModel& slab, const StepBuffers& buffers,
                         bool has_two_pairs)
    : Updater(device, slab),
      buffers_(buffers),
      now_(new_fields(device, slab.grid)),
      next_(has_two_pairs ? new_fields(device, slab.grid) : now_),
      bindings_{upload_inputs(device, model, slab, *this, buffers),
                upload_tables(device, model, slab, *this, Field::electric),
                upload_tables(device, model, slab, *this, Field::magnetic),
                now_.e,
                now_.h,
                next_.e,
                next_.h,
                {buffers.probes.grids, buffers.probes.stencils},
                vec2u(),
                buffers.traces} {}

void QuadUpdater::record_step(Commands& commands, BatchStep step) {
  bindings_.inputs.step = uniforms_of(step);
  if (mode_ == Mode::full) return record_passes(commands, step.row);
  record_fused(commands, step.row);
}

void QuadUpdater::record_fused(Commands& commands, u32 row) {
  const u32 probes = buffers_.probes.count();
  bindings_.trace_row = vec2u(row * probes, probes);
  bindings_.old_e = now_.e;
  bindings_.old_h = now_.h;
  bindings_.new_e = next_.e;
  bindings_.new_h = next_.h;
  const Grid threads(packing_.size.x, packing_.size.y + ir::divide_rounding_up(probes, packing_.size.x));
  if (mode_ == Mode::tmz) commands.dispatch_threads(tmz_step, bindings_, threads);
  if (mode_ == Mode::tez) commands.dispatch_threads(tez_step, bindings_, threads);
  std::swap(now_, next_);
}

void QuadUpdater::record_passes(Commands& commands, u32 row) const {
  buffers_.probes.gather(commands, now_, buffers_.traces, row * buffers_.probes.count());
  const auto threads = threads_in_bands(packing_.size);
  commands.dispatch_threads(magnetic_quads, {bindings_.inputs, bindings_.magnetic, now_.h, now_.e}, threads);
  commands.dispatch_threads(electric_quads, {bindings_.inputs, bindings_.electric, now_.e, now_.h}, threads);
}

}  // namespace weft::fdtd
