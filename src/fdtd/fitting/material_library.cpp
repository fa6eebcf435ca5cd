// Published formulas for common materials. Wavelengths are in µm here, and energies in eV, as in the sources.
#include <weft/fdtd/material_fit.hpp>
#include <weft/fdtd/materials.hpp>

#include "base/fail.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

using PermittivityFormula = std::function<std::complex<double>(double)>;

constexpr double hertz_per_ev = 2.417989242e14;

double frequency_of_um(double wavelength) { return 1e6 * speed_of_light / wavelength; }
Band um_range(double shortest, double longest) { return {frequency_of_um(longest), frequency_of_um(shortest)}; }

PermittivityFormula formula_of(const Material& material) {
  return [material](double frequency) { return permittivity_at(material, frequency); };
}

/// n² = constant + Σ B λ² / (λ² - L²), with B and L in each term.
PermittivityFormula sellmeier(double constant, std::initializer_list<std::array<double, 2>> terms) {
  Material material{.permittivity = constant};
  for (const auto& [strength, wavelength] : terms)
    material.poles.emplace_back(Lorentz{strength, frequency_of_um(wavelength), 0});
  return formula_of(material);
}

/// ε = 1 + Σ f ωp² / (ω₀² - ω² - i ω Γ), with f, Γ and ω₀ in each term. That of the free electrons has no ω₀.
PermittivityFormula lorentz_drude(double plasma, std::initializer_list<std::array<double, 3>> terms) {
  Material material;
  for (const auto& [f, damping, resonance] : terms) {
    if (resonance == 0) {
      material.poles.emplace_back(Drude{std::sqrt(f) * plasma * hertz_per_ev, damping * hertz_per_ev});
    } else {
      material.poles.emplace_back(
          Lorentz{f * squared(plasma / resonance), resonance * hertz_per_ev, damping * hertz_per_ev});
    }
  }
  return formula_of(material);
}

/// Li's formula at 293 K is n² = 11.6517 + 1.0300 / λ².
std::complex<double> silicon_permittivity(double frequency) {
  return 11.6517 + 1.0300 * squared(frequency / frequency_of_um(1));
}

