// When a material counts as a conductor. That depends on its skin depth, at a wavelength of 20 cells.
#pragma once

#include <weft/fdtd/space.hpp>

namespace weft::fdtd {

/// Returns the conductivity of a *good conductor*, whose skin depth is half a cell.
constexpr double good_conductivity(double cell) { return 25 / (vacuum_impedance * cell); }

/// Returns the conductivity of a *metal*, whose skin depth is a twentieth of a cell. Only those can be conformal, as
/// that scheme lets no field into a conductor.
constexpr double metal_conductivity(double cell) { return 100 * good_conductivity(cell); }

}  // namespace weft::fdtd
