// Surface tension is an attraction between particles (Tartakovsky and Panchenko, "Pairwise Force Smoothed Particle
// Hydrodynamics model for multiphase flow", 2016), so it keeps momentum and holds spray together. A force F(r) between
// units of volume gives the tension π/8 ∫ r⁴ F dr. The pressure that it causes is
// smaller the farther F reaches, so it reaches beyond the lists of neighbours, and is found once for each
// round.
//
// Two fluids attract each other as the weaker attracts itself. The tension between them is then the difference of their
// own, which is Antonov's rule.
//
// That pressure is ten times Laplace's in a small drop, and its forces add up to the stress p M, where M = − Σ V x ⊗
// ∇W. A shear makes M a little anisotropic until the particles change places, which would stiffen the drop and damp it.
// So the deviator of p M is taken off again. That is the first-order form of the gradient's renormalisation (Randles
// and Libersky, "Smoothed Particle Hydrodynamics: Some recent improvements and applications", 1996).
#pragma once

#include "deformable/fluid/neighbourhoods.hpp"
#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

/// It counts as a pressure does, and so is positive where it pushes.
struct SymmetricStress {
  vec3f diagonal;
  vec3f shear;  ///< Its yz, zx and xy.

  vec3f times(vec3f v) const { return diagonal * v + shear.zxy() * v.yzx() + shear.yzx() * v.zxy(); }
};

inline SymmetricStress cancelling_stress(SymmetricStress moment, f32 pressure) {
  // A larger deviator is that of a free surface, and not that of a shear.
  constexpr f32 most_deviator = 0.2F;
  moment.diagonal -= dot(moment.diagonal, vec3f(1.0F / 3));
  const f32 size = sqrt(dot(moment.diagonal, moment.diagonal) + 2 * dot(moment.shear, moment.shear));
  const f32 scale = -pressure * most_deviator / max(size, most_deviator);
  return {scale * moment.diagonal, scale * moment.shear};
}

struct CohesionLayout {
  Uniform<f32> widest_spacing;
  Storage<FluidMaterial> materials;
  Grid grid;
  Storage<vec4f> positions;  ///< In the round's middle.
  Storage<vec4f> velocities;
  Storage<ParticleState> states;
  Storage<u32> wall_counts;
  MutStorage<SymmetricStress> stresses;
  MutStorage<vec4f> forces;  ///< On a unit of volume, and in w the pressure that they cause.
};

inline void attract_fluid_particle(CohesionLayout res, Invocation ctx) {
  constexpr f32 reach_spacings = 1.49F * support_spacings;
  // The integral asks for 306. This was tuned on the period and the pressure of drops with radii of 6 to 8 spacings.
  constexpr f32 strength = 340;
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec3f point = res.positions[i].xyz();
  const vec4f velocity = res.velocities[i];
  const FluidMaterial own = res.materials[material_of(velocity)];
  res.forces[i] = {};
  res.stresses[i] = {};
  if (own.surface_tension == 0 || spacings_from_origin(res.positions[i]) >= farthest_spacings) return;
  vec4f sum;
  SymmetricStress moment;
  res.grid.for_each_near(point, 0.5F * reach_spacings * (own.spacing + *res.widest_spacing), [&](u32 j) {
    const f32 edge = res.positions[j].w;
    const f32 reach = 0.5F * reach_spacings * (own.spacing + edge);
    vec3f offset = point - res.positions[j].xyz();
    if (dot(offset, offset) >= reach * reach) return;
    const FluidMaterial& theirs = res.materials[material_of(res.velocities[j])];
    if (res.velocities[j].w != velocity.w && !own.filter.meets(theirs.filter)) return;
    const vec3f part = Smoothing(own.spacing, edge).at(dot(offset, offset)).y * offset;
    moment = {moment.diagonal + part * offset, moment.shear + part.yzx() * offset.zxy()};
    offset /= reach;
    const f32 square = min(dot(offset, offset), 1.0F);
    const f32 share = edge / reach * (edge / reach) * (edge / reach);
    const f32 pull = min(own.surface_tension, theirs.surface_tension) * share * square * (1 - square) * (1 - square);
    sum += pull / reach * vec4f(-offset / reach, square / 6);
  });
  res.forces[i] = strength * sum;
  // Beside a wall, M lacks the images.
  if (res.wall_counts[i] == 0)
    res.stresses[i] = cancelling_stress(moment, min(res.states[i].mean_pressure, res.forces[i].w));
}

struct FluidStressLayout {
  Neighbourhoods neighbours;
  Storage<vec4f> positions;
  Storage<SymmetricStress> stresses;
  MutStorage<vec4f> forces;
};

inline void add_stress_force(FluidStressLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec4f own = res.positions[i];
  vec3f force;
  vec3f outward;
  res.neighbours.for_each(i, res.positions, [&](u32 j, vec4f other) {
    const vec3f offset = own.xyz() - other.xyz();
    const vec3f part = Smoothing(own.w, other.w).at(dot(offset, offset)).y * offset;
    force += res.stresses[j].times(part);
    outward += part;
  });
  res.forces[i] += vec4f(force + res.stresses[i].times(outward), 0);
}

inline constexpr Compute<attract_fluid_particle, 128> attract_fluid_particles;
inline constexpr Compute<add_stress_force, 128> add_stress_forces;

}  // namespace weft::deformable
