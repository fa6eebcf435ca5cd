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
std::optional<SubcellShape> find_subcell_shape(const YeeGrid& grid, const GeometricObject& object, bool point_sampled);

/// Returns whether a wire passes a face of the domain at which it is cut off.
bool leaves_domain(const YeeGrid& grid, const Shape& shape, const Wire& wire);

/// Returns whether a solid that snaps to a plane lies partly above it and partly below.
bool tilts_out_of_plane(const Solid& solid, u32 normal);

/// Returns whether a wall is too thin for rays to find it.
bool is_too_thin(const YeeGrid& grid, const Solid& solid);

}  // namespace weft::fdtd
