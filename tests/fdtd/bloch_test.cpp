// Bloch boundaries, band diagrams, tilted waves, diffraction and beams.
#include "fdtd/busy_scene.hpp"
#include "fdtd/photonics.hpp"

namespace weft::fdtd {
namespace {

constexpr double lattice_constant = um;
constexpr double lattice_frequency = speed_of_light / lattice_constant;

Scene crystal_cell(Polarization polarization, double height = lattice_constant) {
  Scene scene{.size = {lattice_constant, height}, .cell = {25 * nm, 25 * nm}, .polarization = polarization};
  scene.set_boundary(Boundary::periodic);
  return scene;
}

/// Returns the worst relative error of the lowest bands at one wave vector.
double band_error(const Device& device, Scene scene, const Point& k, const Numbers& exact) {
  scene.bands = {{k}, {0.05 * lattice_frequency, 0.8 * lattice_frequency}};
  Numbers found = run(device, scene).table("bands")["frequency_hz"];
  found.resize(exact.size());
  for (double& frequency : found) frequency /= lattice_frequency;
  return worst_ratio_error(found, exact);
}

Numbers at_micrometres(Numbers micrometres) {
  for (double& value : micrometres) value = frequency_of(value);
  return micrometres;
}

Table shares_of(const Device& device, Scene scene, const Numbers& micrometres) {
  scene.monitors = {
      Transmission{"shares", plane_x(0.15 * scene.size[0]), plane_x(0.9 * scene.size[0]), at_micrometres(micrometres)}};
  return run(device, scene).table("shares");
}

Scene grating(Polarization polarization, double angle, double cell = 12.5 * nm) {
  Scene scene = lit_cell({1.4 * um, 1.5 * um}, cell, polarization, angle);
  scene.shapes = {{between_x(um, 2 * um), with_index(1.5)},
                  {Box{{0.4 * um, -0.3 * um}, {um, 0.45 * um}}, with_index(1.5)}};
  scene.monitors = {Diffraction{"back", plane_x(0.2 * um), true, {frequency_of(0.8)}},
                    Diffraction{"through", plane_x(1.2 * um), false, {frequency_of(0.8)}}};
  scene.decay = 1e-3;
  return scene;
}

using BlochCells = test::OnDevice;
WEFT_TEST_ON(BlochCells, fast_device_names());

TEST_P(BlochCells, BandsOfAStack) {
  Scene scene = crystal_cell(Polarization::tmz, 25 * nm);
  scene.background = with_index(1.5);
  scene.shapes = {{between_x(0.1 * um, 0.4 * um), with_index(3.5)}};
  Numbers errors{band_error(device, scene, {0.5, 0}, {0.175719, 0.300471}),
                 band_error(device, scene, {0.25, 0}, {0.106869, 0.369321}),
                 band_error(device, scene, {0.25, 0.005}, {0.135173, 0.384653})};
  scene.polarization = Polarization::tez;
  errors.push_back(band_error(device, scene, {0.5, 0.005}, {0.217054, 0.312010}));
  expect_error("Bands of a stack", peak(errors), 0.005);
}

TEST_P(BlochCells, BandsOfRodsWhereverTheCellIsCut) {
  for (const double center : {0.5 * um, 0.05 * um}) {
    Scene scene = crystal_cell(Polarization::tmz);
    scene.shapes = {{Sphere{{center, center}, 0.2 * um}, {.permittivity = 8.9}}};
    expect_error("Bands of rods, TMz",
                 std::max({band_error(device, scene, {0.5, 0}, {0.27472, 0.44251, 0.63600}),
                           band_error(device, scene, {0.5, 0.5}, {0.32241, 0.54884}),
                           band_error(device, scene, {0.3, 0.1}, {0.21123, 0.49823, 0.62021})}),
                 0.005);
    scene.polarization = Polarization::tez;
    expect_error("Bands of rods, TEz",
                 std::max({band_error(device, scene, {0.5, 0}, {0.41754, 0.46171, 0.70134}),
                           band_error(device, scene, {0.5, 0.5}, {0.54897, 0.60187}),
                           band_error(device, scene, {0.3, 0.1}, {0.28310, 0.57960, 0.71265})}),
                 0.005);
  }
}

TEST_P(BlochCells, FresnelsFormulas) {
  Numbers errors;
  for (const auto& [angle, s, p] : {std::array{30.0, 0.05780, 0.02525}, {56.31, 0.14793, 0}, {-70, 0.29959, 0.04249}}) {
    for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
      Scene scene = lit_cell({um, um / 60}, um / 60, polarization, angle);
      scene.shapes = {{between_x(0.5 * um, 2 * um), with_index(1.5)}};
      const Table shares = shares_of(device, scene, {1});
      errors.insert(errors.end(),
                    {shares["reflection"][0] - (polarization == Polarization::tmz ? s : p), shares["loss"][0]});
    }
  }
  expect_error("Fresnel's formulas, 30° to 70°", peak(errors), 0.003);
}

TEST_P(BlochCells, ACoatingAtOneAngleForAllFrequencies) {
  Scene scene = lit_cell({0.6 * um, 10 * nm}, 5 * nm, Polarization::tmz, 45);
  scene.shapes = {{between_x(0.2 * um, um), with_index(1.5)}, {between_x(0.2 * um, 0.4 * um), with_index(2)}};
  const double s = worst_difference(shares_of(device, scene, {0.5, 0.6, 0.7, 0.8})["reflection"],
                                    Numbers{0.33430, 0.22975, 0.10707, 0.10524});
  scene.size[2] = 5 * nm;
  std::get<PlaneWave>(scene.sources[0]) = {.angle = 30, .azimuth = 35, .polarization = WavePolarization::p};
  const double p = worst_difference(shares_of(device, scene, {0.8, 0.5})["reflection"], Numbers{0.02678, 0.15570});
  expect_error("A coating at an angle", std::max(s, p), 0.006);
}

TEST_P(BlochCells, FrustratedTotalReflection) {
  for (const auto& [polarization, exact] : {std::pair(Polarization::tmz, 0.38337), {Polarization::tez, 0.61414}}) {
    Scene scene = lit_cell({0.6 * um, 5 * nm}, 5 * nm, polarization, 45);
    scene.shapes = {{between_x(-um, 0.2 * um), with_index(1.5)}, {between_x(0.4 * um, um), with_index(1.5)}};
    expect_error("Frustrated total reflection", std::abs(shares_of(device, scene, {0.633})["transmission"][0] - exact),
                 0.006);
  }
}

TEST_P(BlochCells, TotalReflectionHoldsWhereItsTailReachesThePml) {
  // The glass has half of its susceptibility in a pole, as a fitted one does.
  const Material glass{.permittivity = 1.6, .poles = {Lorentz{0.64, 3e15, 0}}};
  Numbers errors;
  for (const double angle : {42.2, 43.0, 50.0, 70.0}) {
    Scene scene = lit_cell({0.6 * um, 10 * nm}, 10 * nm, Polarization::tez, angle);
    scene.shapes = {{between_x(-um, 0.3 * um), glass}};
    errors.push_back(shares_of(device, scene, {0.7})["reflection"][0] - 1);
  }
  expect_error("Total reflection, 42.2° to 70°", peak(errors), 0.003);
}

TEST_P(BlochCells, AGratingsOrders) {
  const std::array<Numbers, 4> exact{{{0.00687, 0.05724, 0.30497, 0.25189, 0.30497, 0.05724},
                                      {0.00241, 0.05363, 0.28473, 0.29586, 0.28473, 0.05363},
                                      {0.00871, 0.05052, 0.30223, 0.19472, 0.38205, 0.02425},
                                      {0.00171, 0.02386, 0.29065, 0.28591, 0.34939, 0.02109}}};
  for (size_t i = 0; i < 4; ++i) {
    const Results results = run(device, grating(i % 2 == 0 ? Polarization::tmz : Polarization::tez, i < 2 ? 0 : 20));
    Numbers found;
    double sum = 0;
    for (const auto& [name, reach] : {std::pair("back", 0), {"through", 2}}) {
      const Table& orders = results.table(name);
      for (size_t row = 0; row < orders.rows(); ++row) {
        sum += orders["efficiency"][row];
        if (std::abs(orders["order_1"][row]) <= reach) found.push_back(orders["efficiency"][row]);
      }
    }
    expect_error("A grating's orders", worst_difference(found, exact[i]), 0.005);
    expect_error("Their sum", std::abs(sum - 1), 0.002);
  }
}

TEST_P(BlochCells, ProbesOnBothFacesDifferByThePhase) {
  Scene scene = crystal_cell(Polarization::tez);
  scene.bloch = {0.5, 0};
  scene.duration = 60e-15;
  scene.sources = {Current{"", ey, at({0.99 * um, 0.3 * um}), 1, Waveform::pulse({1e14, 3e14})}};
  scene.monitors = {Probe{"low", {hz, ey}, {0, 0.4 * um}}, Probe{"high", {hz, ey}, {um, 0.4 * um}}};
  const Results results = run(device, scene);
  // Half a turn makes a cell of twice the length, with the negated source in its second half.
  scene.size[0] *= 2;
  scene.bloch = {};
  scene.sources.emplace_back(Current{"", ey, at({1.99 * um, 0.3 * um}), -1, Waveform::pulse({1e14, 3e14})});
  const Table doubled = run(device, scene).table("high");
  for (const char* column : {"Hz", "Ey"}) {
    EXPECT_LT(worst_difference(results.table("low")[column], doubled[column], -1), 5e-3 * peak(doubled[column]));
    EXPECT_LT(worst_difference(results.table("high")[column], doubled[column]), 5e-3 * peak(doubled[column]));
  }
}

TEST_P(BlochCells, ATiltedWaveInABoxScattersAsAStraightOne) {
  for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
    Scene scene{.size = {1.5 * um, 1.5 * um}, .cell = {15 * nm, 15 * nm}, .polarization = polarization, .decay = 1e-4};
    scene.sources = {
        PlaneWave{.backward = true, .component = polarization == Polarization::tmz ? ez : hz, .angle = 25}};
    scene.monitors = {Scattering{"inside", square({0.75 * um, 0.75 * um}, 0.5 * um), {frequency_of(1.55)}},
                      Scattering{"outside", square({0.75 * um, 0.75 * um}, 0.735 * um), {frequency_of(1.55)}}};
    EXPECT_LT(run(device, scene).table("outside")["scattering_m"][0], 1e-7 * um);
    scene.shapes = {{Sphere{{0.75 * um, 0.75 * um}, 0.3 * um}, {.permittivity = 4}}};
    const Results results = run(device, scene);
    const double exact = (polarization == Polarization::tmz ? 2.70282 : 1.45351) * um;
    for (const char* name : {"inside", "outside"}) {
      EXPECT_NEAR(results.table(name)["scattering_m"][0] / exact, 1, 0.01);
      EXPECT_NEAR(results.table(name)["absorption_m"][0] / exact, 0, 0.002);
    }
  }
}

