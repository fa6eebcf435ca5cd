// Puts the particles in the grid's order, and lists the neighbours of each for a round. Both go by where the particles
// will be in the round's middle. So a list lacks as much at the round's start as at its end, and needs no margin.
#pragma once

#include "deformable/fluid/neighbourhoods.hpp"
#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

struct PredictFluidLayout {
  Storage<FluidRound> round;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<vec4f> middles;
};

inline vec4f middle_of_round(const FluidRound& round, vec4f position, vec4f velocity) {
  const vec3f middle = position.xyz() + 0.5F * round.seconds() * velocity.xyz();
  return is_gone(position) ? position : vec4f(middle, abs(position.w));
}

inline void predict_fluid_particle(PredictFluidLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.positions.size()) res.middles[i] = middle_of_round(res.round[0], res.positions[i], res.velocities[i]);
}

struct ReorderFluidLayout {
  Storage<FluidRound> round;
  Storage<u32> order;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  Storage<ParticleState> states;
  MutStorage<vec4f> sorted_positions;
  MutStorage<vec4f> sorted_velocities;
  MutStorage<ParticleState> sorted_states;
  MutStorage<vec4f> middles;
};

inline void reorder_fluid_particle(ReorderFluidLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.order.size()) return;
  const u32 from = res.order[i];
  const vec4f position = res.positions[from];
  const vec4f velocity = res.velocities[from];
  res.sorted_positions[i] = {position.xyz(), abs(position.w)};
  res.sorted_velocities[i] = velocity;
  res.sorted_states[i] = res.states[from];
  res.middles[i] = middle_of_round(res.round[0], position, velocity);
}

struct ListNeighboursLayout {
  Constant<bool> is_mixed;  ///< Whether there is more than one fluid.
  Uniform<f32> widest_spacing;
  Uniform<u32> most;
  ParticlePart part;
  Storage<FluidMaterial> materials;
  Grid grid;
  Walls walls;
  Storage<vec4f> middles;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<u32> counts;
  MutStorage<vec4u> groups;
};

/// Returns whether each of two particles is behind a wall of the other, and those walls stand back to back. Around the
/// edge of a body they do not, and the two stay neighbours.
inline bool are_walled_off(ListNeighboursLayout res, u32 i, u32 j) {
  bool are_apart = false;
  WEFT_NO_UNROLL for (u32 k = 0; k < res.part.wall_counts[i]; ++k) {
    const WallContact own = res.walls.contact(i, k, res.positions[j].xyz(), 0);
    WEFT_NO_UNROLL for (u32 l = 0; own.distance < 0 && l < res.part.wall_counts[j]; ++l) {
      const WallContact theirs = res.walls.contact(j, l, res.positions[i].xyz(), 0);
      are_apart = are_apart || (theirs.distance < 0 && dot(own.normal, theirs.normal) < -0.8F);
    }
  }
  return are_apart;
}

/// Writes the list of the particles j within the support for which `meets(j)` is true, and returns its length.
template <class Meets>
u32 write_neighbours(ListNeighboursLayout res, u32 i, const Meets& meets) {
  const vec4f own = res.middles[i];
  const u32 first = first_neighbour_group(i, *res.most);
  vec4u group(i);
  u32 count = 0;
  if (!(spacings_from_origin(own) < farthest_spacings)) return 0;
  res.grid.for_each_run(own.xyz(), 0.5F * support_spacings * (own.w + *res.widest_spacing), [&](u32 begin, u32 end) {
    // The near ones are marked first, so that the invocations of a warp do not wait for one another's stores.
    WEFT_NO_UNROLL for (u32 base = begin; base < end; base += 32) {
      u32 near = 0;
      for (u32 k = 0; k < min(end - base, 32U); ++k) {
        const vec4f other = res.middles[base + k];
        const f32 reach = support_spacings * (res.is_mixed ? 0.5F * (own.w + other.w) : own.w);
        const vec3f offset = own.xyz() - other.xyz();
        near |= dot(offset, offset) < reach * reach ? 1U << k : 0U;
      }
      WEFT_NO_UNROLL for (; near != 0 && count < *res.most; near &= near - 1) {
        const u32 j = base + static_cast<u32>(std::countr_zero(near));
        if (!meets(j)) continue;
        group = {group.y, group.z, group.w, j};
        if (++count % 4 == 0) res.groups[first + neighbour_stride * (count / 4 - 1)] = group;
      }
    }
  });
  if (count % 4 != 0) res.groups[first + neighbour_stride * (count / 4)] = group;
  return count;
}

inline bool has_neighbour_behind_wall(ListNeighboursLayout res, u32 i, u32 count) {
  std::array<vec4f, most_walls> planes{};
  WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
    if (k >= res.part.walls(i)) continue;
    const WallContact wall = res.walls.contact(i, k, {}, 0);
    planes[k] = {wall.normal, wall.distance};
  }
  f32 least = 0;
  for (u32 done = 0; done < count; done += 4) {
    const vec4u group = res.groups[first_neighbour_group(i, *res.most) + neighbour_stride * (done / 4)];
    WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
      for (const vec4f plane : planes) least = min(least, dot(plane, vec4f(res.positions[group[k]].xyz(), 1)));
    }
  }
  return least < 0;
}

inline void list_particle_neighbours(ListNeighboursLayout res, Invocation ctx) {
  const u32 i = res.part.particle(ctx);
  if (i == rigid::none) return;
  const auto passes_filters = [&](u32 j) {
    if (!res.is_mixed) return true;
    const u32 own = material_of(res.velocities[i]);
    const u32 other = material_of(res.velocities[j]);
    return own == other || res.materials[own].filter.meets(res.materials[other].filter);
  };
  u32 count = write_neighbours(res, i, passes_filters);
  // Particles do not feel one another through a thin wall. That is rare, and so is kept out of the first search.
  if (res.part.walls(i) != 0 && has_neighbour_behind_wall(res, i, count))
    count =
        write_neighbours(res, i, [&](u32 j) { return passes_filters(j) && (j == i || !are_walled_off(res, i, j)); });
  res.counts[i] = count;
}

struct PlaceMirrorsLayout {
  Uniform<u32> substeps;  ///< That the round has taken.
  Storage<FluidRound> round;
  ParticlePart part;
  Walls walls;
  Storage<vec4f> positions;
  MutStorage<Mirrors> mirrors;
};

inline void place_particle_mirrors(PlaceMirrorsLayout res, Invocation ctx) {
  const u32 i = res.part.particle(ctx);
  if (i == rigid::none) return;
  const vec4f own = res.positions[i];
  const f32 time = static_cast<f32>(*res.substeps) * res.round[0].substep;
  res.mirrors[i] = WallSet(res.walls, i, res.part.walls(i), own.xyz(), own.w, time).mirrors();
}

inline constexpr Compute<predict_fluid_particle, 256> predict_fluid_particles;
inline constexpr Compute<reorder_fluid_particle, 256> reorder_fluid_particles;
inline constexpr Compute<list_particle_neighbours, 128> list_fluid_neighbours;
inline constexpr Compute<place_particle_mirrors, 128> place_fluid_mirrors;

}  // namespace weft::deformable
