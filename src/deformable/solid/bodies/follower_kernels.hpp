// Makes the followers of follower.hpp from the world's step, and hands their deviations and loads back to it.
#pragma once

#include <weft/rigid/field_load.hpp>

#include "deformable/solid/bodies/follower.hpp"
#include "deformable/solid/bodies/support_kernels.hpp"

namespace weft::deformable::solid {

/// A very light body under a great tension T would swing faster than a step of length h can follow. So it has at least
/// the mass T h² / r and the inertia T h² r, for its size r, in the world's step too (Andrews, Teichmann and Kry,
/// "Geometric Stiffness for Real-time Constrained Multibody Dynamics", 2017). This returns what it gains in those, with
/// the mass in w. Its weight stays as it is.
inline vec4f added_inertia(const rigid::Body& body, f32 tension, f32 seconds) {
  constexpr f32 least_size = 0.1F;
  const vec4f least = tension * seconds * seconds * vec4f(vec3f(body.reach), 1 / max(body.reach, least_size));
  return max(least - 1 / max(vec4f(body.inverse_inertia, body.inverse_mass), 1e-30F), 0.0F);
}

struct SteadyLoadsLayout {
  Uniform<f32> seconds;
  Uniform<u32> releases;  ///< Whether the last solid has gone, so that what lay on it must wake.
  Storage<rigid::Body> bodies;
  Storage<SteadyLoad> steady;
  MutStorage<rigid::FieldLoad> loads;
};

inline void add_steady_load(SteadyLoadsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.loads.size() || i >= res.steady.size() || res.steady[i].serial != res.bodies[i].serial) return;
  const SteadyLoad steady = res.steady[i];
  rigid::FieldLoad& load = res.loads[i];
  if (*res.releases != 0) {
    if (steady.force.linear != vec3f()) load.has_changed = true;
    return;
  }
  load.force.value += steady.force.linear;
  load.torque.value += steady.force.angular;
  const vec4f added = added_inertia(res.bodies[i], steady.tension, *res.seconds);
  load.added_inertia += added.xyz();
  load.added_mass += added.w;
}

struct LadenBodiesLayout {
  Uniform<f32> seconds;
  Storage<rigid::Body> bodies;
  Storage<SteadyLoad> steady;
  MutStorage<rigid::Body> laden;  ///< The bodies with the inertia that they had in the world's step.
};

inline void lade_body(LadenBodiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  rigid::Body body = res.bodies[i];
  const vec4f added =
      added_inertia(body, res.steady[i].serial == body.serial ? res.steady[i].tension : 0, *res.seconds);
  body.inverse_inertia /= 1 + body.inverse_inertia * added.xyz();
  body.inverse_mass /= 1 + body.inverse_mass * added.w;
  res.laden[i] = body;
}

struct BeginFollowersLayout {
  Uniform<Clock> clock;
  WorldContacts world;
  Storage<SteadyLoad> steady;
  Storage<BodyHold> holds;
  Storage<rigid::BodyFreedom> freedoms;
  MutStorage<Follower> followers;
  MutStorage<Support> supports;
};

/// Returns the steady spin that takes a body from one rotation to the other. The rotations do not tell how often it has
/// turned between them, so they are trusted only well below π.
inline vec3f mean_spin(const rigid::Body& start, const rigid::Body& end, f32 seconds) {
  if (seconds * max(length(start.angular_velocity), length(end.angular_velocity)) > 2)
    return 0.5F * (start.angular_velocity + end.angular_velocity);
  const rigid::Quat turn = end.rotation * inverse(start.rotation);
  const f32 angle = 2 * atan2(length(turn.xyz()), abs(turn.w));
  return (turn.w < 0 ? -angle : angle) / seconds * rigid::normalize_or(turn.xyz(), {});
}

/// Returns the change of velocity along a path, or 0 if the mean shows that it was far from even.
inline vec3f even_change(vec3f start, vec3f mean, vec3f end) {
  return distance(mean, 0.5F * (start + end)) < 0.2F * distance(start, end) ? end - start : vec3f();
}

inline void begin_follower(BeginFollowersLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.followers.size()) return;
  const rigid::Body& start = res.world.starts[i];
  const rigid::Body& body = res.world.bodies[i];
  Follower follower;
  if (body.motion == rigid::Motion::kinematic || body.motion == rigid::Motion::dynamic) {
    const vec3f velocity = (body.center_of_mass() - start.center_of_mass()) / res.clock->step;
    const vec3f spin = mean_spin(start, body, res.clock->step);
    follower.start_center = start.center_of_mass();
    follower.start_rotation = start.rotation;
    follower.mean_velocity = {velocity, spin};
    follower.velocity_change = {even_change(start.velocity, velocity, body.velocity),
                                even_change(start.angular_velocity, spin, body.angular_velocity)};
    follower.is_moving = true;
  }
  if (body.motion == rigid::Motion::dynamic && body.inverse_mass > 0) {
    const SteadyLoad steady = res.steady[i].serial == body.serial ? res.steady[i] : SteadyLoad();
    follower.guess = steady.force;
    follower.freedom = res.freedoms[i];
    follower.inverse_mass = body.inverse_mass;
    follower.is_loaded = steady.force.linear != vec3f() || steady.force.angular != vec3f();
    for (const Atomic<u32>& place : res.holds[i].ranks) {
      const u32 index = place.load() & ~BodyHold::loaded_bit;
      const u32 points =
          index != 0 ? min(res.world.contacts[index - 1].point_count, most_supports - follower.supports) : 0;
      for (u32 k = 0; k < points; ++k)
        res.supports[most_supports * i + follower.supports++] = res.world.point_of(i, index - 1, k, res.clock->step);
    }
  }
  res.followers[i] = follower;
}

