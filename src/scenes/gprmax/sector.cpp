// gprMax fills a cell if its centre is within the radius, not clockwise of the first side, and clockwise of the last. A
// side at 45 degrees runs through the centres of cells, so these tests are made in 32 bits, as gprMax makes them.
//
// Beyond half a turn those tests leave only a part of the sector. Weft then fills the first half turn and the rest.
#include "scenes/gprmax/sector.hpp"

#include <numbers>

#include "scenes/gprmax/staircase.hpp"

namespace weft::formats::gprmax {
namespace {

using Offset = std::array<float, 2>;

bool is_clockwise(const Offset& side, const Offset& point) {
  return product(side[1], point[0]) - product(side[0], point[1]) > 0;
}

/// The columns from `first` up to `end`.
struct Run {
  std::int64_t first;
  std::int64_t end;

  /// Keeps the columns that pass a test, whose answer may change once along the run.
  template <class Test>
  void keep(const Test& passes) {
    if (first >= end) return;
    const bool at_first = passes(first);
    std::int64_t same = first;
    std::int64_t other = end;
    while (other - same > 1) {
      const std::int64_t middle = same + (other - same) / 2;
      (passes(middle) == at_first ? same : other) = middle;
    }
    (at_first ? end : first) = other;
  }
};

class FlatSector {
 public:
  FlatSector(const ModelGrid& grid, const Sector& sector)
      : grid_(grid), axes_(axes_across(sector.normal)), radius_(static_cast<float>(sector.radius)) {
    for (size_t i = 0; i < 2; ++i) {
      cell_[i] = static_cast<float>(grid.step[axes_[i]]);
      center_[i] = static_cast<float>(grid.metres(sector.center)[axes_[i]]);
    }
    const auto radians = [](double degrees) { return static_cast<float>(2 * std::numbers::pi * (degrees / 360)); };
    first_side_ = side_at(radians(sector.start));
    last_side_ = side_at(radians(sector.start) + radians(sector.sweep));
  }

  /// The cells of the domain that the whole circle spans on one of the plane's axes.
  Run bounds(size_t i) const {
    const auto clamped = [&](float at) {
      return static_cast<std::int64_t>(
          std::clamp(rounded(at / cell_[i]), 0.0, static_cast<double>(grid_.size[axes_[i]])));
    };
    return {clamped(center_[i] - radius_), clamped(center_[i] + radius_)};
  }

  /// The cells of a row that are in the circle and on the given side of the first line. With `has_end`, they are also
  /// clockwise of the last line.
  Run cells_of(std::int64_t row, bool is_past_half_turn, bool has_end) const {
    const auto at = [&](std::int64_t column) { return Offset{offset(0, column), offset(1, row)}; };
    const auto is_near = [&](const Offset& p) {
      return product(p[0], p[0]) + product(p[1], p[1]) <= product(radius_, radius_);
    };
    Run run = bounds(0);
    run.keep([&](std::int64_t column) { return at(column)[0] > 0 || is_near(at(column)); });
    run.keep([&](std::int64_t column) { return at(column)[0] <= 0 || is_near(at(column)); });
    run.keep([&](std::int64_t column) { return is_clockwise(first_side_, at(column)) == is_past_half_turn; });
    if (has_end) run.keep([&](std::int64_t column) { return is_clockwise(last_side_, at(column)); });
    return run;
  }

 private:
  Offset side_at(double angle) const {
    return {static_cast<float>(radius_ * std::cos(angle)), static_cast<float>(radius_ * std::sin(angle))};
  }

  float offset(size_t i, std::int64_t cell) const {
    return static_cast<float>(product(static_cast<float>(cell), cell_[i]) + 0.5 * cell_[i]) - center_[i];
  }

  const ModelGrid& grid_;
  std::array<size_t, 2> axes_;
  float radius_;
  Offset cell_{};
  Offset center_{};
  Offset first_side_{};
  Offset last_side_{};
};

}  // namespace

std::vector<std::vector<Cell>> fill_sector(const ModelGrid& grid, const Sector& sector) {
  const FlatSector flat(grid, sector);
  const size_t parts = sector.sweep > 180 ? 2 : 1;
  std::vector<std::vector<Cell>> outlines;
  for (size_t part = 0; part < parts; ++part) {
    Staircase staircase(sector.normal, sector.center[sector.normal]);
    for (auto [row, end] = flat.bounds(1); row < end; ++row) {
      const Run run = flat.cells_of(row, part == 1, part + 1 == parts);
      staircase.add_row(row, run.first, run.end);
    }
    if (std::vector<Cell> outline = staircase.outline(); !outline.empty()) outlines.push_back(std::move(outline));
  }
  return outlines;
}

}  // namespace weft::formats::gprmax
