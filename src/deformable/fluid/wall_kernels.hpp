// Particles meet colliders twice in a round. Before it, each finds its walls: the tangent plane at the nearest point of
// any collider, then that at the nearest point which is in front of it, and so on. So the faces of boxes that abut or
// overlap, and the triangles of a flat mesh, count once. After it, each casts the chord of its path at the colliders
// themselves, in their own frames, and goes back if it has crossed one. That is what rules out leaks.
#pragma once

#include "deformable/fluid/collider_distance.hpp"
#include "deformable/fluid/solid_walls.hpp"
#include "deformable/fluid/wall_response.hpp"

namespace weft::deformable {

/// A world's colliders, where the fluid has their bodies.
struct MovingColliders {
  rigid::CollisionQuery world;  ///< Its boxes hold the paths that the world's solver gave to the bodies.
  Storage<BodyMotion> motions;
  Storage<u32> stray;  ///< The bits of the farthest that a body has left that path.

  /// Calls `visit(leaf, proxy)` for what a sphere on the path may meet.
  template <class Visit>
  void for_each(vec3f origin, vec3f path, f32 radius, const FluidMaterial& fluid, const Visit& visit) const {
    const rigid::detail::BroadPhase::SlabTest slabs(origin, path, vec3f(radius));
    f32 margin = std::bit_cast<f32>(stray[0]);
    const auto enters = [&](u32 node, rigid::detail::Aabb box) {
      if (node == world.broad_phase.roots->fixed) margin = 0;
      return slabs.entry({box.low - margin, box.high + margin}) <= 1;
    };
    world.broad_phase.traverse(world.broad_phase.first_node(), enters, [&](rigid::BvhLeaf leaf) {
      const rigid::detail::Proxy& proxy = world.broad_phase.proxies[leaf.collider];
      if (stops_fluid(proxy, fluid)) visit(leaf, proxy);
    });
  }
};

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
  MutStorage<FluidSurvey> surveys;
  MutStorage<BodySums> sums;
};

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
  if (!motion.is_dynamic || wall.distance - 2 * closing * res.round[0].seconds() > 0.9F * fluid.spacing) return;
  const vec3f normal = inverse(motion.principal_axes) * wall.normal;
  const vec3f arm = inverse(motion.principal_axes) * (point - motion.center) / res.params->spacing;
  const vec3f lever = cross(arm, normal);
  // Viscosity also holds the body along the wall.
  const f32 along = 4 * fluid.viscosity / (fluid.density * fluid.spacing * fluid.spacing) * res.round[0].substep;
  const f32 mass = fluid.mass() / unit_mass(*res.params);
  res.sums[wall.body].wet_mass.add(mass * (normal * normal + along));
  res.sums[wall.body].wet_inertia.add(mass * (lever * lever + along * (dot(arm, arm) - arm * arm)));
}

inline void find_particle_walls(FindWallsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec3f point = res.positions[i].xyz();
  const vec3f velocity = res.velocities[i].xyz();
  const FluidMaterial fluid = res.materials[material_of(res.velocities[i])];
  const f32 reach = (0.5F * support_spacings + 0.3F) * fluid.spacing;
  // The plan learns of an impact a round before it comes.
  const f32 ahead = 2 * res.round[0].seconds();
  const f32 tolerance = 0.02F * fluid.spacing + 4e-7F * length(point);

  std::array<vec4f, most_walls> kept{};  // Each is a normal and a distance.
  f32 speed = 0;
  u32 count = 0;
  WEFT_NO_UNROLL for (u32 candidates = 2; candidates > 1 && count < most_walls;) {
    candidates = 0;
    WallContact nearest;
    const auto consider = [&](const WallContact& wall) {
      const vec3f relative = velocity - wall.velocity;
      if (wall.distance > reach + ahead * max(-dot(relative, wall.normal), 0.0F)) return;
      bool is_hidden = false;
      for (const vec4f plane : kept)
        is_hidden = is_hidden ||
                    (plane.xyz() != vec3f() && plane.w - wall.distance * dot(plane.xyz(), wall.normal) < tolerance);
      if (is_hidden) return;
      speed = max(speed, length(relative));
      if (candidates == 0 || wall.distance < nearest.distance) nearest = wall;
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
          const vec4f found = distance_from_leaf(res.colliders.world, leaf, local, fluid.spacing);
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
    kept[count++] = {nearest.normal, nearest.distance};
  }
  res.wall_counts[i] = count;
  res.surveys[i].spray_speed = speed;
}

struct EndRoundLayout {
  Uniform<FluidParams> params;
  Storage<FluidRound> round;
  Storage<FluidMaterial> materials;
  Storage<rigid::detail::Aabb> drains;
  MovingColliders colliders;
  SolidWalls solids;
  Storage<vec4f> starts;
  Storage<ParticleState> states;
  MutStorage<vec4f> positions;
  Storage<vec4f> velocities;
  MutStorage<vec4f> kept_velocities;
  MutStorage<ParticleState> kept_states;
  MutStorage<BodySums> sums;
  MutStorage<SolidSums> triangle_sums;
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
  const PushedBodies bodies{res.params, res.colliders.motions, res.sums, res.triangle_sums};
  // What is static comes last, so that no body pushes a particle through it.
  WEFT_NO_UNROLL for (u32 pass = 0; pass < 3; ++pass) {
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

inline constexpr Compute<find_particle_walls, 128> find_fluid_walls;
inline constexpr Compute<end_particle_round, 128> end_fluid_rounds;

}  // namespace weft::deformable
