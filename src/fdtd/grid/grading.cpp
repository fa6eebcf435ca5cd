// Lays the planes of a graded axis. Yee's scheme stays of second order on such a grid (Monk and Süli, SIAM J. Numer.
// Anal. 31(2), 1994), but a sudden change of width reflects, so the cells grow by a steady ratio.
//
// The wanted lines become *knots*, which divide the axis into spans. A size function s(x) gives the width that a cell
// should have: no more than a refinement or a short span allows, and rising from there with the slope ln(ratio). A span
// gets n = ⌈∫ dx / s⌉ cells, each of which holds an equal part of that integral.
//
// Under a mirror the planes must be symmetric. Where they do not come out so, the knots and the refinements are taken
// in pairs with their images.
#include "fdtd/grid/grading.hpp"

#include <set>

#include "base/fail.hpp"
#include "fdtd/grid/grid_axis.hpp"

namespace weft::fdtd {
namespace {

/// Cells grow by this ratio, whose echo stays below -60 dB at 20 cells a wavelength.
constexpr double growth_ratio = 1.25;
const double growth_slope = std::log(growth_ratio);

/// Rounding a span's count up makes its cells smaller than its neighbour's. Above this ratio, the neighbour's shrink.
constexpr double max_ratio = 1.5;
constexpr int max_smoothing_rounds = 40;

/// The line of a port or a conductor may lie this share of the finest cell from another, which bounds what the lines
/// cost in time steps. Other lines must leave the second share of the local cell, as smoothing can do without them.
constexpr double min_conductor_gap = 0.5;
constexpr double min_dielectric_gap = 0.75;

/// The planes of one axis are kept in a list, so they are fewer than a uniform axis can have.
constexpr double max_graded_cells = 1e7;

struct RefinedRange {
  Interval range;
  double cell;
};

/// The size function between two knots. It rises from each end, up to `cap`.
class SpanSizes {
 public:
  SpanSizes(double length, double cap, double first, double last)
      : length_(length),
        first_(first),
        last_(last),
        top_(std::max({first, last, std::min(cap, (first + last + growth_slope * length) / 2)})) {
    rise_ = std::log(top_ / first_) / growth_slope;
    level_ = std::max(length - (2 * top_ - first_ - last_) / growth_slope, 0.0) / top_;
    total_ = rise_ + level_ + std::log(top_ / last_) / growth_slope;
  }

  double cells() const { return std::max(std::ceil(total_ - 1e-4), 1.0); }

  /// Returns the distance of a plane from the span's start.
  double offset(double plane) const {
    const double integral = total_ * plane / cells();
    if (integral >= rise_ + level_)
      return length_ - last_ * std::expm1(growth_slope * (total_ - integral)) / growth_slope;
    if (integral <= rise_) return first_ * std::expm1(growth_slope * integral) / growth_slope;
    return (top_ - first_) / growth_slope + (integral - rise_) * top_;
  }

  double first_width() const { return offset(1); }
  double last_width() const { return length_ - offset(cells() - 1); }

 private:
  double length_;
  double first_;
  double last_;
  double top_;
  double rise_;  ///< This and the next two are integrals of dx / s: over the rise, over the level part, and over all.
  double level_;
  double total_;
};

class AxisGrader {
 public:
  AxisGrader(const Scene& scene, u32 axis, bool is_mirrored)
      : length_(scene.size[axis]),
        largest_(scene.cell[axis]),
        finest_(finest_cell(scene)),
        is_periodic_(scene.faces[axis][0].type == Boundary::periodic),
        is_mirrored_(is_mirrored) {
    for (const auto& [box, cell] : scene.refine) {
      if (cell[axis] == 0) continue;
      for (const double shift : is_periodic_ ? std::vector{-length_, 0.0, length_} : std::vector{0.0}) {
        const Interval range{box.min[axis] + shift, box.max[axis] + shift};
        ranges_.push_back({range, cell[axis]});
        if (is_mirrored) ranges_.push_back({{length_ - range.to, length_ - range.from}, cell[axis]});
      }
    }
  }

  void place_knots(const std::vector<GridLine>& lines) {
    std::set<double> knots{0, length_};
    for (const auto& [coordinate, rank] : lines) {
      const double gap =
          rank <= GridLine::Rank::conductor ? min_conductor_gap * finest_ : min_dielectric_gap * size_at(coordinate);
      // A line that is too close to its own image moves onto the mirror.
      const bool is_central = is_mirrored_ && std::abs(length_ - 2 * coordinate) < gap * (1 - tolerance);
      const double knot = is_central ? length_ / 2 : coordinate;
      const auto next = knots.lower_bound(knot);
      if (std::min(*next - knot, knot - *std::prev(next)) < gap * (1 - tolerance)) continue;
      knots.insert({knot, is_mirrored_ ? length_ - knot : knot});
    }
    knots_.assign(knots.begin(), knots.end());
  }

  void find_sizes() {
    for (const double knot : knots_) sizes_.push_back(size_at(knot));
    for (size_t i = 0; i < spans(); ++i) {
      caps_.push_back(cap_of({knots_[i], knots_[i + 1]}));
      for (const size_t end : {i, i + 1}) sizes_[end] = std::min(sizes_[end], caps_[i]);
    }
    limit_slopes();
    for (int round = 0; round < max_smoothing_rounds && shrink_at_jumps(); ++round) limit_slopes();
  }

