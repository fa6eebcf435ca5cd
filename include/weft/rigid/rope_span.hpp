// A pulley's rope, to draw. A kernel header may include this file.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::rigid {

/// A straight part of a rope.
struct alignas(16) RopeSpan {
  packed_vec3f from;
  f32 radius = 0;  ///< It suits the sizes of the pulley's bodies, and is 0 once the rope has broken.
  packed_vec3f to;
  u32 joint = none;  ///< The pulley's `JointId::index`.
};

/// They run from the first body to its ground anchor, from there to the other one, and from that to the second body.
inline constexpr u32 spans_of_a_rope = 3;

/// The colour of ropes in pictures, in sRGB.
inline constexpr vec3f rope_color{0.36F, 0.27F, 0.18F};

}  // namespace weft::rigid
