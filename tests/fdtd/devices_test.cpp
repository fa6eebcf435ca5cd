// Short runs on every device. `host` steps by rows, and the others by the GPU's kernels.
#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {
namespace {

using Devices = test::OnDevice;

/// Tiny, with each kind of face, material, source and monitor.
Scene busy_scene(Component component, bool is_3d) {
  const double z = is_3d ? 2.4 * mm : 0;
  const Waveform pulse = Waveform::ricker(25e9, 25e-12);
  const Material mixed{.permittivity = 2,
                       .permeability = 1.5,
                       .conductivity = 1,
                       .magnetic_conductivity = 1e4,
                       .poles = {Debye{1, 1e-11}, Lorentz{1, 30e9, 5e9}}};
  Scene scene{.size = {9 * mm, 7 * mm, is_3d ? 4 * mm : 0},
              .cell = {mm, mm, mm},
              .polarization = component == ez ? Polarization::tmz : Polarization::tez,
              .shapes = {{Sphere{{6 * mm, 3 * mm, z}, 2.2 * mm}, mixed},
                         {Sphere{{mm, 2 * mm, z}, 2.3 * mm}, {.permittivity = 6}},
                         {Wire{{mm, 6 * mm, z}, {4 * mm, 6 * mm, z}}, pec}},
              .duration = 70e-12};
  scene.faces = {{{Face{Boundary::pml, 3}, {Boundary::pmc}},
                  {Face{Boundary::pec}, {Boundary::pml, 2}},
                  {Face{Boundary::periodic}, {Boundary::periodic}}}};
  scene.sources = {
      Current{"electric", component, at({2.3 * mm, 3.1 * mm, z}), 1e-3, pulse},
      Current{
          "magnetic", component == ez ? hy : hz, {{4 * mm, mm, z}, {4 * mm, 5 * mm, z}}, is_3d ? 100.0 : 300.0, pulse},
      TransmissionLine{"line", component == ez ? Axis::z : Axis::y, {3 * mm, 2 * mm, z}, 50, is_3d ? 100 : 0.3, pulse}};
  scene.monitors = {Probe{"probe", scene.components(), {7.2 * mm, 4.6 * mm, z}},
                    Snapshots{"frames", {component}, {}, {0, 40e-12}},
                    Flux{"flux", plane_x(5 * mm), range(10e9, 40e9, 20)}};
  return scene;
}

TEST_P(Devices, AgreeWithTheHost) {
  for (const auto& [component, is_3d] : {std::pair(ez, false), {ey, false}, {ez, true}}) {
    const Scene scene = busy_scene(component, is_3d);
    const Results expected = run(Device::open({.name = "host", .threads = 1}), scene);
    const Results found = run(device, scene);
    for (const char* name : {"probe", "flux", "line"}) {
      for (const Table::Column& column : expected.table(name).columns) {
        EXPECT_GT(peak(column.values), 0) << column.name;
        EXPECT_LE(worst_difference(found.table(name)[column.name], column.values), 1e-4 * peak(column.values))
            << column.name;
      }
    }
    const std::vector<float>& frames = expected.frames("frames").values;
    EXPECT_LT(worst_difference(found.frames("frames").values, frames), 1e-5 * peak(frames));
    EXPECT_NEAR(found.level, expected.level, 1e-4);
  }
}

TEST_P(Devices, AFieldThatStopsBeingFiniteEndsTheRunWithTheStepAndThePlace) {
  for (const double height : {0.0, 4 * mm}) {
    Scene scene{.size = {8 * mm, 8 * mm, height}, .cell = {mm, mm, mm}, .courant = 0.5, .duration = 1e-10};
    scene.set_boundary(Boundary::pec);
    const double step = 0.5 * mm / speed_of_light;
    const Waveform spike{[=](double time) { return std::abs(time / step - 6.5) < 1e-3 ? 1e200 : 1; }};
    scene.sources = {Current{"feed", ez, at({6 * mm, 3 * mm, height / 8}), 1, spike}};
    EXPECT_FAILS(run(device, scene), "stopped being finite in step 7,", "near (0.006, 0.003");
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
    simulation.step(count);
    EXPECT_EQ(simulation.results().table("probe").rows(), simulation.steps() + 1);
  }
  simulation.step(last_frame - 301);
  const Frames now = simulation.fields({ez, hx}, {everywhere, {2, 4, 1}});
  EXPECT_EQ(now.values, whole.frames("last").values);
  EXPECT_EQ(now.lattice.size, (Index{20, 10, 1}));
  simulation.step(whole.steps - last_frame);
  EXPECT_EQ(simulation.results().table("probe")["Ez"], whole.table("probe")["Ez"]);
  EXPECT_EQ(simulation.results().table("flux")["power_w_per_m"], whole.table("flux")["power_w_per_m"]);
}

}  // namespace
}  // namespace weft::fdtd
