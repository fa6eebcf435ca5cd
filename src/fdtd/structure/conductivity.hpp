// When a material counts as a conductor. That depends on its skin depth, at a wavelength of 20 cells.
#pragma once

#include <weft/fdtd/space.hpp>

namespace weft::fdtd {

/// Returns the conductivity of a *good conductor*, whose skin depth is half a cell.
constexpr double good_conductivity(double cell) { return 25 / (vacuum_impedance * cell); }

}  // namespace weft::fdtd
