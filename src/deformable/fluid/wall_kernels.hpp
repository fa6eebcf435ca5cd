// Before a round, each particle finds its walls: the tangent plane at the nearest point of any collider, then that of
// the collider which counts most among those whose nearest points are in front of it, and so on. So the faces of boxes
// that abut or overlap, and the triangles of a flat mesh, count once, and a funnel's tip shows its opposite sides.
#pragma once

#include "deformable/fluid/moving_colliders.hpp"
#include "deformable/fluid/seepage.hpp"
#include "deformable/fluid/solid_walls.hpp"

namespace weft::deformable {

struct FindWallsLayout {
  Uniform<FluidParams> params;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  MovingColliders colliders;
  SolidWalls solids;
  Storage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<Wall> walls;
  MutStorage<u32> wall_counts;
  MutStorage<u32> walled;
  MutStorage<Atomic<u32>> walled_count;
  MutStorage<Mirrors> mirrors;
  MutStorage<FluidSurvey> surveys;
  MutStorage<BodySums> sums;
};

/// Returns whether the wall is of a dynamic body whose centre lies behind it. That inside a bucket is not.
inline bool is_outside_of_body(Storage<BodyMotion> motions, const WallContact& wall, vec3f point) {
  if (wall.body == rigid::none || !motions[wall.body].is_dynamic) return false;
  return dot(point - motions[wall.body].center, wall.normal) > wall.distance;
}

/// A mirror in a convex surface has too many images, so a body displaces about Δ² / 8 times the integral of its
/// curvature more than its volume. This returns how far its surface is moved in to make up for that. It leaves the
/// colliders that do not hold their body's centre, as a bucket's, where they are.
inline f32 wall_inset(rigid::CollisionQuery world, rigid::BvhLeaf leaf, rigid::Pose pose, const BodyMotion& motion,
                      f32 spacing) {
  // It was tuned on the buoyancy of cubes and balls that are 4 to 8 spacings across.
  constexpr f32 curvature_share = 0.24F;
  constexpr f32 most_spacings = 0.6F * clearance_spacings;
  if (!motion.is_dynamic) return 0;
  if (distance_from_leaf(world, leaf, inverse(pose.rotation) * (motion.center - pose.position), spacing).w > 0)
    return 0;
  return spacing * min(curvature_share * spacing / motion.reach, most_spacings);
}

/// Keeps a wall, and counts the particle among those that touch its body or soon will.
inline void keep_wall(FindWallsLayout res, u32 slot, const WallContact& wall, vec3f point, const FluidMaterial& fluid) {
  if (wall.body == rigid::none) {
    res.walls[slot] = {wall.normal, dot(wall.normal, point) - wall.distance, wall.velocity, Wall::flip(wall.triangle)};
    return;
  }
  const BodyMotion& motion = res.colliders.motions[wall.body];
  res.walls[slot] = {inverse(motion.pose.rotation) * wall.normal,
                     dot(wall.normal, point - motion.pose.position) - wall.distance,
                     {},
                     wall.body};
  const f32 closing = max(dot(wall.velocity - res.velocities[slot / most_walls].xyz(), wall.normal), 0.0F);
  if (!motion.is_dynamic) return;
  // One of the second layer has a far softer spring.
  const f32 weight = wall.distance - 2 * closing * res.round[0].seconds() > 0.9F * fluid.spacing ? 0.02F : 1.0F;
  const vec3f normal = inverse(motion.principal_axes) * wall.normal;
  const vec3f arm = inverse(motion.principal_axes) * (point - motion.center) / res.params->spacing;
  const vec3f lever = cross(arm, normal);
  // Viscosity also holds the body along the wall.
  const f32 along = 4 * fluid.viscosity / (fluid.density * fluid.spacing * fluid.spacing) * res.round[0].substep;
  const f32 mass = weight * fluid.mass() / unit_mass(*res.params);
  res.sums[wall.body].wet_mass.add(mass * (normal * normal + along));
  res.sums[wall.body].wet_inertia.add(mass * (lever * lever + along * (dot(arm, arm) - arm * arm)));
}

/// Marks the walls of thin bodies that lie on a firm wall. Such a body is only a step in that wall, and must be in its
/// mirror. In the other, a particle at its rim would change mirrors within a hair's breadth, and be shot away.
inline void mark_flat_walls(FindWallsLayout res, u32 particle, const std::array<vec4f, most_walls>& kept, u32 count,
                            u32 firm_walls, const FluidMaterial& fluid) {
  // The body's centre is at most this far from the firm wall. A plate that is a spacing thick needs no mark.
  constexpr f32 flat_spacings = 0.47F;
  WEFT_NO_UNROLL for (u32 k = 0; k < count && firm_walls != 0; ++k) {
    Wall& wall = res.walls[most_walls * particle + k];
    if ((firm_walls >> k & 1) != 0 || !wall.has_body()) continue;
    const BodyMotion& motion = res.colliders.motions[wall.owner];
    // One that floats is about to leave, and a grain is no step.
    if (motion.density <= fluid.density || motion.reach < fluid.spacing) continue;
    const vec3f offset = motion.center - res.positions[particle].xyz();
    WEFT_NO_UNROLL for (u32 l = 0; l < count; ++l) {
      const f32 height = kept[l].w + dot(kept[l].xyz(), offset);
      if ((firm_walls >> l & 1) != 0 && abs(height) < flat_spacings * fluid.spacing &&
          dot(kept[k].xyz(), kept[l].xyz()) > -0.5F)
        wall.velocity = vec3f(1, 0, 0);
    }
  }
}

inline void find_particle_walls(FindWallsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec3f point = res.positions[i].xyz();
  const vec3f velocity = res.velocities[i].xyz();
  const FluidMaterial fluid = res.materials[material_of(res.velocities[i])];
  // Within this distance a wall may stop the particle in the round, and within the next it may be a mirror.
  const f32 touching = 1.35F * fluid.spacing;
  const f32 mirroring = (mirror_spacings + 0.15F) * fluid.spacing;
  // The plan learns of an impact a round before it comes.
  const f32 ahead = 2 * res.round[0].seconds();
  const f32 clearance = clearance_spacings * fluid.spacing;
  const f32 tolerance = 0.002F * fluid.spacing + 4e-7F * length(point);

  std::array<vec4f, most_walls> kept{};  // Each is a normal and a distance.
  u32 soaked = rigid::none;              // The nearest body that water may seep under.
  u32 soaked_wall = most_walls;
  FluidSurvey survey;
  u32 count = 0;
  u32 firm_walls = 0;  // A bit for each that does not give way.
  WEFT_NO_UNROLL for (u32 candidates = 2; candidates > 1 && count < most_walls;) {
    candidates = 0;
    WallContact nearest;
    f32 best = 0;
    const f32 reach = soaked == rigid::none ? mirroring : (seepage_spacings + 0.3F) * fluid.spacing;
    const auto consider = [&](const WallContact& wall) {
      const vec3f relative = velocity - wall.velocity;
      const f32 distance = wall.distance - ahead * max(-dot(relative, wall.normal), 0.0F);
      if (distance > (wall.body == soaked ? mirroring : reach)) return;
      bool is_hidden = false;
      f32 share = 1;
      WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
        // Seepage needs the floor under a thin body.
        if (k >= count || (k == soaked_wall && wall.body != soaked)) continue;
        const f32 cosine = dot(kept[k].xyz(), wall.normal);
        is_hidden = is_hidden || kept[k].w - wall.distance * cosine < tolerance;
        share = min(share, 1 - hidden_share(cosine, max(wall.distance, clearance) / max(kept[k].w, clearance)));
      }
      if (is_hidden || (share <= 0 && distance > touching)) return;
      // What slides along a wall is not compressed by it.
      if (distance <= touching)
        survey =
            merge_surveys(survey, {.bulk_speed = abs(dot(relative, wall.normal)), .spray_speed = length(relative)});
      // It falls about as a wall's images do. One that has none may still stop the particle.
      const f32 nearness = max(3 - distance / fluid.spacing, 0.0F);
      const f32 score =
          count == 0 ? -wall.distance : (max(share, 0.0F) + 0.02F) * nearness * nearness * nearness * nearness;
      if (candidates == 0 || score > best) {
        nearest = wall;
        best = score;
      }
      ++candidates;
    };
    res.colliders.for_each(
        point, ahead * velocity, reach, fluid, [&](rigid::BvhLeaf leaf, const rigid::detail::Proxy& proxy) {
          const bool is_static = proxy.has(rigid::detail::Proxy::fixed);
          const BodyMotion& motion = res.colliders.motions[proxy.body];
          const rigid::Pose pose =
              is_static ? proxy.pose() : motion.pose * res.colliders.world.colliders[leaf.collider].pose;
          const vec3f local = inverse(pose.rotation) * (point - pose.position);
          if (is_behind_one_side(proxy, local)) return;
          vec4f found = distance_from_leaf(res.colliders.world, leaf, local, fluid.spacing);
          if (!is_static) found.w += wall_inset(res.colliders.world, leaf, pose, motion, fluid.spacing);
          const vec3f normal = pose.rotation * found.xyz();
          consider({normal, is_static ? vec3f() : motion.velocity_at(point - found.w * normal), found.w,
                    is_static ? rigid::none : proxy.body});
        });
    res.solids.for_each(point, ahead * velocity, reach, fluid, [&](u32 leaf) {
      const rigid::detail::Triangle corners = res.solids.corners(leaf, res.params->seconds - res.round[0].start);
      const rigid::detail::MinkowskiPoint found = nearest_on(corners, point);
      const vec3f face = face_normal(corners);
      if (face == vec3f() || (res.solids.tree.leaves[leaf].is_solid && dot(face, found.difference) < 0)) return;
      consider({rigid::normalize_or(found.difference, face), res.solids.velocity(leaf, found.on_small),
                length(found.difference), rigid::none, leaf});
    });
    if (candidates == 0) break;
    keep_wall(res, most_walls * i + count, nearest, point, fluid);
    if (soaked == rigid::none && is_outside_of_body(res.colliders.motions, nearest, point) &&
        nearest.distance < touching) {
      soaked = nearest.body;
      soaked_wall = count;
      ++candidates;
    }
    if (nearest.body == rigid::none ? nearest.triangle == rigid::none : !res.colliders.motions[nearest.body].is_dynamic)
      firm_walls |= 1U << count;
    kept[count++] = {nearest.normal, nearest.distance};
  }
  mark_flat_walls(res, i, kept, count, firm_walls, fluid);
  res.wall_counts[i] = count;
  res.mirrors[i] = {};
  if (count != 0) res.walled[res.walled_count[0].fetch_add(1)] = i;
  res.surveys[i] = survey;
}

inline constexpr Compute<find_particle_walls, 128> find_fluid_walls;

}  // namespace weft::deformable
