#include "fdtd/solver/updater.hpp"

#include "base/contract.hpp"
#include "fdtd/solver/quad_updater.hpp"
#include "fdtd/solver/update_bindings.hpp"
#include "solver/row_kernels.weft.hpp"

namespace weft::fdtd {
namespace {

using detail::Arguments;

/// Returns the Cb of a medium that is plain if it has no currents.
std::optional<f32> cb_if_plain(const Medium& medium, Mode mode, Field field) {
  const f32 cb = medium.update[has_component(mode, field, 0) ? 0 : 2].cb.x;
  for (u32 c = 0; c < 3; ++c) {
    const UpdateCoefficients& update = medium.update[c];
    if (has_component(mode, field, c) && (update.cb != vec4f(cb) || update.one_minus_ca != vec4f())) return {};
  }
  return cb > 0 && cb < 2 ? std::optional(cb) : std::nullopt;
}

std::vector<u32> with_plain_codes(const Media& media, Mode mode, Field field) {
  WEFT_EXPECTS(media.media.size() <= plain_bit);
  std::vector<u32> replacements;
  for (const Medium& medium : media.media) {
    const std::optional<f32> cb = cb_if_plain(medium, mode, field);
    replacements.push_back(cb ? std::bit_cast<u32>(*cb) | plain_bit : static_cast<u32>(replacements.size()));
  }
  std::vector<u32> codes = media.codes;
  for (u32& code : codes) code = code >= has_currents ? code : replacements[code];
  return codes;
}

MediaViews upload_media(const Device& device, const SlabModel& slab, Field field) {
  const Media& media = slab.media[static_cast<size_t>(field)];
  return {device.info().traits.vector_bits != 0
              ? Buffer(device, media.codes, "codes")
              : Buffer(device, with_plain_codes(media, slab.grid.mode, field), "codes"),
          Buffer(device, media.media, "media")};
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

  void record_step(Commands& commands, BatchStep step) override {
    buffers_.probes.gather(commands, fields_, buffers_.traces, step.row * buffers_.probes.count());
    bindings_.inputs.step = Step{packing_, step.number, step.row * buffers_.signals_in_row};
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
      media_{upload_media(device, slab, Field::electric), upload_media(device, slab, Field::magnetic)},
      pole_states_(device, slab.media[0].states, "pole states") {}

std::unique_ptr<Updater> Updater::make(const Device& device, const Model& model, const SlabModel& slab,
                                       const StepBuffers& buffers) {
  if (device.info().traits.vector_bits != 0) return std::make_unique<SweepUpdater>(device, model, slab, buffers);
  return std::make_unique<QuadUpdater>(device, model, slab, buffers);
}

}  // namespace weft::fdtd
