// What a world keeps on its device, and what a kernel header includes to work on it. Units are SI, and vectors are in
// the world's axes unless they say otherwise.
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

/// Which two colliders a contact is between, by their indices in the world. Only the second may be static.
struct ContactKey {
  u32 a = none;
  u32 b = none;
  u32 triangle = none;  ///< Of `b`, if it is a mesh or a height field.

  friend constexpr bool operator==(ContactKey, ContactKey) = default;
};

/// Two colliders that touch, or are near enough that they might within the step.
struct alignas(16) Contact {
  enum Flag : u32 {
    touching = 1,
    began = 2,  ///< It touches, and did not in the step before.
    sensing = 4,
    reporting = 8,
    idle = 16,  ///< The solver leaves it out: it senses, or its bodies sleep.
  };

  packed_vec3f normal;  ///< From `a` to `b`.
  f32 friction = 0;
  packed_vec3f arm_offset;  ///< Makes a point's arm into that from `b`'s centre of mass.
  f32 restitution = 0;
  u32 body_a = none;
  u32 body_b = none;
  u32 point_count = 0;
  u32 flags = 0;

  ContactKey key;
  u32 color = none;
  packed_vec3f center_a;  ///< `a`'s centre of mass when they touch.
  f32 impulse = 0;        ///< Along the normal, over the whole step.
  vec4f approach;         ///< The speed at which each point was closing when the step began.
  vec2f split;            ///< The number of parts that the solver takes each body's mass in.

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
};

struct alignas(16) ContactPoint {
  packed_vec3f arm;               ///< From `Contact::center_a`.
  f32 gap = 0;                    ///< Negative for an overlap.
  packed_vec3f friction_impulse;  ///< These two are on `b`, in the last substep.
  f32 normal_impulse = 0;
  f32 mobility = 0;  ///< The solver's K, γ and mass for friction.
  f32 compliance = 0;
  f32 friction_mass = 0;
  f32 total_impulse = 0;
};

using ContactPoints = std::array<ContactPoint, 4>;

/// Two colliders meet if each one's `groups` has a bit of the other's `mask`.
struct Filter {
  u32 groups = 1;
  u32 mask = ~0U;

  constexpr bool meets(Filter other) const { return (groups & other.mask) != 0 && (other.groups & mask) != 0; }
};

/// From `origin` to `origin + path`. It passes through sensors, and through a convex collider that it starts in.
struct Ray {
  vec3f origin;
  vec3f path;
  u32 mask = ~0U;  ///< Of the groups that stop it.
};

struct Hit {
  vec3f point;
  vec3f normal;      ///< Out of what was hit.
  BodyId body;       ///< None for a miss.
  u32 collider = 0;  ///< Its place among the body's.
  f32 fraction = 1;  ///< Of the path.
};

}  // namespace weft::rigid
