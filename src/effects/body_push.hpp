#pragma once

#include <weft/rigid/body.hpp>

namespace weft::effects {

/// A particle pushes the first so many dynamic bodies that it hits in a step.
inline constexpr u32 pushes_each = 2;

/// What particles would do to a body if it did not give way, and it to them.
struct BodyPush {
  vec3f impulse{};
  vec3f angular_impulse{};
  vec3f change{};  ///< Of the particle's velocity.
  f32 load = 0;    ///< The particle's mass over the body's effective mass at the hit.
  u32 body = rigid::none;
};

inline BodyPush add_pushes(BodyPush a, BodyPush b) {
  return {a.impulse + b.impulse, a.angular_impulse + b.angular_impulse, a.change + b.change, a.load + b.load,
          min(a.body, b.body)};
}

}  // namespace weft::effects
