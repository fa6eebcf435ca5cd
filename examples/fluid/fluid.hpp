// Weakly compressible SPH in a unit box. A drop finds its neighbours in the 27 cells around its own.
#pragma once
#include <weft/kernel.hpp>

namespace fluid {
using namespace weft;

inline constexpr u32 cells_on_a_side = 16;
inline constexpr f32 reach = 1.0f / cells_on_a_side;
inline constexpr f32 spacing = reach / 2;  // At rest.
inline constexpr f32 time_step = 1e-3f;

struct Drop {
  vec3f position;
  vec3f velocity;
};

inline u32 cell_at(vec3i cell) {
  return static_cast<u32>(dot(cell, vec3i(1, cells_on_a_side, cells_on_a_side * cells_on_a_side)));
}
inline vec3i cell_of(vec3f position) { return clamp(vec3i(position / reach), 0, cells_on_a_side - 1); }

/// Wendland's kernel in x and its slope in y, for drops of the volume spacing³.
inline vec2f weight_at(f32 apart) {
  const f32 rest = 1 - apart / reach;
  return 21 / (16 * std::numbers::pi_v<f32>)*rest * rest * rest *
         vec2f(rest * (5 - 4 * rest), -20 * (1 - rest) / reach);
}

/// The drops are in the order of their cells.
struct Grid {
  Storage<Drop> drops;
  Storage<BucketRange> cells;

  template <class Visit>
  void for_neighbours(vec3f position, const Visit& visit) const {
    const vec3i low = max(cell_of(position) - 1, 0);
    const vec3i high = min(cell_of(position) + 1, cells_on_a_side - 1);
    for (i32 z = low.z; z <= high.z; ++z) {
      for (i32 y = low.y; y <= high.y; ++y) {
        for (u32 j = cells[cell_at({low.x, y, z})].begin; j < cells[cell_at({high.x, y, z})].end; ++j) {
          if (distance(position, drops[j].position) < reach) visit(j);
        }
      }
    }
  }
};

struct CellLayout {
  Storage<Drop> drops;
  MutStorage<u32> cells;
};

inline void cell_kernel(CellLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.drops.size()) res.cells[i] = cell_at(cell_of(res.drops[i].position));
}

struct PressureLayout {
  Grid grid;
  MutStorage<f32> pressures;  // Over the density at rest.
};

inline void pressure_kernel(PressureLayout res, Invocation ctx) {
  constexpr f32 speed_of_sound = 12;
  const u32 i = ctx.global_id.x;
  if (i >= res.pressures.size()) return;
  const vec3f position = res.grid.drops[i].position;
  f32 density = 0;
  res.grid.for_neighbours(position,
                          [&](u32 j) { density += weight_at(distance(position, res.grid.drops[j].position)).x; });
  res.pressures[i] = speed_of_sound * speed_of_sound * max(density - 1, 0.0f);
}

struct MoveLayout {
  Grid grid;
  Storage<f32> pressures;
  MutStorage<Drop> moved;
};

inline void move_kernel(MoveLayout res, Invocation ctx) {
  constexpr f32 viscosity = 60;
  const u32 i = ctx.global_id.x;
  if (i >= res.moved.size()) return;
  const Drop own = res.grid.drops[i];
  vec3f acceleration(0, -9.81f, 0);
  res.grid.for_neighbours(own.position, [&](u32 j) {
    const Drop other = res.grid.drops[j];
    const f32 apart = max(distance(own.position, other.position), 1e-6f);
    const vec2f weight = weight_at(apart);
    acceleration -= (res.pressures[i] + res.pressures[j]) * weight.y / apart * (own.position - other.position);
    acceleration += viscosity * weight.x * (other.velocity - own.velocity);
  });
  const vec3f position = clamp(own.position + time_step * (own.velocity + time_step * acceleration), 0.0f, 1.0f);
  res.moved[i] = {position, (position - own.position) / time_step};
}

inline constexpr Compute<cell_kernel, 64> find_cells;
inline constexpr Compute<pressure_kernel, 64> find_pressures;
inline constexpr Compute<move_kernel, 64> move_drops;
}  // namespace fluid
