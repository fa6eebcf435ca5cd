// Concave meshes for tests, and the ways in which exporters spoil them.
#pragma once

#include <cmath>
#include <numbers>
#include <weft/mesh.hpp>

namespace weft::test {

/// Turns an outline of radii and heights about y. It faces outward if the outline runs anticlockwise.
inline Mesh lathe(const std::vector<std::array<double, 2>>& outline, std::uint32_t sides) {
  Mesh mesh;
  for (std::uint32_t ring = 0; ring < outline.size(); ++ring) {
    for (std::uint32_t side = 0; side <= sides; ++side) {
      const auto [radius, y] = outline[ring];
      const double angle = 2 * std::numbers::pi * side / sides;
      const auto here = static_cast<std::uint32_t>(mesh.vertices.size());
      mesh.vertices.push_back({radius * std::cos(angle), y, -radius * std::sin(angle)});
      if (ring == 0 || side == 0) continue;
      const std::uint32_t below = here - sides - 1;
      if (outline[ring - 1][0] != 0) mesh.triangles.push_back({below - 1, below, here - 1});
      if (radius != 0) mesh.triangles.push_back({below, here, here - 1});
    }
  }
  return mesh;
}

/// It stands on its origin, and its bottom is as thick as its wall.
inline Mesh cup_mesh(double radius, double height, double wall, std::uint32_t sides = 48) {
  return lathe({{0, 0}, {radius, 0}, {radius, height}, {radius - wall, height}, {radius - wall, wall}, {0, wall}},
               sides);
}

inline Mesh ring_mesh(double radius, double tube, std::uint32_t sides = 48, std::uint32_t around = 16) {
  std::vector<std::array<double, 2>> outline;
  for (std::uint32_t i = 0; i <= around; ++i) {
    const double angle = 2 * std::numbers::pi * i / around;
    outline.push_back({radius + tube * std::cos(angle), tube * std::sin(angle)});
  }
  return lathe(outline, sides);
}

/// The lower half of a sphere about the origin. With a wall of 0 it is a single sheet.
inline Mesh bowl_mesh(double radius, double wall, std::uint32_t sides = 48) {
  const std::uint32_t rings = sides / 4;
  std::vector<std::array<double, 2>> outline;
  const auto add = [&](double r, std::uint32_t ring) {
    const double angle = std::numbers::pi / 2 * ring / rings;
    outline.push_back({r * std::sin(angle), -r * std::cos(angle)});
  };
  for (std::uint32_t i = 0; i <= rings; ++i) add(radius, i);
  for (std::uint32_t i = 0; i <= rings && wall > 0; ++i) add(radius - wall, rings - i);
  return lathe(outline, sides);
}

inline Mesh block_mesh(std::array<double, 3> low, std::array<double, 3> high) {
  Mesh mesh;
  for (std::uint32_t i = 0; i < 8; ++i)
    mesh.vertices.push_back(
        {(i & 1) != 0 ? high[0] : low[0], (i & 2) != 0 ? high[1] : low[1], i > 3 ? high[2] : low[2]});
  mesh.triangles = {{0, 2, 1}, {1, 2, 3}, {4, 5, 6}, {5, 7, 6}, {0, 1, 4}, {1, 5, 4},
                    {0, 4, 2}, {2, 4, 6}, {1, 3, 5}, {3, 7, 5}, {2, 6, 3}, {3, 6, 7}};
  return mesh;
}

inline Mesh placed(Mesh mesh, double scale, std::array<double, 3> shift) {
  for (std::array<double, 3>& vertex : mesh.vertices) {
    for (std::size_t a = 0; a < 3; ++a) vertex[a] = scale * vertex[a] + shift[a];
  }
  return mesh;
}

inline Mesh joined(Mesh mesh, const Mesh& other) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& [a, b, c] : other.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
  return mesh;
}

/// Flips one of every so many triangles.
inline Mesh flipped(Mesh mesh, std::size_t every = 1) {
  for (std::size_t i = 0; i < mesh.triangles.size(); i += every) std::swap(mesh.triangles[i][0], mesh.triangles[i][1]);
  return mesh;
}

/// Leaves out one of every so many triangles, and gives each of the others its own vertices, rounded to floats.
inline Mesh as_damaged_stl(const Mesh& mesh, std::size_t every) {
  Mesh soup;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (i % every == every - 1) continue;
    const auto first = static_cast<std::uint32_t>(soup.vertices.size());
    for (const std::uint32_t corner : mesh.triangles[i]) {
      const auto [x, y, z] = mesh.vertices[corner];
      soup.vertices.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
    }
    soup.triangles.push_back({first, first + 1, first + 2});
  }
  return soup;
}

}  // namespace weft::test
