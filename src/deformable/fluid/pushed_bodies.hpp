// What particles give to the bodies, cloths and soft bodies that they touch. Masses are in those of a particle, and
// lengths in spacings, so that the sums suit any scale.
#pragma once

#include "deformable/fluid/walls.hpp"

namespace weft::deformable {

/// A vector that many invocations add to, with the same bits in any order.
struct VectorSum {
  FixedPointSum<24> x;
  FixedPointSum<24> y;
  FixedPointSum<24> z;

  void add(vec3f term) {
    x += term.x;
    y += term.y;
    z += term.z;
  }
  vec3f value() const { return {x.value(), y.value(), z.value()}; }
};

/// What the particles have done to a body since the step began.
struct BodySums {
  VectorSum impulse;
  VectorSum angular_impulse;
  VectorSum wet_mass;  ///< These two are of the particles that touch it, along and about its principal axes.
  VectorSum wet_inertia;
  /// The rest are of one substep. These are the force and the torque that a unit of pressure would give it,
  VectorSum unit_force;
  VectorSum unit_torque;
  VectorSum pressure_moments;  ///< and these the wet area, times 1, p and p². The pressure is in hundredths of K.
};

/// The same for a triangle or a vertex.
struct SkinSums {
  VectorSum impulse;
  FixedPointSum<24> area;  ///< What is wet, in the mean over the step.
  FixedPointSum<24> added_mass;
};

/// The same for a whole cloth or soft body. solid_load_kernels.hpp has the symbols.
struct SolidSums {
  FixedPointSum<24> mass;
  FixedPointSum<24> added_mass;
  VectorSum moment;        ///< Of its mass, about its first vertex.
  VectorSum momentum;      ///< Σ (m + mₐ) v.
  VectorSum given;         ///< The impulse of its loads and its weight.
  VectorSum gained;        ///< Σ (m + mₐ) Δv.
  VectorSum parked;        ///< Σ mₐ Δv.
  VectorSum braked;        ///< What the next step's loads take from it beyond the fluid's force.
  VectorSum lift;          ///< The impulse of what seeps under it.
  FixedPointSum<24> near;  ///< The mass of the particles that have it for a wall in this round.
  FixedPointSum<24> area;
  FixedPointSum<24> waterplane;  ///< The wet area that looks down, less that which looks up.
};

/// A cloth or a soft body as a whole.
struct WetSolid {
  vec3f center;
  vec3f velocity;
  vec3f debt;       ///< The momentum that it gives back to the particles in this step.
  vec3f kick;       ///< What each of those gains in this round.
  f32 freedom = 0;  ///< 0 if pins or contacts hold it, and 1 if nothing does.
  u32 first_vertex = 0;
  bool32 is_soft = false;
};

constexpr f32 unit_mass(const FluidParams& params) {
  return params.density * params.spacing * params.spacing * params.spacing;
}

inline void add_impulse(BodySums& sums, const FluidParams& params, vec3f impulse, vec3f angular_impulse) {
  if (impulse == vec3f() && angular_impulse == vec3f()) return;
  sums.impulse.add(impulse / unit_mass(params));
  sums.angular_impulse.add(angular_impulse / (unit_mass(params) * params.spacing));
}

struct PushedBodies {
  Uniform<FluidParams> params;
  Storage<BodyMotion> motions;
  Storage<vec4u> triangles;  ///< Those of the fluid's own system.
  Storage<WetSolid> solids;
  MutStorage<BodySums> sums;
  MutStorage<SkinSums> triangle_sums;
  MutStorage<SolidSums> solid_sums;

  bool is_dynamic(u32 body) const { return body != rigid::none && motions[body].is_dynamic; }
  u32 solid_of(u32 triangle) const { return triangle < triangles.size() ? triangles[triangle].w : rigid::none; }

  /// `twist` is a further angular impulse.
  void push(u32 body, vec3f point, vec3f impulse, vec3f twist = {}) const {
    if (!is_dynamic(body)) return;
    add_impulse(sums[body], *params, impulse, cross(point - motions[body].center, impulse) + twist);
  }

  /// `wetting` is an area times a time.
  void push_triangle(u32 triangle, vec3f impulse, f32 wetting) const {
    if (triangle >= triangle_sums.size()) return;
    triangle_sums[triangle].impulse.add(impulse / unit_mass(*params));
    triangle_sums[triangle].area += wetting / (params->seconds * params->spacing * params->spacing);
  }
};

}  // namespace weft::deformable
