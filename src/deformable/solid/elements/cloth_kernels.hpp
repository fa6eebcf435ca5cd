// The forces within a cloth, and those of the air.
//
// A triangle with the deformation gradient F = R S and the stretch stiffness K has the energy ½ K |S − I|² for each
// area at rest. So its tension is K times its engineering strain, and its Poisson's ratio is 0. Its stress is
//
//   P = K (F − R) + K τ F Ė        Ė = ½ (Fᵀ Ḟ + Ḟᵀ F)
//
// where the viscous time τ is so short that it damps only waves of a few triangles.
//
// A flat triangle that stands for a curved piece of cloth is a little shorter than that piece. If it resisted this with
// all of K, the mesh would lock, and fold only along its edges as paper does. So the first 1.5% of a
// compression is slack, as it is in a real cloth, which wrinkles.
//
// Its bending energy is ½ D |B|² for each area, where the shape operator B comes from the angles at its three edges
// (Grinspun and others, "Computing Discrete Shape Operators on General Meshes", 2006).
#pragma once

#include "deformable/solid/elements/hinge.hpp"
#include "deformable/solid/elements/rest_shapes.hpp"
#include "deformable/solid/vertex_kernels.hpp"

namespace weft::deformable::solid {

/// The forces of a triangle's stretch on its second and third corners. That on the first balances them.
struct StretchForces {
  vec4f second;
  vec4f third;

  vec3f on(u32 corner) const { return (corner == 0 ? -second - third : corner == 1 ? second : third).xyz(); }
};

struct StretchLayout {
  Motions motions;
  Storage<Material> materials;
  Storage<Membrane> membranes;
  MutStorage<vec4u> triangles;
  MutStorage<StretchForces> forces;
};

/// Returns a triangle's strength over that of the weakest. Were they all alike, a cloth that is evenly stretched would
/// vanish at once. As it is, a tear starts at a weak spot, and relieves the rest.
inline f32 strength_of(u32 triangle) {
  constexpr f32 spread = 0.15F;
  u32 bits = (triangle + 1) * 0x9e3779b1U;
  bits = (bits ^ (bits >> 15U)) * 0x85ebca6bU;
  return 1 + spread * sqrt(static_cast<f32>(bits >> 8U) / static_cast<f32>(1 << 24));
}

inline void stretch_triangle(StretchLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.membranes.size()) return;
  const vec4u corners = res.triangles[i];
  vec3f second;
  vec3f third;
  if (corners.w != none) {
    const Membrane rest = res.membranes[i];
    const vec3f edge = res.motions.between(corners.x, corners.y);
    const vec3f edge_rate = res.motions.rate_between(corners.x, corners.y);
    const vec3f u = rest.a * edge;
    const vec3f v = rest.b * edge + rest.c * res.motions.between(corners.x, corners.z);
    const vec3f u_rate = rest.a * edge_rate;
    const vec3f v_rate = rest.b * edge_rate + rest.c * res.motions.rate_between(corners.x, corners.z);

    // A symmetric matrix is kept as its two diagonal entries and the third. The floor is for a crushed triangle.
    const vec3f c(dot(u, u), dot(v, v), dot(u, v));
    const f32 spread = sqrt((c.x - c.y) * (c.x - c.y) + 4 * c.z * c.z);
    const vec2f stretches = sqrt(max(0.5F * (c.x + c.y + vec2f(spread, -spread)), 1e-4F));
    const f32 stretch = stretches.x;
    const Material& material = res.materials[corners.w];
    if (stretch - 1 > material.tear_strain &&
        stretch - 1 > material.tear_strain * strength_of(i - material.first_triangle))
      res.triangles[i].w = none;
    const vec2f tensions =
        (stretches - 1 + material.slackness * clamp(1 - stretches, 0.0F, material.slack_strain)) / stretches;
    const vec3f elastic =
        0.5F * ((tensions.x + tensions.y) * vec3f(1, 1, 0) +
                (tensions.x - tensions.y) / max(spread, 1e-20F) * vec3f(c.x - c.y, c.y - c.x, 2 * c.z));

    const vec3f rate(dot(u, u_rate), dot(v, v_rate), 0.5F * (dot(u, v_rate) + dot(v, u_rate)));
    const vec3f viscous = material.viscous_time / max(stretch * stretch, 1.0F) * rate;
    const vec3f stress = -rest.stiffness * (elastic + viscous);
    const vec3f along_v = stress.z * u + stress.y * v;
    second = rest.a * (stress.x * u + stress.z * v) + rest.b * along_v;
    third = rest.c * along_v;
  }
  res.forces[i] = {vec4f(second, 0), vec4f(third, 0)};
}

/// Returns the force on a triangle that moves through the air at `velocity`. The pressure on it goes with the speed
/// times the part of that along its normal, which gives both drag and lift. Neither part can do more in a tick than to
/// bring the triangle to the air's speed.
inline vec3f air_force(vec3f area, vec3f velocity, f32 most_drag) {
  constexpr f32 air_density = 1.204F;
  // A square plate that faces the flow has a coefficient of 1.17 (Hoerner, "Fluid-Dynamic Drag", 1965). That of the
  // friction is for the two sides of a rough cloth.
  constexpr f32 pressure_coefficient = 1.17F;
  constexpr f32 friction_coefficient = 0.02F;
  const vec3f normal = rigid::normalize_or(area, {});
  const f32 drag = 0.5F * air_density * length(area) * length(velocity);
  const vec3f across = dot(velocity, normal) * normal;
  return -min(pressure_coefficient * drag, most_drag) * across -
         min(friction_coefficient * drag, most_drag) * (velocity - across);
}

