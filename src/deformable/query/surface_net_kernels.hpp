// Meshes the zero of a level set as a surface net (Gibson, "Constrained Elastic Surface Nets", 1998). Each cell whose
// corners differ in sign has a vertex, and each edge whose ends do has a quad that joins the four cells around it.
//
// The particles' disorder leaves small bumps, which refraction would magnify. So the normals are smoothed by a
// bilateral filter, which spares sharp bends, and the vertices follow them (Sun and others, "Fast and Effective
// Feature-Preserving Mesh Denoising", 2007).
#pragma once

#include "deformable/query/bricks.hpp"

namespace weft::deformable {

struct LevelSet {
  Bricks bricks;
  Storage<f32> levels;

  /// What no brick holds is outside the fluid.
  std::array<f32, 8> corners_of(u32 slot) const {
    std::array<f32, 8> values;
    for (u32 corner = 0; corner < 8; ++corner) {
      const u32 other = bricks.slot_beside(slot, cube_corner(corner));
      values[corner] = other == rigid::none ? 1 : levels[other];
    }
    return values;
  }
};

/// Returns a bit for each corner that is within the fluid.
inline u32 filled_corners(const std::array<f32, 8>& values) {
  u32 bits = 0;
  for (u32 corner = 0; corner < 8; ++corner) bits |= values[corner] < 0 ? 1U << corner : 0;
  return bits;
}

/// The edge leaves the cell's lowest corner.
constexpr bool crosses_edge(u32 filled, u32 axis) { return ((filled ^ filled >> (1U << axis)) & 1) != 0; }
constexpr vec3i unit_offset(u32 axis) { return cube_corner(1U << axis % 3); }

struct NetCountsLayout {
  LevelSet level_set;
  MutStorage<u32> vertices;
  MutStorage<u32> triangles;
};

inline void count_net_cell(NetCountsLayout res, Invocation ctx) {
  const u32 slot = ctx.global_id.x;
  if (slot >= res.vertices.size()) return;
  const u32 filled = filled_corners(res.level_set.corners_of(slot));
  u32 triangles = 0;
  for (u32 axis = 0; axis < 3; ++axis) triangles += crosses_edge(filled, axis) ? 2 : 0;
  res.vertices[slot] = filled != 0 && filled != 255 ? 1 : 0;
  res.triangles[slot] = triangles;
}

/// The vertices beyond each face of a vertex's cell that the surface crosses, or else `rigid::none`.
using NetLinks = std::array<u32, 6>;

struct NetLayout {
  Uniform<f32> cell;
  LevelSet level_set;
  Storage<u32> first_vertices;
  Storage<u32> first_triangles;
  MutStorage<vec4f> positions;
  MutStorage<vec4f> normals;
  MutStorage<NetLinks> links;
  MutStorage<vec4u> triangles;

  u32 vertex_beside(u32 slot, vec3i offset) const {
    const u32 other = level_set.bricks.slot_beside(slot, offset);
    return first_vertices[other == rigid::none ? slot : other];
  }
};

inline void write_net_cell(NetLayout res, Invocation ctx) {
  const u32 slot = ctx.global_id.x;
  if (slot >= res.first_vertices.size()) return;
  const std::array<f32, 8> values = res.level_set.corners_of(slot);
  const u32 filled = filled_corners(values);
  if (filled == 0 || filled == 255) return;

  const u32 vertex = res.first_vertices[slot];
  u32 triangle = res.first_triangles[slot];
  vec4f crossings;
  vec3f gradient;
  NetLinks links;
  for (u32 axis = 0; axis < 3; ++axis) {
    u32 low_face = 0;
    for (u32 low = 0; low < 8; ++low) {
      const u32 high = low | 1U << axis;
      if (low == high) continue;
      low_face |= 1U << low;
      gradient[axis] += values[high] - values[low];
      if ((values[low] < 0) == (values[high] < 0)) continue;
      const f32 fraction = values[low] / (values[low] - values[high]);
      crossings += vec4f(vec3f(cube_corner(low)) + fraction * vec3f(unit_offset(axis)), 1);
    }
    for (u32 side = 0; side < 2; ++side) {
      const u32 face = side == 0 ? low_face : 255 - low_face;
      const bool is_crossed = (filled & face) != 0 && (filled & face) != face;
      links[2 * axis + side] =
          is_crossed ? res.vertex_beside(slot, (side == 0 ? -1 : 1) * unit_offset(axis)) : rigid::none;
    }
    if (!crosses_edge(filled, axis)) continue;
    const bool faces_up = (filled & 1) != 0;
    const vec3i u = unit_offset(axis + (faces_up ? 1 : 2));
    const vec3i v = unit_offset(axis + (faces_up ? 2 : 1));
    const u32 opposite = res.vertex_beside(slot, -u - v);
    res.triangles[triangle] = {vertex, res.vertex_beside(slot, -u), opposite, 0};
    res.triangles[triangle + 1] = {vertex, opposite, res.vertex_beside(slot, -v), 0};
    triangle += 2;
  }
  res.positions[vertex] = {*res.cell * (vec3f(res.level_set.bricks.cell_at(slot)) + crossings.xyz() / crossings.w), 0};
  res.normals[vertex] = {rigid::normalize_or(gradient, {0, 1, 0}), 0};
  res.links[vertex] = links;
}

struct NetSmoothingLayout {
  Storage<NetLinks> links;
  Storage<vec4f> positions;
  Storage<vec4f> normals;
  MutStorage<vec4f> next_positions;
  MutStorage<vec4f> next_normals;
};

inline void smooth_net_vertex(NetSmoothingLayout res, Invocation ctx) {
  // The normals of calm water differ by under 0.1 from cell to cell, and those at a tank's edge by 0.3 or more.
  constexpr f32 sharpness = 1 / (0.25F * 0.25F);
  const u32 i = ctx.global_id.x;
  if (i >= res.links.size()) return;
  const vec3f position = res.positions[i].xyz();
  const vec3f normal = res.normals[i].xyz();
  vec4f sum(normal, 1);
  f32 rise = 0;
  vec2f bend(0, 1e-30F);
  for (const u32 other : res.links[i]) {
    if (other == rigid::none) continue;
    const vec3f beside = res.normals[other].xyz();
    const f32 weight = fast::exp(-sharpness * dot(beside - normal, beside - normal));
    sum += weight * vec4f(beside, 1);
    const vec3f edge = res.positions[other].xyz() - position;
    bend += vec2f(dot(beside - normal, edge), dot(edge, edge));
    // Along the mean of two normals, the points of a sphere are level with each other. So nothing shrinks.
    rise += weight * 0.5F * dot(normal + beside, edge);
  }
  res.next_positions[i] = {position + rise / sum.w * normal, 0};
  res.next_normals[i] = {rigid::normalize_or(sum.xyz(), normal), bend.x / bend.y};
}

inline constexpr Compute<count_net_cell, brick_slots> count_net_cells;
inline constexpr Compute<write_net_cell, brick_slots> write_net_cells;
inline constexpr Compute<smooth_net_vertex, 64> smooth_net_vertices;

}  // namespace weft::deformable
