// Sheets and wires are too thin for the nodes to find by sampling, so they are snapped to the grid's planes.
#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// Returns the plane of the grid that a shape's coordinate snaps to. If the shape wraps, that may lie beyond a periodic
/// face.
std::ptrdiff_t plane_of(const GridAxis& axis, const Shape& shape, double coordinate);

/// Returns the shortest side of the largest cell that a box reaches. A shape with those bounds is thin if it is
/// thinner.
double cell_within(const YeeGrid& grid, const Box& box);

/// Returns the staircase that follows a line of a shape, as straight runs of edges. They may pass a periodic face.
std::vector<Box> wire_runs(const YeeGrid& grid, const Shape& shape, const Wire& line, const Subject& subject);

/// A solid with no thickness is always snapped. One that is `point_sampled` is snapped if it is thinner than a cell
/// along an axis, and refused if it may be a slanting rod as thin as that.
std::optional<SubcellShape> find_subcell_shape(const YeeGrid& grid, const Solid& solid, bool point_sampled,
                                               const Subject& subject);

}  // namespace weft::fdtd
