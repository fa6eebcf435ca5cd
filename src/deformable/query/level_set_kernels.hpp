// A function that is negative within a fluid, on a sparse lattice around its particles. It is that of Zhu and Bridson,
// "Animating Sand as a Fluid" (2005), cut off at a distance from the nearest particle:
//
//   φ(x) = max(|x − x̄| − r, minᵢ |x − xᵢ| − D)      x̄ = Σ wᵢ xᵢ / Σ wᵢ      wᵢ = (1 − |x − xᵢ|² / R²)³
//
// The mean x̄ makes the surface of calm water flat. The cut removes what x̄ would put halfway between two splashes, and
// bounds the bricks that can hold any surface. All lengths here are in particle spacings.
#pragma once

#include "deformable/neighbours/grid.hpp"
#include "deformable/query/bricks.hpp"

namespace weft::deformable {

/// R. It takes in about 65 particles.
inline constexpr f32 level_set_reach = 2.5F;
/// r. The true surface is half a spacing above a cubic lattice, and x̄ lies 0.67 below that. The rest makes up for the
/// straight interpolation of φ between nodes, which sinks the surface.
inline constexpr f32 level_set_radius = 0.7F;
/// The edge of a cell. A single layer of particles is 2 r thick, so it holds a layer of nodes however it lies.
inline constexpr f32 level_set_cell = 0.8F;
/// D. The cells that a particle can fill then span one brick's edge, and so lie in two bricks along each axis.
inline constexpr f32 level_set_cut = 1.5F * level_set_cell;

inline f32 level_set_weight(f32 square) {
  const f32 rest = max(1 - square / (level_set_reach * level_set_reach), 0.0F);
  return rest * rest * rest;
}

struct SurfacePointsLayout {
  Uniform<f32> spacing;
  Storage<vec4f> positions;
  MutStorage<vec4f> points;
};

/// A particle that is not finite, or is beyond the bricks' keys, gets a w of 0 and is left out.
inline void scale_surface_point(SurfacePointsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.points.size()) return;
  vec4f point;
  if (i < res.positions.size()) point = {res.positions[i].xyz() / *res.spacing, 1};
  res.points[i] = all(isfinite(point) & less_than(abs(point), vec4f(3e6F))) ? point : vec4f();
}

struct DropletsLayout {
  Uniform<f32> spacing;
  Grid grid;
  Storage<vec4f> points;
  MutStorage<vec4f> bulk;  ///< The points, with a w of 0 for the droplets.
  MutStorage<vec4f> positions;
  MutStorage<u32> is_droplet;
  MutStorage<u64> keys;  ///< The lowest of the bricks that each of the rest can fill.
};

/// The lattice cannot show one or two particles on their own, so those are droplets.
inline void find_droplet(DropletsLayout res, Invocation ctx) {
  // A pair weighs 1.6 and a thread of particles 2.3.
  constexpr f32 least_weight = 2.1F;
  const u32 i = ctx.global_id.x;
  if (i >= res.points.size()) return;
  const vec4f point = res.points[i];
  f32 weight = 0;
  if (point.w != 0) {
    res.grid.for_each_near(point.xyz(), level_set_reach, [&](u32 other) {
      const vec3f offset = res.points[other].xyz() - point.xyz();
      weight += res.points[other].w * level_set_weight(dot(offset, offset));
    });
  }
  const bool is_bulk = weight >= least_weight;
  res.bulk[i] = {point.xyz(), is_bulk ? 1.0F : 0.0F};
  res.positions[i] = *res.spacing * point;
  res.is_droplet[i] = point.w != 0 && !is_bulk ? 1 : 0;
  const vec3f lowest_cell = (point.xyz() - level_set_cut) / level_set_cell;
  res.keys[i] = is_bulk ? brick_key(vec3i(floor(floor(lowest_cell) / 4))) : no_brick;
}

struct WiderBricksLayout {
  Storage<u64> lowest;
  MutStorage<u64> keys;  ///< Eight for each of those.
};

inline void widen_brick(WiderBricksLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.keys.size()) return;
  const u64 key = res.lowest[i / 8];
  res.keys[i] = key == no_brick ? key : brick_key(brick_of_key(key) + cube_corner(i % 8));
}

struct BrickNeighboursLayout {
  Storage<u64> keys;
  MutStorage<u32> neighbours;
};

inline void find_brick_neighbour(BrickNeighboursLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.neighbours.size()) return;
  const u64 key = brick_key(brick_of_key(res.keys[i / 27]) + vec3i(vec3u(i, i / 3, i / 9) % 3U) - 1);
  const u64* found = std::lower_bound(res.keys.begin(), res.keys.end(), key);
  const auto index = static_cast<u32>(found - res.keys.begin());
  res.neighbours[i] = index < res.keys.size() && res.keys[index] == key ? index : rigid::none;
}

struct LevelSetLayout {
  Grid grid;
  Storage<vec4f> bulk;
  Bricks bricks;
  MutStorage<f32> levels;
};

inline void evaluate_level(LevelSetLayout res, Invocation ctx) {
  const u32 slot = ctx.global_id.x;
  if (slot >= res.levels.size()) return;
  const vec3f node = level_set_cell * vec3f(res.bricks.cell_at(slot));
  vec4f sum;
  f32 nearest = level_set_reach * level_set_reach;
  if (res.bricks.keys[slot / brick_slots] != no_brick) {
    res.grid.for_each_near(node, level_set_reach, [&](u32 i) {
      const vec3f offset = res.bulk[i].xyz() - node;
      const f32 square = dot(offset, offset);
      if (square >= level_set_reach * level_set_reach || res.bulk[i].w == 0) return;
      sum += level_set_weight(square) * vec4f(offset, 1);
      nearest = min(nearest, square);
    });
  }
  // The cut is a little short, so that rounding fills no node beyond the bricks.
  res.levels[slot] =
      max(length(sum.xyz() / max(sum.w, 1e-30F)) - level_set_radius, sqrt(nearest) - 0.99F * level_set_cut);
}

inline constexpr Compute<scale_surface_point, 256> scale_surface_points;
inline constexpr Compute<find_droplet, 64> find_droplets;
inline constexpr Compute<widen_brick, 256> widen_bricks;
inline constexpr Compute<find_brick_neighbour, 256> find_brick_neighbours;
inline constexpr Compute<evaluate_level, brick_slots> evaluate_levels;

}  // namespace weft::deformable
