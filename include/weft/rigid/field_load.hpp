// What the force fields of a world do to one body in a step. The kernel of a field adds its part.
#pragma once

#include <weft/rigid/pose.hpp>

namespace weft::rigid {

/// A force or a torque in the world's axes. Only `value` is needed. The rest say how fast it changes with the body's
/// motion, which lets the step stay stable where the force is stiff.
struct FieldForce {
  vec3f value;
  mat3x3f damping;            ///< Minus its derivative by the velocity, or by the angular velocity.
  mat3x3f stiffness;          ///< Minus its derivative by the position, or by a small rotation.
  mat3x3f quadratic_damping;  ///< The C of any drag |v| C v that it has at speeds far above the present one.
};

struct FieldLoad {
  /// Where a field is to be evaluated: the centre of mass and the rotation, near the middle of the step.
  Pose pose;
  FieldForce force;
  FieldForce torque;
  /// These two are of something that the body carries through the step. Its weight belongs in `force`.
  vec3f added_inertia;  ///< About the body's principal axes.
  f32 added_mass = 0;
  u32 groups = 0;      ///< Those of all the body's colliders.
  bool32 is_dynamic;   ///< Fields act on no other body.
  bool32 has_changed;  ///< A field sets this if it is not what it was in the last step, which wakes the body.

  /// All 32 groups together also stand for a body that is in none.
  constexpr bool is_in(u32 some_groups) const {
    return is_dynamic && (some_groups == ~0U || (groups & some_groups) != 0);
  }
};

}  // namespace weft::rigid
