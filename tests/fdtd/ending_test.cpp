// The time step, the PML, and how runs end.
#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

using testing::HasSubstr;
using Endings = test::OnDevice;

TEST_P(Endings, TheDefaultStepFollowsTheFastestMedium) {
  Scene scene = small_scene();
  scene.shapes = {{square({10 * mm, 10 * mm}, 6 * mm), {.permittivity = 0.25}}};
  scene.duration = 10e-9;
  const double limit = 0.5 / std::sqrt(2);
  EXPECT_THAT(check(device, scene).time_step * speed_of_light / mm / limit,
              testing::AllOf(testing::Ge(0.9), testing::Le(1)));
  EXPECT_LT(run(device, scene).level, 1e-6);
  scene.courant = 0.99 / std::sqrt(2);
  EXPECT_FAILS(check(device, scene), "courant: ", "unstable", "0.353553");
}

TEST_P(Endings, ASheetThatRunsIntoThePmlDecays) {
  for (const Polarization polarization : {Polarization::tmz, Polarization::tez}) {
    Scene scene = small_scene();
    scene.polarization = polarization;
    scene.monitors.clear();
    scene.sources = {Current{.component = polarization == Polarization::tmz ? ez : ey, .region = plane_x(10 * mm)}};
    Simulation simulation(device, scene);
    simulation.take_steps(100'000);
    EXPECT_LT(simulation.results().level, 1e-6);
  }
}

Scene metal_slab(Component component, double thickness) {
  Scene scene = small_scene();
  scene.polarization = component == ez ? Polarization::tmz : Polarization::tez;
  scene.monitors.clear();
  scene.shapes = {{between_x(12 * mm, 12 * mm + thickness), {.name = "metal", .poles = {Drude{15e9, 0.05e9}}}}};
  scene.sources = {Current{.component = component, .region = at({10 * mm, 15 * mm})}};
  return scene;
}

Scene grating(Component component, double permittivity) {
  Scene scene{.size = {20 * mm, 10 * mm},
              .cell = {mm, mm},
              .polarization = component == ez ? Polarization::tmz : Polarization::tez,
              .shapes = {{Sphere{{10 * mm, 5 * mm}, 4 * mm}, {.permittivity = permittivity}}},
              .sources = {Current{"feed", component, at({9.3 * mm, 3.1 * mm}), 1, Waveform::pulse({2e9, 12e9})}},
              .duration = 300e-9};
  scene.faces[1].fill({Boundary::periodic});
  return scene;
}

/// Returns the level of the fields after 100,000 steps, over that after 10,000.
double late_growth(const Device& device, const Scene& scene) {
  Simulation simulation(device, scene);
  std::array<double, 2> levels{};
  for (double& level : levels) {
    simulation.take_steps(simulation.steps() == 0 ? 8'000 : 88'000);
    for (int check = 0; check < 8; ++check) {
      simulation.take_steps(256);
      level = std::max(level, simulation.results().level);
    }
  }
  return levels[1] / levels[0];
}

TEST_P(Endings, ADrudeSlabThatRunsIntoThePmlDecays) {
  for (const Component component : {ez, hz}) {
    for (const double thickness : {3 * mm, 20 * mm}) {
      Simulation simulation(device, metal_slab(component, thickness));
      simulation.take_steps(100'000);
      EXPECT_LT(simulation.results().level, 1e-6);
    }
  }
}

TEST_P(Endings, TheBackwardWavesOfLosslessMaterialsDoNotGrowInThePml) {
  const Material plasma{.poles = {Drude{2000e12, 0}}};
  Scene slot{.size = {150 * nm, 120 * nm},
             .cell = {5 * nm, 5 * nm},
             .polarization = Polarization::tez,
             .background = plasma,
             .shapes = {{between_x(50 * nm, 61.5 * nm), {.permittivity = 2}}},
             .sources = {Current{"feed", ex, at({61 * nm, 55 * nm}), 1, Waveform::pulse({300e12, 900e12})}},
             .duration = 1e-12};
  EXPECT_LT(late_growth(device, slot), 1.05);
  slot.background = {};
  slot.shapes[0].material = {.permittivity = 1.5, .poles = {Lorentz{10, 4400e12, 0}}};
  Simulation simulation(device, slot);
  simulation.take_steps(100'000);
  EXPECT_LT(simulation.results().level, 1e-5);
}

TEST_P(Endings, ThePmlDoesNotFeedAWaveThatAGratingTraps) {
  for (const Component component : {ez, hz}) {
    for (const double permittivity : {2.25, 9.0})
      EXPECT_LT(late_growth(device, grating(component, permittivity)), 1.05) << to_string(component) << permittivity;
  }
}

/// A PML with profiles of its own has none of the default one's loss.
TEST_P(Endings, APmlThatAmplifiesStopsTheRunWithTheCause) {
  Scene trapping = grating(hz, 9);
  trapping.pml_terms = {{}};
  EXPECT_FAILS(run(device, trapping), "grow without bound", "more room around the structure");
  Scene metal = metal_slab(hz, 3 * mm);
  metal.pml_terms = {{}};
  EXPECT_FAILS(Simulation(device, metal).take_steps(100'000), "PML", "'metal'", "by step");
}

TEST_P(Endings, TheDefaultPulseLeavesNoStaticField) {
  const auto remainder = [&](const Waveform& waveform) {
    const Point middle{8 * mm, 8 * mm, 8.5 * mm};
    const Scene scene{.size = {16 * mm, 16 * mm, 16 * mm},
                      .cell = {mm, mm, mm},
                      .sources = {Current{"dipole", ez, at(middle), 1, waveform}},
                      .monitors = {Probe{"probe", {ez}, middle}},
                      .duration = 1.5e-9};
    const Numbers trace = run(device, scene).table("probe")["Ez"];
    return std::abs(trace.back()) / peak(trace);
  };
  EXPECT_LT(remainder({}), 7e-8);
  EXPECT_GT(remainder(Waveform::gaussian(30e-12)), 0.5);
}

TEST_P(Endings, ARunEndsWhenTheFieldsHaveDecayed) {
  Scene scene = small_scene();
  scene.duration.reset();
  scene.decay = 1e-3;
  const Results results = run(device, scene);
  EXPECT_EQ(results.ending, Ending::decayed);
  EXPECT_LT(results.level, 1e-3);
  EXPECT_LT(results.steps, 1000);
  EXPECT_EQ(results.steps, run(host(), scene).steps);
}

TEST_P(Endings, ADecayBeyondRoundingStopsAtTheNoiseFloor) {
  Scene scene = small_scene();
  scene.duration.reset();
  scene.decay = 1e-11;
  const Results results = run(device, scene);
  EXPECT_EQ(results.ending, Ending::noise_floor);
  EXPECT_LT(results.level, 1e-6);
  EXPECT_LT(results.steps, 10'000);
  EXPECT_THAT(results.notes, testing::Contains(testing::Field(&Note::text, HasSubstr("noise floor"))));
}

TEST_P(Endings, FieldsWithNoLossDoNotRunForEver) {
  Scene scene = small_scene();
  scene.set_boundary(Boundary::pec);
  scene.duration.reset();
  scene.decay = 1e-3;
  const Results results = run(device, scene);
  EXPECT_EQ(results.ending, Ending::steady);
  EXPECT_LT(results.steps, 50'000);
}

TEST_P(Endings, AnObserverStopsARunAndTheMonitorsKeepWhatTheyHave) {
  Scene scene = small_scene();
  scene.duration = 1e-3;
  const Results results = run(device, scene, {[](const Progress& progress) { return progress.steps_done < 100; }});
  EXPECT_EQ(results.ending, Ending::unfinished);
  EXPECT_GE(results.steps, 100);
  EXPECT_EQ(results.table("probe").rows(), results.steps + 1);
}

WEFT_TEST_ON(Endings, fast_device_names());

}  // namespace
}  // namespace weft::fdtd
