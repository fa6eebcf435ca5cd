#pragma once

#include <weft/kernel.hpp>

namespace weft::effects {

/// A camera as a game has it. `look_at`, `perspective` and `orthographic` of <weft/graphics.hpp> make such matrices.
struct Viewpoint {
  /// From the world to the camera's frame, in which it looks along -z with y up.
  mat4x4f view = mat4x4f::identity();
  mat4x4f projection = mat4x4f::identity();  ///< From there to clip space, in which z runs from 0 to w.
};

}  // namespace weft::effects
