#include "fdtd/grid/grid_axis.hpp"

#include <ranges>

#include "base/contract.hpp"

namespace weft::fdtd {

GridAxis::GridAxis(double domain_length, size_t equal_cells)
    : cells(equal_cells), length(domain_length), smallest_(domain_length / real(equal_cells)), largest_(smallest_) {}

GridAxis::GridAxis(std::vector<double> planes) : GridAxis(planes.back(), planes.size() - 1) {
  WEFT_EXPECTS(planes.size() > 1 && planes.front() == 0 && std::ranges::is_sorted(planes));
  const auto is_even = [&](size_t i) { return std::abs(planes[i] - position(i)) < margin() / 4; };
  if (std::ranges::all_of(std::views::iota(size_t{0}, cells), is_even)) return;
  for (size_t i = 0; i < cells; ++i) {
    smallest_ = std::min(smallest_, planes[i + 1] - planes[i]);
    largest_ = std::max(largest_, planes[i + 1] - planes[i]);
  }
  planes_ = std::make_shared<const std::vector<double>>(std::move(planes));
}

double GridAxis::cells_from_origin(double coordinate) const {
  if (!std::isfinite(coordinate)) return coordinate;
  const std::vector<double>& planes = *planes_;
  const double periods = is_periodic() ? std::floor(coordinate / length) : 0;
  coordinate -= periods * length;
  const auto next = std::upper_bound(planes.begin() + 1, planes.end() - 1, coordinate);
  return periods * real(planes.size() - 1) + real(next - 1 - planes.begin()) +
         (coordinate - next[-1]) / (next[0] - next[-1]);
}

double GridAxis::coordinate_after(double count) const {
  if (!std::isfinite(count)) return count;
  const std::vector<double>& planes = *planes_;
  const double inside = real(planes.size() - 1);
  const double periods = is_periodic() ? std::floor(count / inside) : 0;
  count -= periods * inside;
  const auto cell = static_cast<size_t>(std::clamp(count, 0.0, inside - 1));
  return periods * length + std::lerp(planes[cell], planes[cell + 1], count - real(cell));
}

double GridAxis::largest_width_in(Interval span) const {
  if (!is_graded() || wraps_around(span)) return largest_;
  const size_t first = nearest_plane(shifted(span.from, 4 * tolerance - 0.5));
  const size_t end = std::max(nearest_plane(shifted(span.to, 0.5)), first + 1);
  double widest = 0;
  for (size_t cell = first; cell < end; ++cell) widest = std::max(widest, width(cell, true));
  return widest;
}

bool GridAxis::is_updated(size_t node, bool half) const {
  if (half || is_periodic()) return node < cells;
  return (node > 0 && node < cells) || is_on_magnetic_wall(node, half);
}

bool GridAxis::is_on_magnetic_wall(size_t node, bool half) const {
  return !half && ((node == 0 && ends[0] == Boundary::pmc) || (node == cells && ends[1] == Boundary::pmc));
}

size_t GridAxis::nearest_plane(double coordinate) const {
  if (is_flat()) return 0;
  return static_cast<size_t>(std::clamp(std::ceil(plane_number(coordinate) - 0.5 - tolerance), 0.0, real(cells)));
}

size_t GridAxis::nearest_symmetric_plane(double coordinate) const {
  return is_mirrored() && coordinate > length / 2 ? cells - nearest_plane(length - coordinate)
                                                  : nearest_plane(coordinate);
}

std::ptrdiff_t GridAxis::nearest_unbounded_plane(double coordinate) const {
  if (!wraps) return static_cast<std::ptrdiff_t>(nearest_plane(coordinate));
  constexpr double farthest = 1e15;
  return static_cast<std::ptrdiff_t>(
      std::clamp(std::ceil(plane_number(coordinate) - 0.5 - tolerance), -farthest, farthest));
}

bool GridAxis::wraps_around(Interval span) const {
  if (!wraps || span.from == -infinity || span.to == infinity) return false;
  const bool covers = span.from <= margin() && span.to >= length - margin();
  return !covers && (span.from < -margin() || span.to > length + margin());
}

Interpolation GridAxis::interpolation_at(double coordinate, bool half) const {
  if (is_flat()) return {{0, 0}, {1, 0}};
  if (wraps_around({coordinate, coordinate})) coordinate -= std::floor(coordinate / length) * length;
  const double at = std::clamp(plane_number(coordinate), 0.0, real(cells)) - (half ? 0.5 : 0);
  const double below = std::floor(at + tolerance);
  double past = at - below < tolerance ? 0 : at - below;
  if (is_graded() && half && past != 0)
    past = (coordinate_of(at + 0.5) - coordinate_of(below + 0.5)) / width_around(coordinate_of(below + 1));
  Interpolation interpolation{{}, {1 - past, past}};
  const auto count = static_cast<std::ptrdiff_t>(cells);
  for (size_t side = 0; side < 2; ++side) {
    std::ptrdiff_t node = static_cast<std::ptrdiff_t>(below) + static_cast<std::ptrdiff_t>(side);
    if (is_periodic()) {
      node = (node + count) % count;
    } else if (half && (node < 0 || node >= count)) {
      if (ends[node < 0 ? 0 : 1] == Boundary::pmc) interpolation.weight[side] *= -1;
      node = node < 0 ? 0 : count - 1;
    } else if (!is_updated(static_cast<size_t>(node), half)) {
      interpolation.weight[side] = 0;
      node = 0;
    }
    interpolation.node[side] = static_cast<size_t>(node);
  }
  return interpolation;
}

size_t GridAxis::image_of(size_t node, bool half) const {
  WEFT_EXPECTS(node + (half ? 1 : 0) <= cells);
  if (half) return cells - 1 - node;
  return is_periodic() && node == 0 ? 0 : cells - node;
}

SteppedNode GridAxis::stepped_as(size_t node, bool half) const {
  if (!is_mirrored()) return {node, 1};
  if (half && node >= cells) return {0, 0};
  const size_t image = image_of(node, half);
  if (image == node) return {node, std::max(parity(half), 0.0)};
  return node < image ? SteppedNode{node, 1} : SteppedNode{image, parity(half)};
}

double GridAxis::multiplicity(size_t node, bool half) const {
  const SteppedNode stepped = stepped_as(node, half);
  if (stepped.node != node || stepped.sign == 0) return 0;
  return is_mirrored() && image_of(node, half) != node ? 2 : 1;
}

double GridAxis::mirror_factor(size_t node, bool half) const {
  if (!is_mirrored()) return 1;
  const double count = multiplicity(node, half);
  return count == 0 ? 0 : 2 / count;
}

Interpolation GridAxis::stepped_interpolation_at(double coordinate, bool half) const {
  Interpolation at = interpolation_at(coordinate, half);
  if (!is_mirrored()) return at;
  for (size_t side = 0; side < 2; ++side) {
    const SteppedNode stepped = stepped_as(at.node[side], half);
    at.node[side] = stepped.node;
    at.weight[side] *= stepped.sign;
  }
  return at.node[0] <= at.node[1] ? at : Interpolation{{at.node[1], at.node[0]}, {at.weight[1], at.weight[0]}};
}

double GridAxis::fold(double coordinate) const {
  if (is_flat()) return 0;
  if (is_periodic()) coordinate -= std::floor(coordinate / length) * length;
  return std::clamp(coordinate, margin(), length - margin());
}

std::array<Interval, 2> GridAxis::fold_cell(double center) const {
  if (is_flat()) return {};
  const Interval middles{shifted(0, 0.5), shifted(length, -0.5)};
  if (is_periodic() && center < middles.from / 2) return {{{middles.to, length}, {0, middles.from}}};
  return {{{std::clamp(shifted(center, -0.5), 0.0, middles.to), std::clamp(shifted(center, 0.5), middles.from, length)},
           {}}};
}

std::array<std::optional<Interval>, 2> GridAxis::fold_span(Interval span) const {
  if (!is_periodic() || span.from >= 0) return {fold_bounds(span), std::nullopt};
  return {fold_bounds({0, span.to}), fold_bounds({span.from + length, length})};
}

Interval GridAxis::fold_bounds(Interval span) const {
  if (is_flat()) return {};
  if (is_periodic() && span.from < 0) return {margin(), length - margin()};
  return {std::clamp(span.from, margin(), shifted(length, -0.5)),
          std::clamp(span.to, shifted(0, 0.5), length - margin())};
}

}  // namespace weft::fdtd
