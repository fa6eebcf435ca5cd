// Rotations for the kernels of a step.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// This is `rotation_by`, in a tenth of the code: it halves a large angle, and then doubles it again. The exact sine
/// and cosine would make up a third of several kernels, and drivers are slow to compile large ones.
inline Quat rotation_through(vec3f turn) {
  u32 halvings = 0;
  for (; !detail::is_small_turn(turn) && halvings < 64; ++halvings) turn *= 0.5F;
  vec4f q = normalize(detail::unnormalized_rotation(turn));
  for (; halvings > 0; --halvings) q = normalize(vec4f(2 * q.w * q.xyz(), q.w * q.w - dot(q.xyz(), q.xyz())));
  return {q.x, q.y, q.z, q.w};
}

/// Returns `rotation` turned further, with its length brought back to 1.
inline Quat turned_by(Quat rotation, vec3f turn) { return unit_quat((rotation_through(turn) * rotation).xyzw()); }

}  // namespace weft::rigid
