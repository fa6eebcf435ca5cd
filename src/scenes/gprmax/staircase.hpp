#pragma once

#include "scenes/gprmax/cell_array.hpp"

namespace weft::formats::gprmax {

/// The outline of cells in a plane of the grid that have at most one run in each row. A row runs along the first of the
/// plane's axes.
class Staircase {
 public:
  Staircase(size_t normal, std::int64_t level) : axes_(axes_across(normal)) { origin_[normal] = level; }

  /// Adds the cells from `first` up to `end`. The rows must rise.
  void add_row(std::int64_t row, std::int64_t first, std::int64_t end) {
    if (first >= end) return;
    // Across rows with no cells, the two sides must run together, or they would enclose those rows.
    if (!far_side_.empty() && far_side_.back()[axes_[1]] != row) {
      const Cell neck = far_side_.back();
      for (std::vector<Cell>* side : {&near_side_, &far_side_})
        side->insert(side->end(), {neck, corner_at(neck[axes_[0]], row)});
    }
    near_side_.insert(near_side_.end(), {corner_at(first, row), corner_at(first, row + 1)});
    far_side_.insert(far_side_.end(), {corner_at(end, row), corner_at(end, row + 1)});
  }

  /// Returns the corners in order. There are none if there are no cells.
  std::vector<Cell> outline() const {
    std::vector<Cell> corners = near_side_;
    corners.insert(corners.end(), far_side_.rbegin(), far_side_.rend());
    return corners;
  }

 private:
  Cell corner_at(std::int64_t column, std::int64_t row) const {
    Cell corner = origin_;
    corner[axes_[0]] = column;
    corner[axes_[1]] = row;
    return corner;
  }

  std::array<size_t, 2> axes_;
  Cell origin_{};
  std::vector<Cell> near_side_;
  std::vector<Cell> far_side_;
};

}  // namespace weft::formats::gprmax
