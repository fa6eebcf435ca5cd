// How rigid bodies take part in the substeps of cloths and soft bodies.
//
// The world has taken its step already, with a guess P at the load that the solids put on each body. A follower goes
// along the path that the world found, and deviates from it by what the true load F has beyond that guess:
//
//   M d²δ/dt² = F − P + δλ
//
// At the end the deviation is added to the body. So a free body gets just the impulses of its contacts with the solids,
// in the substeps in which they arise, whatever the guess was. δλ is the change in the forces of the body's supports,
// which keep a light body from being pressed into the ground, and of its ties (tie_kernels.hpp). M has the axes taken
// out that joints to the world lock.
#pragma once

#include <weft/kernel/fixed_point_sum.hpp>
#include <weft/rigid/body_freedom.hpp>

#include "deformable/solid/device_data.hpp"

namespace weft::deformable::solid {

/// A pair of vectors for a body's centre of mass and its rotation, in the world's axes.
struct Screw {
  vec3f linear;
  vec3f angular;

  vec3f at(vec3f arm) const { return linear + cross(angular, arm); }
  friend Screw operator+(Screw a, Screw b) { return {a.linear + b.linear, a.angular + b.angular}; }
  friend Screw operator*(f32 scale, Screw a) { return {scale * a.linear, scale * a.angular}; }
};

/// What a body bears in the world's next step. Snapshots store it.
struct SteadyLoad {
  Screw force;
  f32 tension = 0;  ///< The recent greatest force of the solids, if the body is held by a joint or a tie.
  u32 serial = 0;   ///< The body's.
};

/// What a contact needs of a body.
struct BodyMotion {
  Screw shift;     ///< Since the round's start.
  Screw velocity;  ///< In this substep, were it not for the contacts.
  Screw deviation;
  Screw deviation_rate;  ///< Likewise.
};

struct ImpulseSum {
  std::array<FixedPointSum<40>, 6> parts;

  void add(Screw impulse) {
    for (u32 k = 0; k < 3; ++k) {
      parts[k].add(impulse.linear[k]);
      parts[k + 3].add(impulse.angular[k]);
    }
  }

  /// Returns the sum and clears it. A solid that is not finite does nothing to a body, so the error names the solid.
  Screw take() {
    Screw impulse;
    for (u32 k = 0; k < 3; ++k) {
      impulse.linear[k] = parts[k].value();
      impulse.angular[k] = parts[k + 3].value();
    }
    parts = {};
    return all(isfinite(impulse.linear) & isfinite(impulse.angular)) ? impulse : Screw();
  }
};

/// What is done to one body in a substep.
struct BodyPush {
  ImpulseSum from_solids;
  ImpulseSum from_ties;
  std::array<Atomic<u32>, 2> contacts;  ///< The number that may push in an even substep, and in an odd one.
  Atomic<u32> is_tugged;                ///< Whether a tie has.
};

/// A point at which a body touches something that will not give way, or soon may.
struct alignas(16) Support {
  packed_vec3f arm;
  f32 gap = 0;
  packed_vec3f normal;  ///< Toward the body.
  f32 friction = 0;
  vec3f force;    ///< What it did to the body in the world's step.
  vec3f slip;     ///< The body's velocity along it after that step.
  vec3f impulse;  ///< δλ times the last substep.
};

inline constexpr u32 most_supports = 12;

struct Follower {
  vec3f start_center;
  rigid::Quat start_rotation;
  Screw mean_velocity;    ///< On the world's path,
  Screw velocity_change;  ///< along which it changes evenly.
  Screw guess;
  Screw deviation;
  Screw deviation_rate;
  Screw impulse;  ///< From the solids, so far.
  rigid::BodyFreedom freedom;
  f32 inverse_mass = 0;
  u32 supports = 0;
  bool32 is_loaded;  ///< Whether it has a guess, or has been touched.
  bool32 is_tied;
  bool32 is_moving;  ///< Whether it is kinematic or dynamic.

  Screw response(Screw push) const {
    return {freedom.velocity_from(push.linear, push.angular), freedom.spin_from(push.linear, push.angular)};
  }
  Screw response(vec3f push, vec3f arm) const { return response({push, cross(arm, push)}); }

  /// Returns the change of speed along a direction at the end of `arm` that a unit impulse there makes. It is 0 only
  /// for a body that is not dynamic.
  f32 mobility(vec3f arm, vec3f direction) const {
    return max(dot(direction, response(direction, arm).at(arm)), 1e-4F * inverse_mass);
  }

