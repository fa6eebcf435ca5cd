#include "fdtd/solver/updater.hpp"

#include "base/contract.hpp"
#include "ir/grid_record.hpp"
#include "solver/fused_kernels.weft.hpp"
#include "solver/pass_kernels.weft.hpp"
#include "solver/row_kernels.weft.hpp"

namespace weft::fdtd {
namespace {

using detail::Arguments;

/// Views keep their buffers alive, so the bindings own these.
Arguments<FieldTables> upload_tables(const Device& device, const Model& model, const SlabModel& slab,
                                     const Updater& updater, Field field) {
  const auto i = static_cast<size_t>(field);
  return {slab.media[i].codes.empty(),
          model.has_sources[i],
          slab.grid.pml_order() == 2,
          updater.media(field).codes,
          updater.media(field).media,
          Buffer(device, slab.media[i].source_terms, "drives"),
          Buffer(device, slab.cpml_table[i], "stretches")};
}

Arguments<StepInputs> upload_inputs(const Device& device, const Model& model, const SlabModel& slab,
                                    const Updater& updater, const StepBuffers& buffers) {
  const Media& media = slab.media[static_cast<size_t>(Field::electric)];
  return {Step{slab.grid.packing()},
          buffers.signals,
          buffers.fault,
          {model.has_poles, Buffer(device, media.pole_terms, "poles"),
           Buffer(device, media.first_state, "first states"), updater.pole_states()}};
}

MediaViews upload_media(const Device& device, const Media& media) {
  return {Buffer(device, media.codes, "codes"), Buffer(device, media.media, "media")};
}

FieldViews new_fields(const Device& device, const YeeGrid& grid) {
  return {Buffer<vec4f>(device, static_cast<size_t>(grid.buffer_quads(Field::electric)), "E"),
          Buffer<vec4f>(device, static_cast<size_t>(grid.buffer_quads(Field::magnetic)), "H")};
}

/// A sweep leaves out the ghost layers that it would only spoil, and those that lie beyond a wall.
Sweep plan_sweep(const Device& device, const YeeGrid& grid) {
  const Subdomain& subdomain = grid.subdomain();
  const size_t spoilt = subdomain.ghosts == 0 ? 0 : 1;
  const size_t end = subdomain.layers() - (grid.is_cut_at(1) ? spoilt : subdomain.ghosts);
  return {.mode = grid.mode,
          .vector_bits = device.info().traits.vector_bits,
          .layers = vec2u(grid.is_cut_at(0) ? 0 : subdomain.ghosts, end),
          .first_electric_layer = static_cast<u32>(grid.is_cut_at(0) ? spoilt : subdomain.ghosts),
          .is_x_graded = grid.axes[0].is_graded()};
}

/// More blocks share out the work more evenly, and have more seams.
u32 count_blocks(const Device& device, const Packing& packing) {
  constexpr u32 blocks_for_each_thread = 2;
  // One thread updates this many quads in less time than it takes to wake another.
  constexpr u32 least_quads = 4096;
  return std::clamp(packing.quads / least_quads, 1U, blocks_for_each_thread * device.info().threads);
}

class FusedUpdater : public Updater {
 public:
  FusedUpdater(const Device& device, const Model& model, const SlabModel& slab, const StepBuffers& buffers)
      : Updater(device, slab),
        signals_in_row_(buffers.signals_in_row),
        probes_(buffers.probes.count()),
        now_(new_fields(device, slab.grid)),
        next_(new_fields(device, slab.grid)),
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

  void record_step(Commands& commands, u32 number, u32 row) override {
    bindings_.inputs.step = Step{packing_, number, row * signals_in_row_};
    bindings_.trace_row = vec2u(row * probes_, probes_);
    bindings_.old_e = now_.e;
    bindings_.old_h = now_.h;
    bindings_.new_e = next_.e;
    bindings_.new_h = next_.h;
    const Grid threads(packing_.size.x, packing_.size.y + ir::divide_rounding_up(probes_, packing_.size.x));
    WEFT_EXPECTS(mode_ == Mode::tmz || mode_ == Mode::tez);
    if (mode_ == Mode::tmz) commands.dispatch_threads(tmz_step, bindings_, threads);
    if (mode_ == Mode::tez) commands.dispatch_threads(tez_step, bindings_, threads);
    std::swap(now_, next_);
  }

