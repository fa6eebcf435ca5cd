#pragma once

#include <weft/deformable/views.hpp>

#include "deformable/fluid/fluid_state.hpp"

namespace weft::deformable {

/// These are the three parts of a step that `Solver` describes.
void record_fluid_start(FluidState& state, const rigid::Step& step);
void record_fluid_loads(FluidState& state, const rigid::Step& step, const View<rigid::FieldLoad>& loads);
void record_fluid_step(FluidState& state, const rigid::Step& step, const Surfaces& solids, const View<f32>& masses);

}  // namespace weft::deformable