  /// Returns a bound on that for all directions.
  f32 most_mobility(vec3f arm) const {
    const f32 trace = mobility(arm, {1, 0, 0}) + mobility(arm, {0, 1, 0}) + mobility(arm, {0, 0, 1});
    return freedom.is_anchored ? trace : trace - 2 * inverse_mass;
  }

  /// Returns that for the part of its mass which its contacts with solids share.
  f32 contact_mobility(vec3f arm) const { return (is_tied ? 2.0F : 1.0F) * most_mobility(arm); }

  /// Returns its velocity in the substep that begins `elapsed` seconds into the step.
  Screw velocity(const Clock& clock, f32 elapsed) const {
    return mean_velocity + ((elapsed + 0.5F * clock.substep) / clock.step - 0.5F) * velocity_change + deviation_rate;
  }
  BodyMotion motion(const Clock& clock, f32 elapsed, Screw shift) const {
    const Screw change = -clock.substep * response(guess);
    return {shift, velocity(clock, elapsed) + change, deviation, deviation_rate + change};
  }
};

struct SubstepTime {
  f32 in_step = 0;   ///< At the substep's start.
  f32 in_round = 0;  ///< At its end.
  u32 parity = 0;    ///< Of its number in the round.
};

struct Followers {
  MutStorage<Follower> followers;
  MutStorage<BodyMotion> motions;
  MutStorage<BodyPush> pushes;
  MutStorage<Support> supports;

  void advance(u32 i, const Clock& clock, SubstepTime time) const {
    if (i >= followers.size() || !followers[i].is_moving) return;
    Follower& follower = followers[i];
    if (pushes[i].contacts[time.parity].load() != 0) {
      pushes[i].contacts[time.parity].store(0);
      const Screw impulse = pushes[i].from_solids.take();
      follower.impulse = follower.impulse + impulse;
      follower.deviation_rate = follower.deviation_rate + follower.response(impulse);
      follower.is_loaded = true;
    }
    if (pushes[i].is_tugged.load() != 0) {
      pushes[i].is_tugged.store(0);
      follower.deviation_rate = follower.deviation_rate + follower.response(pushes[i].from_ties.take());
      follower.is_loaded = true;
    }
    if (follower.is_loaded) {
      follower.deviation_rate = follower.deviation_rate + -clock.substep * follower.response(follower.guess);
      if (follower.supports > 0) solve_supports(i, clock.substep);
      follower.deviation = follower.deviation + clock.substep * follower.deviation_rate;
    }
    motions[i] = follower.motion(clock, time.in_step + clock.substep,
                                 motions[i].shift + clock.substep * follower.velocity(clock, time.in_step));
  }

 private:
  /// Projected Gauss-Seidel with a warm start. The limits hold for the whole force, of which the world's is a part.
  void solve_supports(u32 i, f32 seconds) const {
    constexpr u32 iterations = 3;
    const Follower follower = followers[i];
    const u32 first = most_supports * i;
    Screw rate = follower.deviation_rate;
    for (u32 k = first; k < first + follower.supports; ++k)
      rate = rate + follower.response(supports[k].impulse, supports[k].arm);
    for (u32 visit = 0; visit < iterations * follower.supports; ++visit) {
      const Support support = supports[first + visit % follower.supports];
      const vec3f arm = support.arm;
      const vec3f normal = support.normal;
      const vec3f whole = support.impulse + seconds * support.force;
      const f32 room = max(support.gap + dot(normal, follower.deviation.at(arm)), 0.0F);
      const f32 pressed = dot(whole, normal);
      const f32 pressing =
          max(pressed - (dot(normal, rate.at(arm)) + room / seconds) / follower.mobility(arm, normal), 0.0F);
      rate = rate + follower.response((pressing - pressed) * normal, arm);

      const vec3f rubbed = whole - pressed * normal;
      const vec3f velocity = rate.at(arm) + support.slip;
      vec3f rubbing = rubbed - (velocity - dot(velocity, normal) * normal) / follower.most_mobility(arm);
      rubbing *= min(support.friction * pressing / max(length(rubbing), 1e-20F), 1.0F);
      rate = rate + follower.response(rubbing - rubbed, arm);
      supports[first + visit % follower.supports].impulse = pressing * normal + rubbing - seconds * support.force;
    }
    followers[i].deviation_rate = rate;
  }
};

}  // namespace weft::deformable::solid
