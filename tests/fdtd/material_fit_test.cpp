// Fits to tables of the refractive index, and the library of materials.
#include <map>

#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

using Permittivity = std::complex<double>;

Band band_of_um(double shortest, double longest) {
  return {speed_of_light / (longest * um), speed_of_light / (shortest * um)};
}

Permittivity permittivity_at_um(const Material& material, double wavelength) {
  return permittivity_at(material, speed_of_light / (wavelength * um));
}

Permittivity malitson_silica(double wavelength) {
  const auto term = [&](double b, double l) { return b * wavelength * wavelength / (wavelength * wavelength - l * l); };
  return 1 + term(0.6961663, 0.0684043) + term(0.4079426, 0.1162414) + term(0.8974794, 9.896161);
}

Permittivity two_pole_metal(double wavelength) {
  const double f = 1e-6 * speed_of_light / wavelength;
  return 6.0 - 2100.0 * 2100 / Permittivity(f * f, 16 * f) +
         1.1 * 650 * 650 / Permittivity(650 * 650 - f * f, -105 * f);
}

IndexTable tabulated(const std::function<Permittivity(double)>& formula, double shortest, double longest, int rows) {
  IndexTable table;
  for (const double wavelength : range(shortest, longest, rows))
    table.push_back({wavelength * um, std::sqrt(formula(wavelength))});
  return table;
}

double group_index_at_um(const Material& material, double wavelength) {
  const auto index = [&](double at) { return std::sqrt(permittivity_at_um(material, at)).real(); };
  return index(wavelength) - (index(1.0001 * wavelength) - index(0.9999 * wavelength)) / 0.0002;
}

/// The least and the greatest imaginary part of the permittivity, from 1 GHz to 1000 PHz.
std::pair<double, double> range_of_loss(const Material& material) {
  Numbers losses;
  for (const double exponent : range(9, 18, 5000))
    losses.push_back(permittivity_at(material, std::pow(10, exponent)).imag());
  return {std::ranges::min(losses), std::ranges::max(losses)};
}

TEST(TableFits, SilicaHasItsIndexAndGroupIndexAndNoLoss) {
  for (const MaterialFit& fit : {fit_material(tabulated(malitson_silica, 0.4, 1.7, 66)),
                                 fit_material(tabulated(malitson_silica, 0.3, 2, 35), band_of_um(0.5, 1.55)),
                                 fit_material(library_material("silica"), band_of_um(0.5, 1.55))}) {
    Numbers errors;
    Numbers group_errors;
    for (const auto& [wavelength, n, group] :
         {std::array{0.5, 1.462326, 1.490005}, {1.0, 1.450417, 1.463039}, {1.55, 1.444024, 1.462596}}) {
      errors.push_back(std::sqrt(permittivity_at_um(fit.material, wavelength)).real() - n);
      group_errors.push_back(group_index_at_um(fit.material, wavelength) - group);
    }
    expect_error("Fit of silica, n", peak(errors), 1e-4);
    expect_error("Fit of silica, group index", peak(group_errors), 1e-3);
    EXPECT_EQ(fit.material.poles.size(), 2U);
    EXPECT_EQ(range_of_loss(fit.material), std::pair(0.0, 0.0));
  }
}

TEST(TableFits, AMetalHasItsPermittivityAndItsFilmTheRightPowers) {
  const MaterialFit fit = fit_material(tabulated(two_pole_metal, 0.4, 1.1, 36));
  EXPECT_EQ(fit.material.poles.size(), 2U);
  EXPECT_GE(range_of_loss(fit.material).first, 0);
  Numbers frequencies;
  Numbers errors;
  for (const auto& [wavelength, re, im] :
       {std::array{1.0, -41.5437, 2.7424}, {0.7, -16.1323, 1.2501}, {0.55, -5.7629, 1.8354}, {0.45, -5.7840, 6.3172}}) {
    frequencies.push_back(speed_of_light / (wavelength * um));
    errors.push_back(std::abs(permittivity_at_um(fit.material, wavelength) / Permittivity(re, im) - 1.0));
  }
  expect_error("Fit of a metal, permittivity", peak(errors), 0.01);

  Scene scene = line_scene(600 * nm, 2 * nm, 20);
  scene.shapes = {{between_x(300 * nm, infinity), {.permittivity = 2.25}},
                  {between_x(300 * nm, 330 * nm), fit.material}};
  scene.sources = {PlaneWave{.component = ez}};
  scene.monitors = {Transmission{"t", plane_x(150 * nm), plane_x(500 * nm), frequencies}};
  scene.decay = 1e-5;
  const Table powers = run(host(), scene).table("t");
  expect_error("Film of the fitted metal, R",
               worst_difference(powers["reflection"], Numbers{0.91862, 0.80809, 0.49900, 0.52458}), 0.005);
  expect_error("Film of the fitted metal, T",
               worst_difference(powers["transmission"], Numbers{0.05130, 0.14195, 0.31727, 0.11599}), 0.005);
}

