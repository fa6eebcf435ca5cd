#pragma once

#include <algorithm>

#include "scenes/gprmax/model_grid.hpp"

namespace weft::formats::gprmax {

/// The two axes across one, in their order.
inline std::array<size_t, 2> axes_across(size_t axis) { return {axis == 0 ? 1U : 0U, axis == 2 ? 1U : 2U}; }

/// A box of cells on gprMax's axes. Its arrays have z running fastest, as NumPy's do.
struct CellBox {
  Cell from{};
  Cell to{};

  Cell size() const { return {to[0] - from[0], to[1] - from[1], to[2] - from[2]}; }

  fdtd::Index shape() const {
    const auto [x, y, z] = size();
    return {static_cast<size_t>(x), static_cast<size_t>(y), static_cast<size_t>(z)};
  }

  /// The number of cells, which for a box that has not been checked may not fit in an integer.
  double volume() const {
    const auto [x, y, z] = size();
    return static_cast<double>(x) * static_cast<double>(y) * static_cast<double>(z);
  }

  size_t count() const { return static_cast<size_t>(volume()); }

  bool holds(const Cell& at) const {
    return at[0] >= from[0] && at[0] < to[0] && at[1] >= from[1] && at[1] < to[1] && at[2] >= from[2] && at[2] < to[2];
  }

  size_t index_of(const Cell& at) const {
    return static_cast<size_t>(((at[0] - from[0]) * (to[1] - from[1]) + at[1] - from[1]) * (to[2] - from[2]) + at[2] -
                               from[2]);
  }

  /// Where a cell comes in an array on the scene's axes, which has x running fastest.
  size_t index_in_scene(const ModelGrid& grid, const Cell& at) const {
    const auto [x, y, z] = grid.to_scene_axes(CellBox{from, at}.size());
    const Cell sides = grid.to_scene_axes(size());
    return static_cast<size_t>(x + sides[0] * (y + sides[1] * z));
  }

  /// The box whose cells have the indices of this one's corners.
  CellBox corners() const { return {from, {to[0] + 1, to[1] + 1, to[2] + 1}}; }

  /// Visits the cells in the order of an array.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t x = from[0]; x < to[0]; ++x) {
      for (std::int64_t y = from[1]; y < to[1]; ++y) {
        for (std::int64_t z = from[2]; z < to[2]; ++z) visit(Cell{x, y, z});
      }
    }
  }
};

/// Reads the first six parameters of a command as the corners of a box in the domain. It is flat on `flat_axes` axes.
CellBox read_box(const ModelGrid& grid, const Command& command, size_t flat_axes);

/// A material's number for each cell of a box. A negative one stands for none.
struct CellArray {
  CellBox box;
  std::vector<std::int32_t> values;

  std::int32_t at(const Cell& cell) const { return box.holds(cell) ? values[box.index_of(cell)] : -1; }
};

/// The four cells around an edge, in the order in which a geometry file has their marks for it.
std::array<Cell, 4> cells_around(size_t axis, const Cell& edge);

}  // namespace weft::formats::gprmax
