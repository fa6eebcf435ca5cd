// Materials that are given at a frequency, conducting sheets, and films thinner than a cell.
#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

double tangent_at(const Material& material, double frequency) {
  return std::tan(std::arg(permittivity_at(material, frequency)));
}

TEST(Fits, ALossTangentIsExactAndTakesFewPoles) {
  for (const auto& [permittivity, tangent] : {std::pair(4.4, 0.02), {2.2, 0.0009}, {40.0, 0.3}}) {
    for (const auto& [band, most_poles] :
         {std::pair(Band{2.4e9, 2.4e9}, 0U), {{2e9, 3e9}, 1}, {{1e9, 10e9}, 2}, {{0.1e9, 10e9}, 3}, {{1e6, 10e9}, 6}}) {
      const Material fit = material_with_loss_tangent(permittivity, tangent, 2.4e9, band);
      EXPECT_LT(std::abs(permittivity_at(fit, 2.4e9) / std::complex(permittivity, permittivity * tangent) - 1.0),
                1e-12);
      EXPECT_LE(fit.poles.size(), most_poles);
      EXPECT_GE(fit.permittivity, 1);
      for (const double share : range(0, 1, 200))
        ASSERT_NEAR(tangent_at(fit, band.low * std::pow(band.high / band.low, share)) / tangent, 1, 0.032) << band.low;
    }
  }
  EXPECT_THAT([] { material_with_loss_tangent(4, -0.1, 1e9); }, test::fails_with("loss tangent is -0.1"));
}

TEST(Fits, AnyIndexIsExactAndPassiveAndKeepsTheTimeStep) {
  Scene scene = line_scene(um, 10 * nm);
  scene.duration = 1e-15;
  const double step = check(host(), scene).time_step;
  for (const double n : {0.0, 0.05, 0.5, 1.0, 1.02, std::numbers::sqrt2, 4.0, 30.0}) {
    for (const double k : {0.0, 1e-5, 0.2, 1.0, 4.0, 60.0}) {
      if (n + k == 0) continue;
      const Material fit = material_with_index({n, k}, 500e12);
      EXPECT_LT(std::abs(permittivity_at(fit, 500e12) - std::pow(std::complex(n, k), 2)), 1e-8 * (1 + n * n + k * k));
      scene.shapes = {{between_x(0.4 * um, 0.6 * um), fit}};
      EXPECT_EQ(check(host(), scene).time_step, step) << n << ' ' << k;
    }
  }
  EXPECT_THAT([] { material_with_index({1.5, -0.1}, 1e9); }, test::fails_with("imaginary part is -0.1"));
}

TEST(Fits, AFoilHasItsSkinEffect) {
  EXPECT_NEAR(*metal_foil(5.8e7, 35 * um, 1e3).surface_resistance * 5.8e7 * 35 * um, 1, 1e-6);
  EXPECT_NEAR(*metal_foil(5.8e7, 35 * um, 10e9).surface_resistance, 0.02609, 1e-5);
  EXPECT_NEAR(*metal_foil(5.8e7, 1, 10e9).surface_resistance, 0.02609, 1e-5);
}

/// Lights shapes from the left, in a line that is 60 cells long.
Table spectrum_of(const Device& device, Scene scene, std::vector<Shape> shapes, const Numbers& frequencies,
                  Component component = ez) {
  scene.shapes = std::move(shapes);
  scene.polarization = component == ez ? Polarization::tmz : Polarization::tez;
  scene.sources = {PlaneWave{.component = component}};
  scene.monitors = {Transmission{"t", plane_x(0.25 * scene.size[0]), plane_x(0.85 * scene.size[0]), frequencies}};
  scene.decay = 1e-5;
  return run(device, scene).table("t");
}

using Films = test::OnDevice;