TEST(TableFits, NoiseBuysNoPolesAndShowsInTheErrors) {
  IndexTable table = tabulated(two_pole_metal, 0.4, 1.1, 71);
  std::minstd_rand random(1);
  for (IndexSample& row : table) row.index *= 1 + 0.02 * (static_cast<double>(random() % 1001) / 1000 - 0.5);
  const MaterialFit fit = fit_material(table);
  EXPECT_EQ(fit.material.poles.size(), 2U);
  EXPECT_GE(range_of_loss(fit.material).first, 0);
  for (const double wavelength : range(0.4, 1.1, 1000))
    ASSERT_LT(std::abs(permittivity_at_um(fit.material, wavelength) / two_pole_metal(wavelength) - 1.0), 0.01);
  // The permittivity's noise is even within ±2%.
  EXPECT_NEAR(fit.rms_error, 0.02 / std::numbers::sqrt3, 0.002);
  EXPECT_NEAR(fit.max_error, 0.02, 0.005);
  EXPECT_EQ(fit.comparison["n_fit"], fit_material(table).comparison["n_fit"]);
}

TEST(TableFits, ATableThatNoPassiveMaterialHasGetsAPassiveFitAndALargeError) {
  // With no loss, the index can only fall as the wavelength grows.
  const MaterialFit fit = fit_material(tabulated([](double wavelength) { return 1 + 2 * wavelength; }, 0.5, 1, 20));
  EXPECT_EQ(range_of_loss(fit.material), std::pair(0.0, 0.0));
  EXPECT_GE(fit.material.permittivity, 1);
  EXPECT_GT(fit.max_error, 0.15);
}

TEST(TableFits, ARelaxationWithAConductivityTakesOneDebyePole) {
  const Material brine{.permittivity = 5, .conductivity = 2, .poles = {Debye{70, 9e-12}}};
  const Material fit =
      fit_material(tabulated([&](double at) { return permittivity_at_um(brine, at); }, 1e4, 3e5, 300)).material;
  ASSERT_EQ(fit.poles.size(), 1U);
  EXPECT_NEAR(std::get<Debye>(fit.poles[0]).time, 9e-12, 1e-15);
  EXPECT_NEAR(fit.conductivity, 2, 1e-3);
}

TEST(TableFits, TheBandAndTheOptionsSetTheNumberOfPoles) {
  const auto poles = [](std::string_view name, Band band, const FitOptions& options = {}) {
    return fit_material(library_material(name), band, options).material.poles.size();
  };
  EXPECT_EQ(poles("silicon", band_of_um(1.55, 1.55)), 0U);
  EXPECT_EQ(poles("gold", band_of_um(1.55, 1.55)), 1U);
  EXPECT_EQ(poles("silicon", band_of_um(1.5, 1.6)), 1U);
  EXPECT_EQ(poles("silicon", band_of_um(1.5, 1.6), {.tolerance = 0.01}), 0U);
  EXPECT_EQ(poles("gold", band_of_um(0.3, 2), {.max_poles = 2}), 2U);
  // The index hardly changes over so narrow a band, but a constant would have the wrong group index.
  const Material narrow = fit_material(library_material("silica"), band_of_um(1.549, 1.551)).material;
  EXPECT_NEAR(group_index_at_um(narrow, 1.55), 1.462596, 1e-3);
}

