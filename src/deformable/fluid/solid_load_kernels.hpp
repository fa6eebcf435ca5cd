// Fluids push cloths and soft bodies with the mean force of the last step. A load that lags is unstable on anything
// lighter than the water that it moves (Causin, Gerbeau and Nobile, "Added-mass effect in the design of partitioned
// algorithms for fluid-structure problems", 2005). So wet vertices also get an added mass that is above the water's.
// That leaves every state of rest as it is, and makes the way there slower than it really is.
#pragma once

#include "deformable/fluid/solid_walls.hpp"

namespace weft::deformable {

struct WetAreasLayout {
  Storage<vec4u> triangles;
  MutStorage<SolidSums> sums;
  MutStorage<SolidSums> totals;  ///< Of each cloth and soft body.
};

inline void total_wet_area(WetAreasLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.triangles.size() || res.triangles[i].w == rigid::none) return;
  res.totals[res.triangles[i].w].area += res.sums[i].area.value();
}

struct SpreadLoadsLayout {
  Uniform<FluidParams> params;
  rigid::DeformableQuery tree;
  Storage<vec4u> triangles;
  MutStorage<SolidSums> sums;
  MutStorage<SolidSums> totals;
  MutStorage<SolidSums> vertex_sums;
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
  if (!res.tree.leaves[i].is_solid) mass = max(mass, kilograms_per_newton * length(impulse) / res.params->seconds);
  for (u32 k = 0; k < 3; ++k) {
    res.vertex_sums[triangle[k]].impulse.add(impulse / 3);
    res.vertex_sums[triangle[k]].area += res.sums[i].area.value() / 3;
    res.vertex_sums[triangle[k]].added_mass += mass / 3;
  }
}

struct VertexLoadsLayout {
  Uniform<FluidParams> params;
  Storage<vec4f> velocities;
  MutStorage<SolidSums> vertex_sums;
  MutStorage<vec4f> loads;
};

inline void load_wet_vertex(VertexLoadsLayout res, Invocation ctx) {
  // In 1/s. It was tuned on a cloth that catches a block of water, which bounces on with less.
  constexpr f32 settling_rate = 4;
  const u32 i = ctx.global_id.x;
  if (i >= res.loads.size()) return;
  const FluidParams params = *res.params;
  vec4f load = unit_mass(params) *
               vec4f(res.vertex_sums[i].impulse.value() / params.seconds, res.vertex_sums[i].added_mass.value());
  // The added mass fades over some steps, so that a vertex that has just left the water still has it.
  const f32 fading = 0.8F * res.loads[i].w;
  if (fading > 1e-3F * unit_mass(params)) load.w = max(load.w, fading);
  // Mass that is newly added starts at rest. With the speed of a light cloth that flaps, it would drag all of it along.
  load -= vec4f(max(load.w - res.loads[i].w, 0.0F) / params.seconds * res.velocities[i].xyz(), 0);
  // Buoyancy that lags by h feeds the bobbing at the rate ρ g A h. This damps it by at least as much.
  const vec3f down = rigid::normalize_or(params.gravity, {});
  const f32 area = params.spacing * params.spacing * res.vertex_sums[i].area.value();
  const f32 damping =
      min(1.5F * params.density * length(params.gravity) * area * params.seconds + settling_rate * load.w,
          0.2F * load.w / params.seconds);
  load -= vec4f(damping * dot(res.velocities[i].xyz(), down) * down, 0);
  res.loads[i] = all(isfinite(load)) ? load : vec4f();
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

inline constexpr Compute<total_wet_area, 64> total_wet_areas;
inline constexpr Compute<spread_triangle_load, 64> spread_triangle_loads;
inline constexpr Compute<load_wet_vertex, 64> load_wet_vertices;
inline constexpr Compute<bury_in_solid, 128> bury_in_solids;

}  // namespace weft::deformable
