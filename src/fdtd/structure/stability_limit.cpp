// Yee's scheme is stable under the Courant condition (Taflove and Hagness, Computational Electrodynamics, 3rd edition,
// chapter 4):
//
//   c dt ≤ √(ε μ / Σ 1/Δ²)
//
// where the sum is over the smallest cells Δ of the axes, and ε and μ are the least relative permittivity and
// permeability in the scene. For a crystal that is the least eigenvalue. The Courant number is c dt over the smallest
// Δ.
//
// Conformal conductors and wires divide the permittivity of an edge by l, and multiply the permeability of a face by a.
// The scheme is then stable if, in each cell, the eigenvalues of curl curl are at most 4 Σ 1/Δ² / k², where k is the
// share of the Courant limit. By the Cauchy-Schwarz inequality they are at most the greatest of
//
//   2 (R_xy / Δy + R_xz / Δz)      with      R = Σ (l / Δ⊥) / a
//
// and its like for y and z. R belongs to a face. Its sum is over the four edges, and Δ⊥ is the side across each. So a
// face whose R would be too great gets a larger a. That holds for any cut, and moves a curved wall by about 0.02 cells.
#include "fdtd/structure/stability_limit.hpp"

#include "fdtd/crystals.hpp"
#include "fdtd/shape_outline.hpp"

namespace weft::fdtd {
namespace {

/// Returns the bound on the eigenvalues for a cell that nothing cuts, from the inverses of its sides.
double plain_bound(const Point& inverse) {
  double bound = 0;
  for (u32 a = 0; a < 3; ++a) {
    const double v = inverse[(a + 1) % 3];
    const double w = inverse[(a + 2) % 3];
    bound = std::max(bound, 4 * ((inverse[a] + v) * v + (inverse[a] + w) * w));
  }
  return bound;
}

}  // namespace

/// A node at an interface can have the least permittivity of one material and the least permeability of another, so the
/// two minima are taken separately.
double courant_limit(const Scene& scene, const YeeGrid& grid, Interval wire_factors) {
  double permittivity = least_permittivity(scene.background) * slope_share(scene.background);
  double permeability = scene.background.permeability;
  for (const std::vector<Shape>* shapes : {&scene.shapes, &scene.reference_shapes}) {
    for (const Shape& shape : *shapes) {
      const Map* map = std::get_if<Map>(&shape.geometry);
      const auto least = [&](Array<float> Map::* array, double otherwise) -> double {
        return map == nullptr || (map->*array).values.empty() ? otherwise : std::ranges::min((map->*array).values);
      };
      for (const Material& material : materials_of(shape)) {
        if (material.surface_resistance) continue;
        if (material.conductivity != infinity || map != nullptr)
          permittivity =
              std::min(permittivity, least(&Map::permittivity, least_permittivity(material)) * slope_share(material));
        permeability = std::min(permeability, least(&Map::permeability, material.permeability));
      }
    }
  }
  permittivity *= wire_factors.from;
  permeability /= wire_factors.to;
  double sum = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) sum += squared(grid.smallest_cell() / grid.axes[a].smallest_width());
  return std::sqrt(permittivity * permeability / sum);
}

double least_stable_area(const YeeGrid& grid, const Node& face, const std::array<double, 4>& lengths,
                         double step_share) {
  const u32 normal = axis_of(face.component);
  Point inverse{};
  double allowed = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const double before = a == normal ? axis.width_around(axis.coordinate_of(real(face.index[a]) - 0.5)) : infinity;
    inverse[a] = 1 / std::min(axis.width(face.index[a], true), before);
    allowed += 4 / squared(axis.smallest_width() * step_share);
  }
  const double across_first = inverse[(normal + 2) % 3];
  const double across_second = inverse[(normal + 1) % 3];
  const double mean_length = ((lengths[0] + lengths[1]) * across_first + (lengths[2] + lengths[3]) * across_second) /
                             (2 * (across_first + across_second));
  return mean_length * plain_bound(inverse) / allowed;
}

}  // namespace weft::fdtd
