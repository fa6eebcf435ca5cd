// Nonlinear materials, against the formulas for a pump that is not depleted (Boyd, Nonlinear Optics, chapters 2 and 4),
// and the bits of nonlinear materials and crystals however a run is divided.
#include <thread>

#include "fdtd/blocking/block_plan.hpp"
#include "fdtd/busy_scene.hpp"
#include "fdtd/thread_rank.hpp"

namespace weft::fdtd {
namespace {

using testing::HasSubstr;

constexpr double pump = 1e9;  ///< In V/m.
constexpr double pump_frequency = speed_of_light / um;
constexpr double glass_index = 1.5;
const Material linear_glass{.permittivity = glass_index * glass_index};

Material glass_with(double chi2, double chi3) {
  return {.permittivity = linear_glass.permittivity, .chi2 = chi2, .chi3 = chi3};
}

/// A sine crosses a slab that has the index of its surroundings. The monitors have its first three harmonics.
Scene pumped_slab(const Material& slab, double length, double cell = 5 * nm, Component component = ez) {
  Scene scene = line_scene(length + 0.4 * um, cell);
  scene.polarization = component == ez ? Polarization::tmz : Polarization::tez;
  scene.background = linear_glass;
  scene.courant = 0.7;
  scene.shapes = {{between_x(0.2 * um, 0.2 * um + length), slab}};
  scene.sources = {PlaneWave{.component = component, .amplitude = pump, .waveform = Waveform::sine(pump_frequency)}};
  const Numbers harmonics{pump_frequency, 2 * pump_frequency, 3 * pump_frequency};
  const Box output = plane_x(length + 0.3 * um);
  scene.monitors = {FrequencyFields{"out", {component}, {output}, harmonics}, Flux{"power", output, harmonics}};
  scene.duration = 24 / pump_frequency;
  return scene;
}

std::complex<double> harmonic(const Results& results, size_t order) {
  return results.phasors("out").field(order - 1)[0];
}

/// These return the amplitudes of the harmonics, and the pump's shift of phase.
double second_harmonic(double chi2, double length) { return pi * length / um * chi2 * pump * pump / glass_index; }
double third_harmonic(double chi3, double length) {
  return 0.75 * pi * length / um * chi3 * std::pow(pump, 3) / glass_index;
}
double kerr_phase(double chi3, double length) { return 0.75 * pi * length / um * chi3 * pump * pump / glass_index; }

using Harmonics = test::OnDevice;

TEST_P(Harmonics, GrowAsTheyShouldInAShortSlab) {
  Scene scene = pumped_slab(glass_with(1e-12, 0), 0.2 * um, 12.5 * nm);
  scene.duration = 18 / pump_frequency;
  EXPECT_NEAR(std::abs(harmonic(run(device, scene), 2)) / second_harmonic(1e-12, 0.2 * um), 1, 0.01);
  scene.shapes[0].material = glass_with(0, 1e-20);
  EXPECT_NEAR(std::abs(harmonic(run(device, scene), 3)) / third_harmonic(1e-20, 0.2 * um), 1, 0.03);
}

WEFT_TEST_ON(Harmonics, test::device_names());

TEST(Nonlinearity, TheSecondHarmonicHasItsAmplitudePhaseAndPower) {
  for (const Component component : {ez, ey}) {
    const Results results = run(host(), pumped_slab(glass_with(2e-12, 0), um, 5 * nm, component));
    const double exact = second_harmonic(2e-12, um);
    expect_error("Second harmonic, amplitude", std::abs(std::abs(harmonic(results, 2)) / exact - 1), 0.002);
    EXPECT_NEAR(std::arg(harmonic(results, 2) / std::pow(harmonic(results, 1), 2)), pi / 2, 0.02);
    const double power = glass_index * exact * exact / (2 * vacuum_impedance) * 5 * nm;
    expect_error("Second harmonic, power", std::abs(results.table("power")["power_w_per_m"][1] / power - 1), 0.004);
    EXPECT_NEAR(std::abs(harmonic(results, 1)) / pump, 1, 1e-3);
    EXPECT_TRUE(results.notes.size() == 2) << "Only those on the steady state";
  }
}

TEST(Nonlinearity, KerrGivesTheThirdHarmonicAndTheShiftOfPhase) {
  const std::complex<double> linear = harmonic(run(host(), pumped_slab(linear_glass, um)), 1);
  for (const double chi3 : {2e-21, -2e-21}) {
    const Results results = run(host(), pumped_slab(glass_with(0, chi3), um));
    expect_error("Third harmonic, amplitude", std::abs(std::abs(harmonic(results, 3) / third_harmonic(chi3, um)) - 1),
                 0.005);
    expect_error("Kerr phase", std::abs(std::arg(harmonic(results, 1) / linear) / kerr_phase(chi3, um) - 1), 0.005);
  }
}

/// A circular wave has a constant |E|, so it makes no harmonic, and its index is exactly √(ε + χ₃ E²).
TEST(Nonlinearity, AStrongCircularWaveHasTheExactIndex) {
  const double chi3 = 1e-18;
  const double index = std::sqrt(linear_glass.permittivity + chi3 * pump * pump);
  Scene scene = line_scene(1.5 * um, 10 * nm, 40);
  scene.size[2] = scene.cell[2] = 10 * nm;
  scene.faces[2].fill({Boundary::periodic});
  scene.background = glass_with(0, chi3);
  const double current = 2 * index * pump / vacuum_impedance;
  scene.sources = {Current{"y", ey, plane_x(0.2 * um), current, Waveform::sine(pump_frequency, 20)},
                   Current{"z", ez, plane_x(0.2 * um), current, Waveform::sine(pump_frequency, 20, pi / 2)}};
  const Numbers frequencies{pump_frequency, 3 * pump_frequency};
  scene.monitors = {FrequencyFields{"near", {ey}, {plane_x(0.4 * um)}, frequencies},
                    FrequencyFields{"out", {ey}, {plane_x(1.4 * um)}, frequencies}};
  scene.duration = 70 / pump_frequency;
  const Results results = run(host(), scene);
  const std::complex<double> turn = harmonic(results, 1) / std::complex<double>(results.phasors("near").values[0]);
  expect_error("Index of a strong circular wave",
               std::abs(std::arg(turn / std::polar(1.0, two_pi * index))) / (two_pi * index), 0.002);
  EXPECT_LT(std::abs(results.phasors("out").field(1)[0]), 1e-3 * pump);
}

TEST(Nonlinearity, AFilmCountsByItsThickness) {
  for (const double thickness : {2 * nm, 13 * nm}) {
    const Results results = run(host(), pumped_slab(glass_with(1e-10, 0), thickness));
    EXPECT_NEAR(std::abs(harmonic(results, 2)) / second_harmonic(1e-10, thickness), 1, 0.005);
  }
}

/// E crosses layers that are far thinner than the wave, so they act as one medium with ε = 1 / <1 / ε> and
/// χ₃ = <χ₃ (ε̄ / ε)⁴> (Boyd and Sipe, J. Opt. Soc. Am. B 11(2), 1994). No face lies on a plane of the grid.
TEST(Nonlinearity, LayersAcrossTheFieldHaveTheirLocalField) {
  const double fill = 0.45;
  const double dense = 9;
  const double light = (1 - fill) / (1 / linear_glass.permittivity - fill / dense);
  Scene scene = pumped_slab({}, 0.5 * um, 5 * nm, ey);
  scene.size[1] = 15 * nm;
  scene.courant.reset();
  scene.background = {.permittivity = light};
  const auto layer = [&](double from, double to) {
    return Box{{from, 2 * nm, -infinity}, {to, (2 + 15 * fill) * nm, infinity}};
  };
  scene.shapes = {{layer(-infinity, infinity), {.permittivity = dense}},
                  {layer(0.2 * um, 0.7 * um), {.permittivity = dense, .chi3 = 1e-18}}};
  scene.sources = {Current{"sheet", ey, plane_x(0.1 * um), 2 * glass_index * pump / vacuum_impedance,
                           Waveform::sine(pump_frequency)}};
  const double power = run(host(), scene).table("power")["power_w_per_m"][2];
  const double amplitude = std::sqrt(2 * vacuum_impedance * power / (glass_index * scene.size[1]));
  const double mean = 1e-18 * fill * std::pow(linear_glass.permittivity / dense, 4);
  expect_error("Third harmonic of fine layers", std::abs(amplitude / third_harmonic(mean, 0.5 * um) - 1), 0.02);
}

/// The pole puts the harmonic out of step with the pump, so it grows only for this length.
TEST(Nonlinearity, DispersionSetsTheLengthOfCoherence) {
  Material glass{.permittivity = 1.5, .poles = {Lorentz{0.75, 5 * pump_frequency, 0}}};
  const double first = std::sqrt(permittivity_at(glass, pump_frequency).real());
  const double second = std::sqrt(permittivity_at(glass, 2 * pump_frequency).real());
  const double length = um / (4 * (second - first));
  Scene scene = pumped_slab(glass, length, 4 * nm);
  scene.background = glass;
  scene.courant.reset();
  scene.shapes[0].material.chi2 = 1e-12;
  scene.duration = 40 / pump_frequency;
  const double exact = 1e-12 * pump * pump / (2 * second * (second - first));
  expect_error("Second harmonic at the length of coherence",
               std::abs(std::abs(harmonic(run(host(), scene), 2)) / exact - 1), 0.015);
}

/// The square of the pulse's envelope has 1 / √2 of its width, and its transform is over that of the pulse.
TEST(Nonlinearity, APulsesSpectrumIsOverTheSourcesAtItsCarrier) {
  Scene scene = pumped_slab(glass_with(2e-12, 0), um);
  std::get<PlaneWave>(scene.sources[0]).waveform = Waveform::modulated_gaussian(pump_frequency, 4e-15);
  const Results results = run(host(), scene);
  EXPECT_NEAR(std::abs(harmonic(results, 1)) / pump, 1, 1e-3);
  EXPECT_NEAR(std::abs(harmonic(results, 2)) / second_harmonic(2e-12, um), std::sqrt(0.5), 0.002);
  ASSERT_FALSE(results.notes.empty());
  EXPECT_THAT(results.notes[0].text, HasSubstr("over one number, 5.013"));
}

TEST(Nonlinearity, AWeakWaveHasTheLinearTransmission) {
  Scene scene = line_scene(2 * um, 20 * nm);
  scene.shapes = {{between_x(0.8 * um, 1.3 * um), linear_glass}};
  scene.sources = {PlaneWave{.waveform = Waveform::pulse({150e12, 300e12})}};
  scene.monitors = {Transmission{"t", plane_x(0.4 * um), plane_x(1.7 * um), range(150e12, 300e12, 7)}};
  scene.decay = 1e-6;
  const Numbers linear = run(host(), scene).table("t")["transmission"];
  scene.shapes[0].material.chi3 = 1e-20;
  EXPECT_LT(worst_difference(run(host(), scene).table("t")["transmission"], linear), 1e-4);
}

TEST_P(Harmonics, TooStrongAFieldEndsTheRun) {
  for (const Material& material : {glass_with(2e-9, 0), glass_with(0, -2e-18)}) {
    Scene scene = pumped_slab(material, 0.2 * um, 25 * nm);
    scene.duration = 6 / pump_frequency;
    EXPECT_FAILS(run(device, scene), "too strong for the nonlinear material");
  }
}

TEST(Nonlinearity, WhatWouldBeWrongIsRefused) {
  const auto refusal = [](const std::function<void(Scene&)>& change) {
    Scene scene = pumped_slab(glass_with(1e-12, 0), um, 20 * nm);
    change(scene);
    try {
      check(host(), scene);
    } catch (const InputError& error) {
      return std::string(error.what());
    }
    return std::string("nothing");
  };
  const auto wave = [](Scene& s) -> PlaneWave& { return std::get<PlaneWave>(s.sources[0]); };
  EXPECT_THAT(refusal([&](Scene& s) { wave(s).waveform = {}; }), HasSubstr("needs a waveform"));
  EXPECT_THAT(refusal([&](Scene& s) { wave(s).waveform = Waveform::samples({0, 1e-15}, {1, 0}); }),
              HasSubstr("with a band"));
  EXPECT_THAT(refusal([](Scene& s) { s.background.chi3 = 1e-20; }), HasSubstr("face meets a nonlinear material"));
  EXPECT_THAT(refusal([](Scene& s) { s.shapes[0].material.chi3 = NAN; }), HasSubstr("the chi3 nan"));
  EXPECT_THAT(refusal([](Scene& s) { s.symmetry[0] = Mirror::pec; }), HasSubstr("has a chi2, which breaks"));
  EXPECT_THAT(refusal([](Scene& s) { s.courant = 1; }), HasSubstr("the limit is 0.75"));
  EXPECT_THAT(refusal([](Scene& s) { s.s_parameters.emplace(); }), HasSubstr("describe a linear device"));
  EXPECT_THAT(refusal([](Scene& s) {
                s.monitors = {Transmission{"t", plane_x(0.12 * um), plane_x(1.3 * um), {2 * pump_frequency}}};
              }),
              HasSubstr("outside that one's band"));
}

/// Spheres of a crystal and of nonlinear materials, one of them with a lossy surface, cross every cut.
Scene crowded_scene(Component component, bool is_3d, Boundary ends, Smoothing smoothing = Smoothing::subpixel) {
  Scene scene = busy_scene(component, is_3d);
  const size_t last = is_3d ? 2 : 1;
  scene.size[last] = 26 * mm;
  scene.faces[last].fill({ends, 3});
  scene.smoothing = smoothing;
  // With no smoothing the crystal is not rotated either, so that only the nonlinearity needs a second ghost layer.
  const double xy = smoothing == Smoothing::none ? 0 : 0.7;
  const double across = is_3d ? xy / 2 : 0;
  Material lossy = scene.shapes[0].material;
  lossy.chi3 = 1e-8;
  const std::array<Material, 3> materials{
      Material{.permittivity = 4, .chi2 = 1e-6, .chi3 = 1e-8},
      {.permittivity_tensor = Tensor{{{3, xy, across}, {xy, 4, -across}, {across, -across, 5}}}},
      lossy};
  const auto point = [&](double along) { return is_3d ? Point{4 * mm, 3 * mm, along} : Point{4 * mm, along, 0}; };
  for (size_t i = 0; i < 8; ++i)
    scene.shapes.push_back({Sphere{point(real(i) * 3.4 * mm), 2.6 * mm}, materials[i % 3]});
  scene.sources.emplace_back(Current{
      "along", component, {point(0.5 * mm), point(25.5 * mm)}, is_3d ? 0.1 : 30, Waveform::ricker(25e9, 25e-12)});
  scene.monitors.emplace_back(Snapshots{"all", scene.components(), {}, {70e-12}});
  return scene;
}

constexpr std::array crowded_modes{std::pair(ez, true), std::pair(ey, false), std::pair(ez, false)};

using CrowdedScenes = test::OnDevice;

TEST_P(CrowdedScenes, HaveTheSameBitsInSlabs) {
  for (const auto& [component, is_3d] : crowded_modes) {
    for (const auto& [ends, smoothing] : {std::pair(Boundary::periodic, Smoothing::subpixel),
                                          {Boundary::pml, Smoothing::subpixel},
                                          {Boundary::pmc, Smoothing::none}}) {
      SCOPED_TRACE(testing::Message() << is_3d << to_string(component) << int(ends));
      const Scene scene = crowded_scene(component, is_3d, ends, smoothing);
      EXPECT_GT(check(device, scene, {.max_buffer_bytes = 100}).slabs, 4);
      expect_same(run(device, scene, {.max_buffer_bytes = 100}), run(device, scene));
    }
  }
}

TEST_P(CrowdedScenes, HaveTheSameBitsAfterACheckpoint) {
  const std::filesystem::path file = testing::TempDir() + "weft-" + std::to_string(std::random_device()());
  Scene scene = crowded_scene(ez, true, Boundary::pml);
  Waveform& waveform = std::get<Current>(scene.sources[0]).waveform;
  bool is_slow = false;
  // The observer is called by the clock, so each batch must take a while.
  waveform.value = [&, value = waveform.value](double time) {
    if (is_slow) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return value(time);
  };
  const auto observer = [&](const Progress& at) { return is_slow = at.steps_done < 10; };
  ASSERT_EQ(run(device, scene, {observer, nullptr, Checkpoints{file, 0, true}}).ending, Ending::unfinished);
  Scene other = scene;
  other.shapes[3].material.chi3 *= 2;
  EXPECT_THROW(run(device, other, {{}, nullptr, Checkpoints{file, 1e9, true}}), Error);
  expect_same(run(device, scene, {{}, nullptr, Checkpoints{file, 1e9, true}}), run(device, scene));
  remove_checkpoints(file);
}

WEFT_TEST_ON(CrowdedScenes, fast_device_names());

TEST(Nonlinearity, RanksChangeNoBit) {
  for (const auto& [component, is_3d] : crowded_modes) {
    const Scene scene = crowded_scene(component, is_3d, Boundary::periodic);
    ThreadRank::Post post{std::vector<std::array<std::string, 2>>(2)};
    std::array ranks{ThreadRank(post, 0), ThreadRank(post, 1)};
    const std::jthread second([&] { run(Device::open("host"), scene, {.team = &ranks[1]}); });
    expect_same(run(host(), scene, {.team = &ranks[0]}), run(host(), scene));
  }
}

using CrowdedBlocks = test::OnDevice;

TEST_P(CrowdedBlocks, ChangeNoBit) {
  for (const auto& [component, is_3d] : crowded_modes) {
    Scene scene = crowded_scene(component, is_3d, Boundary::periodic);
    scene.size[0] = 70 * mm;
    const auto run_with = [&](bool blocks) {
      const ScopedBlocking forced(blocks);
      const auto observer = [&](const Progress& progress) {
        EXPECT_EQ(progress.plan.block_steps > 1, blocks);
        return true;
      };
      return run(device, scene, {observer});
    };
    expect_same(run_with(true), run_with(false));
  }
}

WEFT_TEST_ON(CrowdedBlocks, test::webgpu_device_names());

TEST(Nonlinearity, MirrorsChangeNothingForKerr) {
  for (const double height : {12 * mm, 13 * mm}) {
    Scene scene{.size = {14 * mm, height, 12 * mm}, .cell = {mm, mm, mm}, .duration = 0.2e-9};
    scene.set_boundary(Boundary::pml, 4);
    scene.shapes = {{Sphere{{7 * mm, height / 2, 6 * mm}, 4.3 * mm}, {.permittivity = 3}}};
    scene.sources = {Current{"feed", ez, at({5 * mm, height / 2, 6 * mm}), 1e-3, Waveform::ricker(15e9)}};
    scene.monitors = {Probe{"probe", {ez}, {9 * mm, 8 * mm, 8 * mm}}};
    const auto trace = [&] { return run(host(), scene).table("probe")["Ez"]; };
    const Numbers linear = trace();
    scene.shapes[0].material.chi3 = 1e-10;
    const Numbers whole = trace();
    scene.symmetry = {Mirror::none, Mirror::pmc, Mirror::pec};
    EXPECT_GT(worst_difference(linear, whole), 0.01 * peak(whole));
    EXPECT_LT(worst_difference(trace(), whole), 2e-5 * peak(whole));
  }
}

}  // namespace
}  // namespace weft::fdtd
