#pragma once

#include "fdtd/grid/yee_grid.hpp"

namespace weft::fdtd {

struct PmlSettings {
  double shift = 0;  ///< The frequency α / 2πε₀ at the PML's inner edge, as in `Scene::pml_shift`.
  std::array<std::array<double, 2>, 3> index{};  ///< The mean refractive index on each face.
  std::vector<PmlTerm> terms{};  ///< If there are none, the PML has the default profiles with that shift.
  PmlFormulation formulation = PmlFormulation::higher_order;
};

/// Returns the coefficients of one field's derivatives at each position of each axis. They include the walls and the
/// PML. Those of a second term follow, in the same order.
std::vector<CpmlCoefficients> make_cpml_coefficients(const YeeGrid& grid, Field field, double time_step,
                                                     const PmlSettings& pml);

}  // namespace weft::fdtd