/// Returns where a force on a corner is kept. Each corner has one from its own triangle, and one from the triangle that
/// it faces. Those of neighbouring triangles lie together, so that a subgroup writes whole lines of memory.
inline u32 force_place(u32 corner, bool is_facing, u32 triangles) {
  return (corner % 3 + (is_facing ? 3 : 0)) * triangles + corner / 3;
}

struct BendLayout {
  Uniform<Clock> clock;
  Motions motions;
  Storage<Material> materials;
  Storage<Plate> plates;
  Storage<vec4u> triangles;
  MutStorage<vec4f> forces;
};

inline void bend_triangle(BendLayout res, Invocation ctx) {
  // A force that is held for a tick lags by half of it, which would feed each vibration. So it is taken further ahead.
  constexpr f32 ticks_ahead = 0.75F;
  // The decay rate of folds of one triangle, in 1/s. Longer ones decay as the fourth power of their wave number.
  constexpr f32 crease_damping = 300;
  const u32 i = ctx.global_id.x;
  if (i >= res.plates.size()) return;
  const vec4u corners = res.triangles[i];
  std::array<vec3f, 3> own{};
  std::array<vec3f, 3> facing{};
  const Plate plate = res.plates[i];
  if (corners.w != none) {
    std::array<Hinge, 3> hinges{};
    vec3f angles;
    vec3f moments;
    vec3f shares;
    for (u32 k = 0; k < 3; ++k) {
      const u32 far_corner = plate.facing[k];
      if (far_corner == none || res.triangles[far_corner / 3].w == none) continue;
      const vec4u at(corners[k], corners[(k + 1) % 3], corners[(k + 2) % 3],
                     res.triangles[far_corner / 3][far_corner % 3]);
      const Hinge hinge =
          hinge_of(res.motions.between(at.y, at.x), res.motions.between(at.y, at.z), res.motions.between(at.y, at.w));
      const f32 rate = dot(hinge.gradient[0], res.motions.rate_between(at.y, at.x)) +
                       dot(hinge.gradient[2], res.motions.rate_between(at.y, at.z)) +
                       dot(hinge.gradient[3], res.motions.rate_between(at.y, at.w));
      const f32 sum = hinge.gradient_sum();
      hinges[k] = hinge;
      angles[k] = hinge.angle - vec3f(plate.rest_angles)[k] + ticks_ahead * res.clock->tick * rate;
      moments[k] = crease_damping * plate.mass * rate / max(3 * sum * sum, 1e-20F);
      // The gradient grows without bound as a triangle is crushed, so there the hinge lets go.
      const f32 left = min(hinge.areas.x / plate.area, hinge.areas.y / res.plates[far_corner / 3].area);
      shares[k] = min(1.5F * left * left, 1.0F);
    }
    moments += shares * (plate.stiffness() * angles);
    for (u32 k = 0; k < 3; ++k) {
      for (u32 j = 0; j < 3; ++j) own[(k + j) % 3] -= moments[k] * hinges[k].gradient[j];
      facing[k] = -moments[k] * hinges[k].gradient[3];
    }

    const Material& material = res.materials[corners.w];
    if (material.has_wind) {
      const vec3f area =
          0.5F * cross(res.motions.between(corners.x, corners.y), res.motions.between(corners.x, corners.z));
      for (u32 k = 0; k < 3; ++k) {
        const vec3f velocity = res.motions.velocities[corners[k]].xyz() - vec3f(material.wind);
        own[k] += air_force(area, velocity, 0.5F * plate.mass / res.clock->tick) / 3;
      }
    }
  }
  for (u32 k = 0; k < 3; ++k) {
    res.forces[force_place(3 * i + k, false, res.plates.size())] = vec4f(own[k], 0);
    const u32 far_corner = plate.facing[k] != none ? plate.facing[k] : 3 * i + k;
    res.forces[force_place(far_corner, true, res.plates.size())] = vec4f(facing[k], 0);
  }
}

struct HoldForcesLayout {
  VertexCorners vertices;
  Storage<vec4f> outer_forces;
  Storage<vec4f> forces;
  MutStorage<vec4f> held;  ///< The force on each vertex through a tick, and its damping in w.
};

inline void hold_force(HoldForcesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.held.size()) return;
  vec3f force;
  for (u32 k = res.vertices.offsets[i]; k < res.vertices.offsets[i + 1]; ++k) {
    const u32 corner = res.vertices.corners[k];
    const u32 triangles = res.forces.size() / 6;
    force +=
        (res.forces[force_place(corner, false, triangles)] + res.forces[force_place(corner, true, triangles)]).xyz();
  }
  res.held[i] = vec4f(force, 0) + res.outer_forces[i];
}

struct AccelerateClothLayout {
  VertexCorners vertices;
  Storage<StretchForces> forces;
  Storage<vec4f> held;
  Accelerator accelerator;
};

inline void accelerate_cloth_vertex(AccelerateClothLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.held.size()) return;
  vec3f force;
  for (u32 k = res.vertices.offsets[i]; k < res.vertices.offsets[i + 1]; ++k) {
    const u32 corner = res.vertices.corners[k];
    force += StretchForces(res.forces[corner / 3]).on(corner % 3);
  }
  res.accelerator.apply(i, vec4f(force, 0) + res.held[i]);
}

inline constexpr Compute<stretch_triangle, 128> stretch_triangles;
inline constexpr Compute<bend_triangle, 128> bend_triangles;
inline constexpr Compute<hold_force, 128> hold_forces;
inline constexpr Compute<accelerate_cloth_vertex, 128> accelerate_cloth_vertices;

}  // namespace weft::deformable::solid
