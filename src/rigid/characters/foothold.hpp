// What a character may stand on in a step, and the rays with which it looks for that.
#pragma once

#include "rigid/characters/character_data.hpp"

namespace weft::rigid {

struct alignas(16) Foothold {
  /// A `brink` is a step with no ground below it. A `steep` one is no place to stand. It is listed while the character
  /// is in the air, which must not climb it.
  enum Kind : u32 { face, step, brink, steep };

  packed_vec3f point;  ///< From the feet.
  u32 body = none;
  packed_vec3f normal;
  f32 gap = 0;      ///< How far the character is above it.
  f32 end_gap = 0;  ///< The same after the step, if it keeps its height and its level velocity.
  Kind kind = face;
  bool32 is_upright;  ///< Its contact pushes straight upward, whatever its slope.
  u32 previous = 0;   ///< It is 1 more than the index of the next in the list, or 0 at the end.
};

/// Casts a ray at all that a character's collider `own` can meet.
inline LeafHit cast_for_character(const BroadPhase& broad_phase, const Proxy& own, vec3f origin, vec3f path) {
  return broad_phase.cast(broad_phase.first_node(), origin, path, [&](u32 collider) {
    const Proxy& other = broad_phase.proxies[collider];
    return other.body != own.body && !other.has(Proxy::sensor) && own.filter.meets(other.filter);
  });
}

}  // namespace weft::rigid
