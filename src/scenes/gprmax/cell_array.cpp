#include "scenes/gprmax/cell_array.hpp"

namespace weft::formats::gprmax {

CellBox read_box(const ModelGrid& grid, const Command& command, size_t flat_axes) {
  const CellBox box{grid.cell_inside(command, 0), grid.cell_inside(command, 3)};
  for (size_t a = 0; a < 3; ++a) {
    if (box.from[a] > box.to[a]) command.refuse("runs downwards on {}; give its lower corner first", "xyz"[a]);
  }
  if (const auto flat = static_cast<size_t>(std::ranges::count(box.size(), 0)); flat != flat_axes) {
    command.refuse(
        "is a cell or more long on {} axes once it is rounded to the grid, and must be so on {}. A box has 3, a plate "
        "or a surface 2, and an edge 1",
        3 - flat, 3 - flat_axes);
  }
  return box;
}

std::array<Cell, 4> cells_around(size_t axis, const Cell& edge) {
  constexpr std::array<std::array<int, 2>, 4> steps_back{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  std::array cells{edge, edge, edge, edge};
  for (size_t i = 0; i < 4; ++i) {
    cells[i][(axis + 1) % 3] -= steps_back[i][0];
    cells[i][(axis + 2) % 3] -= steps_back[i][1];
  }
  return cells;
}

}  // namespace weft::formats::gprmax
