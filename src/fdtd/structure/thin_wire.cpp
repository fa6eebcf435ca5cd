// A thin wire gets its radius and its length by a change to the medium that touches it.
//
// On a grid with the sides u and v, a line of charge q has the potential (q / 2πε) ln(r / r₀) far away, with
// r₀ = exp(-γ) √(u² + v²) / 4, so a bare row of edges is a wire of radius r₀. Of that potential, q V / ε lies across an
// edge of length u that leaves the wire, where V = (u / πv) atan(v / u). With ε times m there, the radius is a, where
//
//   1 / m = 1 + ln(r₀ / a) / 2πV
//
// The permeability around the wire is divided by m, so that the inductance follows and waves keep their speed. A
// slanting wire needs different factors for the two, which staircase_radius.cpp derives.
//
// Each vertex holds the charge of one cell's length of wire. The last one should hold that of only the half cell before
// it, and of whatever the true end lies beyond it, but it has one more edge than the others. Left so, a wire acts 0.4
// cells too long at each end. So the edges there are scaled to hold the right charge.
#include "fdtd/structure/thin_wire.hpp"

#include "fdtd/structure/thin_shapes.hpp"

namespace weft::fdtd {
namespace {

/// A vertex has four edges that leave the wire, and the last has five.
constexpr double tip_edge_share = 0.8;

/// The faces around a tip must be enlarged by about the inverse of its factor, so that is bounded.
constexpr double min_tip_factor = 0.08;

/// Cells count as square within this, and then have one factor for all their edges.
constexpr double squareness = 0.01;

/// Charge crowds toward the end of a true wire, within less than a cell. This returns the length of wire, in cells,
/// that holds as much. It was fitted to NEC-2's dipoles, with radii of 0.004 to 0.25 cells.
double tip_excess(double radius) { return 0.08 + 0.5 * std::sqrt(radius == 0 ? 0.2 : radius); }

double radial_factor(double radius, double length, double across, double bare_radius) {
  const double aspect = across / length;
  return 1 / (1 + aspect / (2 * std::atan(aspect)) * std::log(bare_radius / radius));
}

/// Returns how many cells a node lies outside a box on each axis, with a sign.
Point cells_outside(const YeeGrid& grid, const Point& at, const Box& box) {
  Point cells{};
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const double low = axis.plane_number(box.min[a]);
    const double half = (axis.plane_number(box.max[a]) - low) / 2;
    // A wire that reaches the PML runs on through it.
    double apart = axis.plane_number(half > 0 && !axis.is_periodic() ? axis.fold(at[a]) : at[a]) - low - half;
    if (axis.wraps || (axis.is_periodic() && half == 0)) apart = std::remainder(apart, real(axis.cells));
    cells[a] = std::copysign(std::max(std::abs(apart) - half, 0.0), apart);
  }
  return cells;
}

/// Returns the axis on which a node lies half a cell from a box, if it lies within the box on the others.
std::optional<u32> touching_axis(const Point& cells) {
  const Point sizes{std::abs(cells[0]), std::abs(cells[1]), std::abs(cells[2])};
  if (std::abs(sizes[0] + sizes[1] + sizes[2] - 0.5) > 0.25) return {};
  return static_cast<u32>(std::ranges::max_element(sizes) - sizes.begin());
}

std::optional<double> factor_beside(const YeeGrid& grid, const GeometricObject& run, const Node& node) {
  const ThinWire& wire = *run.wire;
  const Point at = grid.position(node);
  Point cells = cells_outside(grid, at, run.solid->bounds);
  for (const Box& gap : wire.gaps) {
    if (const Point beside = cells_outside(grid, at, gap); touching_axis(beside) && touching_axis(beside) != wire.axis)
      cells = beside;
  }
  const std::optional<u32> side = touching_axis(cells);
  if (!side) return {};
  const bool is_edge = is_electric(node.component);
  double factor = is_edge ? run.staircase.permittivity : run.staircase.permeability;
  if (wire.axis && *side != *wire.axis) {
    const double radial = wire.radial[*side][cells[*side] > 0 ? 1 : 0];
    factor = is_edge ? radial : 1 / radial;
  }
  for (const WireTip& tip : wire.tips) {
    if (!is_edge || !touching_axis(cells_outside(grid, at, {tip.vertex, tip.vertex}))) continue;
    if (side == wire.axis) factor = std::midpoint(wire.radial_range().from, wire.radial_range().to);
    factor *= tip.factor;
  }
  return factor == 1 ? std::nullopt : std::optional(factor);
}

}  // namespace

