#include "rigid/shapes/triangles.hpp"

#include <numeric>

#include "base/contract.hpp"

namespace weft::rigid {
namespace {

std::vector<vec3f> vertices_of(const Mesh& mesh, const InputChecker& checker) {
  if (mesh.triangles.empty()) checker.refuse("its mesh has no triangles");
  for (const std::array<u32, 3>& triangle : mesh.triangles) {
    if (std::ranges::max(triangle) >= mesh.vertices.size())
      checker.refuse("its mesh has {} vertices, and a triangle with vertex {}", mesh.vertices.size(),
                     std::ranges::max(triangle));
  }
  std::vector<vec3f> vertices;
  for (const auto& [x, y, z] : mesh.vertices) vertices.push_back(checker.finite("a vertex of its mesh", {x, y, z}));
  return vertices;
}

/// Leaves one of each point in `vertices`, and returns each old vertex's new index.
std::vector<u32> weld(std::vector<vec3f>& vertices) {
  std::vector<u32> order(vertices.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&](u32 i) { return std::tuple(vertices[i].x, vertices[i].y, vertices[i].z); });
  std::vector<u32> numbers(vertices.size());
  std::vector<vec3f> distinct;
  for (const u32 i : order) {
    if (distinct.empty() || distinct.back() != vertices[i]) distinct.push_back(vertices[i]);
    numbers[i] = static_cast<u32>(distinct.size() - 1);
  }
  vertices = std::move(distinct);
  return numbers;
}

/// Returns, for each corner of each triangle, the next triangle in the ring of those at that vertex.
std::vector<vec4u> rings_of(const std::vector<vec4u>& triangles, size_t vertices) {
  std::vector<u32> last(vertices);
  for (u32 t = 0; t < triangles.size(); ++t) {
    for (u32 i = 0; i < 3; ++i) last[triangles[t][i]] = t;
  }
  std::vector<vec4u> rings(triangles.size());
  for (u32 t = 0; t < triangles.size(); ++t) {
    for (u32 i = 0; i < 3; ++i) rings[t][i] = std::exchange(last[triangles[t][i]], t);
  }
  return rings;
}

}  // namespace

Mesh mesh_of(const HeightField& field, const InputChecker& checker) {
  const u32 columns = field.columns;
  if (columns < 2 || field.heights.size() % columns != 0 || field.heights.size() / columns < 2)
    checker.refuse("its height field has {} heights in {} columns, and needs 2 or more whole rows of 2 or more",
                   field.heights.size(), columns);
  const auto rows = static_cast<u32>(field.heights.size() / columns);
  const double width = checker.within("its height field's size", field.size.x, 1e-6F);
  const double depth = checker.within("its height field's size", field.size.y, 1e-6F);
  Mesh mesh;
  for (u32 i = 0; i < field.heights.size(); ++i) {
    const u32 column = i % columns;
    const u32 row = i / columns;
    mesh.vertices.push_back({width * (column / (columns - 1.0) - 0.5), checker.finite("a height", field.heights[i]),
                             depth * (row / (rows - 1.0) - 0.5)});
    if (column + 1 == columns || row + 1 == rows) continue;
    mesh.triangles.push_back({i, i + columns, i + 1});
    mesh.triangles.push_back({i + 1, i + columns, i + columns + 1});
  }
  return mesh;
}

std::vector<vec3f> corners_of(const Mesh& mesh, const InputChecker& checker) {
  const std::vector<vec3f> vertices = vertices_of(mesh, checker);
  std::vector<bool> is_seen(vertices.size());
  std::vector<vec3f> corners;
  for (const std::array<u32, 3>& triangle : mesh.triangles) {
    for (const u32 i : triangle) {
      if (!is_seen[i]) corners.push_back(vertices[i]);
      is_seen[i] = true;
    }
  }
  return corners;
}

PreparedShape prepare_triangles(const Mesh& mesh, ShapeType type, const InputChecker& checker) {
  WEFT_EXPECTS(has_triangles(type));
  std::vector<vec3f> vertices = vertices_of(mesh, checker);
  const std::vector<u32> numbers = weld(vertices);
  std::vector<vec4u> triangles;
  std::vector<u32> left_out;
  double edges = 0;
  for (size_t given = 0; given < mesh.triangles.size(); ++given) {
    const auto [a, b, c] = mesh.triangles[given];
    const vec3f u = vertices[numbers[b]] - vertices[numbers[a]];
    const vec3f v = vertices[numbers[c]] - vertices[numbers[a]];
    // The normal of a sliver is mostly rounding, and that of a speck would underflow when it is normalised.
    if (!(length(cross(u, v)) > max(1e-6F * length(u) * length(v), 1e-14F))) continue;
    left_out.push_back(static_cast<u32>(given - triangles.size()));
    triangles.emplace_back(numbers[a], numbers[b], numbers[c], 0);
    edges += length(u);
  }
  if (triangles.empty()) checker.refuse("its mesh has no triangle with an area");

  PreparedShape shape;
  vec3f half;
  for (const vec3f vertex : vertices) {
    half = max(half, abs(vertex));
    shape.entries.push_back(entry_of(vertex));
  }
  const std::vector<vec4u> rings = rings_of(triangles, vertices.size());
  for (size_t t = 0; t < triangles.size(); ++t)
    shape.entries.insert(shape.entries.end(), {triangles[t], vec4u(rings[t].xyz(), left_out[t])});
  shape.geometry = {half,
                    static_cast<f32>(edges / 2 / static_cast<double>(triangles.size())),
                    type,
                    0,
                    static_cast<u32>(vertices.size()),
                    static_cast<u32>(triangles.size())};
  return shape;
}

}  // namespace weft::rigid
