// The cells that gprMax gives to a cylindrical sector.
#pragma once

#include "scenes/gprmax/model_grid.hpp"

namespace weft::formats::gprmax {

struct Sector {
  size_t normal = 0;
  Cell center{};
  double radius = 0;
  /// These are in degrees, from the first axis across the normal toward the second.
  double start = 0;
  double sweep = 0;
};

/// Returns the outlines of the sector's cells in the domain. One that sweeps more than half a turn has two.
std::vector<std::vector<Cell>> fill_sector(const ModelGrid& grid, const Sector& sector);

}  // namespace weft::formats::gprmax
