#pragma once

#include <cstdio>
#include <numbers>
#include <random>
#include <weft/fdtd.hpp>

#include "support/devices.hpp"

namespace weft::fdtd {

using enum Component;
using Numbers = std::vector<double>;

inline constexpr double pi = std::numbers::pi;
inline constexpr double mm = 1e-3, um = 1e-6, nm = 1e-9;

using test::fast_device_names;

inline std::vector<std::string> devices_for_short_problems() {
  std::vector<std::string> names = test::device_names();
  std::erase(names, "checked");
  return names;
}

inline const Device& host() { return test::shared_device("host"); }

inline Box at(Point point) { return {point, point}; }
inline Box square(Point center, double half) {
  return {{center[0] - half, center[1] - half}, {center[0] + half, center[1] + half}};
}
inline Box cube(Point center, double half) {
  return {{center[0] - half, center[1] - half, center[2] - half},
          {center[0] + half, center[1] + half, center[2] + half}};
}
inline Box between_x(double from, double to) { return {{from, -infinity, -infinity}, {to, infinity, infinity}}; }
inline Box plane_x(double x) { return between_x(x, x); }

inline Mesh mesh_of(const Box& box) {
  Mesh mesh;
  for (int i = 0; i < 8; ++i)
    mesh.vertices.push_back(
        {(i & 1 ? box.max : box.min)[0], (i & 2 ? box.max : box.min)[1], (i & 4 ? box.max : box.min)[2]});
  mesh.triangles = {{0, 2, 1}, {1, 2, 3}, {4, 5, 6}, {5, 7, 6}, {0, 1, 4}, {1, 5, 4},
                    {2, 6, 3}, {3, 6, 7}, {0, 4, 2}, {2, 4, 6}, {1, 3, 5}, {3, 7, 5}};
  return mesh;
}

inline Numbers range(double first, double last, int count) {
  Numbers values;
  for (int i = 0; i < count; ++i) values.push_back(first + (last - first) * i / (count - 1));
  return values;
}

inline double peak(const auto& values) {
  double most = 0;
  for (const auto value : values)
    most = std::isnan(std::abs(value)) ? infinity : std::max<double>(most, std::abs(value));
  return most;
}

inline double worst_difference(const auto& a, const auto& b, double times_b = 1) {
  EXPECT_EQ(a.size(), b.size());
  Numbers differences;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) differences.push_back(a[i] - times_b * b[i]);
  return peak(differences);
}

inline double worst_ratio_error(const Numbers& found, const Numbers& exact) {
  EXPECT_EQ(found.size(), exact.size());
  Numbers errors;
  for (std::size_t i = 0; i < std::min(found.size(), exact.size()); ++i) errors.push_back(found[i] / exact[i] - 1);
  return peak(errors);
}

/// The resonances that lie nearest to some frequencies.
inline Numbers nearest(const Table& modes, const Numbers& frequencies, const char* column = "frequency_hz") {
  Numbers found;
  const Numbers& all = modes["frequency_hz"];
  for (const double frequency : frequencies) {
    const auto best = std::ranges::min_element(all, {}, [&](double f) { return std::abs(f - frequency); });
    found.push_back(all.empty() ? 0 : modes[column][static_cast<std::size_t>(best - all.begin())]);
  }
  return found;
}

/// Also prints a row of the table of errors in docs/fdtd-accuracy.md.
inline void expect_error(const std::string& what, double error, double tolerance) {
  std::printf("| %s | %.2g | %g |\n", what.c_str(), error, tolerance);
  EXPECT_LE(error, tolerance) << what;
}

/// A line along x: one periodic cell across, with a PML at each end.
inline Scene line_scene(double length, double cell, std::size_t pml_cells = 10) {
  Scene scene{.size = {length, cell}, .cell = {cell, cell}};
  scene.set_boundary(Boundary::pml, pml_cells);
  scene.faces[1].fill({Boundary::periodic});
  return scene;
}

/// 40 cells of 1 mm on each axis, with a pulse in the middle and a probe beside it.
inline Scene small_scene(std::size_t dimensions = 2) {
  const double z = dimensions == 3 ? 20 * mm : 0;
  return {.size = {40 * mm, 40 * mm, 2 * z},
          .cell = {mm, mm, mm},
          .sources = {Current{"feed", ez, at({20 * mm, 20 * mm, z}), 1, Waveform::pulse({5e9, 15e9})}},
          .monitors = {Probe{"probe", {ez}, {30 * mm, 24 * mm, z}}},
          .duration = 1.2e-9};
}

}  // namespace weft::fdtd
