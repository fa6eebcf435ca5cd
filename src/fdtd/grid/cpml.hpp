#pragma once

#include "fdtd/grid/yee_grid.hpp"
#include "fdtd/math/complex.hpp"

namespace weft::fdtd {

struct PmlFace {
  double index = 1;  ///< The mean refractive index on it.
  /// If waves can be trapped beside it, the frequency around which it must not feed them. Otherwise it is 0.
  double trapped_frequency = 0;
  /// If a Bloch vector leaves only evanescent waves there, the slowest one's rate of decay, in 1/m. Otherwise it is 0.
  double tail_decay = 0;
  bool has_resonant_surface = false;  ///< Whether a material with Drude or Lorentz poles ends within it.
};

using PmlFaces = std::array<std::array<PmlFace, 2>, 3>;

struct PmlDepth {
  size_t side;
  double depth;  ///< It is 0 at the PML's inner edge, and 1 at its outer wall.
};

/// Returns nothing for a node outside the PML.
std::optional<PmlDepth> pml_depth(const GridAxis& axis, size_t node, bool half);

struct PmlSettings {
  double shift = 0;  ///< The frequency α / 2πε₀ at the PML's inner edge, as in `Scene::pml_shift`.
  PmlFaces faces{};
  std::vector<PmlTerm> terms{};  ///< If there are none, the PML has the default profiles with that shift.
  PmlFormulation formulation = PmlFormulation::higher_order;
  double highest = 0;  ///< The sources' highest frequency.
};

/// Returns σ dt / 2ε₀ of the default profile. `courant` is that of the node's cell.
double default_pml_damping(double depth, double courant, double index);

/// Returns what the PML divides the derivative at a node by, at one frequency.
Complex pml_stretch(const YeeGrid& grid, u32 axis, size_t node, bool half, double frequency, double time_step,
                    const PmlSettings& pml);

/// Returns the coefficients of one field's derivatives at each position of each axis. They include the walls and the
/// PML. Those of a second term follow, in the same order.
std::vector<CpmlCoefficients> make_cpml_coefficients(const YeeGrid& grid, Field field, double time_step,
                                                     const PmlSettings& pml);

}  // namespace weft::fdtd