std::vector<LibraryMaterial> published_materials() {
  constexpr std::string_view dodge = "Malitson and Dodge, J. Opt. Soc. Am. 62, 1405 (1972)";
  constexpr std::string_view zelmon = "Zelmon, Small and Jundt, J. Opt. Soc. Am. B 14, 3319 (1997)";
  constexpr std::string_view rakic = "Rakić, Djurišić, Elazar and Majewski, Appl. Opt. 37, 5271 (1998)";
  using std::sqrt;
  // clang-format off
  return {
    {"silica", "Malitson, J. Opt. Soc. Am. 55, 1205 (1965)", um_range(0.21, 3.71),
     sellmeier(1, {{0.6961663, 0.0684043}, {0.4079426, 0.1162414}, {0.8974794, 9.896161}})},
    {"silicon", "Li, J. Phys. Chem. Ref. Data 9, 561 (1980)", um_range(1.2, 14), silicon_permittivity},
    {"silicon_nitride", "Luke, Okawachi, Lamont, Gaeta and Lipson, Opt. Lett. 40, 4823 (2015)", um_range(0.31, 5.504),
     sellmeier(1, {{3.0249, 0.1353406}, {40314, 1239.842}})},
    {"sapphire_o", dodge, um_range(0.2, 5),
     sellmeier(1, {{1.4313493, 0.0726631}, {0.65054713, 0.1193242}, {5.3414021, 18.028251}})},
    {"sapphire_e", dodge, um_range(0.2, 5),
     sellmeier(1, {{1.5039759, 0.0740288}, {0.55069141, 0.1216529}, {6.5927379, 20.072248}})},
    {"gallium_arsenide", "Skauli and others, J. Appl. Phys. 94, 6447 (2003)", um_range(0.97, 17),
     sellmeier(5.372514, {{5.466742, 0.4431307}, {0.0242996, 0.8746453}, {1.957522, 36.9166}})},
    {"indium_phosphide", "Handbook of Optics, 2nd edition, volume 2 (1994), after Pettit and Turner",
     um_range(0.95, 10),
     sellmeier(7.255, {{2.316, 0.6263}, {2.765, 32.935}})},
    {"lithium_niobate_o", zelmon, um_range(0.4, 5),
     sellmeier(1, {{2.6734, sqrt(0.01764)}, {1.2290, sqrt(0.05914)}, {12.614, sqrt(474.60)}})},
    {"lithium_niobate_e", zelmon, um_range(0.4, 5),
     sellmeier(1, {{2.9804, sqrt(0.02047)}, {0.5981, sqrt(0.0666)}, {8.9543, sqrt(416.08)}})},
    {"water", "Daimon and Masumura, Appl. Opt. 46, 3811 (2007)", um_range(0.182, 1.129),
     sellmeier(1, {{0.5684027565, sqrt(0.005101829712)}, {0.1726177391, sqrt(0.01821153936)},
                   {0.02086189578, sqrt(0.02620722293)}, {0.1130748688, sqrt(10.69792721)}})},
    {"gold", rakic, um_range(0.248, 6.2),
     lorentz_drude(9.03, {{0.760, 0.053, 0}, {0.024, 0.241, 0.415}, {0.010, 0.345, 0.830}, {0.071, 0.870, 2.969},
                          {0.601, 2.494, 4.304}, {4.384, 2.214, 13.32}})},
    {"silver", rakic, um_range(0.248, 12.4),
     lorentz_drude(9.01, {{0.845, 0.048, 0}, {0.065, 3.886, 0.816}, {0.124, 0.452, 4.481}, {0.011, 0.065, 8.185},
                          {0.840, 0.916, 9.083}, {5.646, 2.419, 20.29}})},
    {"aluminium", rakic, um_range(0.062, 248),
     lorentz_drude(14.98, {{0.523, 0.047, 0}, {0.227, 0.333, 0.162}, {0.050, 0.312, 1.544}, {0.166, 1.351, 1.808},
                           {0.030, 3.382, 3.473}})},
    {"copper", rakic, um_range(0.207, 12.4),
     lorentz_drude(10.83, {{0.575, 0.030, 0}, {0.061, 0.378, 0.291}, {0.104, 1.056, 2.957}, {0.723, 3.213, 5.300},
                           {0.638, 4.305, 11.18}})},
  };
  // clang-format on
}

}  // namespace

std::span<const LibraryMaterial> material_library() {
  static const std::vector<LibraryMaterial> materials = published_materials();
  return materials;
}

const LibraryMaterial& library_material(std::string_view name) {
  const auto found = std::ranges::find(material_library(), name, &LibraryMaterial::name);
  if (found == material_library().end()) refuse_input("name", "the library has no material '{}'", name);
  return *found;
}

MaterialFit fit_material(const LibraryMaterial& material, Band band, const FitOptions& options) {
  if (band.low == 0 && band.high == 0) band = material.range;
  if (!(band.low > 0 && band.low <= band.high && band.high < infinity))
    refuse_input("band", "the band is from {:g} to {:g} Hz, and must rise from above 0", band.low, band.high);
  const size_t gaps = band.high > band.low * (1 + 1e-9) ? 100 : 0;
  IndexTable table;
  for (size_t i = 0; i <= gaps; ++i) {
    const double frequency = band.high * std::pow(band.low / band.high, real(i) / std::max(real(gaps), 1.0));
    const std::complex<double> index = std::sqrt(material.permittivity(frequency));
    table.push_back({speed_of_light / frequency, {index.real(), std::abs(index.imag())}});
  }
  MaterialFit fit = fit_material(table, band, options);
  fit.material.name = material.name;
  return fit;
}

}  // namespace weft::fdtd