struct PlaceFollowersLayout {
  Uniform<Clock> clock;
  Uniform<f32> elapsed;
  Storage<rigid::Body> bodies;
  Storage<u32> tie_counts;
  MutStorage<Follower> followers;
  MutStorage<BodyMotion> motions;
  MutStorage<BodyPush> pushes;
  MutStorage<rigid::Body> placed;  ///< The bodies as they are at the round's start.
};

inline void place_follower(PlaceFollowersLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  rigid::Body body = res.bodies[i];
  Follower& follower = res.followers[i];
  BodyMotion motion;
  if (follower.is_moving) {
    const f32 elapsed = *res.elapsed;
    follower.is_tied = res.tie_counts[i] != 0;
    const Screw path =
        elapsed * (follower.mean_velocity + 0.5F * (elapsed / res.clock->step - 1) * follower.velocity_change);
    body.rotation =
        rigid::rotation_by(follower.deviation.angular) * rigid::rotation_by(path.angular) * follower.start_rotation;
    body.position =
        follower.start_center + (path.linear + follower.deviation.linear) - body.rotation * body.local_center;
    if (follower.inverse_mass > 0 && !follower.freedom.is_anchored)
      follower.freedom.angular = rigid::BodyFreedom::of(body).angular;
    const Screw velocity = follower.velocity(*res.clock, elapsed);
    body.velocity = velocity.linear;
    body.angular_velocity = velocity.angular;
    motion = follower.motion(*res.clock, elapsed, {});
  }
  res.motions[i] = motion;
  res.pushes[i] = BodyPush();
  res.placed[i] = body;
}

struct EndFollowersLayout {
  Uniform<Clock> clock;
  Storage<Follower> followers;
  Storage<BodyHold> holds;
  MutStorage<rigid::Body> bodies;
  MutStorage<SteadyLoad> steady;
};

/// Returns whether a sleeping body's load has changed by enough to move it.
inline bool is_disturbed(const Follower& follower, const rigid::Body& body, const Clock& clock) {
  constexpr f32 least_acceleration = 0.05F;
  constexpr f32 least_share = 0.1F;
  const f32 speed = length(follower.deviation_rate.linear) + body.reach * length(follower.deviation_rate.angular);
  const f32 borne = length(clock.gravity) / body.inverse_mass + length(follower.guess.linear);
  return speed > least_acceleration * clock.step ||
         distance(follower.impulse.linear / clock.step, follower.guess.linear) > least_share * borne;
}

/// Returns the guess at the next step's load. `is_held` says whether a support or a tie holds the body.
inline Screw next_guess(const Follower& follower, const rigid::Body& body, bool is_held, const Clock& clock) {
  const Screw load = 1 / clock.step * follower.impulse;
  const vec3f weight = body.gravity_scale / body.inverse_mass * clock.gravity;
  if (follower.freedom.is_anchored) return load;
  if (is_held) {
    // An impact will not come again in the next step, so the guess grows by degrees.
    constexpr f32 least_acceleration = 10;
    const f32 most = 2 * (length(follower.guess.linear) + max(length(weight), least_acceleration / body.inverse_mass));
    return min(most / max(length(load.linear), 1e-20F), 1.0F) * load;
  }
  // A free body needs no guess. One that cancels its weight lets it sleep.
  return {-saturate(-dot(load.linear, weight) / max(dot(weight, weight), 1e-30F)) * weight, {}};
}

inline void end_follower(EndFollowersLayout res, Invocation ctx) {
  constexpr f32 tension_seconds = 1;
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  const Follower follower = res.followers[i];
  rigid::Body& body = res.bodies[i];
  if (!follower.is_loaded || follower.inverse_mass == 0) {
    res.steady[i] = SteadyLoad();
    return;
  }
  if (body.is_asleep) {
    if (!is_disturbed(follower, body, *res.clock)) return;
    body.wake();
  }
  const bool is_held = follower.is_tied || (res.holds[i].ranks[0].load() & BodyHold::loaded_bit) != 0;
  const f32 seconds = res.clock->step;
  const f32 earlier = res.steady[i].serial == body.serial ? res.steady[i].tension * exp(-seconds / tension_seconds) : 0;
  const f32 tension =
      follower.is_tied || follower.freedom.is_anchored ? max(length(follower.impulse.linear) / seconds, earlier) : 0;
  res.steady[i] = {next_guess(follower, body, is_held, *res.clock), tension, body.serial};

  const vec3f center = body.center_of_mass() + follower.deviation.linear;
  body.rotation = rigid::unit_quat((rigid::rotation_by(follower.deviation.angular) * body.rotation).xyzw());
  body.position = center - body.rotation * body.local_center;
  body.velocity += follower.deviation_rate.linear;
  body.angular_velocity += follower.deviation_rate.angular;
}

inline constexpr Compute<add_steady_load, 64> add_steady_loads;
inline constexpr Compute<lade_body, 64> lade_bodies;
inline constexpr Compute<begin_follower, 64> begin_followers;
inline constexpr Compute<place_follower, 64> place_followers;
inline constexpr Compute<end_follower, 64> end_followers;

}  // namespace weft::deformable::solid
