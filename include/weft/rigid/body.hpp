// A body as its world keeps it on the device.
#pragma once

#include <weft/rigid/pose.hpp>

namespace weft::rigid {

/// In place of an index.
inline constexpr u32 none = ~0U;

enum class Motion : u32 {
  absent,     ///< Of a slot in the body buffer that holds no body.
  fixed,      ///< Static: it moves only by `World::set_pose`.
  kinematic,  ///< It keeps its velocities, whatever it meets.
  dynamic,
};

/// Names a body for as long as it is in its world, and no other body ever. The default names none.
struct BodyId {
  u32 index = none;  ///< In the body buffer.
  u32 serial = 0;

  friend constexpr bool operator==(BodyId, BodyId) = default;
  friend constexpr auto operator<=>(BodyId, BodyId) = default;
  constexpr explicit operator bool() const { return index != none; }
};

/// A kernel may change the first six members of a body that is not static, the damping and the gravity scale.
/// A velocity or a force wakes a sleeping body; after any other change, call `wake`.
struct Body {
  vec3f position;  ///< Of its origin.
  Quat rotation;
  vec3f velocity;  ///< Of its centre of mass.
  vec3f angular_velocity;
  vec3f force;  ///< This and the torque act through the next step, and are then cleared.
  vec3f torque;

  vec3f local_center;     ///< The centre of mass, in the body's own frame.
  vec3f inverse_inertia;  ///< About the principal axes,
  Quat principal_axes;    ///< which this turns into the body's.
  f32 inverse_mass = 0;
  f32 linear_damping = 0;
  f32 angular_damping = 0;
  f32 gravity_scale = 1;

  Motion motion = Motion::absent;
  u32 serial = 0;
  u32 first_collider = none;
  f32 reach = 0;       ///< From the centre of mass to the farthest point, or a little more.
  f32 still_time = 0;  ///< For which it has hardly moved.
  bool32 can_sleep = true;
  bool32 is_asleep = false;
  u32 tag = 0;  ///< Yours.

  f32 inner_radius = 0;  ///< The radius of a ball that fits into its thickest collider. Tolerances scale with it.
  f32 substep = 0;       ///< The length of its last substep, which the impulses of its contacts and joints belong to.
  u32 refinement = 1;    ///< The factor by which its island multiplied `Settings::substeps` in its last step.
  bool32 is_solved_directly = false;  ///< Whether its island had the direct solver in that step.

  constexpr Pose pose() const { return {position, rotation}; }
  constexpr vec3f center_of_mass() const { return pose() * local_center; }
  constexpr vec3f velocity_at(vec3f point) const {
    return velocity + cross(angular_velocity, point - center_of_mass());
  }

  /// The change of angular velocity that an angular impulse makes.
  constexpr vec3f spin_from(vec3f angular_impulse) const {
    const Quat axes = rotation * principal_axes;
    return axes * (inverse_inertia * (inverse(axes) * angular_impulse));
  }

  constexpr void wake() { still_time = 0; }
};

/// Two colliders meet if each one's `groups` has a bit of the other's `mask`.
struct Filter {
  u32 groups = 1;
  u32 mask = ~0U;

  constexpr bool meets(Filter other) const { return (groups & other.mask) != 0 && (other.groups & mask) != 0; }
};

}  // namespace weft::rigid
