// What the solver asks about a material's tensor and its nonlinearity. A *crystal* is a material with a tensor, and it
// is *rotated* if that has elements off its diagonal.
#pragma once

#include <weft/fdtd/scene.hpp>

#include "fdtd/math/tensors.hpp"

namespace weft::fdtd {

/// A nonlinearity may lower dD/dE to this share of the permittivity. The time step allows for that, and a run ends with
/// an error beyond it.
inline constexpr double least_slope_share = 0.5;

/// Returns a material's permittivity as an exactly symmetric tensor. Elements that are only the rounding of a rotation
/// become zero.
Tensor tensor_of(const Material& material);

inline bool is_rotated(const Material& material) {
  return material.permittivity_tensor && off_diagonal_of(tensor_of(material)) != Point{};
}

/// Returns whether a crystal needs couplings. In a 3D PML, so does one with three different values on its diagonal.
inline bool has_couplings(const Material& material, size_t dimensions) {
  const std::optional<Tensor>& t = material.permittivity_tensor;
  return t && (is_rotated(material) ||
               (dimensions == 3 && (*t)[0][0] != (*t)[1][1] && (*t)[1][1] != (*t)[2][2] && (*t)[2][2] != (*t)[0][0]));
}

inline bool is_nonlinear(const Material& material) { return material.chi2 != 0 || material.chi3 != 0; }

/// Returns the least share of its permittivity that a material's nonlinearity may leave.
inline double slope_share(const Material& material) {
  return material.chi2 != 0 || material.chi3 < 0 ? least_slope_share : 1;
}

/// Returns whether an edge's permittivity and conductivity leave out some of what a material does there.
inline bool has_own_response(const Material& material) {
  return !material.poles.empty() || is_nonlinear(material) || is_rotated(material);
}

/// These return the bounds on what a wave of any polarisation meets.
double least_permittivity(const Material& material);
double greatest_permittivity(const Material& material);

/// These return whether the background, a shape or a reference shape has such a material.
bool has_crystal_couplings(const Scene& scene);
bool is_nonlinear(const Scene& scene);

/// Refuses tensors and nonlinearities that are out of range, or that the rest of the scene rules out.
void check_crystals(const Scene& scene);

}  // namespace weft::fdtd
