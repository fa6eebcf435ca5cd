// Round conductors that are about as thin as a cell.
//
// The current in a wire of radius a is a sum of the modes J₀(j_k r / a), where j_k are the zeros of J₀. Each adds
//
//   (4σ / j_k²) / (1 - iω μ σ a² / j_k²)
//
// to the wire's mean conductivity, which is a Drude pole. That gives its resistance and its inner inductance at every
// frequency. Neighbouring modes share one pole, and those that are too fast for the grid become a plain conductivity.
#include "fdtd/structure/thin_rods.hpp"

#include "fdtd/structure/conductivity.hpp"
#include "fdtd/structure/thin_shapes.hpp"

namespace weft::fdtd {
namespace {

/// The vertices nearest to a line lie within this many cells of it, so a thicker rod holds a chain of edges.
constexpr double chain_radius = 0.87;

/// Each pole takes modes up to this many times its first. The resistance is then within 3% of the exact one.
constexpr double modes_ratio = 2;
constexpr size_t max_skin_poles = 16;

/// Returns the sum of 4 / j_k² from a mode on. From the second on, j_k is close to (k - ¼) π.
double share_from_mode(double first) {
  constexpr double first_zero = 2.404826;
  return first == 1 ? 1 : first == 2 ? 1 - 4 / squared(first_zero) : 4 / (squared(std::numbers::pi) * (first - 0.75));
}

}  // namespace

RodModel rod_model(const YeeGrid& grid, const Shape& shape, const Cylinder& rod) {
  const Point along = rod.to - rod.from;
  Interval cells{infinity, 0};
  Point off_line{};
  size_t axes_along = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const std::ptrdiff_t plane = plane_of(axis, shape, rod.from[a]);
    const bool stays = plane == plane_of(axis, shape, rod.to[a]);
    axes_along += stays ? 0 : 1;
    if (norm(along) > 0 && std::abs(along[a]) == norm(along)) continue;
    const double width =
        stays ? axis.width_around(axis.plane_position(plane))
              : axis.largest_width_in({std::min(rod.from[a], rod.to[a]), std::max(rod.from[a], rod.to[a])});
    cells = {std::min(cells.from, width), std::max(cells.to, width)};
    off_line[a] = along[a] == 0 ? rod.from[a] - axis.plane_position(plane) : infinity;
  }
  const bool is_rod = grid.dimensions() == 3 ? axes_along > 0 && norm(along) > rod.radius : axes_along == 0;
  if (!is_rod || rod.inner_radius != 0 || rod.radius >= chain_radius * cells.to) return RodModel::solid;
  if (rod.radius <= cells.from / 2) return RodModel::wire;
  return norm(off_line) < 0.9 * rod.radius ? RodModel::solid : RodModel::cored;
}

/// `Solid::thickness` is √2 times a rod's radius.
bool holds_chain(const YeeGrid& grid, const Solid& solid) {
  return solid.thickness >= std::numbers::sqrt2 * chain_radius * cell_within(grid, solid.bounds);
}

Material with_skin_effect(const Material& metal, double radius, double share, double cell) {
  const double inductance = vacuum_permeability * metal.permeability * squared(radius) / 4;
  Material wire{.name = metal.name, .permittivity = metal.permittivity, .conductivity = metal.conductivity};
  for (double first = 1; wire.poles.size() < max_skin_poles; first *= modes_ratio) {
    const double next = first * modes_ratio;
    const double rest = metal.conductivity * share_from_mode(next);
    const double stiffness = (next - first) / inductance;
    const double rate = stiffness / (wire.conductivity - rest);
    // What is left must still count as a conductor, so that ports find the wire.
    if (rate > speed_of_light / cell || rest * share < 2 * good_conductivity(cell)) break;
    wire.poles.emplace_back(Drude{std::sqrt(stiffness / vacuum_permittivity) / two_pi, rate / two_pi});
    wire.conductivity = rest;
  }
  return wire;
}

}  // namespace weft::fdtd
