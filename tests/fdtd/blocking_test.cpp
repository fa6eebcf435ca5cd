// Steps in blocks give the bits of steps one at a time.
#include "fdtd/blocking/block_plan.hpp"
#include "fdtd/blocking/block_race.hpp"
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

class Blocking : public test::OnDevice {
 protected:
  void expect_same_in_blocks(const Scene& scene, const RunOptions& options = {}) {
    const auto run_with = [&](bool blocks) {
      const ScopedBlocking forced(blocks);
      RunOptions observed = options;
      observed.observer = [&](const Progress& progress) {
        EXPECT_EQ(progress.plan.block_steps > 1, blocks);
        return true;
      };
      return run(device, scene, observed);
    };
    expect_same(run_with(true), run_with(false));
  }
};

const Waveform short_pulse = Waveform::ricker(25e9, 25e-12);

/// It has several tiles on each axis and no stepwise region. Its currents stir every quad from the first step on.
Scene tiled_scene(Component component, bool is_3d, Boundary boundary, double width) {
  Scene scene{.size = {width, (is_3d ? 45 : 130) * mm, is_3d ? 11 * mm : 0},
              .cell = {mm, mm, mm},
              .polarization = component == ez ? Polarization::tmz : Polarization::tez,
              .duration = 70e-12};
  scene.set_boundary(boundary);
  for (auto& faces : scene.faces) faces[0].pml_cells = faces[1].pml_cells = 3;
  const double z = scene.size[2] / 2;
  scene.shapes = {
      {Sphere{{0.6 * width, 30 * mm, z}, 13.3 * mm}, {.permittivity = 3, .permeability = 2, .conductivity = 0.1}}};
  scene.smoothing = Smoothing::none;
  for (int i = 1; i <= 40; ++i) {
    const Point point{std::fmod(i * 0.618, 1) * width, std::fmod(i * 0.755, 1) * scene.size[1], z};
    scene.sources.emplace_back(Current{"",
                                       i % 4 == 0 ? (component == ez ? hy : hz) : component,
                                       {{point[0], point[1], 0.3 * z}, {point[0], point[1], (0.5 + i / 30.0) * z}},
                                       i % 4 == 0 ? 300.0 : 1.0,
                                       short_pulse});
  }
  scene.monitors = {Probe{"corner", scene.components(), {0.2 * mm, 0.3 * mm, z}},
                    Probe{"middle", scene.components(), {0.53 * width, 31.6 * mm, z}},
                    Snapshots{"fields", scene.components(), {}, {31e-12, 70e-12}}};
  return scene;
}

constexpr std::array all_modes{std::pair(ez, false), std::pair(ey, false), std::pair(ez, true)};

TEST_P(Blocking, ChangesNoBitWithAnyFaces) {
  using enum Boundary;
  for (const auto& [component, is_3d] : all_modes) {
    for (const auto& [boundary, width] :
         {std::pair(pml, 115 * mm), {periodic, 101 * mm}, {periodic, 64 * mm}, {periodic, 5 * mm}, {pmc, 70 * mm}}) {
      SCOPED_TRACE(testing::Message() << is_3d << to_string(component) << int(boundary) << ", " << width);
      expect_same_in_blocks(tiled_scene(component, is_3d, boundary, width));
    }
  }
}

TEST_P(Blocking, ChangesNoBitWithPolesSurfacesAndPorts) {
  for (const auto& [component, is_3d] : all_modes) {
    for (const Boundary boundary : {Boundary::pml, Boundary::periodic}) {
      SCOPED_TRACE(testing::Message() << is_3d << to_string(component) << int(boundary));
      Scene scene = tiled_scene(component, is_3d, boundary, 93 * mm);
      const Scene busy = busy_scene(component, is_3d);
      scene.smoothing = Smoothing::subpixel;
      scene.shapes.insert(scene.shapes.end(), busy.shapes.begin(), busy.shapes.end());
      scene.shapes.push_back({Sphere{{20 * mm, 38 * mm, scene.size[2] / 2}, 2.4 * mm}, pec});
      scene.sources.emplace_back(TransmissionLine{
          "line", component == ez ? Axis::z : Axis::y, {84 * mm, 4 * mm, scene.size[2] / 2}, 50, 10, short_pulse});
      scene.monitors.emplace_back(Flux{"flux", plane_x(50 * mm), range(10e9, 40e9, 5)});
      expect_same_in_blocks(scene);
    }
  }
}

