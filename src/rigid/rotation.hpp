// Rotations for the kernels of a step.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// This is `rotation_by`, in a tenth of the code: it halves a large angle, and then doubles it again. The exact sine
/// and cosine would make up a third of several kernels, and drivers are slow to compile large ones.
inline Quat rotation_through(vec3f turn) {
  u32 halvings = 0;
  for (; dot(turn, turn) >= 0.16F && halvings < 64; ++halvings) turn *= 0.5F;
  const f32 square = 0.25F * dot(turn, turn);
  vec4f q = normalize(vec4f((0.5F + square * (1.0F / 6 + square * (1.0F / 15 + square * (17.0F / 630)))) * turn, 1));
  for (; halvings > 0; --halvings) q = normalize(vec4f(2 * q.w * q.xyz(), q.w * q.w - dot(q.xyz(), q.xyz())));
  return {q.x, q.y, q.z, q.w};
}

/// Returns `rotation` turned further, with its length brought back to 1.
inline Quat turned_by(Quat rotation, vec3f turn) { return unit_quat((rotation_through(turn) * rotation).xyzw()); }

}  // namespace weft::rigid
