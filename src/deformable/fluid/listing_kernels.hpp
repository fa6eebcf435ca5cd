// Lists the particles fluid by fluid, for those who read them.
#pragma once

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
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  Storage<ParticleState> states;
  MutStorage<vec4f> listed_positions;
  MutStorage<vec4f> listed_velocities;  ///< With the pressure in w.
  MutStorage<u32> numbers;
};

inline void list_fluid_particle(ListFluidLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.order.size()) return;
  const u32 from = res.order[i];
  res.listed_positions[i] = {res.positions[from].xyz(), 0};
  res.listed_velocities[i] = {res.velocities[from].xyz(), res.states[from].true_pressure};
  res.numbers[i] = res.states[from].number;
}

inline constexpr Compute<key_fluid_particle, 256> key_fluid_particles;
inline constexpr Compute<list_fluid_particle, 256> list_fluid_particles;

}  // namespace weft::deformable
