// Fluids push cloths and soft bodies with the mean force of the last step. A load that lags is unstable on anything
// lighter than the water that it moves (Causin, Gerbeau and Nobile, "Added-mass effect in the design of partitioned
// algorithms for fluid-structure problems", 2005). So a wet vertex of the mass m also gets an added mass mₐ that is
// above the water's, and some damping.
//
// What those take from a solid's momentum is a debt, which goes to the particles around it while they take the same
// step. So momentum is kept, and the solid as a whole has only its true inertia. Giving each vertex its own debt would
// feed its vibrations, and so would that of a solid that pins or contacts hold. Those keep the added mass, which leaves
// every state of rest as it is.
#pragma once

#include <algorithm>

#include "deformable/fluid/neighbourhoods.hpp"
#include "deformable/fluid/pushed_bodies.hpp"
#include "deformable/fluid/solid_walls.hpp"

namespace weft::deformable {

inline u32 solid_of_vertex(Storage<WetSolid> solids, u32 vertex) {
  const auto is_later = [](u32 own, const WetSolid& solid) { return own < solid.first_vertex; };
  return static_cast<u32>(std::upper_bound(solids.begin(), solids.end(), vertex, is_later) - solids.begin()) - 1;
}

struct WeighSolidsLayout {
  Uniform<FluidParams> params;
  Storage<WetSolid> solids;
  Storage<f32> masses;
  Storage<vec4f> positions;
  Storage<vec4f> first_velocities;  ///< Those before the solids' step.
  Storage<vec4f> velocities;
  Storage<vec4f> loads;
  MutStorage<SolidSums> sums;
};

inline void weigh_solid_vertex(WeighSolidsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.loads.size()) return;
  const FluidParams params = *res.params;
  const u32 solid = solid_of_vertex(res.solids, i);
  const f32 mass = res.masses[i] / unit_mass(params);
  const vec4f load = res.loads[i] / unit_mass(params);
  const vec3f change = res.velocities[i].xyz() - res.first_velocities[i].xyz();
  SolidSums& sums = res.sums[solid];
  sums.mass += mass;
  sums.added_mass += load.w;
  sums.moment.add(mass / params.spacing * (res.positions[i] - res.positions[res.solids[solid].first_vertex]).xyz());
  sums.momentum.add((mass + load.w) * res.velocities[i].xyz());
  sums.given.add(params.seconds * (load.xyz() + mass * params.gravity));
  sums.gained.add((mass + load.w) * change);
  sums.parked.add(load.w * change);
}

struct SolidDebtsLayout {
  Uniform<FluidParams> params;
  Storage<vec4f> positions;
  Storage<vec4f> brakes;
  MutStorage<SolidSums> sums;
  MutStorage<WetSolid> solids;
};

inline void find_solid_debt(SolidDebtsLayout res, Invocation ctx) {
  // A solid counts as held in part, and wholly, where its pins and contacts give these shares of its impulses.
  constexpr vec2f held_shares(0.1F, 0.3F);
  const u32 i = ctx.global_id.x;
  if (i >= res.solids.size()) return;
  const FluidParams params = *res.params;
  const SolidSums& sums = res.sums[i];
  WetSolid& solid = res.solids[i];
  const f32 mass = max(sums.mass.value(), 1e-20F);
  solid.center = res.positions[solid.first_vertex].xyz() + params.spacing / mass * sums.moment.value();
  const f32 impulses =
      length(sums.given.value()) + length(sums.gained.value()) + params.seconds * mass * length(params.gravity);
  const f32 holding = distance(sums.gained.value(), sums.given.value()) / max(impulses, 1e-20F);
  solid.velocity = sums.momentum.value() / (mass + sums.added_mass.value());
  solid.freedom = isfinite(holding) ? 1 - smoothstep(held_shares.x, held_shares.y, holding) : 0;
  vec3f debt = solid.freedom * (sums.parked.value() + res.brakes[i].xyz() / unit_mass(params));
  // A cloth that lands on water strikes it as a wall would, and would be thrown up again by that momentum.
  const vec3f down = rigid::normalize_or(params.gravity, {});
  if (!solid.is_soft) debt -= dot(debt, down) * down;
  solid.debt = all(isfinite(debt)) ? debt : vec3f();
}

