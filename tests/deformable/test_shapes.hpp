// Closed meshes that are hard to fill.
#pragma once

#include <numbers>
#include <weft/rigid/shapes.hpp>

namespace weft::deformable::shapes {

inline Mesh torus(double radius, double tube_radius, u32 sides = 48) {
  Mesh mesh;
  for (u32 i = 0; i < sides; ++i) {
    for (u32 j = 0; j < sides; ++j) {
      const double around = 2 * std::numbers::pi * i / sides;
      const double across = 2 * std::numbers::pi * j / sides;
      const double out = radius + tube_radius * std::cos(across);
      mesh.vertices.push_back({out * std::cos(around), tube_radius * std::sin(across), out * std::sin(around)});
      const auto at = [&](u32 di, u32 dj) { return (i + di) % sides * sides + (j + dj) % sides; };
      mesh.triangles.push_back({at(0, 0), at(0, 1), at(1, 1)});
      mesh.triangles.push_back({at(0, 0), at(1, 1), at(1, 0)});
    }
  }
  return mesh;
}

inline Mesh placed(const rigid::Shape& shape, vec3f position, vec3f turn = {}) {
  Mesh mesh = shape.surface();
  for (auto& [x, y, z] : mesh.vertices) {
    const vec3f point = rigid::rotation_by(turn) * vec3f(x, y, z) + position;
    std::tie(x, y, z) = std::tuple(point.x, point.y, point.z);
  }
  return mesh;
}

inline Mesh inside_out(Mesh mesh) {
  for (auto& [a, b, c] : mesh.triangles) std::swap(b, c);
  return mesh;
}

inline Mesh joined(std::initializer_list<Mesh> parts) {
  Mesh all;
  for (const Mesh& part : parts) {
    const auto first = static_cast<u32>(all.vertices.size());
    all.vertices.insert(all.vertices.end(), part.vertices.begin(), part.vertices.end());
    for (const auto& [a, b, c] : part.triangles) all.triangles.push_back({first + a, first + b, first + c});
  }
  return all;
}

/// A top of 1 × 0.2 × 1 m on a leg that reaches 0.7 m below it, and 0.1 m into it.
inline Mesh table(f32 leg) {
  return joined({placed(rigid::Box{{1, 0.2F, 1}}, {}), placed(rigid::Box{{leg, 0.8F, leg}}, {0.21F, -0.4F, 0.17F})});
}

/// Two cubes of 0.5 m, which are 0.2 m apart and joined by a bar.
inline Mesh dumbbell(f32 bar) {
  const rigid::Box cube{vec3f(0.5F)};
  return joined({placed(cube, {-0.35F, 0, 0}), placed(cube, {0.35F, 0, 0}),
                 placed(rigid::Box{{0.4F, bar, bar}}, {0, 0.11F, 0.07F})});
}

inline Mesh hollow_ball(f32 wall) {
  return joined({placed(rigid::Sphere{0.5F}, {}), inside_out(placed(rigid::Sphere{0.5F - wall}, {}))});
}

}  // namespace weft::deformable::shapes
