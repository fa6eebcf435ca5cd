// Through a round, a particle sees the colliders near it as a few planes, each of which is fixed in its body's frame.
#pragma once

#include "deformable/fluid/fluid_data.hpp"
#include "deformable/fluid/smoothing.hpp"

namespace weft::deformable {

/// A tank's corner has three, which leaves one for a body.
inline constexpr u32 most_walls = 4;

/// A body as the fluid sees it in a substep.
struct BodyMotion {
  rigid::Pose pose;
  rigid::Pose round_start;
  vec3f center;
  vec3f velocity;
  vec3f spin;
  rigid::Quat principal_axes;  ///< In the world.
  f32 reach = 0;
  f32 share = 1;  ///< The part of an impact that a particle takes at once, as many may strike the body together.
  bool32 is_dynamic = false;

  vec3f velocity_at(vec3f point) const { return velocity + cross(spin, point - center); }
};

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

/// What the particles have done to a body since the step began. Masses are in those of a particle, and lengths in
/// spacings, so that the sums suit any scale.
struct BodySums {
  VectorSum impulse;
  VectorSum angular_impulse;
  VectorSum wet_mass;  ///< These two are of the particles that touch it, along and about its principal axes.
  VectorSum wet_inertia;
};

/// The same for a triangle, a vertex, or a whole cloth or soft body.
struct SolidSums {
  VectorSum impulse;
  FixedPointSum<24> area;  ///< What is wet, in the mean over the step.
  FixedPointSum<24> added_mass;
};

constexpr f32 unit_mass(const FluidParams& params) {
  return params.density * params.spacing * params.spacing * params.spacing;
}

inline void add_impulse(BodySums& sums, const FluidParams& params, vec3f arm, vec3f impulse) {
  if (impulse == vec3f()) return;
  const vec3f scaled = impulse / unit_mass(params);
  sums.impulse.add(scaled);
  sums.angular_impulse.add(cross(arm / params.spacing, scaled));
}

/// A plane as a particle sees it at one time.
struct WallContact {
  vec3f normal;
  vec3f velocity;
  f32 distance = 0;
  u32 body = rigid::none;      ///< If it is one that moves.
  u32 triangle = rigid::none;  ///< If it is of a cloth or a soft body.
};

/// It is in the frame of its body, or in the world's if it has none that moves.
struct alignas(16) Wall {
  packed_vec3f normal;
  f32 offset = 0;
  packed_vec3f velocity;    ///< Of a cloth or a soft body.
  u32 owner = rigid::none;  ///< A body, or what `flip` makes of a triangle.

  constexpr bool has_body() const { return owner < 1U << 31; }
  /// It is its own inverse, and keeps `none`.
  static constexpr u32 flip(u32 triangle) { return triangle == rigid::none ? triangle : rigid::none - 1 - triangle; }
};

struct Walls {
  Storage<BodyMotion> motions;
  Storage<Wall> planes;  ///< Each particle has `most_walls` places, and its nearest wall is in the first.

  /// `time` is from the round's start.
  WallContact contact(u32 particle, u32 wall, vec3f point, f32 time) const {
    const Wall plane = planes[most_walls * particle + wall];
    const vec3f velocity = plane.velocity;
    if (!plane.has_body())
      return {plane.normal, velocity, dot(vec3f(plane.normal), point - time * velocity) - plane.offset, rigid::none,
              Wall::flip(plane.owner)};
    const BodyMotion& motion = motions[plane.owner];
    const vec3f normal = motion.pose.rotation * vec3f(plane.normal);
    const f32 distance = dot(normal, point - motion.pose.position) - plane.offset;
    return {normal, motion.velocity_at(point - distance * normal), distance, plane.owner};
  }
};

/// The walls of one particle, and the share ψ of its kernel that they fill together. What two of them both fill counts
/// once. A wall at the distance d counts by how far its nearest point stands out from a nearer one at d₀,
///
///   a = (d₀ − d cos θ − t) / (d₀ − t)
///
/// where θ is the angle between them and t is `least_protrusion`. So ψ does not jump where a particle passes from one
/// facet of a hollow mesh to the next, and the forces have the gradient of a.
struct WallSet {
  /// Tuned so that a particle in the edge of a tank has the lattice's sum.
  static constexpr f32 overlap = 0.88F;
  /// In spacings. The next facets of a smooth hollow stand out less, and a round's planes are too rough a picture of
  /// them to take forces from. It was tuned on cups of 12 to 32 sides, in which 0.1 and 0.2 do equally well.
  static constexpr f32 least_protrusion = 0.15F;

  WallSet(Walls walls, u32 particle, u32 count, vec3f point, f32 spacing, f32 time) {
    WEFT_UNROLL for (u32 k = 0; k < most_walls; ++k) {
      if (k >= count) continue;
      contacts[k] = walls.contact(particle, k, point, time);
      weights[k] = wall_weight(contacts[k].distance / spacing);
      const f32 own = max(contacts[k].distance / spacing, clearance_spacings);
      f32 apart = 1;
      vec2f slopes;  // Those of a by d₀ and by d.
      u32 hiding = most_walls;
      WEFT_UNROLL for (u32 nearer = 0; nearer < most_walls; ++nearer) {
        if (nearer >= k) continue;
        const f32 room = max(contacts[nearer].distance / spacing, clearance_spacings) - least_protrusion;
        const f32 slant = dot(contacts[k].normal, contacts[nearer].normal) / room;
        if (1 - slant * own >= apart) continue;
        apart = 1 - slant * own;
        slopes = apart > 0 ? vec2f(slant * own / room, -slant) : vec2f();
        hiding = nearer;
      }
      WEFT_UNROLL for (u32 nearer = 0; nearer < most_walls; ++nearer) {
        if (nearer == hiding) weights[nearer].y -= slopes.x * weights[k].x;
      }
      weights[k] = max(apart, 0.0F) * weights[k] - vec2f(0, slopes.y * weights[k].x);
      open *= 1 - overlap * weights[k].x;
    }
  }

  f32 filled() const { return (1 - open) / overlap; }

  std::array<WallContact, most_walls> contacts{};
  std::array<vec2f, most_walls> weights{};  ///< As `wall_weight` gives them.
  f32 open = 1;
};

}  // namespace weft::deformable
