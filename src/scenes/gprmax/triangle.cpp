// gprMax fills a cell if the barycentric coordinates of its centre are all above 0. A side at 45 degrees, as a bow tie
// has, runs through the centres of cells, where a coordinate is 0 but for rounding. Whether an arm reaches its feed
// then depends on that rounding, so the coordinates are worked out here with the same terms in the same precisions: 32
// bits for the corners and what is made of them alone, and 64 bits for the terms that have the centre.
#include "scenes/gprmax/triangle.hpp"

#include "base/contract.hpp"
#include "scenes/gprmax/staircase.hpp"

namespace weft::formats::gprmax {
namespace {

/// The triangle on the two axes of its plane, u and v. A row of cells runs along u.
class FlatTriangle {
 public:
  FlatTriangle(const ModelGrid& grid, const std::array<Cell, 3>& corners, size_t u, size_t v)
      : cell_{static_cast<float>(grid.step[u]), static_cast<float>(grid.step[v])} {
    for (size_t i = 0; i < 3; ++i) {
      in_cells_[i] = {static_cast<double>(corners[i][u]), static_cast<double>(corners[i][v])};
      u_[i] = static_cast<float>(grid.metres(corners[i])[u]);
      v_[i] = static_cast<float>(grid.metres(corners[i])[v]);
    }
    twice_area_ =
        product(-v_[1], u_[2]) + product(v_[0], u_[2] - u_[1]) + product(u_[0], v_[1] - v_[2]) + product(u_[1], v_[2]);
  }

  /// Where the line through the centres of a row enters and leaves it, in cells.
  std::array<double, 2> crossings(std::int64_t row) const {
    const double level = static_cast<double>(row) + 0.5;
    std::array<double, 2> ends{infinity, -infinity};
    for (size_t i = 0; i < 3; ++i) {
      const auto [a, b] = std::pair(in_cells_[i], in_cells_[(i + 1) % 3]);
      if ((a[1] < level) == (b[1] < level)) continue;
      const double at = a[0] + (level - a[1]) * (b[0] - a[0]) / (b[1] - a[1]);
      ends = {std::min(ends[0], at), std::max(ends[1], at)};
    }
    return ends;
  }

  bool fills(std::int64_t column, std::int64_t row) const {
    const double u = (static_cast<double>(column) + 0.5) * cell_[0];
    const double v = (static_cast<double>(row) + 0.5) * cell_[1];
    // Twice the area between the centre and the side from corner i to corner j.
    const auto weight = [&](size_t i, size_t j) {
      const double twice_area = (product(u_[i], v_[j]) - product(v_[i], u_[j])) + product<double>(v_[i] - v_[j], u) +
                                product<double>(u_[j] - u_[i], v);
      return static_cast<float>(twice_area_ < 0 ? -twice_area : twice_area);
    };
    const float second = weight(2, 0);
    const float third = weight(0, 1);
    return second > 0 && third > 0 && second + third < std::abs(twice_area_);
  }

 private:
  std::array<double, 2> cell_;
  std::array<std::array<double, 2>, 3> in_cells_{};
  std::array<float, 3> u_{};
  std::array<float, 3> v_{};
  float twice_area_;
};

}  // namespace

TriangleCells fill_triangle(const ModelGrid& grid, const std::array<Cell, 3>& corners, size_t normal) {
  WEFT_EXPECTS(corners[0][normal] == corners[1][normal] && corners[1][normal] == corners[2][normal]);
  const auto [u, v] = axes_across(normal);
  const FlatTriangle triangle(grid, corners, u, v);
  TriangleCells cells;
  Staircase staircase(normal, corners[0][normal]);
  const auto [first_row, end_row] = std::ranges::minmax({corners[0][v], corners[1][v], corners[2][v]});
  for (std::int64_t row = first_row; row < end_row; ++row) {
    const std::array<double, 2> ends = triangle.crossings(row);
    const auto is_dropped = [&](std::int64_t column) {
      if (triangle.fills(column, row)) return false;
      if (std::ranges::count(ends, static_cast<double>(column) + 0.5) != 0) ++cells.dropped;
      return true;
    };
    auto first = static_cast<std::int64_t>(std::floor(ends[0])) - 1;
    auto end = static_cast<std::int64_t>(std::ceil(ends[1])) + 1;
    while (first < end && is_dropped(first)) ++first;
    while (first < end && is_dropped(end - 1)) --end;
    staircase.add_row(row, first, end);
  }
  cells.outline = staircase.outline();
  return cells;
}

}  // namespace weft::formats::gprmax