TEST_P(BlochCells, ABeamHasItsWaistAndItsPower) {
  for (const double angle : {0, 20}) {
    const Numbers frequencies = at_micrometres({1.1, 1, 0.9});
    const Point focus{3.025 * um, 7.025 * um};
    Scene scene{.size = {5 * um, 14 * um}, .cell = {50 * nm, 50 * nm}, .decay = 1e-3};
    scene.sources = {
        Beam{.plane = plane_x(0.5 * um), .focus = focus, .waist = 1.5 * um, .amplitude = 2, .angle = angle}};
    const Point aside{focus[0] - 1.5 * um * std::sin(angle * pi / 180),
                      focus[1] + 1.5 * um * std::cos(angle * pi / 180)};
    scene.monitors = {FrequencyFields{"focus", {ez}, {at(focus)}, frequencies},
                      FrequencyFields{"aside", {ez}, {at(aside)}, frequencies},
                      Flux{"ahead", plane_x(4 * um), frequencies}, Flux{"behind", plane_x(0.2 * um), frequencies}};
    const Results results = run(device, scene);
    const double power = 4 / (2 * vacuum_impedance) * std::sqrt(pi / 2) * 1.5 * um;
    for (size_t f = 0; f < 3; ++f) {
      EXPECT_NEAR(std::abs(results.phasors("focus").values[f]), 2, 0.05);
      EXPECT_NEAR(std::abs(results.phasors("aside").values[f] / results.phasors("focus").values[f]),
                  1 / std::numbers::e, 0.015);
      EXPECT_NEAR(results.table("ahead")["power_w_per_m"][f] / power, 1, 0.03);
      EXPECT_NEAR(results.table("behind")["power_w_per_m"][f] / power, 0, 1e-5);
    }
  }
}

