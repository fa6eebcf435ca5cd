#pragma once

#include "fdtd/grid/yee_grid.hpp"

namespace weft::fdtd {

/// Returns the shapes with each wire drawn from its lower end, so that equal wires get equal staircases.
std::vector<Shape> with_ordered_wires(std::vector<Shape> shapes);

/// Returns the images of the shapes in the mirror across an axis. A coordinate that comes within a thousandth of a cell
/// of one that the shapes have takes that one, as a mesh in 32-bit floats is no more symmetric than that.
std::vector<Shape> reflected_shapes(std::vector<Shape> shapes, const YeeGrid& grid, u32 axis);

}  // namespace weft::fdtd
