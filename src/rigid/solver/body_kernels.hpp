// The passes over bodies. A substep is semi-implicit Euler: `accelerate`, the constraints, and then `move`.
#pragma once

#include "rigid/solver/mover.hpp"

namespace weft::rigid {

struct BodyPass {
  Uniform<StepParams> step;
  Storage<Body> bodies;
  MutStorage<Mover> movers;
  MutStorage<Stance> stances;
};

struct LoadLayout {
  BodyPass pass;
  MutStorage<Marks> marks;
};

inline void load_body(LoadLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.pass.bodies.size()) return;
  const Body body = res.pass.bodies[i];
  const bool is_pushed = res.marks[i].has(Marks::awake);
  Mover mover;
  if (is_pushed || body.motion == Motion::kinematic) mover.velocity = {body.velocity, body.angular_velocity};
  mover.coasting = mover.velocity;
  if (is_pushed) {
    const vec3f x = body.spin_from({1, 0, 0});
    const vec3f y = body.spin_from({0, 1, 0});
    mover.mobility = {{x.x, y.y, body.spin_from({0, 0, 1}).z}, body.inverse_mass, {y.z, x.z, x.y}, true};
  }
  res.pass.movers[i] = mover;
  res.pass.stances[i] = {body.rotation, body.center_of_mass()};
}

/// What Euler's equations do to a spin in the principal axes over a time h. The implicit midpoint rule keeps both the
/// energy and the size of the angular momentum; two rounds of Newton's method solve it.
inline vec3f precession(vec3f spin, vec3f inertia, f32 h) {
  const vec3f c = 0.5F * h * (inertia.yzx() - inertia.zxy()) / inertia;
  vec3f half;
  for (u32 round = 0; round < 2; ++round) {
    const vec3f m = spin + half;
    const vec3f rest = c * m.yzx() * m.zxy() - half;
    const vec3f x(1, -c.y * m.z, -c.z * m.y);
    const vec3f y(-c.x * m.z, 1, -c.z * m.x);
    const vec3f z(-c.x * m.y, -c.y * m.x, 1);
    const f32 volume = dot(x, cross(y, z));
    if (volume > 0.1F) half += vec3f(dot(rest, cross(y, z)), dot(x, cross(rest, z)), dot(x, cross(y, rest))) / volume;
  }
  // Neither what is left unsolved nor rounding may add energy, so a tumbling body loses about 3·10⁻⁸ of it a substep.
  const f32 gain = 4 * dot(inertia * half, spin + half) / dot(inertia * spin, spin);
  const f32 excess = gain > 1e-3F ? 1 - inverse_sqrt(1 + gain) : 0.5F * max(gain, 0.0F);
  return dot(half, half) > 1e-14F * dot(spin, spin) ? 2 * half - (excess + 1.5e-8F) * (spin + 2 * half) : vec3f();
}

struct AccelerateLayout {
  BodyPass pass;
  Uniform<bool32> is_first;  ///< The warm start is in the velocity already.
};

inline void accelerate_body(AccelerateLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.pass.bodies.size() || !res.pass.movers[i].mobility.is_pushed) return;
  const Body& body = res.pass.bodies[i];
  Mover& mover = res.pass.movers[i];
  const f32 h = res.pass.step->substep;
  const Velocity warm = mover.velocity - mover.coasting;
  if (*res.is_first) res.pass.stances[i].is_held = warm.linear != vec3f() || warm.angular != vec3f();

  Velocity next = *res.is_first ? mover.coasting : mover.velocity;
  const vec3f moments = body.inverse_inertia;
  if (moments != vec3f(moments.x) && dot(next.angular, next.angular) > 1e-12F && all(greater_than(moments, vec3f()))) {
    const Quat axes = res.pass.stances[i].rotation * body.principal_axes;
    next.angular += axes * precession(inverse(axes) * next.angular, 1 / moments, h);
  }
  if (body.inverse_mass > 0)
    next.linear += h * (body.gravity_scale * res.pass.step->gravity + body.inverse_mass * body.force);
  next.angular += h * mover.mobility.spin_from(body.torque);
  if (body.linear_damping > 0) next.linear *= exp(-h * body.linear_damping);
  if (body.angular_damping > 0) next.angular *= exp(-h * body.angular_damping);
  mover.coasting = next;
  mover.velocity = next + warm;
}

inline void move_body(BodyPass res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.movers.size()) return;
  const Velocity velocity = res.movers[i].velocity;
  const Velocity way{res.step->substep * velocity.linear, res.step->substep * velocity.angular};
  res.movers[i].moved = res.movers[i].moved + way;
  if (way.angular != vec3f())
    res.stances[i].rotation = unit_quat((rotation_by(way.angular) * res.stances[i].rotation).xyzw());
}

struct GatherLayout {
  Uniform<bool32> is_of_joints;
  MutStorage<BodySums> sums;
  MutStorage<Mover> movers;
};

/// Gives each body what a split batch has added up for it.
inline void gather_changes(GatherLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.movers.size() || res.sums[i].is_used.load() == 0) return;
  BodySums& sums = res.sums[i];
  Velocity change;
  sums.is_used.store(0);
  for (u32 a = 0; a < 3; ++a) {
    change.linear[a] = sums.linear[a].value();
    change.angular[a] = sums.angular[a].value();
    sums.linear[a].clear();
    sums.angular[a].clear();
  }
  res.movers[i].velocity = res.movers[i].velocity + change;
  if (*res.is_of_joints) res.movers[i].coasting = res.movers[i].coasting + change;
}

struct StoreLayout {
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<Mover> movers;
  Storage<Stance> stances;
  MutStorage<Marks> marks;
  MutStorage<Body> bodies;
};

inline void store_body(StoreLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || res.counts[0].is_running == 0 || res.bodies[i].motion == Motion::absent) return;
  Body& body = res.bodies[i];
  const Mover& mover = res.movers[i];
  const Stance stance = res.stances[i];
  if (mover.mobility.is_pushed || body.motion == Motion::kinematic) {
    body.position += mover.moved.linear + (body.rotation * body.local_center - stance.rotation * body.local_center);
    body.rotation = stance.rotation;
  }
  body.velocity = mover.velocity.linear;
  body.angular_velocity = mover.velocity.angular;
  body.force = {};
  body.torque = {};

  // A body that is being pushed out of another moves with no velocity.
  const f32 speed = max(surface_speed(body.velocity, body.angular_velocity, body.reach),
                        surface_speed(mover.moved.linear, mover.moved.angular, body.reach) / res.step->seconds);
  const bool is_stirred = speed > (stance.is_held ? resting_speed : floating_speed) || body.is_asleep ||
                          !body.can_sleep || res.step->wakes_all || res.marks[i].has(Marks::disturbed);
  body.still_time = mover.mobility.is_pushed && is_stirred ? 0 : min(body.still_time + res.step->seconds, 1e3F);
  body.is_asleep = body.motion == Motion::dynamic && !mover.mobility.is_pushed;
}

inline constexpr Compute<load_body, 64> load_bodies;
inline constexpr Compute<accelerate_body, 64> accelerate_bodies;
inline constexpr Compute<move_body, 64> move_bodies;
inline constexpr Compute<gather_changes, 64> gather_split_changes;
inline constexpr Compute<store_body, 64> store_bodies;

}  // namespace weft::rigid
