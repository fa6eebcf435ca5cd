// Contacts as a world keeps them on its device. Members marked as the solver's are no part of the API.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::rigid {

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
    fast = 32,  ///< This and the next two are the solver's.
    bouncy = 64,
    crushing = 128,
    was_reporting = 256,  ///< It had the flag `reporting` in the step before.
    guided = 512,         ///< It is a character's. It has no friction, and keeps its points for the whole step.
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
  u32 color = none;       ///< The solver's.
  packed_vec3f center_a;  ///< `a`'s centre of mass when they touch.
  f32 impulse = 0;        ///< Along the normal, over the whole step.
  vec4f approach;         ///< The speed at which each point was closing when the step began.
  vec2f split;            ///< The solver's: the number of parts that it takes each body's mass in.
  f32 rolling_friction = 0;
  f32 spinning_friction = 0;
  packed_vec3f angular_impulse;  ///< What those two did to `b` in the last substep.
  f32 max_impulse = 0;           ///< The solver's: the most that a point of a `crushing` contact may give in a substep.

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
};

struct alignas(16) ContactPoint {
  packed_vec3f arm;               ///< From `Contact::center_a`.
  f32 gap = 0;                    ///< Negative for an overlap, and huge for a fast pair that only passes.
  packed_vec3f friction_impulse;  ///< These two are on `b`, in the last substep.
  f32 normal_impulse = 0;
  f32 mobility = 0;  ///< The rest are the solver's: K, γ, the mass for friction, and a running sum.
  f32 compliance = 0;
  f32 friction_mass = 0;
  f32 total_impulse = 0;
};

using ContactPoints = std::array<ContactPoint, 4>;

}  // namespace weft::rigid
