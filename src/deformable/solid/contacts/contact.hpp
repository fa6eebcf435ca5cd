// A contact of a solid with a body, with another solid or with itself. It is found at the start of a round, and is
// linear from there on. Its two points are apart by
//
//   r = r₀ + Σ bᵢ uᵢ − u(arm)
//
// where uᵢ are the shifts of up to four vertices, bᵢ their weights, and u(arm) is the shift of the body's point. The
// part of r along the normal is the separation, and the rest is how far the points have slipped while friction held.
#pragma once

#include "deformable/solid/bodies/follower.hpp"

namespace weft::deformable::solid {

struct alignas(16) Contact {
  enum Flag : u32 {
    counted = 1,  ///< Its vertices and its body expect it to push in the next substep.
    pinning = 2,  ///< It holds r at 0.
    /// It is of a vertex with a static body. The vertex solves it alone and after all others, so nothing can press the
    /// vertex into the ground.
    firm = 4,
  };

  vec4u vertices;
  vec4f weights;  ///< Those that are not 0 come first.
  packed_vec3f normal;
  u32 flags = 0;
  packed_vec3f offset;  ///< r₀
  /// An overlap that it did not let happen itself, as at the start. It is excused at first and taken back slowly, so
  /// that nothing is thrown.
  f32 excused = 0;
  u32 count = 0;    ///< Of its vertices.
  u32 body = none;  ///< None for a static one.
  f32 friction = 0;
  f32 body_mobility = 0;
  packed_vec3f arm;
  u32 unused = 0;
  vec2u key;  ///< What its owner touches.

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }

  /// Returns r₀ and the excused overlap, so many seconds into the round.
  vec3f offset_at(f32 seconds, const Clock& clock) const {
    return excused > 0 ? vec3f(offset) + excused_at(seconds, clock) * vec3f(normal) : vec3f(offset);
  }

  /// Returns the part of r that it resists within Coulomb's cone, and forgets the slip beyond that.
  vec3f resisted(vec3f apart, f32 overlap) {
    const vec3f slip = apart - dot(apart, vec3f(normal)) * vec3f(normal);
    const f32 held = min(friction * overlap / max(length(slip), 1e-20F), 1.0F);
    if (held < 1) offset = vec3f(offset) - (1 - held) * slip;
    return held * slip - overlap * vec3f(normal);
  }

  /// Returns the overlap that is still excused so many seconds into the round.
  f32 excused_at(f32 seconds, const Clock& clock) const {
    // An overlap is undone at up to the speed of a fall through 1 mm. A small one takes several rounds too, or it would
    // keep a body rocking. A pin catches up within a round with a body that was put elsewhere.
    constexpr f32 recovery_speed = 0.15F;
    constexpr f32 recovery_seconds = 0.04F;
    constexpr f32 most_pin_speed = 20;
    const f32 speed =
        has(pinning) ? min(excused / clock.round, most_pin_speed) : min(excused / recovery_seconds, recovery_speed);
    return max(excused - seconds * speed, 0.0F);
  }
};

/// What a contact that pushed leaves for the next round. Snapshots store it.
struct ContactMemory {
  packed_vec3f normal;  ///< It tells on which side the owner belongs. It is zero if there is nothing to remember.
  packed_vec3f offset;  ///< r, less what was still excused.
  vec2u key;

  bool is_there() const { return vec3f(normal) != vec3f(); }
};

/// Returns whether a contact may push in the next substep. Counting others would make those that do push softer.
inline bool may_push_soon(f32 separation, f32 separation_rate, f32 substep) {
  constexpr f32 likely_acceleration = 200;
  return separation + substep * min(2 * separation_rate, 0.0F) < likely_acceleration * substep * substep;
}

/// Where contacts add up what they do.
struct PushSums {
  MutStorage<Atomic<i32>> vertices;  ///< The four words of each `VertexPush`.
  MutStorage<BodyPush> bodies;

  /// Announces a contact for the next substep, which has that parity.
  void count(const Contact& contact, u32 parity) const {
    for (u32 k = 0; k < contact.count; ++k)
      vertices[4 * contact.vertices[k] + 3].fetch_add(
          static_cast<i32>(ceil(abs(contact.weights[k]) * VertexPush::steps_per_weight)));
    if (contact.body_mobility > 0) bodies[contact.body].contacts[parity].fetch_add(1);
  }
};

}  // namespace weft::deformable::solid
