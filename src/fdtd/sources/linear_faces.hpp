// A plane wave's incident field comes from a linear 1D grid with one polarisation. So its faces, and the layers outside
// them, must not be nonlinear or turn that polarisation.
#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

inline bool changes_plane_wave(const Structure& structure, u32 material, u32 polarization) {
  const std::optional<Crystal>& crystal = structure.crystals[material];
  return is_nonlinear(structure.materials[material]) ||
         (crystal && couples_axis(off_diagonal_of(crystal->inverse), polarization));
}

inline bool may_change_plane_wave(const Structure& structure, u32 polarization) {
  for (u32 material = 0; material < structure.materials.size(); ++material) {
    if (changes_plane_wave(structure, material, polarization)) return true;
  }
  return false;
}

/// `where` completes the sentence "the source ...".
inline void require_plain_for_wave(const Structure& structure, const EffectiveMedium& medium, u32 polarization,
                                   const Subject& source, std::string_view where) {
  for (const auto& [number, weight] : medium.weights) {
    if (weight == 0 || !changes_plane_wave(structure, number, polarization)) continue;
    source.refuse("{} a {}, which would change the incident wave. Keep that inside the box, or use a sheet of current",
                  where, is_nonlinear(structure.materials[number]) ? "nonlinear material" : "rotated crystal");
  }
}

}  // namespace weft::fdtd
