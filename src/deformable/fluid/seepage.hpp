// Water cannot enter a gap that is narrower than its particles, so a crate on the floor of a tank would have no
// pressure under it, and would never float. Real water seeps in.
//
// Let z be the height over the floor, whose normal is m, and x the place along it from the body's centre. Let w(z) fall
// from 1 on the floor to 0 a little above. The field u = w m − w′ x / 2 has no divergence, so its flux through the
// body's dry face, which is that face's area, is minus that through the wet ones. Each particle that pushes the body
// with the force f along its normal n therefore also lifts it by f u · n, where f is taken at the floor's depth. That
// adds up to nothing around a body that is wet all over, and a last layer of particles under it bears no lasting load.
// Seepage is slow, and f is that of the mean pressure. With that of sound, it would shake light bodies apart.
//
// The mean lags, so the lift alone would feed any bounce of the body. The film under a thin, sunk body therefore also
// resists being opened or squeezed at the speed v, with up to the pressure ρ c v that the water above answers with.
#pragma once

#include "deformable/fluid/mirror.hpp"
#include "deformable/fluid/pushed_bodies.hpp"

namespace weft::deformable {

/// The height at which w ends, in spacings. Its slope is a hat, so that any layers of particles sample it evenly.
inline constexpr f32 seepage_spacings = 2;

struct WallParticle {
  vec3f point;
  vec3f velocity;
  f32 pressure = 0;
  f32 mean_pressure = 0;                      ///< Over some rounds.
  std::array<f32, most_walls> pushes{};       ///< The force of each wall on a unit of its volume.
  std::array<f32, most_walls> unit_pushes{};  ///< The same for a unit of pressure, if a wall gives way.
};

/// A force and its torque about a body's centre.
struct Wrench {
  vec3f force;
  vec3f torque;