ThinWire::ThinWire(const YeeGrid& grid, const Shape& shape, const Wire& given, const Subject& subject) : line(given) {
  std::vector<u32> across;
  double narrowest = infinity;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& along = grid.axes[a];
    vertices[0][a] = along.plane_position(plane_of(along, shape, line.from[a]));
    vertices[1][a] = along.plane_position(plane_of(along, shape, line.to[a]));
    if (vertices[0][a] != vertices[1][a]) continue;
    across.push_back(a);
    narrowest = std::min(narrowest, along.width_around(vertices[0][a]));
  }
  if (across.size() == 2) axis = 3 - across[0] - across[1];
  if (line.radius == 0) return;
  if (!axis && grid.dimensions() == 2)
    subject.refuse("has a radius, so in 2D it must run along z, with both ends at one point");
  if (!axis) {
    Box bounds{vertices[0], vertices[0]};
    expand(bounds, vertices[1]);
    narrowest = cell_within(grid, bounds);
  }
  if (line.radius > narrowest / 2 * (1 + squareness))
    subject.refuse("has the radius {:g} m, over half a cell of {:g} m; use a cylinder for that, or larger cells",
                   line.radius, narrowest);
  if (!axis) return;

  const auto width = [&](u32 a, double cells) {
    return grid.axes[a].width_around(grid.axes[a].shifted(vertices[0][a], cells));
  };
  const double u = width(across[0], 0);
  const double v = width(across[1], 0);
  const bool is_square = !grid.is_graded() && std::abs(u / v - 1) <= squareness;
  const double cell = is_square ? std::midpoint(u, v) : std::hypot(u, v) / std::numbers::sqrt2;
  const double bare_radius = cell * std::exp(-std::numbers::egamma) / std::sqrt(8.0);
  for (const u32 a : across) {
    for (size_t side = 0; side < 2; ++side) {
      const double sideways = a == across[0] ? v : u;
      radial[a][side] =
          radial_factor(line.radius, is_square ? sideways : width(a, real(side) - 0.5), sideways, bare_radius);
    }
  }
  radial[*axis] = radial[across[0]];
}

Interval ThinWire::radial_range() const {
  Interval range{infinity, 0};
  for (const auto& [down, up] : radial) range = {std::min({range.from, down, up}), std::max({range.to, down, up})};
  return range;
}

double ThinWire::share_of_cell(const YeeGrid& grid, const GeometricObject& run) const {
  double share = std::numbers::pi * squared(line.radius);
  for (u32 a = 0; a < 3; ++a) {
    if (run.thin->plane[a]) share /= grid.axes[a].width(*run.thin->plane[a], false);
  }
  const Point along = vertices[1] - vertices[0];
  return axis ? share : share * (std::abs(along[0]) + std::abs(along[1]) + std::abs(along[2])) / norm(along);
}

WireTip ThinWire::tip_at(const YeeGrid& grid, size_t end) const {
  const Point outward = (1 / norm(vertices[1] - vertices[0])) * (vertices[end] - vertices[1 - end]);
  double vertices_per_length = 0;
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& along = grid.axes[a];
    vertices_per_length += std::abs(outward[a]) / along.width_around(vertices[end][a]);
  }
  const double beyond = dot((end == 0 ? line.from : line.to) - vertices[end], outward);
  return {vertices[end], std::max(tip_edge_share * (0.5 + tip_excess(line.radius * vertices_per_length) +
                                                    beyond * vertices_per_length),
                                  min_tip_factor)};
}

double factor_near_wires(const YeeGrid& grid, const ObjectList& objects, const Node& node) {
  for (const GeometricObject* object : objects) {
    if (object->wire == nullptr) continue;
    if (const std::optional<double> factor = factor_beside(grid, *object, node)) return *factor;
  }
  return 1;
}

}  // namespace weft::fdtd
