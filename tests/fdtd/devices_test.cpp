// Short runs on every device. `host` steps by rows, and the others by the GPU's kernels.
#include "fdtd/busy_scene.hpp"

namespace weft::fdtd {
namespace {

using Devices = test::OnDevice;

TEST_P(Devices, AgreeWithTheHost) {
  for (const auto& [component, is_3d] : {std::pair(ez, false), {ey, false}, {ez, true}}) {
    const Scene scene = busy_scene(component, is_3d);
    const Results expected = run(Device::open({.name = "host", .threads = 1}), scene);
    const Results found = run(device, scene);
    for (const char* name : {"probe", "flux", "line"}) {
      for (const Table::Column& column : expected.table(name).columns) {
        EXPECT_GT(peak(column.values), 0) << column.name;
        EXPECT_LE(worst_difference(found.table(name)[column.name], column.values), 1.5e-5 * peak(column.values))
            << column.name;
      }
    }
    const std::vector<float>& frames = expected.frames("frames").values;
    EXPECT_LT(worst_difference(found.frames("frames").values, frames), 1.8e-6 * peak(frames));
    EXPECT_NEAR(found.level, expected.level, 2e-6);
  }
}

TEST_P(Devices, AFieldThatStopsBeingFiniteEndsTheRunWithTheStepAndThePlace) {
  for (const double height : {0.0, 4 * mm}) {
    EXPECT_FAILS(run(device, overflowing_scene(height, 7)), "stopped being finite in step 7,", "near (0.006, 0.003");
  }
}

TEST_P(Devices, ThePlanGivesTheMemoryThatARunTakes) {
  Scene scene = busy_scene(ez, true);
  scene.size = {40 * mm, 30 * mm, 20 * mm};
  const Device fresh = open_new();
  const Simulation simulation(fresh, scene);
  EXPECT_NEAR(static_cast<double>(fresh.memory_use().buffer_bytes) / simulation.plan().device_bytes, 1, 0.01);
}

WEFT_TEST_ON(Devices, test::device_names());

TEST(Simulation, StepsInAnyPortionsToTheSameBits) {
  Scene scene = small_scene();
  scene.monitors.emplace_back(Snapshots{"last", {ez, hx}, {everywhere, {2, 4, 1}}, {*scene.duration}});
  scene.monitors.emplace_back(Flux{"flux", square({20 * mm, 20 * mm}, 5 * mm), {8e9}});
  const Results whole = run(host(), scene);
  Simulation simulation(host(), scene);
  const auto last_frame =
      static_cast<std::uint64_t>(std::lround(whole.frames("last").at[0] / simulation.plan().time_step));
  for (const std::uint64_t count : {1U, 0U, 300U}) {
    simulation.take_steps(count);
    EXPECT_EQ(simulation.results().table("probe").rows(), simulation.steps() + 1);
  }
  simulation.take_steps(last_frame - 301);
  const Frames now = simulation.fields({ez, hx}, {everywhere, {2, 4, 1}});
  EXPECT_EQ(now.values, whole.frames("last").values);
  EXPECT_EQ(now.lattice.size, (Index{20, 10, 1}));
  simulation.take_steps(whole.steps - last_frame);
  EXPECT_EQ(simulation.results().table("probe")["Ez"], whole.table("probe")["Ez"]);
  EXPECT_EQ(simulation.results().table("flux")["power_w_per_m"], whole.table("flux")["power_w_per_m"]);
}

}  // namespace
}  // namespace weft::fdtd
