// Lets probes read a 2D grid in each step of a block, with no stepwise region.
//
// The columns and the rows that any probe reads make up a small grid of their own. Before each step the tiles copy its
// quads into a history, and after a batch the probes sample that in place of the fields.
#pragma once

#include "fdtd/solver/sampler.hpp"

namespace weft::fdtd {

struct ProbeTaps {
  ProbeTaps() = default;
  ProbeTaps(const YeeGrid& grid, const Sampler& probes);

  /// For each column of the grid and then each row, it has what that adds to a quad's index in the small grid.
  std::vector<u32> places;
  std::vector<AxisStencil> stencils;  ///< The probes' stencils, into one step's row of the history.
  u64 quads = 0;                      ///< The size of the small grid.

  /// A row holds the three components of a 2D grid one after the other, with E first.
  u64 row_quads() const { return 3 * quads; }
};

}  // namespace weft::fdtd
