// A thin wire of any radius, by changing the medium that touches it.
//
// On a square grid, a line of charge q has the potential (q / 2πε) ln(r / r₀) far away, with r₀ = cell exp(-γ) / √8, so
// a bare row of edges is a wire of radius r₀. Of that potential, q / 4ε lies across the four edges that leave the wire.
// With ε times m there, the radius is a, where
//
//   1 / m = 1 + (2 / π) ln(r₀ / a)
//
// The permeability around the wire is divided by m, so that the inductance follows and waves keep their speed.
#include "fdtd/structure/wire_radius.hpp"

#include <numeric>

#include "fdtd/structure/thin_shapes.hpp"

namespace weft::fdtd {

double wire_factor(const YeeGrid& grid, const Shape& shape, const Subject& subject) {
  const Wire& wire = std::get<Wire>(shape.geometry);
  if (wire.radius == 0) return 1;
  std::vector<double> cells_across;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    if (plane_of(axis, shape, wire.from[a]) == plane_of(axis, shape, wire.to[a]))
      cells_across.push_back(axis.width_around(wire.from[a]));
  }
  if (cells_across.size() != 2 || std::abs(cells_across[0] / cells_across[1] - 1) > 0.01)
    subject.refuse("has a radius, so it must run along an axis (z in 2D), through cells that are square across it");
  const double cell = std::midpoint(cells_across[0], cells_across[1]);
  if (wire.radius > cell / 2)
    subject.refuse("has the radius {:g} m, over half a cell; use a cylinder for that", wire.radius);
  const double bare_radius = cell * std::exp(-std::numbers::egamma) / std::sqrt(8.0);
  return 1 / (1 + 2 / std::numbers::pi * std::log(bare_radius / wire.radius));
}

double factor_near_wires(const YeeGrid& grid, const ObjectList& objects, const Node& node) {
  const Point at = grid.position(node);
  for (const GeometricObject* object : objects) {
    if (object->wire_factor == 1) continue;
    const Box& run = object->solid->bounds;
    bool is_beside = true;
    double cells_away = 0;
    for (u32 a = 0; a < grid.dimensions(); ++a) {
      const GridAxis& axis = grid.axes[a];
      if (object->thin->plane[a]) {
        const double apart = at[a] - run.min[a];
        cells_away +=
            std::abs(axis.is_periodic() ? std::remainder(apart, axis.length) : apart) / axis.width_around(at[a]);
      } else {
        const double along = axis.fold(at[a]);
        is_beside = is_beside && axis_of(node.component) != a && along > run.min[a] - 2 * axis.margin() &&
                    along < run.max[a] + 2 * axis.margin();
      }
    }
    if (is_beside && std::abs(cells_away - 0.5) < 0.25)
      return is_electric(node.component) ? object->wire_factor : 1 / object->wire_factor;
  }
  return 1;
}

}  // namespace weft::fdtd
