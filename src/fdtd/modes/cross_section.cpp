#include "fdtd/modes/cross_section.hpp"

namespace weft::fdtd {

CrossSection::CrossSection(const YeeGrid& grid, const Box& given, const Subject& subject, bool may_lie_flat) {
  const Box open = grid.interior_part(given, subject);
  size_t flat_axes = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    if (given.min[a] != given.max[a]) continue;
    normal = a;
    ++flat_axes;
  }
  const bool lies_flat = may_lie_flat && flat_axes == 0 && grid.dimensions() == 2;
  if (flat_axes != 1 && !lies_flat) subject.refuse("needs a plane, which has no extent on exactly one axis");
  for (u32 c = 0; c < 6; ++c) components_[c] = lies_flat || grid.has(Component(c));
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    if (axis.is_flat() || a == normal) {
      lines_[a].fill({{0}, {0}, {1}});
      continue;
    }
    const auto nearest = [&](double coordinate) {
      return axis.is_mirrored() ? static_cast<std::ptrdiff_t>(axis.nearest_symmetric_plane(coordinate))
                                : axis.nearest_unbounded_plane(coordinate);
    };
    lay_out(axis, a, nearest(open.min[a]), nearest(open.max[a]));
    if (line(a, true).nodes.empty()) subject.refuse("is narrower than a cell on {}", "xyz"[a]);
  }
  if (edge_count() == 0) subject.refuse("is too small to hold a field: make its plane two or more cells wide");
  *this = moved_to(grid, grid.axes[normal].nearest_plane(open.min[normal]));
}

void CrossSection::lay_out(const GridAxis& axis, u32 a, std::ptrdiff_t low, std::ptrdiff_t high) {
  const auto cells = static_cast<std::ptrdiff_t>(axis.cells);
  const auto node_of = [&](std::ptrdiff_t i) {
    return static_cast<size_t>(axis.is_periodic() ? (i % cells + cells) % cells : i);
  };
  const auto is_magnetic = [&](std::ptrdiff_t i) { return axis.is_on_magnetic_wall(node_of(i), false); };
  const auto add = [&](std::ptrdiff_t i, bool half) {
    Line& to = lines_[a][half ? 1 : 0];
    to.nodes.push_back(node_of(i));
    to.coordinates.push_back(axis.plane_position(i, half));
    to.widths.push_back(axis.width(node_of(i), half) / (!half && is_magnetic(i) ? 2 : 1));
  };
  const bool spans_period = axis.is_periodic() && high - low == cells;
  const std::ptrdiff_t first = spans_period || is_magnetic(low) ? low : low + 1;
  const std::ptrdiff_t end = is_magnetic(high) ? high + 1 : high;
  for (std::ptrdiff_t i = first; i < end; ++i) add(i, false);
  for (std::ptrdiff_t i = low; i < high; ++i) {
    add(i, true);
    for (const std::ptrdiff_t side : {0, 1}) {
      const std::ptrdiff_t beside = spans_period && i + side == high ? low : i + side;
      if (beside >= first && beside < end)
        links_[a].push_back(
            {static_cast<size_t>(i - low), static_cast<size_t>(beside - first), side == 0 ? -1.0 : 1.0});
    }
  }
  box.min[a] = axis.plane_position(low);
  box.max[a] = axis.plane_position(high);
}

CrossSection CrossSection::moved_to(const YeeGrid& grid, size_t other) const {
  const GridAxis& axis = grid.axes[normal];
  CrossSection moved = *this;
  moved.plane = other;
  moved.box.min[normal] = moved.box.max[normal] = axis.position(other);
  moved.lines_[normal].fill({{std::min(other, axis.cells - 1)}, {axis.position(other)}, {1}});
  if (without_pml) moved.without_pml = std::make_shared<const CrossSection>(without_pml->moved_to(grid, other));
  return moved;
}

CrossSection CrossSection::through_pml(const YeeGrid& grid) const {
  CrossSection wide = *this;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (a == normal || axis.is_periodic()) continue;
    const size_t low = axis.nearest_plane(box.min[a]);
    const size_t high = axis.nearest_plane(box.max[a]);
    wide.lines_[a] = {};
    wide.links_[a].clear();
    wide.lay_out(axis, a, static_cast<std::ptrdiff_t>(low <= axis.pml[0] ? 0 : low),
                 static_cast<std::ptrdiff_t>(high + axis.pml[1] >= axis.cells ? axis.cells : high));
  }
  if (wide.edge_count() != edge_count()) wide.without_pml = std::make_shared<const CrossSection>(*this);
  return wide;
}

Index CrossSection::size_of(Component component) const {
  if (!has(component)) return {};
  return {line(0, component).nodes.size(), line(1, component).nodes.size(), line(2, component).nodes.size()};
}

size_t CrossSection::number_of(Component component, const Index& at) const {
  return at[0] + line(0, component).nodes.size() * (at[1] + line(1, component).nodes.size() * at[2]);
}

Node CrossSection::node_at(Component component, const Index& at) const {
  Node node{component, {}};
  for (u32 a = 0; a < 3; ++a) node.index[a] = line(a, component).nodes[at[a]];
  return node;
}

Point CrossSection::point_at(Component component, const Index& at) const {
  Point point;
  for (u32 a = 0; a < 3; ++a) point[a] = line(a, component).coordinates[at[a]];
  return point;
}

bool CrossSection::is_rim(const YeeGrid& grid, u32 a, bool is_high) const {
  const GridAxis& axis = grid.axes[a];
  const std::vector<size_t>& cells = line(a, true).nodes;
  if (a == normal || axis.is_flat()) return false;
  if (axis.is_periodic()) return cells.size() != axis.cells;
  return is_high ? cells.back() + 1 != axis.cells : cells.front() != 0;
}

double CrossSection::rim_share(const YeeGrid& grid, const ComplexVector& field) const {
  double most = 0;
  for_edges([&](u32 slot, const Index& at, size_t i) {
    const Index size = size_of(e(slot));
    for (u32 a = 0; a < 3; ++a) {
      if ((at[a] == 0 && is_rim(grid, a, false)) || (at[a] + 1 == size[a] && is_rim(grid, a, true)))
        most = std::max(most, std::abs(field[i]));
    }
  });
  return most == 0 ? 0 : most / largest_magnitude(field);
}

std::vector<double> CrossSection::areas() const {
  std::vector<double> all;
  for_edges([&](u32 slot, const Index& at, size_t) {
    all.push_back(line(0, e(slot)).widths[at[0]] * line(1, e(slot)).widths[at[1]] * line(2, e(slot)).widths[at[2]]);
  });
  return all;
}

}  // namespace weft::fdtd