Results on_two_hosts(const Scene& scene, const RunOptions& given = {}) {
  return on_two_ranks([&](const RunOptions& with_team) {
    RunOptions options = given;
    options.team = with_team.team;
    return run(Device::open("host"), scene, options);
  });
}

TEST(BlochCell, SplitsItsGridOverBuffersAndRanks) {
  for (const auto& [component, is_3d] : {std::pair(ez, false), std::pair(ey, false), std::pair(ez, true)}) {
    for (const double length : {20 * mm, 400 * mm}) {
      SCOPED_TRACE(testing::Message() << is_3d << to_string(component) << ", " << length);
      Scene scene = busy_bloch_scene(component, is_3d);
      scene.size[is_3d ? 2 : 1] = length;
      const Results whole = run(host(), scene);
      const RunOptions split{.max_buffer_bytes = (is_3d ? 700 : 40) * length / mm};
      EXPECT_GT(check(host(), scene, split).slabs, 1);
      expect_same(run(host(), scene, split), whole);
      expect_same(on_two_hosts(scene), whole);
    }
  }
}

TEST(BlochCell, RanksShareTheRunsOfATiltedWaveOrSplitItsOnlyOne) {
  Scene scene = grating(Polarization::tmz, 20, 50 * nm);
  expect_same(on_two_hosts(scene), run(host(), scene));
  std::get<Diffraction>(scene.monitors[1]).frequencies = at_micrometres({0.8, 0.85, 1.2});
  const Results shared = on_two_hosts(scene);
  const Results alone = run(host(), scene);
  expect_same(shared, alone);
  EXPECT_GT(shared.table("through").rows(), 3);
}

