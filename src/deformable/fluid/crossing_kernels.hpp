// After a round, each particle casts the chord of its path at the colliders themselves, in their own frames, and goes
// back if it has crossed one. That is what rules out leaks.
#pragma once

#include "deformable/fluid/mirror.hpp"
#include "deformable/fluid/moving_colliders.hpp"
#include "deformable/fluid/pushed_bodies.hpp"
#include "deformable/fluid/solid_walls.hpp"

namespace weft::deformable {

struct EndRoundLayout {
  Uniform<FluidParams> params;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  Storage<rigid::detail::Aabb> drains;
  MovingColliders colliders;
  SolidWalls solids;
  Storage<u32> wall_counts;
  Storage<vec4f> starts;
  Storage<ParticleState> states;
  MutStorage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<vec4f> kept_velocities;
  MutStorage<ParticleState> kept_states;
  PushedBodies bodies;
  MutStorage<FluidPeaks> peaks;
};

/// The first surface that a path crosses.
struct Crossing {
  vec3f normal;
  vec3f start;  ///< Where the surface has carried the path's start.
  vec3f velocity;
  f32 fraction = 2;
  u32 body = rigid::none;
  u32 triangle = rigid::none;
};

inline Crossing first_solid_crossing(EndRoundLayout res, vec3f from, vec3f to, const FluidMaterial& fluid) {
  Crossing first;
  res.solids.for_each(from, to - from, 0.1F * fluid.spacing, fluid, [&](u32 leaf) {
    const FluidRound round = res.round[0];
    const rigid::detail::Triangle before = res.solids.corners(leaf, res.params->seconds - round.start);
    const rigid::detail::Triangle after = res.solids.corners(leaf, res.params->seconds - round.end);
    const vec2f heights(dot(face_normal(before), from - before[0]), dot(face_normal(after), to - after[0]));
    const f32 side = heights.x < 0 ? -1.0F : 1.0F;
    if (side * heights.y > 0 || heights.x == heights.y || (side < 0 && res.solids.tree.leaves[leaf].is_solid)) return;
    const f32 fraction = heights.x / (heights.x - heights.y);
    const rigid::detail::MinkowskiPoint hit = nearest_on(
        res.solids.corners(leaf, res.params->seconds - mix(round.start, round.end, fraction)), mix(from, to, fraction));
    // The height does not fall quite evenly where the triangle turns.
    if (fraction >= first.fraction || length(hit.difference) > 0.15F * fluid.spacing) return;
    const vec3f velocity = res.solids.velocity(leaf, hit.on_small);
    const vec3f normal = side * face_normal(after);
    const vec3f start = from + round.seconds() * velocity;
    const f32 sunk = max(min(side * heights.x, 0.1F * fluid.spacing) - dot(normal, start - after[0]), 0.0F);
    first = {normal, start + sunk * normal, velocity, fraction, rigid::none, leaf};
  });
  return first;
}

inline Crossing first_crossing(EndRoundLayout res, vec3f from, vec3f to, const FluidMaterial& fluid, bool of_static) {
  Crossing first;
  const rigid::CollisionQuery world = res.colliders.world;
  res.colliders.for_each(
      from, to - from, 0.1F * fluid.spacing, fluid, [&](rigid::BvhLeaf leaf, const rigid::detail::Proxy& proxy) {
        if (proxy.has(rigid::detail::Proxy::fixed) != of_static) return;
        const BodyMotion& motion = res.colliders.motions[proxy.body];
        const rigid::Pose before = of_static ? proxy.pose() : motion.round_start * world.colliders[leaf.collider].pose;
        const rigid::Pose after = of_static ? proxy.pose() : motion.pose * world.colliders[leaf.collider].pose;
        const vec3f origin = inverse(before.rotation) * (from - before.position);
        const vec3f path = inverse(after.rotation) * (to - after.position) - origin;
        const f32 path_length = length(path);
        if (path_length < 1e-4F * fluid.spacing || is_behind_one_side(proxy, origin)) return;
        const rigid::detail::RayEntry entry =
            rigid::detail::intersect_shape(world.broad_phase.pool, proxy.geometry, leaf.triangle, origin, path);
        // A path that ends on a surface has crossed it, as rounding would decide its side.
        const f32 fraction = entry.t / (1 + 0.02F * fluid.spacing / path_length);
        if (fraction < 0 || fraction > min(first.fraction, 1.0F)) return;
        first = {after.rotation * entry.normal, of_static ? from : after * origin,
                 of_static ? vec3f() : motion.velocity_at(to), fraction, of_static ? rigid::none : proxy.body};
      });
  return first;
}

inline void end_particle_round(EndRoundLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.starts.size()) return;
  res.kept_states[i] = res.states[i];
  const vec3f from = res.starts[i].xyz();
  vec3f to = res.positions[i].xyz();
  vec3f velocity = res.velocities[i].xyz();
  if (!all(isfinite(to) & isfinite(velocity))) {
    res.peaks[0].bad_place.fetch_max(~i);
    res.kept_velocities[i] = res.velocities[i];
    res.positions[i] = vec4f(gone_coordinate);
    return;
  }
  const FluidMaterial fluid = res.materials[material_of(res.velocities[i])];
  const PushedBodies bodies = res.bodies;
  // What is static comes last, so that no body pushes a particle through it.
  WEFT_NO_UNROLL for (u32 pass = 0; pass < 3; ++pass) {
    // The search for walls has found nothing static this near.
    if (pass == 2 && res.wall_counts[i] == 0 && distance(from, to) < 0.7F * mirror_spacings * fluid.spacing) break;
    const Crossing crossing =
        pass == 0 ? first_solid_crossing(res, from, to, fluid) : first_crossing(res, from, to, fluid, pass == 2);
    if (crossing.fraction > 1) continue;
    const f32 share = crossing.body == rigid::none ? 1 : bodies.motions[crossing.body].share;
    const vec3f change = share * max(dot(crossing.velocity - velocity, crossing.normal), 0.0F) * crossing.normal;
    bodies.push(crossing.body, to, -fluid.mass() * change);
    bodies.push_triangle(crossing.triangle, -fluid.mass() * change, 0);
    to = crossing.start;
    velocity += change;
  }
  res.positions[i] = {to, fluid.spacing};
  res.kept_velocities[i] = {velocity, res.velocities[i].w};

  const rigid::detail::BroadPhase::SlabTest slabs(from, to - from);
  for (u32 k = fluid.first_drain; k < fluid.first_drain + fluid.drains; ++k) {
    if (slabs.entry(res.drains[k]) <= 1) res.positions[i] = vec4f(gone_coordinate);
  }
}

inline constexpr Compute<end_particle_round, 128> end_fluid_rounds;

}  // namespace weft::deformable
