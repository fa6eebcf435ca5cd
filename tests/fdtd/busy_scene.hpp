#pragma once

#include "fdtd/fdtd_test.hpp"

namespace weft::fdtd {

/// Tiny, with each kind of face, material, source and monitor.
inline Scene busy_scene(Component component, bool is_3d) {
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

/// That scene with a Bloch phase on every axis, and a dielectric whose slanting surface crosses the faces.
inline Scene busy_bloch_scene(Component component, bool is_3d) {
  Scene scene = busy_scene(component, is_3d);
  scene.set_boundary(Boundary::periodic);
  scene.bloch = {0.13, -0.31, is_3d ? 0.4 : 0};
  scene.sources.pop_back();
  return scene;
}

/// Its one source, near (6, 3) mm, overflows in that step. It is 2D if it has no height.
inline Scene overflowing_scene(double height, int step) {
  Scene scene{.size = {8 * mm, 8 * mm, height}, .cell = {mm, mm, mm}, .courant = 0.5, .duration = 1e-10};
  scene.set_boundary(Boundary::pec);
  const double time_step = 0.5 * mm / speed_of_light;
  const Waveform spike{[=](double time) { return std::abs(time / time_step - (step - 0.5)) < 1e-3 ? 1e200 : 1; }};
  scene.sources = {Current{"feed", ez, at({6 * mm, 3 * mm, height / 8}), 1, spike}};
  return scene;
}

/// Returns those that can take steps in blocks, and runs in stacks.
inline std::vector<std::string> devices_with_dispatches() {
  std::vector<std::string> names = devices_for_short_problems();
  std::erase(names, "host");
  return names;
}

/// Expects two runs to have the same bits in all their tables and snapshots.
inline void expect_same(const Results& found, const Results& expected) {
  EXPECT_EQ(found.steps, expected.steps);
  EXPECT_EQ(found.ending, expected.ending);
  ASSERT_EQ(found.monitors.size(), expected.monitors.size());
  for (const auto& [name, result] : expected.monitors) {
    if (const auto* frames = std::get_if<Frames>(&result)) {
      EXPECT_GT(peak(frames->values), 0);
      EXPECT_TRUE(found.frames(name).values == frames->values) << name;
      continue;
    }
    for (const Table::Column& column : std::get<Table>(result).columns)
      EXPECT_TRUE(found.table(name)[column.name] == column.values) << name << ": " << column.name;
  }
  EXPECT_NEAR(found.level, expected.level, 1e-6);
}

}  // namespace weft::fdtd
