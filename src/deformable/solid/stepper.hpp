#pragma once

#include "deformable/solid/device_solids.hpp"

namespace weft::deformable::solid {

/// Records the step of all solids, after the world's solver. `starts` has the bodies as the step found them, and
/// `loads` what they bore in it, which it replaces with what they are to bear in the next. `vertex_loads` is what
/// `SolidSolver::take_loads` was given.
void record_step(const rigid::Step& step, const DeviceSolids& solids, const View<rigid::Body>& starts,
                 const View<SteadyLoad>& loads, const View<vec4f>& vertex_loads);

}  // namespace weft::deformable::solid
