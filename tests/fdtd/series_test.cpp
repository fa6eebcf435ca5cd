// Runs that step together have the results, the errors and the checkpoints that they have alone.
#include <random>

#include "fdtd/blocking/block_plan.hpp"
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

class Together : public test::OnDevice {
 protected:
  /// Each has its own shapes, sources and monitors.
  static Scene trace(size_t number, Component component, bool is_3d) {
    Scene scene = busy_scene(component, is_3d);
    const double shift = 0.7 * mm * real(number);
    scene.sources.pop_back();
    // A lossy surface is smoothed in a way that keeps a run alone.
    scene.shapes[0].smooth = false;
    scene.shapes[0].material.permittivity += real(number);
    std::get<Sphere>(scene.shapes[0].geometry).radius -= 0.3 * shift;
    scene.faces[is_3d ? 2 : 1] = {Face{Boundary::pml, 3}, Face{is_3d ? Boundary::pmc : Boundary::pml, 2}};
    auto& source = std::get<Current>(scene.sources[0]);
    source.region.min[0] = source.region.max[0] += shift;
    source.amplitude *= real(1 + 5 * number);
    std::get<Probe>(scene.monitors[0]).position[0] -= shift;
    if (number == 1) {
      scene.sources.push_back(scene.sources[0]);
      std::get<Current>(scene.sources.back()).name = "second";
      scene.monitors.emplace_back(Probe{"second", {component}, source.region.min});
    }
    return scene;
  }

  /// Returns the sizes of the stacks that stepped. The members of one that failed add a 1.
  std::set<size_t> expect_same_as_alone(const std::vector<Scene>& scenes) {
    std::set<size_t> together;
    const std::vector<Results> all = run_all(device, scenes, [&](const Progress& progress) {
      together.insert(progress.plan.runs_together);
      return true;
    });
    EXPECT_EQ(all.size(), scenes.size());
    for (size_t i = 0; i < all.size(); ++i) expect_same(all[i], run(device, scenes[i]));
    return together;
  }

  static Series series_of(const std::vector<Scene>& scenes, std::optional<PreparedScene>& prepared,
                          std::vector<Results>& taken) {
    return {scenes.size(), [&](size_t i) -> const PreparedScene& { return prepared.emplace(scenes[i]); },
            [&](size_t, Results results) { taken.push_back(std::move(results)); }};
  }
};

TEST_P(Together, ChangesNoBit) {
  for (const auto& [component, is_3d] : {std::pair(ez, false), {ey, false}, {ez, true}}) {
    SCOPED_TRACE(testing::Message() << is_3d << to_string(component));
    const std::vector scenes{trace(0, component, is_3d), trace(1, component, is_3d), trace(2, component, is_3d)};
    EXPECT_THAT(expect_same_as_alone(scenes), testing::ElementsAre(3));
    const ScopedBlocking in_blocks(true);
    if (!is_3d) {
      EXPECT_THAT(expect_same_as_alone(scenes), testing::ElementsAre(3));
    }
  }
}

TEST_P(Together, OnlyRunsThatAreAlikeDo) {
  std::vector scenes{trace(0, ez, false),   trace(1, ez, false), trace(2, ez, false),
                     busy_scene(ez, false), trace(3, ez, false), trace(4, ez, false)};
  scenes[2].duration = 90e-12;
  scenes[5].faces[0][1] = {Boundary::pec};
  EXPECT_THAT(expect_same_as_alone(scenes), testing::ElementsAre(1, 2));
}

TEST_P(Together, EachEndsAtItsOwnDecay) {
  std::vector<Scene> scenes;
  for (const double decay : {0.02, 0.5, 1e-3}) {
    Scene& scene = scenes.emplace_back(trace(scenes.size(), ez, false));
    scene.duration = 3e-9;
    scene.decay = decay;
  }
  EXPECT_THAT(expect_same_as_alone(scenes), testing::ElementsAre(3));
  const std::vector<Results> all = run_all(device, scenes);
  EXPECT_LT(all[1].steps, all[0].steps);
  EXPECT_LT(all[0].steps, all[2].steps);
}

