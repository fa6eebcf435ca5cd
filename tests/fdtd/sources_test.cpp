#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

using Sources = test::OnDevice;

TEST_P(Sources, AllActAndTwoAtOnePointAdd) {
  const std::vector<Source> three{Current{"a", ez, at({20 * mm, 20 * mm}), 1, Waveform::ricker(10e9)},
                                  Current{"b", ez, at({20 * mm, 20 * mm}), 2, Waveform::pulse({5e9, 15e9})},
                                  Current{"c", hx, at({12 * mm, 25 * mm}), 3000, Waveform::ricker(8e9)}};
  const auto trace = [&](const std::vector<Source>& sources) {
    Scene scene = small_scene();
    scene.pml_shift = 0;
    scene.sources = sources;
    return run(device, scene).table("probe")["Ez"];
  };
  Numbers rest = trace(three);
  const double size = peak(rest);
  for (const Source& source : three) {
    const Numbers alone = trace({source});
    EXPECT_GT(peak(alone), 0.1 * size);
    std::ranges::transform(rest, alone, rest.begin(), std::minus());
  }
  EXPECT_LT(peak(rest), 1e-5 * size);
}

TEST_P(Sources, ASineKeepsItsPhase) {
  constexpr double frequency = 9.87e9;
  Scene scene = line_scene(20 * mm, mm);
  scene.sources = {Current{"sheet", ez, plane_x(10 * mm), 1, Waveform::sine(frequency)}};
  scene.monitors = {Probe{"probe", {ez}, {10 * mm}}};
  scene.duration = 1e-6;
  Simulation simulation(device, scene);
  simulation.take_steps(100'000);
  const Table trace = simulation.results().table("probe");
  // A sheet of current K makes the field -η₀ K / 2, which is a sin + b cos at the last two samples.
  const auto angle = [&](std::size_t n) { return 2 * pi * frequency * trace["time_s"][n]; };
  const double before = trace["Ez"][99'992];
  const double last = trace["Ez"][100'000];
  const double determinant = std::sin(angle(99'992) - angle(100'000));
  const double a = (before * std::cos(angle(100'000)) - last * std::cos(angle(99'992))) / determinant;
  const double b = (last * std::sin(angle(99'992)) - before * std::sin(angle(100'000))) / determinant;
  expect_error("Sine after 100,000 steps: phase, degrees", std::abs(std::atan(b / a)) * 180 / pi, 0.0015);
  EXPECT_NEAR(a, -vacuum_impedance / 2, 0.01 * vacuum_impedance / 2);
}

/// A short dipole radiates η k² |I l|² / 12π as sin²θ; a magnetic one, that over η².
TEST_P(Sources, DipolesRadiateTheirPowerAndPattern) {
  constexpr double frequency = 12e9;
  const double k = 2 * pi * frequency / speed_of_light;
  for (const Component component : {ez, hz}) {
    const Point middle{10 * mm, 10 * mm, component == ez ? 10.5 * mm : 10 * mm};
    const Box box = cube({10 * mm, 10 * mm, 10 * mm}, 7 * mm);
    const Scene scene{
        .size = {20 * mm, 20 * mm, 20 * mm},
        .cell = {mm, mm, mm},
        .sources = {Current{"dipole", component, at(middle), 2e-3}},
        .monitors = {Flux{"flux", box, {frequency}}, FarField{"far", box, {frequency}, {0, 50}, {0, 45, 90}}},
        .decay = 1e-4};
    const Results results = run(device, scene);
    const double power =
        std::pow(k * 2e-3, 2) / (12 * pi) * (component == ez ? vacuum_impedance : 1 / vacuum_impedance);
    EXPECT_NEAR(results.table("flux")["power_w"][0] / power, 1, 0.02);
    const Table& far = results.table("far");
    EXPECT_LT(worst_difference(far["directivity"], Numbers{0, 0, 0.75, 0.75, 1.5, 1.5}), 0.03);
    // Broadside, r E is -i η k I l / 4π along θ for the electric dipole, and i k K l / 4π along φ for the magnetic.
    const double broadside = k * 2e-3 / (4 * pi) * (component == ez ? -vacuum_impedance : 1);
    EXPECT_NEAR(far[component == ez ? "e_theta_im" : "e_phi_im"][4] / broadside, 1, 0.02);
  }
}

TEST_P(Sources, ALineIn3dIsAPointIn2d) {
  const Numbers flat = run(device,
                           [] {
                             Scene scene = small_scene();
                             scene.courant = 0.5;
                             return scene;
                           }())
                           .table("probe")["Ez"];
  Scene scene = small_scene();
  scene.courant = 0.5;
  scene.size[2] = 3 * mm;
  scene.faces[2].fill({Boundary::periodic});
  std::get<Current>(scene.sources[0]).region.max[2] = 3 * mm;
  EXPECT_LT(worst_difference(run(device, scene).table("probe")["Ez"], flat), 1e-5 * peak(flat));
}

TEST_P(Sources, APlaneWaveFillsItsBoxAndLeaksNothing) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const auto& [backward, turn, field] : {std::tuple(false, 1, 0), {true, 2, 0}, {true, 1, 3}}) {
      const auto component = Component(field + (axis + turn) % 3);
      Scene scene{.size = {12 * mm, 15 * mm, 11 * mm},
                  .cell = {mm, 1.25 * mm, mm},
                  .background = {.permittivity = 1.5, .permeability = 1.2},
                  .sources = {PlaneWave{"wave", Axis(axis), backward, component, {}, 3, Waveform::gaussian(60e-12)}},
                  .monitors = {Probe{"inside", {component}, {6 * mm, 7 * mm, 5 * mm}}},
                  .duration = 450e-12};
      scene.set_boundary(Boundary::pml, 4);
      scene.monitors.emplace_back(Snapshots{"outside", {component}, {plane_x(1.5 * mm)}, {}, 10e-12});
      const Results results = run(device, scene);
      EXPECT_NEAR(std::ranges::max(results.table("inside").columns.back().values), 3, 0.01);
      EXPECT_LT(peak(results.frames("outside").values), 4e-6);
    }
  }
}

