#pragma once

#include "fdtd/grid/yee_grid.hpp"

namespace weft::fdtd {

/// A structure that conforms takes this share of the plain scheme's time step. With a longer step, more small faces
/// must be enlarged. The first is for curved conductors and slanting wires, and the second for wires along an axis.
inline constexpr double curved_step_share = 0.71;
inline constexpr double straight_step_share = 0.81;

/// The faces beside a slanting wire carry its magnetic field, so they must not be enlarged. This returns the share at
/// which a cubic cell's face can have two edges with this factor on their permittivity.
inline double staircase_step_share(double factor) { return std::sqrt(1.5 / (1 / factor + 1)); }

/// Above this share of the Courant limit, faces that nothing cuts would have to be enlarged too.
inline constexpr double max_conforming_share = 0.85;

/// Returns the greatest Courant number at which the plain scheme is stable in all of a scene's materials. The least
/// of `wire_factors` multiplies their permittivity, and the greatest divides their permeability.
double courant_limit(const Scene& scene, const YeeGrid& grid, Interval wire_factors = {1, 1});

/// Returns the least factor on a face's permeability that is stable at `step_share` of the Courant limit. `lengths` has
/// what the permittivity of each of `YeeGrid::edges_around` is divided by.
double least_stable_area(const YeeGrid& grid, const Node& face, const std::array<double, 4>& lengths,
                         double step_share);

}  // namespace weft::fdtd
