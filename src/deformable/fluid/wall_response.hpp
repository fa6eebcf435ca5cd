// What a particle's walls do to it in a substep, and what it does to their bodies.
#pragma once

#include "deformable/fluid/seepage.hpp"

namespace weft::deformable {

struct ParticleMove {
  vec3f velocity;
  vec3f shift;  ///< It takes a particle out of a wall, and gives it no speed.
};

/// Returns the part of a spacing's square that a particle wets. It is 1 up to 0.6 spacings from the wall.
inline f32 wet_share(const WallSet& set, u32 k) { return min(set.touch(k) / 0.64F, set.shares[k]); }

/// Returns the most that friction may change a particle's velocity by in a second. Where walls of one body meet at a
/// slant, a round's planes are only a rough picture of the hollow, and the error of their forces would keep the water
/// there stirring. So the particle has a static friction about as large as those forces, which fades at the speeds of a
/// real flow. Both factors were tuned on cups and funnels of 6 to 32 sides.
inline f32 hollow_friction(const WallSet& set, u32 count, const WallParticle& particle, f32 density, f32 slip) {
  constexpr f32 friction_share = 1.5F;
  constexpr f32 fading_head = 0.25F;
  f32 doubtful = 0;
  WEFT_UNROLL for (u32 k = 1; k < most_walls; ++k) {
    const f32 cosine = dot(set.contacts[k].normal, set.contacts[0].normal);
    const bool is_same =
        set.contacts[k].body == set.contacts[0].body && set.contacts[k].gives_way == set.contacts[0].gives_way;
    if (k < count && is_same && abs(cosine) > 0.01F && cosine > -0.9999F)
      doubtful += abs(particle.pushes[k]) * sqrt(max(1 - cosine * max(cosine, 0.0F), 0.0F));
  }
  const f32 head = fading_head * particle.pressure;
  return head > 0 ? friction_share * doubtful / density * head / (head + density * slip * slip) : 0;
}

/// Fills in the particle's pushes from the sums of `PairWeight::by_walls`, with its pressures and with units of them.
inline WallParticle wall_particle(const WallSet& set, u32 count, const FluidMaterial& fluid, const FluidParams& params,
                                  WallParticle particle, vec3f by_walls, vec3f unit_by_walls) {
  particle.pushes = set.pushes(by_walls);
  bool has_flat_wall = false;
  WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) has_flat_wall = has_flat_wall || set.contacts[k].lies_flat;
  if (unit_by_walls.y == 0 && !has_flat_wall) return particle;
  particle.unit_pushes = set.pushes(unit_by_walls);
  // A body's underside is above the particle, where the pressure is lower. A very light one would hover on the rest.
  // Deeper down, the particles make up for that by moving a little.
  const f32 layer = max(fluid.density * length(params.gravity) * fluid.spacing, 1e-20F);
  const f32 shallow = 1 - smoothstep(1.5F, 3.5F, particle.mean_pressure / layer);
  WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
    const WallContact& wall = set.contacts[k];
    if (k >= count || !wall.gives_way) continue;
    const f32 lower =
        fluid.density * max(dot(params.gravity, wall.normal), 0.0F) * min(wall.distance, 0.5F * fluid.spacing);
    particle.pushes[k] -= clamp(shallow * lower * particle.unit_pushes[k], 0.0F, max(particle.pushes[k], 0.0F));
  }
  return particle;
}

/// `free` is the velocity that the particle would have with no walls.
inline ParticleMove respond_to_walls(PushedBodies bodies, const WallSet& set, u32 count, const FluidMaterial& fluid,
                                     const FluidRound& round, const WallParticle& particle, vec3f free) {
  // The shear of a turbulent flow along a smooth wall is about this times ρ v².
  constexpr f32 skin_friction = 0.002F;
  const f32 h = round.substep;
  const f32 spacing = fluid.spacing;
  // A wall attracts a fluid with this times σ / Δ. With it, a drop meets a wall at about 90°.
  constexpr f32 adhesion = 16;
  const f32 pull = adhesion * fluid.surface_tension / (spacing * spacing);

  ParticleMove move{free, {}};
  std::array<vec3f, most_walls> changes{};
  WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
    if (k >= count) continue;
    const WallContact& wall = set.contacts[k];
    const vec3f relative = particle.velocity - wall.velocity;
    const vec3f sliding = relative - dot(relative, wall.normal) * wall.normal;
    const f32 drag =
        max(fluid.viscosity / (fluid.density * max(wall.distance, 0.4F * spacing)), skin_friction * length(sliding));
    changes[k] = h * ((particle.pushes[k] - pull * set.touch(k)) / fluid.density * wall.normal -
                      wet_share(set, k) * drag / spacing * sliding);
    move.velocity += changes[k];
  }

  const vec3f slip = move.velocity - set.contacts[0].velocity;
  const f32 grip = h * hollow_friction(set, count, particle, fluid.density, length(slip));
  if (grip > 0) {
    const f32 share = set.contacts[0].body == rigid::none ? 1 : bodies.motions[set.contacts[0].body].share;
    const vec3f friction = -min(grip / max(length(slip), 1e-20F), share) * slip;
    move.velocity += friction;
    changes[0] += friction;
  }

  // The walls that give way come first, so that a particle that is crushed enters one of those.
  const vec3f unstopped = move.velocity;
  std::array<f32, most_walls> stops{};
  WEFT_NO_UNROLL for (u32 pass = 0; pass < 2; ++pass) {
    WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
      const WallContact& wall = set.contacts[k];
      const bool is_static = wall.body == rigid::none && wall.triangle == rigid::none;
      if (k >= count || (pass == 1 && !is_static) || (pass == 0 && is_static && count == 1)) continue;
      const f32 gap = wall.distance - clearance_spacings * spacing;
      const f32 share = wall.body == rigid::none ? 1 : bodies.motions[wall.body].share;
      const f32 stop = share * max(-dot(move.velocity - wall.velocity, wall.normal) - max(gap, 0.0F) / h, 0.0F);
      move.velocity += stop * wall.normal;
      stops[k] += stop;
      const f32 out = gap < 0 ? min(-gap, 0.02F * spacing) : -gap;
      move.shift += max(out - dot(move.shift, wall.normal), 0.0F) * wall.normal;
    }
  }

  bool touches_body = false;
  WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
    const WallContact& wall = set.contacts[k];
    if (k >= count) continue;
    touches_body = touches_body || wall.gives_way;
    // A crushed particle is not stopped in the end, and so does not hold the body up.
    const f32 stop = clamp(dot(move.velocity - unstopped, wall.normal), 0.0F, stops[k]);
    const vec3f impulse = -fluid.mass() * (changes[k] + stop * wall.normal);
    bodies.push(wall.body, particle.point, impulse);
    bodies.push_triangle(wall.triangle, impulse, wet_share(set, k) * spacing * spacing * h);
  }
  if (touches_body && particle.mean_pressure > 0) soak_bodies(bodies, set, count, fluid, particle, round);
  return move;
}

}  // namespace weft::deformable