struct NearSolidsLayout {
  Uniform<FluidParams> params;
  Storage<FluidMaterial> materials;
  ParticlePart part;
  Storage<Wall> walls;
  Storage<vec4u> triangles;
  Storage<WetSolid> solids;
  MutStorage<vec4f> velocities;
  MutStorage<SolidSums> sums;

  /// Returns the first solid among a particle's walls, if there is one.
  u32 solid_near(u32 particle) const {
    for (u32 k = 0; particle != rigid::none && k < part.walls(particle); ++k) {
      const Wall& wall = walls[most_walls * particle + k];
      if (!wall.has_body() && Wall::flip(wall.owner) < triangles.size()) return triangles[Wall::flip(wall.owner)].w;
    }
    return rigid::none;
  }
};

inline void count_near_solid(NearSolidsLayout res, Invocation ctx) {
  const u32 i = res.part.particle(ctx);
  const u32 solid = res.solid_near(i);
  if (solid == rigid::none) return;
  res.sums[solid].near += res.materials[material_of(res.velocities[i])].mass() / unit_mass(*res.params);
}

struct SolidKicksLayout {
  Uniform<FluidParams> params;
  Storage<FluidRound> round;
  MutStorage<SolidSums> sums;
  MutStorage<WetSolid> solids;
};

inline void find_solid_kick(SolidKicksLayout res, Invocation ctx) {
  // The last few particles that touch a solid take no more than this share of the added mass would.
  constexpr f32 least_share = 0.1F;
  const u32 i = ctx.global_id.x;
  if (i >= res.solids.size()) return;
  const f32 near = res.sums[i].near.value();
  res.sums[i].near += -near;
  const f32 mass = max(max(near, least_share * res.sums[i].added_mass.value()), 1e-3F);
  res.solids[i].kick = res.round[0].seconds() / (res.params->seconds * mass) * res.solids[i].debt;
}

inline void kick_near_solid(NearSolidsLayout res, Invocation ctx) {
  const u32 i = res.part.particle(ctx);
  const u32 solid = res.solid_near(i);
  if (solid != rigid::none) res.velocities[i] += vec4f(res.solids[solid].kick, 0);
}

struct WetAreasLayout {
  Uniform<FluidParams> params;
  rigid::DeformableQuery tree;
  Storage<vec4u> triangles;
  MutStorage<SkinSums> sums;
  MutStorage<SolidSums> totals;
};

inline void total_wet_area(WetAreasLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.triangles.size() || res.triangles[i].w == rigid::none) return;
  const f32 area = res.sums[i].area.value();
  SolidSums& totals = res.totals[res.triangles[i].w];
  totals.area += area;
  totals.waterplane +=
      area * dot(face_normal(res.tree.leaves[i].corners()), rigid::normalize_or(res.params->gravity, {}));
}

struct SpreadLoadsLayout {
  Uniform<FluidParams> params;
  Storage<vec4u> triangles;
  Storage<WetSolid> solids;
  MutStorage<SkinSums> sums;
  MutStorage<SolidSums> totals;
  MutStorage<SkinSums> vertex_sums;
};

inline void spread_triangle_load(SpreadLoadsLayout res, Invocation ctx) {
  // A disc moves a layer of water that is 0.17 times the root of its wet area deep, and other shapes move less.
  constexpr f32 depth_share = 0.2F;
  // A cloth that holds water up moves all of it. This is about the mass of that weight on Earth.
  constexpr f32 kilograms_per_newton = 0.1F;
  const u32 i = ctx.global_id.x;
  if (i >= res.triangles.size() || res.triangles[i].w == rigid::none) return;
  const vec4u triangle = res.triangles[i];
  const vec3f impulse = res.sums[i].impulse.value();
  f32 mass = res.sums[i].area.value() * (1 + depth_share * sqrt(res.totals[triangle.w].area.value()));
  const WetSolid& solid = res.solids[triangle.w];
  const f32 borne =
      max((1 - solid.freedom) * length(impulse), abs(dot(impulse, rigid::normalize_or(res.params->gravity, {}))));
  if (!solid.is_soft) mass = max(mass, kilograms_per_newton * borne / res.params->seconds);
  for (u32 k = 0; k < 3; ++k) {
    res.vertex_sums[triangle[k]].impulse.add(impulse / 3);
    res.vertex_sums[triangle[k]].area += res.sums[i].area.value() / 3;
    res.vertex_sums[triangle[k]].added_mass += mass / 3;
  }
}