TEST_P(Blocking, ChangesNoBitWithGradingMirrorsAndASecondOrderPml) {
  for (const auto& [component, is_3d] : all_modes) {
    SCOPED_TRACE(testing::Message() << is_3d << to_string(component));
    Scene scene = tiled_scene(component, is_3d, Boundary::pml, 75 * mm);
    scene.refine = {{{{40 * mm, 20 * mm, 0}, {46 * mm, 26 * mm, is_3d ? 3 * mm : 0}}, {0.6 * mm, 0.6 * mm, 0.8 * mm}}};
    scene.pml_terms.resize(2);
    scene.pml_terms[1].sigma.max = 0.1;
    expect_same_in_blocks(scene);

    scene = tiled_scene(component, is_3d, Boundary::pml, 76 * mm);
    const Point middle{38 * mm, 20 * mm, scene.size[2] / 2};
    scene.shapes = {{Sphere{middle, 13.3 * mm}, {.permittivity = 3}}};
    scene.sources = {Current{"", component, {{0, 9 * mm, middle[2]}, {76 * mm, 9 * mm, middle[2]}}, 1, short_pulse}};
    scene.symmetry[0] = Mirror::pmc;
    expect_same_in_blocks(scene);
  }
}

TEST_P(Blocking, ChangesNoBitInASplitGrid) {
  for (const auto& [component, is_3d] : all_modes) {
    Scene scene = tiled_scene(component, is_3d, Boundary::pml, 30 * mm);
    if (is_3d) scene.size[2] = 50 * mm;
    const RunOptions split{.max_buffer_bytes = is_3d ? 1.2e6 : 32e3};
    EXPECT_GT(check(device, scene, split).slabs, 1);
    expect_same_in_blocks(scene, split);
  }
}

TEST_P(Blocking, ChangesNoBitWithAPlaneWaveAndWithDeepHalos) {
  for (const auto& [component, is_3d] : all_modes) {
    Scene scene = tiled_scene(component, is_3d, Boundary::pml, 30 * mm);
    scene.size[is_3d ? 2 : 1] = (is_3d ? 75 : 300) * mm;
    scene.shapes = {{Sphere{{15 * mm, 30 * mm, scene.size[2] / 2}, 6.3 * mm}, {.permittivity = 3}}};
    scene.sources.emplace_back(PlaneWave{.component = component, .amplitude = 1e3, .waveform = short_pulse});
    expect_same_in_blocks(scene, {.max_buffer_bytes = is_3d ? 1.6e6 : 80e3});
  }
}

TEST_P(Blocking, ChangesNoBitUnderABlochVector) {
  for (const auto& [component, is_3d] : all_modes) {
    SCOPED_TRACE(testing::Message() << is_3d << to_string(component));
    Scene scene = tiled_scene(component, is_3d, Boundary::periodic, 70 * mm);
    scene.smoothing = Smoothing::subpixel;
    scene.shapes.push_back({Sphere{{mm, 2 * mm, mm}, 3.3 * mm}, {.permittivity = 6}});
    scene.bloch = {0.13, -0.31, is_3d ? 0.4 : 0};
    expect_same_in_blocks(scene);
    if (!is_3d) expect_same_in_blocks(scene, {.max_buffer_bytes = 50e3});
  }
}

TEST_P(Blocking, AFaultHasItsOwnStepAndPlace) {
  const ScopedBlocking forced(true);
  for (const double height : {0.0, 4 * mm}) {
    EXPECT_FAILS(run(device, overflowing_scene(height, 5)), "stopped being finite in step 5,", "near (0.006, 0.003");
  }
}

TEST(BlockRace, SpendsNearlyAllOfARunInTheFasterWayEvenAfterASpoiltRace) {
  for (const double block_seconds : {0.3e-3, 0.9e-3, 1.1e-3, 8e-3}) {
    BlockRace::Mark now{500, 7};
    BlockRace race(now, 3);
    bool is_disturbed = true;
    constexpr u64 steps = 200'000;
    while (now.steps < steps) {
      if (race.is_due(now)) {
        ASSERT_EQ(now.steps % 3, 0);
        race.next_leg(now);
      }
      const u64 batch = std::min<u64>(30 - now.steps % 3, race.leg_end() - now.steps);
      ASSERT_GT(batch, 0);
      now = {now.steps + batch, now.seconds + real(batch) * (race.in_blocks() ? block_seconds : 1e-3)};
      if (race.leg_end() != ~u64{0} && std::exchange(is_disturbed, false)) now.seconds += 0.1;
    }
    EXPECT_LT(now.seconds - 7, 1.05 * steps * std::min(block_seconds, 1e-3)) << block_seconds;
  }
}

TEST(CheckedBlocking, HasNoRaceAndNoIndexOutOfRange) {
  const ScopedBlocking forced(true);
  for (const auto& [component, is_3d] : all_modes) {
    Simulation simulation(test::shared_device("checked"), busy_scene(component, is_3d));
    simulation.take_steps(4);
    EXPECT_GT(simulation.plan().block_steps, 1);
    EXPECT_GT(peak(simulation.fields({component}).values), 0);
  }
}

WEFT_TEST_ON(Blocking, devices_with_dispatches());

}  // namespace
}  // namespace weft::fdtd
