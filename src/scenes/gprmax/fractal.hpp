// gprMax's random fractals: of heights on a surface, and of materials in a volume.
#pragma once

#include "scenes/gprmax/cell_array.hpp"
#include "scenes/gprmax/numpy_random.hpp"

namespace weft::formats::gprmax {

struct Fractal {
  const Command* command;  ///< It is refused if the values overflow, or do not vary.
  double dimension = 0;
  fdtd::Point weights{1, 1, 1};
  Seed seed;
};

/// Returns a height from `low` to `high` for each cell of a box that is one cell thick.
std::vector<float> fractal_heights(const Fractal& fractal, const CellBox& box, std::int64_t low, std::int64_t high);

/// Returns a number below `bins` for each cell of a box.
CellArray fractal_bins(Fractal fractal, const CellBox& box, size_t bins);

}  // namespace weft::formats::gprmax