TEST(TableFits, ACoarseGridAcceptsTheUltravioletPole) {
  Scene scene = line_scene(4 * um, 50 * nm);
  scene.duration = 1e-14;
  const double step = check(host(), scene).time_step;
  const IndexTable table = tabulated(malitson_silica, 0.45, 0.9, 40);
  scene.shapes = {{between_x(um, 2 * um), fit_material(table, {}, {.time_step = step / 10}).material}};
  EXPECT_THAT([&] { check(host(), scene); }, test::fails_with("too fast for a time step"));
  const MaterialFit fit = fit_material(table, {}, {.time_step = step});
  scene.shapes[0].material = fit.material;
  EXPECT_EQ(check(host(), scene).time_step, step);
  EXPECT_LT(fit.max_error, 1e-4);
}

TEST(TableFits, BadInputIsRefused) {
  const IndexTable table{{0.5 * um, 1.5}, {0.6 * um, 1.4}, {0.7 * um, {1.3, -0.1}}};
  EXPECT_THAT([&] { fit_material(table, band_of_um(0.4, 0.6)); },
              test::fails_with("covers 0.5 to 0.7 µm, and the fit needs 0.4 to 0.6 µm"));
  EXPECT_THAT([&] { fit_material(table); }, test::fails_with("at 0.7 µm, n is 1.3 and k is -0.1"));
  EXPECT_NO_THROW(fit_material(table, band_of_um(0.5, 0.6)));
  EXPECT_THAT([&] { fit_material({table[1], table[0]}); }, test::fails_with("not above the one before"));
  EXPECT_THAT([] { fit_material(IndexTable{{um, NAN}}); }, test::fails_with("n is nan"));
  EXPECT_THAT([] { fit_material(IndexTable()); }, test::fails_with("no rows"));
  EXPECT_THAT([&] { fit_material(table, {}, {.max_poles = 13}); }, test::fails_with("at most 12 poles"));
  EXPECT_THAT([] { library_material("mithril"); }, test::fails_with("no material 'mithril'"));
}

TEST(TableFits, InterpolationIsExactForAParabolaAndNeverOvershoots) {
  const IndexTable table{{1, {1, 0}}, {2, {4, 0}}, {4, {16, 1}}, {5, {25, 1}}};
  for (const double x : range(1, 5, 41)) {
    EXPECT_NEAR(index_at(table, x).real(), x * x, 1e-12);
    EXPECT_NEAR(index_at(table, x).imag(), 0.5, 0.5);
  }
}

// The values are those of refractiveindex.info's database for the same publications.
TEST(MaterialLibrary, EachFormulaGivesItsPublishedIndexAndFitsWell) {
  const std::map<std::string_view, std::array<double, 3>> published{
      {"silica", {1.55, 1.44402, 0}},
      {"silicon", {1.55, 3.47570, 0}},
      {"silicon_nitride", {1.55, 1.99628, 0}},
      {"sapphire_o", {1.55, 1.74618, 0}},
      {"sapphire_e", {1.55, 1.73838, 0}},
      {"gallium_arsenide", {1.55, 3.37017, 0}},
      {"indium_phosphide", {1.55, 3.16493, 0}},
      {"lithium_niobate_o", {1.55, 2.21111, 0}},
      {"lithium_niobate_e", {1.55, 2.13756, 0}},
      {"water", {0.6, 1.33302, 0}},
      {"gold", {0.6, 0.36188, 2.8494}},
      {"silver", {0.6, 0.13936, 3.5604}},
      {"aluminium", {0.6, 1.18930, 6.9762}},
      {"copper", {0.6, 0.39821, 3.2371}},
  };
  for (const LibraryMaterial& each : material_library()) {
    SCOPED_TRACE(each.name);
    const auto [wavelength, n, k] = published.at(each.name);
    const std::complex<double> index = std::sqrt(each.permittivity(speed_of_light / (wavelength * um)));
    EXPECT_LT(std::abs(index / std::complex(n, k) - 1.0), 1e-4);
    const MaterialFit fit = fit_material(each);
    EXPECT_LT(fit.max_error, 0.005);
    EXPECT_GE(range_of_loss(fit.material).first, 0);
  }
}

}  // namespace
}  // namespace weft::fdtd