TEST_P(Films, AnIndexGivesFresnelsReflection) {
  double worst = 0;
  for (const std::complex<double> index : {std::complex(0.2, 3.4), {0.6, 0.1}, {4.1, 0.5}, {2.9, 3.0}}) {
    const Table found = spectrum_of(device, line_scene(0.4 * um, 2 * nm),
                                    {{between_x(0.2 * um, infinity), material_with_index(index, 500e12)}}, {500e12});
    worst = std::max(worst, std::abs(found["reflection"][0] - std::norm((1.0 - index) / (1.0 + index))));
  }
  expect_error("Half-spaces of a complex index: R", worst, 0.002);
}

TEST_P(Films, AFilmThinnerThanACellReflectsWhereverItLies) {
  double worst = 0;
  for (int offset = 0; offset < 8; ++offset) {
    const double face = um + offset * 2.5 * nm;
    std::vector<Shape> shapes{{between_x(face, infinity), {.permittivity = 2.25}},
                              {between_x(face - 5 * nm, face), {.permittivity = 12}}};
    for (const Component component : {ez, ey}) {
      std::swap(shapes[0], shapes[1]);
      const Table found =
          spectrum_of(device, line_scene(2 * um, 20 * nm), shapes,
                      {speed_of_light / (0.6 * um), speed_of_light / um, speed_of_light / (1.55 * um)}, component);
      const double error = worst_difference(found["reflection"], Numbers{0.08268, 0.05593, 0.04671});
      worst = std::max(worst, error);
    }
  }
  expect_error("5 nm of ε 12 on glass, anywhere in a 20 nm cell: R", worst, 0.003);
}

/// A layered wall reflects the same from either side, if nothing in it has loss.
TEST_P(Films, AFilmUnderGlassReflectsTheSameOnAGradedGrid) {
  for (const double face : {1.003 * um, 1.011 * um, 1.017 * um}) {
    Scene scene = line_scene(2 * um, 20 * nm);
    if (face > 1.005 * um) scene.refine = {{between_x(0.9 * um, 0.94 * um), {10 * nm}}};
    scene.background.permittivity = 2.25;
    const Table found = spectrum_of(
        device, scene, {{between_x(face, infinity), {}}, {between_x(face, face + 5 * nm), {.permittivity = 12}}},
        {speed_of_light / (0.6 * um)});
    EXPECT_NEAR(found["reflection"][0], 0.08268, 0.003) << face;
  }
}

Scene sheet_line(bool is_graded) {
  Scene scene = line_scene(30 * mm, 0.5 * mm);
  if (is_graded) scene.refine = {{between_x(13 * mm, 14 * mm), {0.1 * mm}}};
  return scene;
}

/// Returns the relative errors of R and T, for a sheet with air before it and the index n behind.
double sheet_error(const Table& found, double resistance, double n = 1) {
  const double load = n + vacuum_impedance / resistance;
  return std::max(worst_ratio_error(found["reflection"], {std::pow((1 - load) / (1 + load), 2)}),
                  worst_ratio_error(found["transmission"], {n * std::pow(2 / (1 + load), 2)}));
}

TEST_P(Films, ASheetHasItsResistance) {
  double worst = 0;
  for (const double resistance : {0.01, 1.0, 50.0, 377.0, 1e4}) {
    const Shape sheet{plane_x(15.2 * mm), {.surface_resistance = resistance}};
    const Shape glass{between_x(15.2 * mm, infinity), {.permittivity = 4}};
    worst = std::max({worst, sheet_error(spectrum_of(device, sheet_line(false), {sheet}, {3e9}), resistance),
                      sheet_error(spectrum_of(device, sheet_line(true), {sheet}, {3e9}, ey), resistance),
                      sheet_error(spectrum_of(device, sheet_line(true), {sheet, glass}, {3e9}), resistance, 2)});
  }
  expect_error("Sheets of 0.01 to 10,000 Ω: R and T, relative", worst, 0.005);
}