struct VertexLoadsLayout {
  Uniform<FluidParams> params;
  Storage<WetSolid> solids;
  Storage<f32> masses;
  Storage<vec4f> velocities;
  MutStorage<SkinSums> vertex_sums;
  MutStorage<SolidSums> totals;
  MutStorage<vec4f> loads;
};

inline void load_wet_vertex(VertexLoadsLayout res, Invocation ctx) {
  // In 1/s. It was tuned on a cloth that catches a block of water, which bounces on with less.
  constexpr f32 settling_rate = 4;
  const u32 i = ctx.global_id.x;
  if (i >= res.loads.size()) return;
  const FluidParams params = *res.params;
  const f32 h = params.seconds;
  const u32 solid = solid_of_vertex(res.solids, i);
  SolidSums& totals = res.totals[solid];
  const vec3f lift = res.masses[i] / max(totals.mass.value(), 1e-20F) * totals.lift.value();
  const vec3f impulse = unit_mass(params) * res.vertex_sums[i].impulse.value() + lift;
  f32 added = unit_mass(params) * res.vertex_sums[i].added_mass.value();
  // The added mass fades over some steps, so that a vertex that has just left the water still has it.
  const f32 fading = 0.8F * res.loads[i].w;
  if (fading > 1e-3F * unit_mass(params)) added = max(added, fading);

  const vec3f velocity = res.velocities[i].xyz();
  const vec3f down = rigid::normalize_or(params.gravity, {});
  const WetSolid whole = res.solids[solid];
  const vec3f sinking = whole.is_soft ? whole.freedom * dot(whole.velocity, down) * down : vec3f();
  // Buoyancy that lags by h feeds the bobbing at the rate ρ g A h, where A is the area in the waterplane.
  const f32 area = params.spacing * params.spacing * res.vertex_sums[i].area.value();
  const f32 lagging = params.density * length(params.gravity) * area * h;
  const f32 damping = min(1.5F * lagging + settling_rate * added, 0.2F * added / h);
  const f32 afloat = abs(totals.waterplane.value()) / max(totals.area.value(), 1e-20F);
  const vec3f steadying = min(2 * afloat * lagging, damping) * sinking;
  // Mass that is newly added starts at rest. With the speed of a light cloth that flaps, it would drag all of it along.
  const vec3f brake =
      max(added - res.loads[i].w, 0.0F) * velocity + h * damping * (dot(velocity, down) * down - sinking);
  const vec4f load((impulse - brake) / h - steadying, added);
  res.loads[i] = all(isfinite(load)) ? load : vec4f();
  if (all(isfinite(load))) totals.braked.add(brake / unit_mass(params));
}

struct SolidBrakesLayout {
  Uniform<FluidParams> params;
  MutStorage<SolidSums> sums;
  MutStorage<vec4f> brakes;
};

inline void keep_solid_brake(SolidBrakesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.brakes.size()) return;
  const vec3f brake = unit_mass(*res.params) * res.sums[i].braked.value();
  res.brakes[i] = {all(isfinite(brake)) ? brake : vec3f(), 0};
}

inline constexpr Compute<weigh_solid_vertex, 64> weigh_solid_vertices;
inline constexpr Compute<find_solid_debt, 64> find_solid_debts;
inline constexpr Compute<count_near_solid, 128> count_near_solids;
inline constexpr Compute<find_solid_kick, 64> find_solid_kicks;
inline constexpr Compute<kick_near_solid, 128> kick_near_solids;
inline constexpr Compute<total_wet_area, 64> total_wet_areas;
inline constexpr Compute<spread_triangle_load, 64> spread_triangle_loads;
inline constexpr Compute<load_wet_vertex, 64> load_wet_vertices;
inline constexpr Compute<keep_solid_brake, 64> keep_solid_brakes;

}  // namespace weft::deformable
