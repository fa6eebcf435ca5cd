#pragma once

#include "fdtd/grid/yee_grid.hpp"
#include "fdtd/structure/solid.hpp"

namespace weft::fdtd {

/// How a solid cylinder of metal goes on the grid. Current runs along a conformal one only on edges that lie wholly
/// inside it, so one that may have no chain of those needs a wire as its core.
enum class RodModel { solid, cored, wire };

/// In 2D the rod must lie along z.
RodModel rod_model(const YeeGrid& grid, const Shape& shape, const Cylinder& rod);

/// Returns whether any solid is as thick as a rod that needs no core. A thinner mesh stays a staircase.
bool holds_chain(const YeeGrid& grid, const Solid& solid);

/// Returns a material that fills a round wire as the given one does, with the skin effect. `share` is the wire's
/// cross-section over that of a cell.
Material with_skin_effect(const Material& metal, double radius, double share, double cell);

}  // namespace weft::fdtd
