// What a particle's walls do to it in a substep, and what it does to their bodies.
//
// Water cannot enter a gap that is narrower than its particles, so a crate on the floor of a tank would have no
// pressure under it, and would never float. Real water seeps in. So a particle that touches two bodies, with the force
// f along their common face, also presses them apart with its pressure times the area of the triangle between it and
// the middle c of that face. That is f · (c − x) / 2Δ, and the triangles around a rim add up to the whole face.
#pragma once

#include "deformable/fluid/walls.hpp"

namespace weft::deformable {

struct PushedBodies {
  Uniform<FluidParams> params;
  Storage<BodyMotion> motions;
  MutStorage<BodySums> sums;
  MutStorage<SolidSums> triangle_sums;

  bool is_dynamic(u32 body) const { return body != rigid::none && motions[body].is_dynamic; }

  void push(u32 body, vec3f point, vec3f impulse) const {
    if (is_dynamic(body)) add_impulse(sums[body], *params, point - motions[body].center, impulse);
  }

  /// `wetting` is an area times a time.
  void push_triangle(u32 triangle, vec3f impulse, f32 wetting) const {
    if (triangle >= triangle_sums.size()) return;
    triangle_sums[triangle].impulse.add(impulse / unit_mass(*params));
    triangle_sums[triangle].area += wetting / (params->seconds * params->spacing * params->spacing);
  }
};

struct WallParticle {
  vec3f point;
  vec3f velocity;
  f32 pressure = 0;
};

struct ParticleMove {
  vec3f velocity;
  vec3f shift;  ///< It takes a particle out of a wall, and gives it no speed.
};

/// `impulse` is what the particle's pressure would give to one wall at rest.
inline void seep_between(PushedBodies bodies, const WallSet& set, u32 count, vec3f point, f32 spacing, f32 impulse) {
  constexpr f32 at_rest = wall_weight(0.5F).y;
  WEFT_NO_UNROLL for (u32 pair = 0; pair < count * count; ++pair) {
    const WallContact side = set.contacts[pair / count];
    const WallContact floor = set.contacts[pair % count];
    if (side.body == floor.body || !bodies.is_dynamic(side.body)) continue;
    // The face lies under the smaller of two bodies.
    const f32 reach = bodies.motions[side.body].reach;
    const f32 other = bodies.is_dynamic(floor.body) ? bodies.motions[floor.body].reach : 2 * reach;
    if (other < reach || (other == reach && floor.body < side.body)) continue;
    vec3f inward = bodies.motions[side.body].center - point;
    inward -= dot(inward, floor.normal) * floor.normal;
    const f32 weight = set.weights[pair / count].y * set.weights[pair % count].y / (at_rest * at_rest);
    const f32 height = -dot(inward, side.normal) - side.distance * length(cross(side.normal, floor.normal));
    const vec3f lift = impulse * weight * height / (2 * spacing) * floor.normal;
    bodies.push(side.body, point + inward / 3, lift);
    bodies.push(floor.body, point + inward / 3, -lift);
  }
}

/// `free` is the velocity that the particle would have with no walls.
inline ParticleMove respond_to_walls(PushedBodies bodies, const WallSet& set, u32 count, const FluidMaterial& fluid,
                                     const FluidRound& round, const WallParticle& particle, vec3f free) {
  // The shear of a turbulent flow along a smooth wall is about this times ρ v².
  constexpr f32 skin_friction = 0.002F;
  // A particle is of the first layer up to this distance, and fades out of it beyond.
  constexpr f32 of_first_layer = wall_weight(0.6F).x;
  const f32 h = round.substep;
  const f32 spacing = fluid.spacing;
  // A wall attracts a fluid with this times σ / Δ. With it, a drop meets a wall at about 100°.
  constexpr f32 adhesion = 16;
  const f32 pressure = particle.pressure - adhesion * fluid.surface_tension / spacing;

  ParticleMove move{free, {}};
  std::array<vec3f, most_walls> changes{};
  WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
    if (k >= count) continue;
    const WallContact& wall = set.contacts[k];
    const vec3f relative = particle.velocity - wall.velocity;
    const vec3f sliding = relative - dot(relative, wall.normal) * wall.normal;
    const f32 drag =
        max(fluid.viscosity / (fluid.density * max(wall.distance, 0.4F * spacing)), skin_friction * length(sliding));
    changes[k] = h / spacing *
                 (pressure / fluid.density * set.weights[k].y * wall.normal -
                  min(set.weights[k].x / of_first_layer, 1.0F) * drag * sliding);
    move.velocity += changes[k];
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
    touches_body = touches_body || bodies.is_dynamic(wall.body);
    // A crushed particle is not stopped in the end, and so does not hold the body up.
    const f32 stop = clamp(dot(move.velocity - unstopped, wall.normal), 0.0F, stops[k]);
    const vec3f impulse = -fluid.mass() * (changes[k] + stop * wall.normal);
    bodies.push(wall.body, particle.point, impulse);
    bodies.push_triangle(wall.triangle, impulse, min(set.weights[k].x / of_first_layer, 1.0F) * spacing * spacing * h);
  }
  if (touches_body && count > 1 && particle.pressure > 0)
    seep_between(bodies, set, count, particle.point, spacing, h * particle.pressure * spacing * spacing);
  return move;
}

}  // namespace weft::deformable
