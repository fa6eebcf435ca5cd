// How a body may move, for a kernel that pushes it between the world's steps.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::rigid {

/// An impulse j at the centre of mass and an angular impulse k change a body's velocity by `linear` j + `coupling` k,
/// and its angular velocity by `coupling`ᵀ j + `angular` k. That is with the axes held that its joints to the world, or
/// to bodies that are not dynamic, lock.
struct BodyFreedom {
  mat3x3f linear;
  mat3x3f coupling;
  mat3x3f angular;
  bool32 is_anchored;  ///< Whether it has such a joint.

  /// Returns that of a body with no joints.
  static BodyFreedom of(const Body& body) {
    return {body.inverse_mass * mat3x3f::identity(),
            {},
            {body.spin_from({1, 0, 0}), body.spin_from({0, 1, 0}), body.spin_from({0, 0, 1})},
            false};
  }

  vec3f velocity_from(vec3f impulse, vec3f angular_impulse) const {
    return linear * impulse + coupling * angular_impulse;
  }
  vec3f spin_from(vec3f impulse, vec3f angular_impulse) const { return impulse * coupling + angular * angular_impulse; }
};

/// One way in which a joint holds its bodies, and which their freedoms leave out. Its rate is `linear` · (v_b − v_a) +
/// `angular_b` · ω_b − `angular_a` · ω_a. A row with no stiffness and no damping stands for nothing.
struct JointRow {
  vec3f linear;
  vec3f angular_a;
  vec3f angular_b;
  u32 a = none;
  u32 b = none;
  f32 stiffness = 0;  ///< It is huge for a row that is rigid.
  f32 damping = 0;
};

}  // namespace weft::rigid
