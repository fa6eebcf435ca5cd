#pragma once

#include "rigid/decomposition/concavity.hpp"

namespace weft::rigid::decomposition {

/// Returns the plane that does most to make a cell's parts convex. The concavity's `excess` must be above 1.
CuttingPlane choose_cut(const Cell& cell, const Concavity& concavity);

}  // namespace weft::rigid::decomposition
