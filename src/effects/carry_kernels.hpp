// A body carries the particles that have pushed it through the world's next step.
//
// A push takes its body to be free. If the ground or a joint then stops a light body, heavy particles on it would never
// learn of that, and would seem to fall for ever. So in that step the body has the particles' mass and inertia too, and
// bears their weight. That predicts the next push: it is the change that would keep a particle on the body,
//
//   c = Δv − a h
//
// where Δv is the body's change of velocity at the hit in the step, and a is the particle's own acceleration. For a
// particle that slides, c is taken along the direction of its push. Only what
// a push has beyond c is then shared out as push_kernels.hpp describes. Under a steady load that is nothing.
#pragma once

#include <weft/rigid/field_load.hpp>

#include "effects/body_push.hpp"

namespace weft::effects {

struct CarryLayout {
  Storage<rigid::Body> bodies;
  Storage<Carried> carried;
  MutStorage<rigid::FieldLoad> loads;
};

inline void carry_load(CarryLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.loads.size() || i >= res.carried.size() || res.carried[i].serial != res.bodies[i].serial) return;
  const Carried& carried = res.carried[i];
  rigid::FieldLoad& load = res.loads[i];
  load.force.value += carried.load.force;
  load.torque.value += carried.load.torque;
  load.added_mass += carried.load.mass;
  load.added_inertia += carried.load.inertia;
  if (carried.last_mass != carried.load.mass) load.has_changed = true;
}

struct UnloadLayout {
  Storage<rigid::Body> bodies;
  MutStorage<Carried> carried;
};

/// It runs after the world's solver, and before any particle moves.
inline void unload_body(UnloadLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  const u32 serial = res.bodies[i].serial;
  const f32 mass = res.carried[i].serial == serial ? res.carried[i].load.mass : 0;
  res.carried[i] = {{}, mass, mass, serial};
}

struct ListLoadsLayout {
  Storage<u32> order;
  Storage<ParticlePush> pushes;
  Storage<rigid::Body> bodies;
  MutStorage<BodyLoad> loads;
};

inline void list_load(ListLoadsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.order.size()) return;
  const ParticlePush& each = res.pushes[res.order[i]];
  BodyLoad load;
  if (each.push.body != rigid::none) {
    const rigid::Body& body = res.bodies[each.push.body];
    const rigid::Quat to_axes = inverse(body.rotation * body.principal_axes);
    const vec3f arm = to_axes * each.arm;
    const vec3f lever = cross(arm, to_axes * each.direction);
    const vec3f inertia = each.direction == vec3f() ? dot(arm, arm) - arm * arm : lever * lever;
    const vec3f force = each.mass * each.held(each.acceleration);
    // The added mass is at the body's centre, so the whole weight would spin a body that falls with the particle.
    load = {force, each.pressing * cross(each.arm, force), each.mass * max(inertia, 0.0F), each.mass};
  }
  res.loads[i] = load;
}

struct LoadBodiesLayout {
  Storage<u32> keys;  ///< Each total's body, or a number past them all.
  Storage<BodyLoad> totals;
  MutStorage<Carried> carried;
  MutStorage<BodyShares> shares;
};

inline void load_body(LoadBodiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.keys.size() || res.keys[i] >= res.shares.size()) return;
  const BodyLoad total = res.totals[i];
  Carried& carried = res.carried[res.keys[i]];
  const f32 known = min(carried.unclaimed_mass, total.mass);
  res.shares[res.keys[i]] = {.mass = total.mass, .carried = total.mass > 0 ? known / total.mass : 0};
  carried.unclaimed_mass -= known;
  carried.load = add_loads(carried.load, total);
}

struct ListPushesLayout {
  Uniform<f32> seconds;
  Storage<u32> order;
  Storage<BodyShares> shares;
  Storage<rigid::Body> starts;
  Storage<rigid::Body> unpushed;
  MutStorage<ParticlePush> pushes;
  MutStorage<BodyPush> sorted;
};

inline void list_unforeseen_push(ListPushesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.order.size()) return;
  ParticlePush& each = res.pushes[res.order[i]];
  const u32 index = each.push.body;
  if (index != rigid::none && each.mass > 0 && res.shares[index].carried > 0) {
    const rigid::Body& start = res.starts[index];
    const rigid::Body& end = res.unpushed[index];
    const vec3f gain = end.velocity - start.velocity + cross(end.angular_velocity - start.angular_velocity, each.arm);
    const vec3f foreseen = res.shares[index].carried * each.held(gain - *res.seconds * each.acceleration);
    each.push.impulse += each.mass * foreseen;
    each.push.angular_impulse += each.mass * cross(each.arm, foreseen);
    each.push.change -= foreseen;
  }
  res.sorted[i] = each.push;
}

inline constexpr Operator<add_loads> load_sum;
inline constexpr Compute<carry_load, 64> carry_loads;
inline constexpr Compute<unload_body, 64> unload_bodies;
inline constexpr Compute<list_load, 64> list_loads;
inline constexpr Compute<load_body, 64> load_bodies;
inline constexpr Compute<list_unforeseen_push, 64> list_unforeseen_pushes;

}  // namespace weft::effects
