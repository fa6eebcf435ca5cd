// New particles, of emitters and of shapes that are filled.
#pragma once

#include "deformable/fluid/collider_distance.hpp"
#include "deformable/fluid/solid_walls.hpp"
#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

struct EmitFluidLayout {
  Uniform<FluidParams> params;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  rigid::CollisionQuery world;
  Storage<Birth> births;
  Storage<f32> birth_times;
  MutStorage<vec4f> positions;
  MutStorage<vec4f> velocities;
  MutStorage<ParticleState> states;
};

inline void emit_fluid_particle(EmitFluidLayout res, Invocation ctx) {
  const FluidRound round = res.round[0];
  const u32 i = round.first_birth + ctx.global_id.x;
  if (i >= round.end_birth) return;
  const Birth birth = res.births[i];
  const FluidMaterial fluid = res.materials[birth.material];
  const f32 age = round.start - res.birth_times[i];
  const vec3f velocity = vec3f(birth.velocity) + age * res.params->gravity;
  const vec3f path = 0.5F * age * (vec3f(birth.velocity) + velocity);
  const auto stops = [&](const rigid::ColliderInfo& collider) {
    return !collider.is_sensor && collider.filter.meets(fluid.filter);
  };
  const vec3f point = vec3f(birth.position) + (res.world.any_hit(birth.position, 1.5F * path, stops) ? vec3f() : path);
  const u32 place = round.first_newborn + ctx.global_id.x;
  res.positions[place] = is_buried(res.world, point, fluid) ? vec4f(gone_coordinate) : vec4f(point, -fluid.spacing);
  res.velocities[place] = {velocity, static_cast<f32>(birth.material)};
  res.states[place] = {.number = birth.number};
}

struct BuryFluidLayout {
  Storage<FluidMaterial> materials;
  rigid::CollisionQuery world;
  Storage<vec4f> velocities;
  MutStorage<vec4f> positions;
};

inline void bury_fluid_particle(BuryFluidLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size() || res.positions[i].w > 0) return;
  if (is_buried(res.world, res.positions[i].xyz(), res.materials[material_of(res.velocities[i])]))
    res.positions[i] = vec4f(gone_coordinate);
}

struct BuryInSolidsLayout {
  Storage<FluidMaterial> materials;
  SolidWalls solids;
  Storage<vec4f> velocities;
  MutStorage<vec4f> positions;
};

/// A new particle is in a soft body if the first of their faces above it looks up.
inline void bury_in_solid(BuryInSolidsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size() || res.positions[i].w > 0) return;
  const FluidMaterial fluid = res.materials[material_of(res.velocities[i])];
  const vec3f point = res.positions[i].xyz();
  const vec3f up(0, farthest_spacings * fluid.spacing, 0);
  f32 first = 1;
  bool is_inside = false;
  res.solids.for_each(point, up, 0, fluid, [&](u32 leaf) {
    const rigid::detail::DeformableLeaf& face = res.solids.tree.leaves[leaf];
    const f32 fraction = face.intersect(point, up).t;
    if (!face.is_solid || fraction < 0 || fraction >= first) return;
    first = fraction;
    is_inside = face.outward().y > 0;
  });
  if (is_inside) res.positions[i] = vec4f(gone_coordinate);
}

struct YieldFluidLayout {
  Uniform<FluidMaterial> fluid;
  Uniform<f32> reach;
  Storage<FluidMaterial> materials;
  Grid grid;
  Storage<u32> order;
  Storage<vec4f> others;
  Storage<vec4f> other_velocities;
  MutStorage<vec4f> positions;
};

/// A new fluid leaves out the points that lie in the cube of another's particle. The cubes are a little larger than the
/// spacing, since those of a fluid that has moved leave gaps.
inline void yield_fluid_particle(YieldFluidLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size() || is_gone(res.positions[i])) return;
  const vec3f point = res.positions[i].xyz();
  res.grid.for_each_near(point, *res.reach, [&](u32 place) {
    const u32 j = res.order[place];
    const FluidMaterial& other = res.materials[material_of(res.other_velocities[j])];
    const vec3f offset = abs(point - res.others[j].xyz());
    if (other.filter.meets(res.fluid->filter) && max(offset.x, max(offset.y, offset.z)) < 0.6F * other.spacing)
      res.positions[i] = vec4f(gone_coordinate);
  });
}

inline constexpr Compute<emit_fluid_particle, 64> emit_fluid_particles;
inline constexpr Compute<bury_fluid_particle, 128> bury_fluid_particles;
inline constexpr Compute<bury_in_solid, 128> bury_in_solids;
inline constexpr Compute<yield_fluid_particle, 128> yield_fluid_particles;

}  // namespace weft::deformable
