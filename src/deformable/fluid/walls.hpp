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
  f32 density = 0;  ///< That of the box which has its mass and its inertia.

  vec3f velocity_at(vec3f point) const { return velocity + cross(spin, point - center); }
};

/// A plane as a particle sees it at one time.
struct WallContact {
  vec3f normal;
  vec3f velocity;
  f32 distance = 0;
  u32 body = rigid::none;      ///< If it is one that moves.
  u32 triangle = rigid::none;  ///< If it is of a cloth or a soft body.
  bool gives_way = false;
  bool lies_flat = false;  ///< Whether it is of a thin body that has sunk onto what does not give way.

  bool in_second_mirror() const { return gives_way && !lies_flat; }
};

/// It is in the frame of its body, or in the world's if it has none that moves.
struct alignas(16) Wall {
  packed_vec3f normal;
  f32 offset = 0;
  packed_vec3f velocity;    ///< Of a cloth or a soft body. A body has 1 in x if it lies flat.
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
      return {plane.normal,
              velocity,
              dot(vec3f(plane.normal), point - time * velocity) - plane.offset,
              rigid::none,
              Wall::flip(plane.owner),
              plane.owner != rigid::none};
    const BodyMotion& motion = motions[plane.owner];
    const vec3f normal = motion.pose.rotation * vec3f(plane.normal);
    const f32 distance = dot(normal, point - motion.pose.position) - plane.offset;
    return {normal,         motion.velocity_at(point - distance * normal),
            distance,       plane.owner,
            rigid::none,    motion.is_dynamic,
            velocity.x != 0};
  }
};

}  // namespace weft::deformable