  std::vector<double> planes(char axis) const {
    double count = 0;
    for (size_t i = 0; i < spans(); ++i) count += span(i).cells();
    if (count > max_graded_cells)
      refuse_input("refine", "the refinements make {:.3g} cells on {}, and there can be {:g}", count, axis,
                   max_graded_cells);
    std::vector<double> all;
    for (size_t i = 0; i < spans(); ++i) {
      const SpanSizes sizes = span(i);
      all.push_back(knots_[i]);
      for (size_t plane = 1; real(plane) < sizes.cells(); ++plane) all.push_back(knots_[i] + sizes.offset(real(plane)));
    }
    all.push_back(length_);
    return all;
  }

 private:
  size_t spans() const { return knots_.size() - 1; }
  SpanSizes span(size_t i) const { return {knots_[i + 1] - knots_[i], caps_[i], sizes_[i], sizes_[i + 1]}; }

  /// Returns the least size that the refinements ask for at a coordinate. One that is narrower than its own cell asks
  /// for a little less, so that the cells beside it have that size.
  double size_at(double coordinate) const {
    double size = largest_;
    for (const auto& [range, cell] : ranges_) {
      const double distance = std::max({range.from - coordinate, coordinate - range.to, 0.0});
      const bool is_narrow = range.to - range.from < cell * (1 - tolerance);
      size = std::min(size, cell * (is_narrow ? growth_slope / (growth_ratio - 1) : 1) + growth_slope * distance);
    }
    return size;
  }

  /// A refinement's end may have given way to a knot nearby, so a span that it barely enters is not refined.
  double cap_of(Interval interval) const {
    const double length = interval.to - interval.from;
    double cap = std::min(largest_, length);
    for (const auto& [range, cell] : ranges_) {
      const double shared = std::min(range.to, interval.to) - std::max(range.from, interval.from);
      if (shared > std::min(min_dielectric_gap * cell, length / 2)) cap = std::min(cap, cell);
    }
    return cap;
  }

  void limit_slopes() {
    const auto limit = [&](size_t knot, size_t by) {
      sizes_[knot] = std::min(sizes_[knot], sizes_[by] + growth_slope * std::abs(knots_[knot] - knots_[by]));
    };
    for (size_t i = 0; is_mirrored_ && i <= spans(); ++i) sizes_[i] = std::min(sizes_[i], sizes_[spans() - i]);
    for (int pass = 0; pass < (is_periodic_ ? 2 : 1); ++pass) {
      for (size_t i = 0; i < spans(); ++i) limit(i + 1, i);
      for (size_t i = spans(); i > 0; --i) limit(i - 1, i);
      if (is_periodic_) sizes_.front() = sizes_.back() = std::min(sizes_.front(), sizes_.back());
    }
  }

  /// Lowers the size at each knot whose two cells differ too much, and returns whether there was one.
  bool shrink_at_jumps() {
    bool has_shrunk = false;
    for (size_t knot = is_periodic_ ? 0 : 1; knot < spans(); ++knot) {
      const double before = span((knot + spans() - 1) % spans()).last_width();
      const double after = span(knot).first_width();
      const double size = std::max(0.9 * sizes_[knot], min_conductor_gap * finest_);
      if (std::max(before / after, after / before) <= max_ratio || size >= sizes_[knot]) continue;
      sizes_[knot] = size;
      has_shrunk = true;
    }
    return has_shrunk;
  }

  double length_;
  double largest_;
  double finest_;
  bool is_periodic_;
  bool is_mirrored_;
  std::vector<RefinedRange> ranges_;
  std::vector<double> knots_;
  std::vector<double> sizes_;  ///< The size function at each knot.
  std::vector<double> caps_;   ///< The largest cell of each span.
};

/// Returns the planes of the lower half, and their images.
std::vector<double> mirrored_planes(const std::vector<double>& planes, double margin) {
  const double length = planes.back();
  std::vector<double> all(planes.begin(), std::ranges::lower_bound(planes, length / 2 - margin));
  const size_t below = all.size();
  if (planes[below] < length / 2 + margin) all.push_back(length / 2);
  for (size_t i = below; i > 0; --i) all.push_back(length - planes[i - 1]);
  return all;
}

}  // namespace

std::vector<double> graded_planes(const Scene& scene, u32 axis, const std::vector<GridLine>& lines) {
  const auto grade = [&](bool is_mirrored) {
    AxisGrader grader(scene, axis, is_mirrored);
    grader.place_knots(lines);
    grader.find_sizes();
    return grader.planes("xyz"[axis]);
  };
  std::vector<double> planes = grade(false);
  if (scene.symmetry[axis] == Mirror::none) return planes;
  const double margin = tolerance * finest_cell(scene);
  std::vector<double> mirrored = mirrored_planes(planes, margin);
  const auto coincide = [&](double first, double second) { return std::abs(first - second) < margin; };
  return std::ranges::equal(planes, mirrored, coincide) ? mirrored : mirrored_planes(grade(true), margin);
}

}  // namespace weft::fdtd
