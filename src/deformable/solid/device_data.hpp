// What all the kernels of cloths and soft bodies share. stepper.cpp describes the method.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::deformable::solid {

using rigid::none;

/// Each of two solids looks this share of its mean edge beyond its thickness and its motion.
inline constexpr f32 solid_margin = 0.08F;

/// The triangles in a patch (contacts/patch.hpp).
inline constexpr u32 patch_size = 8;

/// What all the vertices of one cloth or soft body have in common.
struct alignas(16) Material {
  packed_vec3f wind;
  bool32 has_wind;
  rigid::Filter filter;
  bool32 is_soft;  ///< Whether it is a soft body.
  bool32 self_collision;
  u32 first_triangle = 0;
  f32 damping = 0;
  f32 friction = 0;
  f32 edge = 0;          ///< The mean length of its surface's edges.
  f32 radius = 0;        ///< Half of a cloth's thickness.
  f32 skin = 0;          ///< The distance that it keeps from a surface with no inside. Tolerances scale with it.
  f32 give = 0;          ///< Its half of the overlap beyond which a contact stiffens.
  f32 sharp_height = 0;  ///< An edge is sharp if one of its triangles ends this far from the other's plane.
  f32 viscous_time = 0;  ///< Its viscosity over its stiffness.
  f32 tear_strain = 0;
  f32 slack_strain = 0;
  f32 slackness = 0;      ///< The share of a cloth's stiffness that it lacks while it is slack.
  f32 shear_modulus = 0;  ///< This and the next three are a soft body's (elements/soft_kernels.hpp).
  f32 lame_lambda = 0;
  f32 stabilization = 0;
  f32 most_stiffening = 0;

  /// Returns its half of the distance within which two solids at rest have contacts.
  f32 range() const { return skin + solid_margin * edge; }
};

struct alignas(16) RestVertex {
  packed_vec3f position;
  u32 member = 0;  ///< The index of its `Material`.
};

/// A vertex that a body holds.
struct alignas(16) BodyPin {
  vec3f anchor;  ///< In the body's frame.
  rigid::BodyId body;
  u32 vertex = 0;
};

/// The lengths of a step's parts, in seconds.
struct Clock {
  vec3f gravity;
  f32 step = 0;
  f32 round = 0;
  f32 tick = 0;
  f32 substep = 0;
};

/// The vertices within a round. A substep's motion would be lost in the rounding of a position, so it is added up apart
/// from that, as a shift.
struct Motions {
  Storage<vec4f> positions;   ///< At the round's start.
  Storage<vec4f> shifts;      ///< With the inverse mass in this substep in w.
  Storage<vec4f> velocities;  ///< With the inverse mass that each of its contacts sees in w.

  vec3f between(u32 from, u32 to) const {
    return (positions[to].xyz() - positions[from].xyz()) + (shifts[to].xyz() - shifts[from].xyz());
  }
  vec3f rate_between(u32 from, u32 to) const { return velocities[to].xyz() - velocities[from].xyz(); }
};

/// The corners that each vertex is. Corner 3 t + k is the k-th of the triangle t.
struct VertexCorners {
  Storage<u32> offsets;
  Storage<u32> corners;
};

/// What contacts do to one vertex in a substep. Integers add up to the same bits in any order.
struct alignas(16) VertexPush {
  /// The range is ±1024 m/s, and the steps are far below what gravity does in the shortest substep.
  static constexpr f32 steps_per_speed = 1 << 21;
  static constexpr f32 steps_per_weight = 1 << 12;
  /// A vertex's surplus is the sum of its weights, each times its contact's stiffening less 1.
  static constexpr f32 steps_per_surplus = 1 << 6;

  std::array<i32, 3> change{};  ///< Of its velocity.
  i32 weight = 0;               ///< The sum of its weights in the contacts that may push in the next substep.
};

/// What has gone wrong. Each word is inverted, so that the earliest wins and 0 stands for nothing.
struct Faults {
  Atomic<u32> bad_step;  ///< In which a vertex was first not finite.
  Atomic<u32> bad_vertex;
  Atomic<u32> crowded_step;  ///< In which the contacts first had no room.
};

}  // namespace weft::deformable::solid
