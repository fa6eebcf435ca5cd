// The bindings that all the kernels of a step share.
#pragma once

#include "fdtd/solver/updater.hpp"
#include "solver/pass_kernels.weft.hpp"

namespace weft::fdtd {

/// Views keep their buffers alive, so the bindings own these.
inline detail::Arguments<FieldTables> upload_tables(const Device& device, const Model& model, const SlabModel& slab,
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

inline detail::Arguments<StepInputs> upload_inputs(const Device& device, const Model& model, const SlabModel& slab,
                                                   const Updater& updater, const StepBuffers& buffers) {
  const Media& media = slab.media[static_cast<size_t>(Field::electric)];
  return {Step{slab.grid.packing()},
          buffers.signals,
          buffers.fault,
          {model.has_poles, Buffer(device, media.pole_terms, "poles"),
           Buffer(device, media.first_state, "first states"), updater.pole_states()}};
}

inline FieldViews new_fields(const Device& device, const YeeGrid& grid) {
  return {Buffer<vec4f>(device, static_cast<size_t>(grid.buffer_quads(Field::electric)), "E"),
          Buffer<vec4f>(device, static_cast<size_t>(grid.buffer_quads(Field::magnetic)), "H")};
}

}  // namespace weft::fdtd
