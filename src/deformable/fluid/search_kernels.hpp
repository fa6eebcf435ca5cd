// Puts the particles in the grid's order, and lists the neighbours of each for a round.
#pragma once

#include "deformable/fluid/walls.hpp"
#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

struct ReorderFluidLayout {
  Storage<FluidRound> round;
  Storage<u32> order;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  Storage<ParticleState> states;
  MutStorage<vec4f> sorted_positions;
  MutStorage<vec4f> sorted_velocities;
  MutStorage<ParticleState> sorted_states;
};

inline void reorder_fluid_particle(ReorderFluidLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.order.size()) return;
  const u32 from = res.order[i];
  res.sorted_positions[i] = res.positions[from];
  res.sorted_velocities[i] = res.velocities[from];
  ParticleState state = res.states[from];
  // The pressure stays as it is when the bulk modulus changes.
  state.offset += res.round[0].softening * state.pressure;
  res.sorted_states[i] = state;
}

struct ListNeighboursLayout {
  Constant<bool> is_mixed;
  Uniform<f32> widest_spacing;
  Uniform<u32> most;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  Grid grid;
  Walls walls;
  Storage<u32> wall_counts;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<ParticleState> states;
  MutStorage<vec2u> counts;
  MutStorage<u32> slots;
  MutStorage<FluidSurvey> surveys;
};

inline bool is_behind_walls_of(ListNeighboursLayout res, u32 particle, vec3f point) {
  bool is_behind = false;
  WEFT_NO_UNROLL for (u32 k = 0; k < res.wall_counts[particle] && !is_behind; ++k) is_behind =
      res.walls.contact(particle, k, point, 0).distance < 0;
  return is_behind;
}

inline void list_particle_neighbours(ListNeighboursLayout res, Invocation ctx) {
  // A particle in a flat surface has 38 neighbours, and one in a sheet has 20.
  constexpr u32 bulk_neighbours = 28;
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec3f point = res.positions[i].xyz();
  const f32 spacing = abs(res.positions[i].w);
  const u32 first = first_neighbour_slot(i, *res.most);
  const f32 farthest = max(abs(point.x), max(abs(point.y), abs(point.z))) / spacing;

  u32 found = 0;
  if (farthest < farthest_spacings) {
    res.grid.for_each_near(point, 0.5F * listed_spacings * (spacing + *res.widest_spacing), [&](u32 j) {
      const vec4f other = res.positions[j];
      const f32 reach = listed_spacings * (res.is_mixed ? 0.5F * (spacing + abs(other.w)) : spacing);
      const vec3f offset = point - other.xyz();
      if (dot(offset, offset) < reach * reach && j != i && found < *res.most)
        res.slots[first + neighbour_stride * found++] = j;
    });
  }

  // The rarer tests are kept out of the search, where the invocations of a warp would wait for one another's.
  const vec4f velocity = res.velocities[i];
  const u32 walls = res.wall_counts[i];
  bool is_settling = res.positions[i].w < 0;
  f32 squared_speed = 0;
  u32 count = 0;
  for (u32 k = 0; k < found; ++k) {
    const u32 j = res.slots[first + neighbour_stride * k];
    const vec4f other = res.positions[j];
    const vec4f other_velocity = res.velocities[j];
    if (res.is_mixed && other_velocity.w != velocity.w &&
        !res.materials[material_of(velocity)].filter.meets(res.materials[material_of(other_velocity)].filter))
      continue;
    // Particles do not feel one another through a thin wall.
    if (walls != 0 && is_behind_walls_of(res, i, other.xyz()) && is_behind_walls_of(res, j, point)) continue;
    if (count != k) res.slots[first + neighbour_stride * count] = j;
    ++count;
    is_settling = is_settling || other.w < 0;
    const vec3f relative = velocity.xyz() - other_velocity.xyz();
    squared_speed = max(squared_speed, dot(relative, relative));
  }
  res.counts[i] = {count, walls};
  if (is_settling) res.states[i].is_settling = true;

  // Far from the origin, the rounding of positions gives a pressure that no speed of sound would lower.
  const f32 pressure = max(res.states[i].mean_pressure - 2e-7F * farthest * res.round[0].stiffness, 0.0F);
  const f32 speed = max(res.surveys[i].spray_speed, sqrt(squared_speed));
  res.surveys[i] = {pressure, pressure * pressure, count >= bulk_neighbours ? speed : 0, speed};
}

inline constexpr Compute<reorder_fluid_particle, 256> reorder_fluid_particles;
inline constexpr Compute<list_particle_neighbours, 128> list_fluid_neighbours;

}  // namespace weft::deformable