TEST(BlochCell, ABandDiagramResumesAfterItsFinishedRuns) {
  Scene scene = crystal_cell(Polarization::tmz);
  scene.cell = {100 * nm, 100 * nm};
  scene.shapes = {{Sphere{{0.5 * um, 0.5 * um}, 0.2 * um}, with_index(3)}};
  scene.bands = {{{0, 0}, {0.5, 0}}, {0.05 * lattice_frequency, 0.8 * lattice_frequency}, 5};
  const Results unbroken = run(host(), scene);
  const std::filesystem::path file = testing::TempDir() + "weft-" + std::to_string(std::random_device()());
  const RunOptions resuming{.checkpoints = Checkpoints{file, 1e9, true}};
  for (const bool has_ranks : {false, true}) {
    RunOptions options = resuming;
    options.observer = [](const Progress& at) { return at.run < 3; };
    const Results stopped = has_ranks ? on_two_hosts(scene, options) : run(host(), scene, options);
    EXPECT_EQ(stopped.ending, Ending::unfinished);
    EXPECT_EQ(stopped.table("bands")["kx"].back(), 0.25);
    EXPECT_TRUE(can_resume(host(), scene, resuming));

    Scene other = scene;
    other.bands->path[1] = {0.5, 0.5};
    EXPECT_FALSE(can_resume(host(), other, resuming));
    EXPECT_FAILS(run(host(), other, resuming), "this checkpoint is of another scene");

    options.observer = [](const Progress& at) { return at.run >= 3; };
    expect_same(has_ranks ? run(host(), scene, options) : on_two_hosts(scene, options), unbroken);
    remove_checkpoints(file);
  }
}

TEST(BlochCell, RefusesWhatCannotWork) {
  Scene scene = grating(Polarization::tmz, 20, 50 * nm);
  scene.monitors.emplace_back(Flux{"flux", plane_x(um), {1e14}});
  scene.monitors.emplace_back(Probe{"probe", {ez}, {um, um}});
  EXPECT_FAILS(check(host(), scene), "records in time");
  scene = grating(Polarization::tmz, 0, 50 * nm);
  scene.bloch = {0.1, 0};
  EXPECT_FAILS(check(host(), scene), "not a periodic axis");
  scene.bloch = {0, 3};
  EXPECT_FAILS(check(host(), scene), "cannot travel");
  scene.bloch = {};
  std::get<Diffraction>(scene.monitors[0]).plane = plane_x(0.7 * um);
  EXPECT_FAILS(check(host(), scene), "one uniform medium");
}

}  // namespace
}  // namespace weft::fdtd