  void add(vec3f arm, vec3f part) {
    force += part;
    torque += cross(arm, part);
  }
};

/// Returns the lift for a unit of f, at a point of a body that lies `z` spacings over the floor.
inline Wrench seepage_lift(vec3f arm, vec3f normal, vec3f up, f32 z, f32 spacing) {
  const f32 slope = min(z, seepage_spacings - z);
  const f32 w = z < 1 ? 1 - 0.5F * slope * slope : 0.5F * slope * slope;
  const vec3f outward = arm - dot(arm, up) * up;
  Wrench lift;
  lift.add(arm, w * dot(normal, up) * up);
  // The rim stands for the triangle between it and the centre.
  lift.add(arm - outward / 3, slope * dot(outward, normal) / (2 * spacing) * up);
  return lift;
}

/// The dry face lies under the smaller of two bodies, and under a soft body rather than a rigid one.
inline bool is_floor_of(PushedBodies bodies, const WallContact& floor, const WallContact& side) {
  if (side.body == rigid::none) return floor.triangle == rigid::none;
  if (!bodies.is_dynamic(floor.body)) return floor.triangle == rigid::none;
  const f32 excess = bodies.motions[floor.body].reach - bodies.motions[side.body].reach;
  return excess > 0 || (excess == 0 && floor.body > side.body);
}

/// Gives a body and its floor the impulses of the film under `area` of the body, at `point`.
inline void brake_by_film(PushedBodies bodies, const WallContact& side, const WallContact& floor,
                          const FluidMaterial& fluid, const FluidRound& round, vec3f point, f32 area) {
  // All particles brake the body at once, which is stable with this part of their shares.
  constexpr f32 stable_share = 0.7F;
  const f32 floor_share = floor.body == rigid::none ? 1 : bodies.motions[floor.body].share;
  const f32 depth = min(round.sound_speed * round.substep,
                        stable_share * min(bodies.motions[side.body].share, floor_share) * fluid.spacing);
  const f32 mass = fluid.density * depth * clamp(area, 0.0F, fluid.spacing * fluid.spacing);
  const vec3f impulse = mass * dot(side.velocity - floor.velocity, floor.normal) * floor.normal;
  bodies.push(side.body, point, -impulse);
  bodies.push(floor.body, point, impulse);
}

/// Gives dynamic bodies and soft bodies what seeps under them, and notes the area that the particle wets.
inline void soak_bodies(PushedBodies bodies, const WallSet& set, u32 count, const FluidMaterial& fluid,
                        const WallParticle& particle, const FluidRound& round) {
  // Particles round a body's edges off, as if it had a skin that is this thick towards the floor, and that thick along
  // it. Both were tuned on cubes and plates that sink to the floor and that leave it.
  constexpr vec2f skin_spacings(0.22F, 0.05F);
  const f32 spacing = fluid.spacing;
  const f32 volume = spacing * spacing * spacing;
  WEFT_NO_UNROLL for (u32 k = 0; k < count; ++k) {
    const WallContact side = set.contacts[k];
    const u32 solid = bodies.solid_of(side.triangle);
    const bool is_soft = solid != rigid::none && bodies.solids[solid].is_soft;
    if ((!is_soft && !bodies.is_dynamic(side.body)) || particle.unit_pushes[k] == 0) continue;
    const vec3f center = is_soft ? bodies.solids[solid].center : bodies.motions[side.body].center;
    // A body that is no larger than a particle has no face for water to seep under.
    const f32 size = is_soft ? 1 : smoothstep(1.0F, 2.0F, bodies.motions[side.body].reach / spacing);
    const f32 area = size * volume * particle.unit_pushes[k];
    const f32 depth = side.distance - skin_spacings.x * spacing;
    const vec3f arm = particle.point - (side.distance - skin_spacings.y * spacing) * side.normal - center;
    Wrench by_unit;
    by_unit.add(arm, -area * side.normal);
    vec3f last_normal;
    // A bucket's centre is in front of its inner walls, and nothing seeps from there.
    WEFT_NO_UNROLL for (u32 l = 0; l < count && dot(particle.point - center, side.normal) > side.distance; ++l) {
      const WallContact floor = set.contacts[l];
      // The facets of one floor count once.
      if (!is_floor_of(bodies, floor, side) || dot(floor.normal, last_normal) > 0.5F) continue;
      last_normal = floor.normal;
      const f32 height = max(floor.distance - depth * dot(side.normal, floor.normal), 0.0F);
      if (height >= seepage_spacings * spacing) continue;
      const Wrench lift = seepage_lift(arm, side.normal, floor.normal, height / spacing, spacing);
      by_unit = {by_unit.force + area * lift.force, by_unit.torque + area * lift.torque};
      const f32 deeper = -fluid.density * dot(bodies.params->gravity, depth * side.normal + height * floor.normal);
      const f32 impulse = round.substep * area * max(particle.mean_pressure + deeper, 0.0F);
      bodies.push(side.body, center, impulse * lift.force, impulse * lift.torque);
      bodies.push(floor.body, center, -impulse * lift.force, -impulse * lift.torque);
      if (is_soft) bodies.solid_sums[solid].lift.add(impulse / unit_mass(*bodies.params) * lift.force);
      if (side.lies_flat)
        brake_by_film(bodies, side, floor, fluid, round, center + arm, area * dot(lift.force, floor.normal));
    }
    if (is_soft) continue;
    BodySums& sums = bodies.sums[side.body];
    const f32 unit = bodies.params->spacing;
    const f32 pressure = 100 * particle.mean_pressure / round.stiffness;
    sums.unit_force.add(by_unit.force / (unit * unit));
    sums.unit_torque.add(by_unit.torque / (unit * unit * unit));
    sums.pressure_moments.add(abs(volume * particle.unit_pushes[k]) / (unit * unit) *
                              vec3f(1, pressure, pressure * pressure));
  }
}

/// An even pressure gives a body under water no force. That of its particles does, by the few percent that their areas
/// fail to add up to nothing, and deep down that outweighs a thin plate. So the force of the least pressure around it
/// is taken off again. A body with a large dry face, such as a piston, keeps it.
inline void cancel_ambient_pressure(BodySums& sums, const FluidParams& params, const FluidRound& round) {
  // These are the net area over the wet one, from which the body counts as partly dry, and from which as wholly so.
  constexpr vec2f dry_shares(0.15F, 0.25F);
  const vec3f moments = sums.pressure_moments.value();
  const vec3f force = sums.unit_force.value();
  const vec3f torque = sums.unit_torque.value();
  if (moments.x == 0) return;
  sums.pressure_moments.add(-moments);
  sums.unit_force.add(-force);
  sums.unit_torque.add(-torque);
  if (moments.x < 0.01F) return;
  const f32 mean = moments.y / moments.x;
  const f32 least = max(mean - 2 * sqrt(max(moments.z / moments.x - mean * mean, 0.0F)), 0.0F);
  const f32 closed = 1 - smoothstep(dry_shares.x, dry_shares.y, length(force) / moments.x);
  const f32 impulse = -closed * 0.01F * least * round.stiffness * round.substep * params.spacing * params.spacing;
  add_impulse(sums, params, impulse * force, impulse * params.spacing * torque);
}

}  // namespace weft::deformable