  FieldViews fields() const override { return now_; }

 private:
  u32 signals_in_row_;
  u32 probes_;
  FieldViews now_;
  FieldViews next_;
  Arguments<FusedLayout> bindings_;
};

class PassUpdater : public Updater {
 public:
  PassUpdater(const Device& device, const Model& model, const SlabModel& slab, const StepBuffers& buffers)
      : Updater(device, slab),
        buffers_(buffers),
        fields_(new_fields(device, slab.grid)),
        electric_{upload_inputs(device, model, slab, *this, buffers),
                  upload_tables(device, model, slab, *this, Field::electric), fields_.e, fields_.h},
        magnetic_{electric_.inputs, upload_tables(device, model, slab, *this, Field::magnetic), fields_.h, fields_.e} {
    WEFT_EXPECTS(mode_ == Mode::full);
  }

  void record_step(Commands& commands, u32 number, u32 row) override {
    buffers_.probes.gather(commands, fields_, buffers_.traces, row * buffers_.probes.count());
    electric_.inputs.step = magnetic_.inputs.step = Step{packing_, number, row * buffers_.signals_in_row};
    commands.dispatch_threads(magnetic_quads, magnetic_, threads_in_bands(packing_.size));
    commands.dispatch_threads(electric_quads, electric_, threads_in_bands(packing_.size));
  }

  FieldViews fields() const override { return fields_; }

 private:
  StepBuffers buffers_;
  FieldViews fields_;
  Arguments<PassLayout> electric_;
  Arguments<PassLayout> magnetic_;
};

class SweepUpdater : public Updater {
 public:
  SweepUpdater(const Device& device, const Model& model, const SlabModel& slab, const StepBuffers& buffers)
      : Updater(device, slab),
        blocks_(count_blocks(device, packing_)),
        buffers_(buffers),
        fields_(new_fields(device, slab.grid)),
        bindings_{plan_sweep(device, slab.grid),
                  upload_inputs(device, model, slab, *this, buffers),
                  upload_tables(device, model, slab, *this, Field::electric),
                  upload_tables(device, model, slab, *this, Field::magnetic),
                  fields_.e,
                  fields_.h} {}

  void record_step(Commands& commands, u32 number, u32 row) override {
    buffers_.probes.gather(commands, fields_, buffers_.traces, row * buffers_.probes.count());
    bindings_.inputs.step = Step{packing_, number, row * buffers_.signals_in_row};
    for (const bool does_seams : {true, false}) {
      bindings_.sweep.value.does_seams = does_seams;
      commands.dispatch_groups(sweep_rows, bindings_, blocks_);
    }
  }

  FieldViews fields() const override { return fields_; }

 private:
  u32 blocks_;
  StepBuffers buffers_;
  FieldViews fields_;
  Arguments<SweepLayout> bindings_;
};

}  // namespace

Updater::Updater(const Device& device, const SlabModel& slab)
    : mode_(slab.grid.mode),
      packing_(slab.grid.packing()),
      media_{upload_media(device, slab.media[0]), upload_media(device, slab.media[1])},
      pole_states_(device, slab.media[0].states, "pole states") {}

std::unique_ptr<Updater> Updater::make(const Device& device, const Model& model, const SlabModel& slab,
                                       const StepBuffers& buffers) {
  if (model.is_fused) return std::make_unique<FusedUpdater>(device, model, slab, buffers);
  if (device.info().traits.vector_bits != 0) return std::make_unique<SweepUpdater>(device, model, slab, buffers);
  return std::make_unique<PassUpdater>(device, model, slab, buffers);
}

}  // namespace weft::fdtd
