#pragma once

#include "fdtd/grid/grid_lines.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {

/// Returns the planes of a graded axis, from 0 to the domain's length. `lines` has the most wanted first.
std::vector<double> graded_planes(const Scene& scene, u32 axis, const std::vector<GridLine>& lines);

}  // namespace weft::fdtd
