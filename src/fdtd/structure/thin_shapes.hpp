// Shapes that are too thin for the nodes to find, and so are snapped to the grid.
#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// A wire's staircase, as straight lines on the grid.
std::vector<Box> wire_runs(const YeeGrid& grid, const Wire& wire);

/// A solid with no thickness is always snapped. One that is `point_sampled` is snapped if it is thinner than a cell
/// along an axis, and refused if it may be a slanting rod as thin as that.
std::optional<Thinness> find_thinness(const YeeGrid& grid, const Solid& solid, bool point_sampled,
                                      const Subject& subject);

}  // namespace weft::fdtd
