// The words that all parts of a scene share.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>
#include <weft/infinity.hpp>

namespace weft::fdtd {

using weft::infinity;

inline constexpr double speed_of_light = 299'792'458;
inline constexpr double vacuum_permeability = 1.25663706212e-6;
inline constexpr double vacuum_impedance = vacuum_permeability * speed_of_light;
inline constexpr double vacuum_permittivity = 1 / (vacuum_impedance * speed_of_light);

/// x, y and z. A 2D scene is the plane z = 0, so its points can leave z out.
using Point = std::array<double, 3>;
using Index = std::array<std::size_t, 3>;

enum class Axis { x, y, z };

enum class Component { ex, ey, ez, hx, hy, hz };

constexpr bool is_electric(Component component) { return component <= Component::ez; }

/// "Ex" to "Hz".
constexpr std::string_view to_string(Component component) {
  return std::array{"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"}[static_cast<std::size_t>(component)];
}

/// With no extent on one, two or three axes it is a plane, a line or a point.
struct Box {
  Point min{};
  Point max{};
};

inline constexpr Box everywhere{{-infinity, -infinity, -infinity}, {infinity, infinity, infinity}};

/// Frequencies from `low` to `high`.
struct Band {
  double low = 0;
  double high = 0;
};

/// The centres of a block of cells. Values on it are stored with x running fastest.
struct Lattice {
  Point origin{};  ///< The first point.
  Point step{};    ///< The cells' width. On a graded axis it is their mean width, so use `coordinate` there.
  Index size{};
  /// On a graded axis, the `size + 1` planes that bound the cells. It is empty where the cells have one width.
  std::array<std::vector<double>, 3> planes{};

  bool is_graded() const { return !planes[0].empty() || !planes[1].empty() || !planes[2].empty(); }

  /// The coordinate of point `i` on an axis.
  double coordinate(std::size_t axis, std::size_t i) const {
    if (planes[axis].empty()) return origin[axis] + static_cast<double>(i) * step[axis];
    return (planes[axis][i] + planes[axis][i + 1]) / 2;
  }

  /// The coordinate at which cell `i` begins. With `i` equal to the size, it is where the last one ends.
  double plane(std::size_t axis, std::size_t i) const {
    return planes[axis].empty() ? origin[axis] + (static_cast<double>(i) - 0.5) * step[axis] : planes[axis][i];
  }

  std::size_t count() const { return size[0] * size[1] * size[2]; }

  Index index(std::size_t i) const { return {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}; }

  Point point(const Index& index) const {
    return {coordinate(0, index[0]), coordinate(1, index[1]), coordinate(2, index[2])};
  }
};

/// Values on three axes, with x running fastest.
template <class T>
struct Array {
  Index size{};
  std::vector<T> values;
};

}  // namespace weft::fdtd
