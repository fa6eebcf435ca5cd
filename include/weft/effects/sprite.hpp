// In a file of its own, so that kernel headers can include it.
#pragma once

#include <weft/kernel.hpp>

namespace weft::effects {

/// A particle's `Look` at one moment, in the world.
struct Sprite {
  vec3f position;
  vec3f streak;  ///< From its tail to `position`, or zero.
  vec3f facing;  ///< Or zero, to face the eye.
  vec4f color;
  vec2f size;
  f32 angle = 0;
  f32 frame = 0;
};

}  // namespace weft::effects