TEST_P(Together, ARunThatFailsHasItsOwnErrorInItsTurn) {
  for (const bool is_refused : {false, true}) {
    std::vector scenes{trace(0, ez, false), trace(2, ez, false), trace(3, ez, false)};
    auto& source = std::get<Current>(scenes[1].sources[0]);
    if (is_refused) source.region = at({1, 1, 0});
    const Waveform plain = source.waveform;
    source.waveform.value = [=](double time) { return time > 40e-12 && time < 43e-12 ? 1e200 : plain.value(time); };
    std::string alone;
    try {
      run(device, scenes[1]);
    } catch (const Error& error) {
      alone = error.what();
    }
    ASSERT_NE(alone, "");
    std::optional<PreparedScene> prepared;
    std::vector<Results> taken;
    EXPECT_FAILS(run(device, series_of(scenes, prepared, taken)), alone);
    ASSERT_EQ(taken.size(), 1);
    expect_same(taken[0], run(device, scenes[0]));
    EXPECT_FAILS(run_all(device, scenes), "scenes[1]", alone);
  }
}

TEST_P(Together, AMembersCheckpointGoesOnAlone) {
  const std::filesystem::path file = testing::TempDir() + "weft-" + std::to_string(std::random_device()());
  for (const auto& [component, is_3d] : {std::pair(ey, false), {ez, true}}) {
    std::vector scenes{trace(0, component, is_3d), trace(1, component, is_3d), trace(2, component, is_3d)};
    for (Scene& scene : scenes) {
      scene.duration = 1e-9;
      scene.decay = &scene == scenes.data() ? 0.9 : 1e-4;
    }
    std::optional<PreparedScene> prepared;
    std::vector<Results> taken;
    Series series = series_of(scenes, prepared, taken);
    // The second run is stopped as soon as the first has ended.
    series.options_of = [&](size_t i) {
      return RunOptions{[i](const Progress& at) { return i == 0 && at.plan.runs_together == 3; }, nullptr,
                        Checkpoints{file}};
    };
    run(device, series);
    ASSERT_EQ(taken.size(), 2);
    EXPECT_EQ(taken[1].ending, Ending::unfinished);
    EXPECT_GT(taken[1].steps, 20);
    const RunOptions resuming{.checkpoints = Checkpoints{file, 1e9, true}};
    EXPECT_TRUE(can_resume(device, scenes[1], resuming));
    expect_same(run(device, scenes[1], resuming), run(device, scenes[1]));
    remove_checkpoints(file);
  }
}

TEST_P(Together, SoDoTheRunsOfPorts) {
  Scene scene = trace(0, ez, true);
  scene.sources.clear();
  scene.monitors.resize(1);
  for (const double x : {2 * mm, 4 * mm, 8 * mm})
    scene.ports.emplace_back(
        LumpedPort{"at" + std::to_string(scene.ports.size()), {x, 5 * mm, mm}, {x, 5 * mm, 3 * mm}});
  scene.s_parameters = SParameters{range(15e9, 30e9, 4)};
  scene.duration = 400e-12;
  const auto run_within = [&](double bytes, size_t together) {
    const auto observer = [&](const Progress& progress) {
      EXPECT_EQ(progress.plan.runs_together, together);
      return true;
    };
    return run(device, scene, {.observer = observer, .max_buffer_bytes = bytes});
  };
  const Results found = run_within(infinity, 3);
  const Results alone = run_within(20e3, 1);
  expect_same(found, alone);
  EXPECT_EQ(found.s_parameters.value().values, alone.s_parameters.value().values);
}

WEFT_TEST_ON(Together, devices_with_dispatches());

}  // namespace
}  // namespace weft::fdtd
