#pragma once

#include "fdtd/grid/yee_grid.hpp"
#include "fdtd/structure/solid.hpp"

namespace weft::fdtd {

/// Returns the part of a prism that matters to a grid, or null if all its outlines lie far from the domain. `wrap` is
/// its shape's. `from` may lie above `to`, as it does in the mirror image of slanted walls. Throws `Error` with a
/// message that is meant to follow the shape's name.
std::unique_ptr<Solid> make_solid(const Prism& prism, const YeeGrid& grid, bool wrap);

}  // namespace weft::fdtd
