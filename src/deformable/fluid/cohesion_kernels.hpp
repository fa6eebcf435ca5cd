// Surface tension is an attraction between particles (Tartakovsky and Panchenko, "Pairwise Force Smoothed Particle
// Hydrodynamics model for multiphase flow", 2016), so it keeps momentum and holds spray together. A force F(r) between
// units of volume gives the tension π/8 ∫ r⁴ F dr, of which the pressure that it causes takes back about half. That
// part is smaller the farther F reaches, so it reaches beyond the lists of neighbours, and is found once for each
// round.
//
// Two fluids attract each other as the weaker attracts itself. The tension between them is then the difference of their
// own, which is Antonov's rule.
#pragma once

#include "deformable/fluid/fluid_data.hpp"
#include "deformable/fluid/smoothing.hpp"
#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

struct CohesionLayout {
  Uniform<f32> widest_spacing;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  Grid grid;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<vec4f> forces;  ///< On a unit of volume, and in w the pressure that they cause.
};

inline void attract_fluid_particle(CohesionLayout res, Invocation ctx) {
  constexpr f32 reach_spacings = 1.49F * listed_spacings;
  // These were tuned on the period and on the pressure of drops with radii of 5 to 7 spacings.
  constexpr f32 strength = 390;
  constexpr f32 virial = 1.03F / 6;
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec3f point = res.positions[i].xyz();
  const vec4f velocity = res.velocities[i];
  const FluidMaterial own = res.materials[material_of(velocity)];
  if (own.surface_tension == 0 || spacings_from_origin(res.positions[i]) >= farthest_spacings) return;
  const f32 ahead = 0.5F * res.round[0].seconds();
  vec4f sum;
  res.grid.for_each_near(point, 0.5F * reach_spacings * (own.spacing + *res.widest_spacing), [&](u32 j) {
    const f32 edge = abs(res.positions[j].w);
    const f32 reach = 0.5F * reach_spacings * (own.spacing + edge);
    vec3f offset = point - res.positions[j].xyz();
    if (dot(offset, offset) >= reach * reach) return;
    const FluidMaterial& theirs = res.materials[material_of(res.velocities[j])];
    if (res.velocities[j].w != velocity.w && !own.filter.meets(theirs.filter)) return;
    offset = (offset + ahead * (velocity.xyz() - res.velocities[j].xyz())) / reach;
    const f32 square = min(dot(offset, offset), 1.0F);
    const f32 share = edge / reach * (edge / reach) * (edge / reach);
    const f32 pull = min(own.surface_tension, theirs.surface_tension) * share * square * (1 - square) * (1 - square);
    sum += pull / reach * vec4f(-offset / reach, virial * square);
  });
  res.forces[i] += strength * sum;
}

inline constexpr Compute<attract_fluid_particle, 128> attract_fluid_particles;

}  // namespace weft::deformable