TEST_P(Sources, APlaneWaveBetweenPeriodicFacesGivesFresnelsReflection) {
  Scene scene = line_scene(200 * mm, 0.5 * mm);
  scene.shapes = {{between_x(100 * mm, infinity), {.permittivity = 3.5 * 3.5}}};
  scene.sources = {PlaneWave{}};
  scene.monitors = {Transmission{"face", plane_x(50 * mm), plane_x(150 * mm), {2e9, 4e9}}};
  scene.decay = 1e-5;
  const Table found = run(device, scene).table("face");
  EXPECT_THAT(found["reflection"], testing::Each(testing::DoubleNear(std::pow(2.5 / 4.5, 2), 0.002)));
  EXPECT_LT(peak(found["loss"]), 5e-5);
}

/// A sheet of 1 A/m sends η₀ / 8 each way, which takes a third of this run to arrive.
TEST_P(Sources, ASineGivesTheSteadyStateWithNoStartGiven) {
  Scene scene = line_scene(200 * mm, mm);
  scene.sources = {Current{"sheet", ez, plane_x(10 * mm), 1, Waveform::sine(10e9)}};
  scene.monitors = {Flux{"flux", plane_x(190 * mm), {10e9}},
                    FrequencyFields{"fields", {ez}, {plane_x(190 * mm)}, {10e9}}};
  scene.duration = 2.03e-9;
  const Results results = run(device, scene);
  EXPECT_NEAR(results.table("flux")["power_w_per_m"][0] / (vacuum_impedance / 8 * mm), 1, 0.01);
  EXPECT_NEAR(std::abs(results.phasors("fields").values[0]) / (vacuum_impedance / 2), 1, 0.01);
}

/// The sheet's wave of η₀ / 2 V/m meets a load of R across a line of η₀ that runs on.
TEST_P(Sources, APortWithNoAmplitudeIsALoadAndSetsNoSpectrum) {
  const auto passing = [&](const Source& load) {
    Scene scene = line_scene(60 * mm, mm);
    scene.courant = 0.5;
    scene.sources = {load, Current{"sheet", ez, plane_x(10 * mm), 1, Waveform::ricker(1e9)}};
    scene.monitors = {FrequencyFields{"fields", {ez}, {plane_x(50 * mm)}, {1e9}}};
    scene.duration = 8e-9;
    return std::abs(run(device, scene).phasors("fields").values[0]) / (vacuum_impedance / 2);
  };
  const double divided = 2 * 50 / (2 * 50 + vacuum_impedance);
  EXPECT_NEAR(passing(TransmissionLine{"line", Axis::z, {30 * mm}, 50, 0}), divided, 4e-5);
  EXPECT_NEAR(passing(VoltageSource{"resistor", Axis::z, {30 * mm}, 50, 0}), divided, 2e-5);
  EXPECT_EQ(passing(VoltageSource{"short", Axis::z, {30 * mm}, 0, 0}), 0);
}

