// Makers of materials from the figures that data sheets give at one frequency.
//
// No causal material has a constant loss, so each maker fits a passive one that is exact at `frequency`. The fits leave
// the time step as it is in vacuum. All makers throw `InputError` for a number that is out of range.
#pragma once

#include <complex>
#include <weft/fdtd/shapes.hpp>

namespace weft::fdtd {

/// A dielectric whose loss tangent stays within 3% over `band`, and from there to `frequency`. It has a conductivity
/// and as few Debye poles as that takes: none for a single frequency, and about one more for each factor of 5. The
/// default band is a decade around `frequency`.
///
/// Causality makes the permittivity fall as the frequency rises. If it would have to fall below 1, the tangent varies
/// by more, which `permittivity_at` shows.
Material material_with_loss_tangent(double permittivity, double loss_tangent, double frequency, Band band = {});

/// A material with the refractive index n + ik, where k is 0 or more. If n² - k² is 1 or more, it is the dielectric
/// above. Otherwise, as for a metal, it has one Drude pole, and `band` does not matter.
Material material_with_index(std::complex<double> index, double frequency, Band band = {});

/// A metal foil as a sheet. Its surface resistance is that which a wave meets on one side of the foil: 1 / σt while it
/// is thinner than the skin depth δ, and 1 / σδ once it is far thicker.
Material metal_foil(double conductivity, double thickness, double frequency);

/// The relative permittivity, with the conductivity and the poles. Loss makes its imaginary part positive.
/// It throws `InputError` for a material that has a tensor.
std::complex<double> permittivity_at(const Material& material, double frequency);

}  // namespace weft::fdtd
