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

/// The points `origin + index * step`. Values on it are stored with x running fastest.
struct Lattice {
  Point origin{};
  Point step{};
  Index size{};

  std::size_t count() const { return size[0] * size[1] * size[2]; }

  Index index(std::size_t i) const { return {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}; }

  Point point(const Index& index) const {
    Point point = origin;
    for (std::size_t axis = 0; axis < 3; ++axis) point[axis] += static_cast<double>(index[axis]) * step[axis];
    return point;
  }
};

/// Values on three axes, with x running fastest.
template <class T>
struct Array {
  Index size{};
  std::vector<T> values;
};

}  // namespace weft::fdtd
