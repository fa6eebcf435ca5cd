#pragma once

#include <weft/rigid/body.hpp>

namespace weft::effects {

/// A particle pushes the first so many dynamic bodies that it hits in a step.
inline constexpr u32 pushes_each = 2;

/// What particles would do to a body if it did not give way, and it to them.
struct BodyPush {
  vec3f impulse{};
  vec3f angular_impulse{};
  vec3f change{};  ///< Of the particle's velocity, in the world's time.
  f32 load = 0;    ///< The particle's mass over the body's effective mass at the hit.
  u32 body = rigid::none;
};

inline BodyPush add_pushes(BodyPush a, BodyPush b) {
  return {a.impulse + b.impulse, a.angular_impulse + b.angular_impulse, a.change + b.change, a.load + b.load,
          min(a.body, b.body)};
}

/// One particle's hits on one body.
struct ParticlePush {
  BodyPush push{};
  vec3f arm{};           ///< From the body's centre of mass to the last hit.
  vec3f acceleration{};  ///< The particle's own.
  vec3f direction{};     ///< The one along which the body holds it, or zero if friction holds it in all.
  f32 mass = 0;          ///< It is 0 if the particle has died there.
  f32 pressing = 0;      ///< The part of its weight with which it has rested there.

  /// Returns the part of a vector in which the particle goes with the body.
  vec3f held(vec3f v) const { return direction == vec3f() ? v : dot(v, direction) * direction; }
};

/// What particles that stay on a body add to it.
struct BodyLoad {
  vec3f force{};
  vec3f torque{};
  vec3f inertia{};  ///< About the body's principal axes.
  f32 mass = 0;
};

inline BodyLoad add_loads(BodyLoad a, BodyLoad b) {
  return {a.force + b.force, a.torque + b.torque, a.inertia + b.inertia, a.mass + b.mass};
}

/// How one body shares the pushes of a round.
struct BodyShares {
  vec3f mean_change{};  ///< Of the particles' velocities, by mass.
  f32 mass = 0;         ///< Of the particles that stay.
  f32 carried = 0;      ///< The part of that which it has carried through the step.
  f32 taken = 0;        ///< The part of each push that both sides take.
};

/// What a body carries of one effect (carry_kernels.hpp).
struct Carried {
  BodyLoad load{};         ///< For the next step.
  f32 last_mass = 0;       ///< What it has carried in the last one.
  f32 unclaimed_mass = 0;  ///< The part of that which no push has accounted for yet.
  u32 serial = 0;          ///< The body's.
};

}  // namespace weft::effects
