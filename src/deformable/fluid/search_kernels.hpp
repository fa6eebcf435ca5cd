// Puts the particles in the grid's order, and lists the neighbours of each for a round.
#pragma once

#include "deformable/fluid/stress.hpp"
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
  Storage<ParticleState> states;
  MutStorage<Surroundings> counts;
  MutStorage<u32> slots;
  MutStorage<SymmetricStress> stresses;
  MutStorage<FluidSurvey> surveys;
};

/// Returns whether each of two particles is behind a wall of the other, and those walls stand back to back. Around the
/// edge of a body they do not, and the two stay neighbours.
inline bool are_walled_off(ListNeighboursLayout res, u32 i, u32 j) {
  bool are_apart = false;
  WEFT_NO_UNROLL for (u32 k = 0; k < res.wall_counts[i]; ++k) {
    const WallContact own = res.walls.contact(i, k, res.positions[j].xyz(), 0);
    WEFT_NO_UNROLL for (u32 l = 0; own.distance < 0 && l < res.wall_counts[j]; ++l) {
      const WallContact theirs = res.walls.contact(j, l, res.positions[i].xyz(), 0);
      are_apart = are_apart || (theirs.distance < 0 && dot(own.normal, theirs.normal) < -0.8F);
    }
  }
  return are_apart;
}

/// Returns whether two walls of one body, or of the static world, meet at a slant. In such a hollow the planes that a
/// particle keeps change from round to round, and each jump in their share would give it energy.
inline bool is_in_hollow(ListNeighboursLayout res, u32 i) {
  bool is_found = false;
  const u32 first = most_walls * i;
  WEFT_NO_UNROLL for (u32 k = 1; k < res.wall_counts[i]; ++k) {
    WEFT_NO_UNROLL for (u32 nearer = 0; nearer < k; ++nearer) {
      const Wall& a = res.walls.planes[first + k];
      const Wall& b = res.walls.planes[first + nearer];
      const f32 cosine = dot(vec3f(a.normal), vec3f(b.normal));
      is_found = is_found || (a.owner == b.owner && abs(cosine) > 0.05F && cosine > -0.999F);
    }
  }
  return is_found;
}

inline SymmetricStress stress_of_particle(ListNeighboursLayout res, u32 i, const FluidMaterial& fluid,
                                          const SymmetricStress& moment) {
  // A larger deviator is that of a free surface, and not that of a shear.
  constexpr f32 most_deviator = 0.2F;
  vec3f normal;
  u32 near_walls = 0;
  if (res.wall_counts[i] != 0) {
    const WallSet set(res.walls, i, res.wall_counts[i], res.positions[i].xyz(), fluid.spacing, 0);
    WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
      if (set.weights[k].x > 0.01F && near_walls++ == 0) normal = set.contacts[k].normal;
    }
  }
  const SymmetricStress stress = deviator_along(moment, normal);
  const f32 size = sqrt(dot(stress.diagonal, stress.diagonal) + 2 * dot(stress.shear, stress.shear));
  const f32 scale = near_walls > 1 ? 0 : -res.states[i].mean_pressure * most_deviator / max(size, most_deviator);
  return {scale * stress.diagonal, scale * stress.shear};
}

inline void list_particle_neighbours(ListNeighboursLayout res, Invocation ctx) {
  // A particle in a flat surface has about 33 neighbours, and one in a sheet has 18.
  constexpr u32 bulk_neighbours = 25;
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec3f point = res.positions[i].xyz();
  const f32 spacing = abs(res.positions[i].w);
  const u32 first = first_neighbour_slot(i, *res.most);
  const f32 farthest = spacings_from_origin(res.positions[i]);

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
  bool is_settling = res.positions[i].w < 0 || is_in_hollow(res, i);
  f32 squared_speed = 0;
  const FluidMaterial own = res.materials[material_of(velocity)];
  SymmetricStress moment;
  u32 count = 0;
  for (u32 k = 0; k < found; ++k) {
    const u32 j = res.slots[first + neighbour_stride * k];
    const vec4f other = res.positions[j];
    const vec4f other_velocity = res.velocities[j];
    const FluidMaterial theirs = res.is_mixed ? res.materials[material_of(other_velocity)] : own;
    if (other_velocity.w != velocity.w && !own.filter.meets(theirs.filter)) continue;
    // Particles do not feel one another through a thin wall.
    if (walls != 0 && are_walled_off(res, i, j)) continue;
    if (count != k) res.slots[first + neighbour_stride * count] = j;
    ++count;
    is_settling = is_settling || other.w < 0;
    const vec3f relative = velocity.xyz() - other_velocity.xyz();
    squared_speed = max(squared_speed, dot(relative, relative));
    const vec3f offset = point - other.xyz() + 0.5F * res.round[0].seconds() * relative;
    const f32 edge = theirs.spacing;
    const f32 slope = SmoothedPair(offset, 0.5F * (spacing + edge), edge * edge * edge).slope();
    moment.add(slope, offset, offset);
  }
  res.counts[i] = {count, walls, is_settling};
  res.stresses[i] = stress_of_particle(res, i, own, moment);

  // Far from the origin, the rounding of positions gives a pressure that no speed of sound would lower.
  const f32 pressure = max(res.states[i].mean_pressure - 2e-7F * farthest * res.round[0].stiffness, 0.0F);
  const f32 speed = max(res.surveys[i].spray_speed, sqrt(squared_speed));
  res.surveys[i] = {pressure, pressure * pressure, count >= bulk_neighbours ? speed : 0, speed};
}

inline constexpr Compute<reorder_fluid_particle, 256> reorder_fluid_particles;
inline constexpr Compute<list_particle_neighbours, 128> list_fluid_neighbours;

}  // namespace weft::deformable
