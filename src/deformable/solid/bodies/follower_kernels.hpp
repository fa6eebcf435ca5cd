// Makes the followers of follower.hpp from the world's step, and hands their deviations and loads back to it.
#pragma once

#include <weft/rigid/field_load.hpp>

#include "deformable/solid/bodies/follower.hpp"
#include "deformable/solid/bodies/support_kernels.hpp"

namespace weft::deformable::solid {

struct SteadyLoadsLayout {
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
  const vec3f inverse_inertia = res.bodies[i].inverse_inertia;
  load.force.value += steady.force.linear;
  load.torque.value += steady.force.angular;
  load.added_mass += steady.added_mass;
  load.added_inertia += steady.added_mass * res.bodies[i].inverse_mass / max(inverse_inertia, 1e-15F);
}

struct BeginFollowersLayout {
  Uniform<Clock> clock;
  Storage<rigid::Body> starts;
  Storage<rigid::Body> bodies;
  Storage<SteadyLoad> steady;
  Storage<BodyHold> holds;
  Storage<rigid::BodyFreedom> freedoms;
  Storage<rigid::Contact> contacts;
  Storage<rigid::ContactPoints> points;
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

/// Lists the points of one of a body's contacts after the `count` that it has, and returns the new count.
inline u32 list_supports(BeginFollowersLayout res, u32 i, u32 index, u32 count) {
  const rigid::Contact& contact = res.contacts[index];
  const rigid::Body& body = res.bodies[i];
  const bool is_second = contact.body_b == i;
  const rigid::Body& other = res.bodies[is_second ? contact.body_a : contact.body_b];
  const f32 sign = is_second ? 1.0F : -1.0F;
  const vec3f normal = sign * vec3f(contact.normal);
  // The points have the impulses of the last substep, and the contact has that of the whole step.
  f32 last = 0;
  for (u32 k = 0; k < contact.point_count; ++k) last += res.points[index][k].normal_impulse;
  const f32 force = body.is_asleep ? last / max(body.substep, 1e-9F) : contact.impulse / res.clock->step;
  const vec3f travel = body.center_of_mass() - res.starts[i].center_of_mass();
  for (u32 k = 0; k < contact.point_count && count < most_supports; ++k) {
    const rigid::ContactPoint& point = res.points[index][k];
    const vec3f arm = vec3f(point.arm) + (is_second ? vec3f(contact.arm_offset) : vec3f());
    const vec3f place = body.center_of_mass() + arm;
    const vec3f share = last > 0 ? (point.normal_impulse * normal + sign * vec3f(point.friction_impulse)) / last
                                 : normal / static_cast<f32>(contact.point_count);
    res.supports[most_supports * i + count++] = {
        .arm = arm,
        .gap = point.normal_impulse > 0 ? 0 : clamp(point.gap + dot(normal, travel), 0.0F, 1e3F),
        .normal = normal,
        .friction = contact.friction,
        .force = force * share,
        .slip = body.velocity_at(place) - other.velocity_at(place),
        .impulse = {}};
  }
  return count;
}

inline void begin_follower(BeginFollowersLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  const rigid::Body& start = res.starts[i];
  const rigid::Body& body = res.bodies[i];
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
    follower.own_share = 1 / (1 + body.inverse_mass * steady.added_mass);
    follower.inverse_mass = follower.own_share * body.inverse_mass;
    follower.is_loaded = steady.force.linear != vec3f() || steady.force.angular != vec3f();
    for (const Atomic<u32>& place : res.holds[i].ranks) {
      const u32 index = place.load() & ~BodyHold::loaded_bit;
      if (index != 0) follower.supports = list_supports(res, i, index - 1, follower.supports);
    }
  }
  res.followers[i] = follower;
}

struct PlaceFollowersLayout {
  Uniform<Clock> clock;
  Uniform<f32> elapsed;
  Storage<rigid::Body> bodies;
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
    motion.velocity = follower.free_velocity(*res.clock, elapsed);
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

/// A follower does not know of joints to other dynamic bodies, nor of bodies that only lean on it. Under a load that is
/// far beyond its weight it would stray deep through them within a step. So it gets a share of the mass that the load
/// stands for, up to `heaviest` in all, and has that in the world's step too. It changes its inertia and not its
/// weight.
inline f32 next_added_mass(const Follower& follower, f32 mass, f32 heaviest, f32 seconds) {
  constexpr f32 most_acceleration = 40;
  constexpr f32 most_stray = 0.015F;
  constexpr f32 settling_seconds = 0.1F;
  const f32 force = length(follower.impulse.linear) / seconds;
  const f32 wanted = min(force * max(1 / most_acceleration, seconds * seconds / most_stray), heaviest) - mass;
  const f32 present = mass / follower.own_share - mass;
  return heaviest > 0 ? max(mix(max(wanted, 0.0F), present, exp(-seconds / settling_seconds)), 0.0F) : 0;
}

/// Returns the guess at the next step's load. `body` is as the world's step left it.
inline Screw next_guess(const Follower& follower, const rigid::Body& body, bool is_held, bool is_supported,
                        const Clock& clock) {
  // The world takes back the last deviation, and the solids feel that as a force. To expect it again would add up the
  // deviations, which sets a light body swinging. A tenth of it is kept, so that they still end at 0.
  constexpr f32 forgotten = 0.9F;
  const Screw load = 1 / clock.step * follower.impulse;
  const vec3f weight = body.gravity_scale / body.inverse_mass * clock.gravity;
  if (is_held) {
    const Screw end = follower.mean_velocity + 0.5F * follower.velocity_change;
    const rigid::Quat axes = body.rotation * body.principal_axes;
    const vec3f inertia =
        select(vec3f(), 1 / max(body.inverse_inertia, 1e-20F), greater_than(body.inverse_inertia, vec3f()));
    const Screw taken_back{(end.linear - body.velocity) / body.inverse_mass,
                           axes * (inertia * (inverse(axes) * (end.angular - body.angular_velocity)))};
    return load + forgotten / (follower.own_share * clock.step) * taken_back;
  }
  if (follower.freedom.is_anchored) return load;
  // An impact will not come again in the next step, so the guess grows by degrees.
  if (is_supported)
    return min(2 * (length(follower.guess.linear) + length(weight)) / max(length(load.linear), 1e-20F), 1.0F) * load;
  // A free body needs no guess. One that cancels its weight lets it sleep.
  return {-saturate(-dot(load.linear, weight) / max(dot(weight, weight), 1e-30F)) * weight, {}};
}

inline void end_follower(EndFollowersLayout res, Invocation ctx) {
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
  const f32 heaviest = follower.freedom.is_linked ? 1e30F : std::bit_cast<f32>(res.holds[i].heaviest.load());
  const bool is_supported = (res.holds[i].ranks[0].load() & BodyHold::loaded_bit) != 0;
  res.steady[i] = {next_guess(follower, body, heaviest > 0, is_supported, *res.clock),
                   next_added_mass(follower, 1 / body.inverse_mass, heaviest, res.clock->step), body.serial};

  const vec3f center = body.center_of_mass() + follower.deviation.linear;
  body.rotation = rigid::unit_quat((rigid::rotation_by(follower.deviation.angular) * body.rotation).xyzw());
  body.position = center - body.rotation * body.local_center;
  body.velocity += follower.deviation_rate.linear;
  body.angular_velocity += follower.deviation_rate.angular;
}

inline constexpr Compute<add_steady_load, 64> add_steady_loads;
inline constexpr Compute<begin_follower, 64> begin_followers;
inline constexpr Compute<place_follower, 64> place_followers;
inline constexpr Compute<end_follower, 64> end_followers;

}  // namespace weft::deformable::solid
