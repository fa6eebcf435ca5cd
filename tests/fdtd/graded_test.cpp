// Graded grids: where their planes lie, and that sources, monitors, walls and materials work on them.
#include "fdtd/busy_scene.hpp"
#include "fdtd/reference_values.hpp"

namespace weft::fdtd {
namespace {

Numbers widths_of(const Numbers& planes) {
  Numbers widths;
  for (std::size_t i = 1; i < planes.size(); ++i) widths.push_back(planes[i] - planes[i - 1]);
  return widths;
}

double worst_growth(const Numbers& widths) {
  double worst = 1;
  for (std::size_t i = 1; i < widths.size(); ++i)
    worst = std::max({worst, widths[i] / widths[i - 1], widths[i - 1] / widths[i]});
  return worst;
}

bool has_plane(const Numbers& planes, double coordinate) {
  return std::ranges::any_of(planes, [&](double plane) { return std::abs(plane - coordinate) < 1e-12; });
}

TEST(Grading, CellsGrowSmoothlyAndPlanesLieOnConductors) {
  std::mt19937 random(1);
  const auto draw = [&](double from, double to) { return std::uniform_real_distribution(from, to)(random); };
  for (int trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    Scene scene{.size = {draw(50, 200) * mm, 10 * mm}, .cell = {5 * mm, 5 * mm}, .duration = 1e-9};
    if (trial % 2 == 1) scene.set_boundary(Boundary::periodic);
    const double fine = draw(0.05, 1) * mm;
    const double from = draw(0, 30) * mm;
    const double to = from + draw(2, 15) * mm;
    scene.refine = {{between_x(from, to), {fine, 0}}};
    const double left = draw(1, 40) * mm;
    const double right = left + draw(0.6, 8) * mm;
    scene.shapes = {{between_x(left, right), pec}};
    const Numbers planes = check(host(), scene).planes[0];
    const Numbers widths = widths_of(planes);
    EXPECT_EQ(planes.back(), scene.size[0]);
    EXPECT_TRUE(has_plane(planes, left) && has_plane(planes, right));
    EXPECT_LE(peak(widths), 5.001 * mm);
    EXPECT_GE(std::ranges::min(widths), 0.4 * fine);
    EXPECT_LE(worst_growth(widths), 2.01);
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (planes[i] >= from && planes[i + 1] <= to) {
        EXPECT_LE(widths[i], 1.001 * fine);
      }
    }
    EXPECT_LT(static_cast<double>(widths.size()), (to - from) / fine + scene.size[0] / (5 * mm) + 75);
  }
}

TEST(Grading, AFoilLiesOnItsSubstrateAndCostsNoTinyCell) {
  Scene scene{.size = {20 * mm, 20 * mm}, .cell = {mm, mm}, .duration = 1e-9};
  scene.shapes = {{between_x(5.1 * mm, 6.7 * mm), {.permittivity = 4}},
                  {between_x(5.065 * mm, 5.1 * mm), pec},
                  {between_x(6.7 * mm, 6.735 * mm), pec}};
  scene.refine = {{between_x(5.1 * mm, 6.7 * mm), {0.4 * mm, 0}}};
  const Plan plan = check(host(), scene);
  EXPECT_TRUE(has_plane(plan.planes[0], 5.1 * mm) && has_plane(plan.planes[0], 6.7 * mm));
  EXPECT_NEAR(plan.cell[0], 0.4 * mm, 1e-9);
  EXPECT_TRUE(plan.planes[1].empty());
}

TEST(Grading, RefusesWhatMakesNoGrid) {
  const auto with = [](Refinement refinement) {
    return [=] {
      Scene scene = small_scene();
      scene.refine = {refinement};
      check(host(), scene);
    };
  };
  EXPECT_THAT(with({between_x(1, 2), {mm, mm}}), test::fails_with("refine[0]", "outside the domain"));
  EXPECT_THAT(with({everywhere, {}}), test::fails_with("refine[0]", "no cell size"));
  EXPECT_THAT(with({everywhere, {-mm, mm}}), test::fails_with("refine[0]", "the cell size -0.001"));
  EXPECT_THAT(with({everywhere, {nm, mm}}), test::fails_with("refine", "4e+07 cells on x"));
}

using Graded = test::OnDevice;

TEST_P(Graded, ABoxWithMixedWallsHasItsModes) {
  Scene scene{.size = {50 * mm, 40 * mm, 30 * mm},
              .cell = {2 * mm, 2 * mm, 2 * mm},
              .sources = {Current{.component = ez, .region = at({11 * mm, 9 * mm, 7 * mm})}},
              .monitors = {Resonances{"modes", ez, {39 * mm, 27 * mm, 4 * mm}, {3e9, 7e9}}},
              .duration = 8e-9,
              .refine = {{cube({13 * mm, 37 * mm, 20 * mm}, 2 * mm), {mm, mm, mm}}}};
  scene.set_boundary(Boundary::pec);
  scene.faces[1][1] = {Boundary::pmc};
  Numbers exact;
  for (const Point& mode : {Point{1, 0.5, 0}, {2, 0.5, 0}, {1, 1.5, 0}, {1, 0.5, 1}})
    exact.push_back(speed_of_light / 2 * std::hypot(mode[0] / 0.05, mode[1] / 0.04, mode[2] / 0.03));
  expect_error("Box, graded: frequencies", worst_ratio_error(nearest(run(device, scene).table("modes"), exact), exact),
               0.004);
}

/// A current radiates the same power wherever the cells change, and every box around it measures that power.
TEST_P(Graded, SourcesAndFluxesKeepTheirUnits) {
  const double frequency = 5e9;
  const double k = 2 * pi * frequency / speed_of_light;
  for (const Component component : {ez, hx}) {
    const Point place{23.3 * mm, 20.4 * mm, 18.1 * mm};
    Scene scene{
        .size = {40 * mm, 40 * mm, 40 * mm},
        .cell = {2.5 * mm, 2.5 * mm, 2.5 * mm},
        .sources = {Current{"feed", component, at(place), 1, Waveform::pulse({1e9, 9e9})}},
        .monitors = {Flux{"near", cube(place, 7 * mm), {frequency}}, Flux{"far", cube(place, 14 * mm), {frequency}}},
        .decay = 1e-4,
        .refine = {{cube({20 * mm, 18 * mm, 15 * mm}, mm), {mm, mm, mm}}}};
    scene.set_boundary(Boundary::pml, 6);
    const Results results = run(device, scene);
    const double exact = k * k / (12 * pi) * (component == ez ? vacuum_impedance : 1 / vacuum_impedance);
    EXPECT_NEAR(results.table("near")["power_w"][0] / exact, 1, 0.015);
    EXPECT_NEAR(results.table("far")["power_w"][0] / results.table("near")["power_w"][0], 1, 1e-3);
  }
}

TEST_P(Graded, ASlabInFineCellsTransmitsAsOnAFineGrid) {
  const auto spectrum = [&](double cell, const std::vector<Refinement>& refine) {
    Scene scene = line_scene(4 * um, cell);
    scene.refine = refine;
    scene.shapes = {{between_x(1.73 * um, 2.04 * um), {.permittivity = 12, .conductivity = 1e4}}};
    scene.sources = {Current{.component = ez, .region = between_x(0.3 * um, 1.0 * um)}};
    scene.monitors = {Transmission{"t", plane_x(1.4 * um), plane_x(3.5 * um), range(100e12, 200e12, 11)}};
    scene.decay = 1e-5;
    return run(device, scene).table("t");
  };
  const Table fine = spectrum(5 * nm, {});
  const Table graded = spectrum(50 * nm, {{between_x(1.73 * um, 2.04 * um), {5 * nm, 0}}});
  for (const char* column : {"transmission", "reflection"})
    EXPECT_LT(worst_difference(graded[column], fine[column]), 0.006);
}

TEST_P(Graded, FieldsCarryTheirCoordinates) {
  Scene scene = line_scene(100 * mm, 2 * mm);
  scene.refine = {{between_x(40 * mm, 45 * mm), {0.25 * mm, 0}}};
  scene.sources = {Current{.component = ez, .region = plane_x(10 * mm)}};
  scene.monitors = {FrequencyFields{"wave", {ez}, {between_x(20 * mm, 90 * mm), {2, 1, 1}}, {2e9}}};
  scene.decay = 1e-5;
  const Phasors wave = run(device, scene).phasors("wave");
  ASSERT_EQ(wave.lattice.planes[0].size(), wave.lattice.size[0] + 1);
  for (std::size_t i = 0; i < wave.lattice.size[0]; ++i) {
    const double phase = 2 * pi * 2e9 / speed_of_light * (wave.lattice.coordinate(0, i) - 10 * mm);
    EXPECT_LT(std::abs(std::complex<double>(wave.values[i]) / (-vacuum_impedance / 2) - std::polar(1.0, phase)), 0.004);
  }
}

WEFT_TEST_ON(Graded, fast_device_names());

using GradedSplitting = test::OnDevice;

TEST_P(GradedSplitting, ChangesNoBitAndAgreesWithTheHost) {
  for (const auto& [component, is_3d] : {std::pair(ez, true), {ey, false}, {ez, false}}) {
    Scene scene = busy_scene(component, is_3d);
    scene.size[is_3d ? 2 : 1] = 12 * mm;
    scene.refine = {{cube({5 * mm, 3 * mm, 3 * mm}, 0.5 * mm), {0.5 * mm, 0.5 * mm, 0.5 * mm}}};
    const Results whole = run(device, scene);
    EXPECT_GT(check(device, scene, {.max_buffer_bytes = 100}).slabs, 1);
    expect_same(run(device, scene, {.max_buffer_bytes = 100}), whole);
    const std::vector<float> expected = run(host(), scene).frames("frames").values;
    EXPECT_LT(worst_difference(whole.frames("frames").values, expected), 1e-5 * peak(expected));
  }
}

WEFT_TEST_ON(GradedSplitting, devices_for_short_problems());

}  // namespace
}  // namespace weft::fdtd
