// Plane waves in a medium with no loss, which far fields need as their background.
#pragma once

#include <cmath>

#include "fdtd/crystals.hpp"
#include "fdtd/subject.hpp"

namespace weft::fdtd {

inline bool is_lossless(const Material& material) {
  return material.conductivity == 0 && material.magnetic_conductivity == 0 && material.poles.empty();
}

inline void require_lossless(const Material& background, const Subject& subject) {
  if (!is_lossless(background)) subject.refuse("needs a background with no conductivity and no poles");
  if (background.permittivity_tensor || is_nonlinear(background))
    subject.refuse("needs a background that is linear, and has one number for its permittivity");
}

/// The refractive index and the wave impedance below hold only for a material with no loss.
inline double refractive_index(const Material& material) {
  return std::sqrt(material.permittivity * material.permeability);
}
inline double wave_impedance(const Material& material) {
  return vacuum_impedance * std::sqrt(material.permeability / material.permittivity);
}

}  // namespace weft::fdtd
