// Lists the particles fluid by fluid, for those who read them.
#pragma once

#include "deformable/fluid/cohesion.hpp"
#include "deformable/fluid/fluid_data.hpp"

namespace weft::deformable {

struct KeyFluidLayout {
  Uniform<u32> fluids;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<u32> keys;
  MutStorage<u32> order;
};

inline void key_fluid_particle(KeyFluidLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.keys.size()) return;
  res.keys[i] = is_gone(res.positions[i]) ? *res.fluids : material_of(res.velocities[i]);
  res.order[i] = i;
}

struct ListFluidLayout {
  Storage<u32> order;
  Storage<FluidMaterial> materials;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  Storage<ParticleState> states;
  MutStorage<vec4f> listed_positions;
  MutStorage<vec4f> listed_velocities;  ///< With the pressure in w.
  MutStorage<u32> numbers;
};

inline void list_fluid_particle(ListFluidLayout res, Invocation ctx) {
  // The forces between particles with the pressure p make a stress of p Σ V r |W′| / 3. That factor is 0.977 on the
  // lattice, and about 0.955 once the particles have mixed.
  constexpr f32 virial = 0.965F;
  const u32 i = ctx.global_id.x;
  if (i >= res.order.size()) return;
  const u32 from = res.order[i];
  const FluidMaterial& fluid = res.materials[material_of(res.velocities[from])];
  const f32 pressure =
      virial * res.states[from].mean_pressure - cohesive_pressure * fluid.surface_tension / fluid.spacing;
  res.listed_positions[i] = {res.positions[from].xyz(), 0};
  res.listed_velocities[i] = {res.velocities[from].xyz(), max(pressure, 0.0F)};
  res.numbers[i] = res.states[from].number;
}

inline constexpr Compute<key_fluid_particle, 256> key_fluid_particles;
inline constexpr Compute<list_fluid_particle, 256> list_fluid_particles;

}  // namespace weft::deformable
