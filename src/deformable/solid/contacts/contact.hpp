// A contact of a solid with a body, with another solid or with itself. It is found at the start of a round, and is
// linear from there on. Its two points are apart by
//
//   r = r₀ + Σ bᵢ uᵢ − u(arm)
//
// where uᵢ are the shifts of up to four vertices, bᵢ their weights, and u(arm) is the shift of the body's point. The
// part of r along the normal is the separation, and the rest is how far the points have slipped while friction held.
#pragma once

#include "deformable/solid/bodies/follower.hpp"
#include "deformable/solid/contacts/stiffening.hpp"

namespace weft::deformable::solid {

/// What each substep needs of a contact.
struct alignas(16) Contact {
  enum Flag : u32 {
    counted = 1,  ///< Its vertices and its body expect it to push in the next substep.
    pinning = 2,  ///< It holds r at 0.
    /// It is of a vertex with a static body. The vertex solves it alone and after all others, so nothing can press the
    /// vertex into the ground.
    firm = 4,
    crossed = 8,  ///< Its vertices have passed through a cloth, and must be back before they slide on.
  };

  vec4u vertices;  ///< One with fewer than four repeats a vertex, with the weight 0.
  vec4f weights;
  packed_vec3f normal;
  u32 flags = 0;
  packed_vec3f offset;  ///< r₀
  /// An overlap that it did not let happen itself, as at the start. It is excused at first and taken back slowly, so
  /// that nothing is thrown.
  f32 excused = 0;
  f32 friction = 0;
  f32 give = 1e30F;  ///< This and the next are those of stiffening.hpp.
  f32 stiffening = 1;
  u32 body = none;  ///< None for a static one.

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }

  /// Returns r₀ and the excused overlap, so many seconds into the round.
  vec3f offset_at(f32 seconds, const Clock& clock) const {
    return excused > 0 ? vec3f(offset) + excused_at(seconds, clock) * vec3f(normal) : vec3f(offset);
  }

  /// Returns the part of r along the surfaces that lies beyond Coulomb's cone, and that it forgets.
  vec3f lost_slip(vec3f apart, f32 overlap) const {
    const vec3f slip = apart - dot(apart, vec3f(normal)) * vec3f(normal);
    return max(1 - friction * overlap / max(length(slip), 1e-20F), 0.0F) * slip;
  }

  /// Returns the part of r that it resists.
  vec3f resisted(vec3f apart, f32 overlap, vec3f lost) const {
    return apart - lost - (dot(apart, vec3f(normal)) + overlap) * vec3f(normal);
  }

  /// Returns the overlap that is still excused so many seconds into the round.
  f32 excused_at(f32 seconds, const Clock& clock) const {
    // An overlap is undone at up to the speed of a fall through 1 mm. What a load may cause takes long, or it would
    // keep a body rocking. A pin catches up within a round with a body that was put elsewhere.
    constexpr f32 usual_speed = 0.15F;
    constexpr f32 crossed_speed = 3;
    constexpr f32 pin_speed = 20;
    const f32 settling_seconds = has(firm) ? 0.04F : 0.2F;
    const f32 quick = max(has(pinning) ? excused : excused - 3 * give, 0.0F);
    const f32 speed = min(max(quick / clock.round, excused / settling_seconds), has(pinning)   ? pin_speed
                                                                                : has(crossed) ? crossed_speed
                                                                                               : usual_speed);
    return max(excused - seconds * speed, 0.0F);
  }
};

/// The rest of a contact, which most substeps need not read.
struct alignas(16) ContactSource {
  packed_vec3f arm;
  f32 body_mobility = 0;
  vec2u key;      ///< What its owner touches.
  u32 owner = 0;  ///< See `Owners`.
  u32 unused = 0;
};

/// What a contact that pushed leaves for the next round. Snapshots store it.
struct alignas(16) ContactMemory {
  /// Its direction tells on which side the owner belongs, and its length is the stiffening. It is zero if there is
  /// nothing to remember.
  packed_vec3f normal;
  packed_vec3f offset;  ///< r, less what was still excused.
  vec2u key;

  bool is_there() const { return vec3f(normal) != vec3f(); }
  vec3f direction() const { return vec3f(normal) / stiffening(); }

  f32 stiffening() const {
    const f32 square = dot(vec3f(normal), vec3f(normal));
    return square > 1.001F ? min(sqrt(square), most_stiffening) : 1;
  }
};

/// Returns whether a contact may push in the next substep. Counting others would make those that do push softer.
inline bool may_push_soon(f32 separation, f32 separation_rate, f32 substep) {
  constexpr f32 likely_acceleration = 200;
  return separation + substep * min(2 * separation_rate, 0.0F) < likely_acceleration * substep * substep;
}

/// Where contacts add up what they do, and what they ask of their vertices and bodies.
struct PushSums {
  MutStorage<Atomic<i32>> vertices;  ///< The four words of each `VertexPush`.
  MutStorage<Atomic<i32>> surpluses;
  MutStorage<BodyPush> bodies;

  /// Adds a contact to its vertices' weights and surpluses, or with a `sign` of −1 takes it out again.
  void count(const Contact& contact, i32 sign) const {
    for (u32 k = 0; k < 4; ++k) {
      const f32 weight = abs(contact.weights[k]);
      const auto steps = static_cast<i32>(ceil(weight * VertexPush::steps_per_weight));
      const auto surplus = static_cast<i32>(weight * (contact.stiffening - 1) * VertexPush::steps_per_surplus);
      if (steps != 0) vertices[4 * contact.vertices[k] + 3].fetch_add(sign * steps);
      if (surplus != 0) surpluses[contact.vertices[k]].fetch_add(sign * surplus);
    }
  }
};

}  // namespace weft::deformable::solid