/// One cell between plates is a line of impedance η₀ in each direction, so a port across it sees η₀ / 2.
TEST_P(Sources, PortsDivideTheirVoltageWithTheLoad) {
  constexpr double load = vacuum_impedance / 2;
  const auto results_of = [&](const Source& source) {
    Scene scene = line_scene(60 * mm, mm);
    scene.courant = 0.5;
    scene.sources = {source};
    scene.monitors = {Probe{"probe", {ez}, {40 * mm}}};
    scene.duration = 4e-9;
    return run(device, scene);
  };
  const auto volts = [](const Results& results) { return -std::ranges::min(results.table("probe")["Ez"]) * mm; };
  const Waveform slow = Waveform::gaussian(300e-12);
  const Point place{30 * mm};
  EXPECT_NEAR(volts(results_of(VoltageSource{"hard", Axis::z, place, 0, 5, slow})), 5, 3e-5);
  EXPECT_NEAR(volts(results_of(VoltageSource{"soft", Axis::z, place, 50, 5, slow})), 5 * load / (load + 50), 8e-5);

  const Results fed = results_of(TransmissionLine{"line", Axis::z, place, 75, 5, slow});
  const Table& line = fed.table("line");
  EXPECT_NEAR(peak(line["incident_v"]), 5, 1.5e-4);
  EXPECT_NEAR(peak(line["incident_a"]), 5.0 / 75, 2e-6);
  EXPECT_NEAR(volts(fed), 2 * 5 * load / (load + 75), 2.5e-4);
  // The peak of the current is a mean over a cell and over a step, which lowers it by 2e-5.
  EXPECT_NEAR(std::ranges::max(line["total_v"]) / std::ranges::max(line["total_a"]), load, 0.004);
}

WEFT_TEST_ON(Sources, fast_device_names());

TEST(FarFields, EmptyListsOfAnglesMeanAllDirections) {
  EXPECT_LT(worst_difference(FarField::all_phi(2), range(0, 360, 361)), 2e-13);
  EXPECT_LT(worst_difference(FarField::all_phi(3), range(0, 360, 73)), 2e-13);
  EXPECT_LT(worst_difference(FarField::all_theta(), range(0, 180, 37)), 2e-13);
  for (const double height : {0.0, 6 * mm}) {
    const Point middle{3 * mm, 3 * mm, height / 2};
    const Box box = cube(middle, mm);
    Scene scene{.size = {6 * mm, 6 * mm, height},
                .cell = {mm, mm, mm},
                .sources = {Current{"dipole", ez, at(middle), 1, Waveform::ricker(25e9, 10e-12)}},
                .duration = 20e-12};
    scene.set_boundary(Boundary::pml, 1);
    scene.monitors = {FarField{"empty", box, {25e9}, {}, {}}, FarField{"equator", box, {25e9}},
                      FarField{"given", box, {25e9}, FarField::all_phi(scene.dimensions()), FarField::all_theta()}};
    const Results results = run(host(), scene);
    EXPECT_EQ(results.table("empty").rows(), height == 0 ? 361 : 73 * 37);
    EXPECT_EQ(results.table("empty")["e_theta_re"], results.table("given")["e_theta_re"]);
    EXPECT_EQ(results.table("equator").rows(), height == 0 ? 361 : 73);
  }
}

TEST(Waveforms, HaveTheirShapes) {
  EXPECT_DOUBLE_EQ(Waveform::gaussian(2, 20).value(22), std::exp(-0.5));
  EXPECT_DOUBLE_EQ(Waveform::ricker(1, 3).value(3), 1);
  EXPECT_NEAR(Waveform::ricker(1, 3).value(3 + 1 / (pi * std::sqrt(2))), 0, 2e-15);
  EXPECT_NEAR(Waveform::sine(2).value(10.125), 1, 2e-15);
  EXPECT_LT(Waveform::sine(2).value(0.125), 0.01);
  const Waveform samples = Waveform::samples({1, 2, 4}, {10, 20, 0});
  EXPECT_THAT((Numbers{samples.value(0.5), samples.value(1.5), samples.value(3), samples.value(5)}),
              testing::ElementsAre(0, 15, 10, 0));
  const Band band = Waveform::pulse({2, 6}).band;
  EXPECT_NEAR(band.low, 2, 4e-15);
  EXPECT_NEAR(band.high, 6, 4e-15);
  EXPECT_FAILS(Waveform::samples({1, 1}, {0, 0}), "sample 2", "not later");
  EXPECT_FAILS(Waveform::pulse({6, 2}), "band from 6 to 2");
}

}  // namespace
}  // namespace weft::fdtd