TEST_P(Films, AThinConductorKeepsItsResistance) {
  for (const bool is_graded : {false, true}) {
    for (const auto& [thickness, resistance] : {std::pair(0.1 * um, 100.0), {20 * um, 2.0}, {0.2 * mm, 377.0}}) {
      const Shape foil{between_x(15.2 * mm, 15.2 * mm + thickness), {.conductivity = 1 / (resistance * thickness)}};
      EXPECT_LT(sheet_error(spectrum_of(device, sheet_line(is_graded), {foil}, {1e9}), resistance), 0.005) << thickness;
    }
  }
}

TEST_P(Films, ASalisburyScreenAbsorbsAll) {
  const double frequency = speed_of_light / (40 * mm);
  for (const bool is_graded : {false, true}) {
    Scene scene = sheet_line(is_graded);
    scene.faces[0][1] = {Boundary::pec};
    const Numbers found = spectrum_of(device, scene, {{plane_x(20 * mm), {.surface_resistance = 377}}},
                                      {frequency / 2, frequency, 1.5 * frequency})["reflection"];
    expect_error("Salisbury screen: R at its frequency", found[1], 1e-5);
    EXPECT_LT(worst_difference(found, Numbers{0.2, 0, 0.2}), 0.002);
  }
}

/// Far below their resonance, strips along E act as one sheet with their mean conductance.
TEST_P(Films, StripsAndPolygonsConductByTheirTrueWidth) {
  Scene scene{.size = {30 * mm, 2 * mm, mm}, .cell = {0.5 * mm, 0.5 * mm, 0.5 * mm}};
  scene.faces[1].fill({Boundary::periodic});
  scene.faces[2].fill({Boundary::periodic});
  const auto strip = [](double from, double to, double resistance) {
    return Shape{Box{{15 * mm, from * mm, -infinity}, {15 * mm, to * mm, infinity}},
                 {.surface_resistance = resistance}};
  };
  const auto expect_resistance = [&](const std::vector<Shape>& shapes, double resistance) {
    EXPECT_LT(sheet_error(spectrum_of(device, scene, shapes, {3e9}), resistance), 0.003) << resistance;
  };
  expect_resistance({strip(0.5, 1.5, 200)}, 400);
  expect_resistance({strip(-0.3, 0.1, 200)}, 1000);
  expect_resistance({strip(0, 1, 200), strip(1, 2, 600)}, 300);
  expect_resistance({strip(0, 2, 100), strip(0.2, 1.7, 900)}, 300);
  const Polygon polygon{{{0.4 * mm, 0}, {1.2 * mm, 0}, {1.2 * mm, mm}, {0.4 * mm, mm}}, Axis::x, 15 * mm, 15 * mm};
  expect_resistance({{polygon, {.surface_resistance = 200}}}, 500);
  scene.refine = {{cube({15 * mm, 0.5 * mm, 0}, 0.1 * mm), {0.2 * mm, 0.2 * mm, 0}}};
  expect_resistance({{polygon, {.surface_resistance = 100}}}, 250);
}

WEFT_TEST_ON(Films, fast_device_names());

TEST(Sheets, OnlyFlatShapesHaveASurfaceResistance) {
  Scene scene = small_scene();
  const auto checking = [&] { check(host(), scene); };
  scene.shapes = {{between_x(30 * mm, 31 * mm), {.surface_resistance = 50}}};
  EXPECT_THAT(checking, test::fails_with("shapes[0]", "must be a sheet or a flat polygon"));
  scene.shapes = {{plane_x(30 * mm), {.surface_resistance = -50}}};
  EXPECT_THAT(checking, test::fails_with("shapes[0].material", "surface resistance -50"));
  scene.shapes = {{plane_x(30 * mm), {.permittivity = 2, .surface_resistance = 50}}};
  EXPECT_THAT(checking, test::fails_with("shapes[0].material", "no other property"));
  scene.shapes.clear();
  scene.background.surface_resistance = 50;
  EXPECT_THAT(checking, test::fails_with("background", "only a sheet"));
}

}  // namespace
}  // namespace weft::fdtd
