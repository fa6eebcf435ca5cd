// Particles push the bodies that they have hit. Each has bounced as if its body could not be moved, with the impulse j.
// With the particles' masses m and the body's inverse effective mass w at each hit, both sides take the share
//
//   k = 1 / (1 + Σ m w)
//
// of each j. For one particle that is the exact impact of two bodies. For many it keeps the momentum, and it adds no
// energy however heavy they are together (Tonge, Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel
// Rigid Body Simulation", 2012).
#pragma once

#include "effects/body_push.hpp"
#include "effects/library/flight.hpp"

namespace weft::effects {

struct PushKeysLayout {
  Uniform<u32> bodies;
  Storage<Flight> flights;
  Storage<ParticlePush> pushes;
  MutStorage<u32> keys;  ///< Each push's body, or the number of bodies if it has none.
  MutStorage<u32> count;
};

inline void write_push_key(PushKeysLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.flights.size()) return;
  if (i == 0) res.count[0] = pushes_each * res.flights.size();
  for (u32 slot = i * pushes_each; slot < (i + 1) * pushes_each; ++slot)
    res.keys[slot] = min(res.pushes[slot].push.body, *res.bodies);
}

struct PushBodiesLayout {
  Storage<BodyPush> totals;
  MutStorage<rigid::Body> bodies;
  MutStorage<BodyShares> shares;
};

inline void push_body(PushBodiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.totals.size() || res.totals[i].body == rigid::none) return;
  const BodyPush total = res.totals[i];
  const f32 share = 1 / (1 + total.load);
  rigid::Body& body = res.bodies[total.body];
  body.velocity += share * body.inverse_mass * total.impulse;
  body.angular_velocity += share * body.spin_from(total.angular_impulse);
  BodyShares& shares = res.shares[total.body];
  shares.taken = share;
  if (shares.mass > 0) shares.mean_change = -total.impulse / shares.mass;
}

struct GiveWayLayout {
  Storage<ParticlePush> pushes;
  Storage<BodyShares> shares;
  MutStorage<Flight> flights;
};

inline void follow_giving_body(GiveWayLayout res, Invocation ctx) {
  // Pushes that cancel on a light body would go on for long. So those of its load move this far toward their mean.
  constexpr f32 evening = 0.25F;
  const u32 i = ctx.global_id.x;
  if (i >= res.flights.size()) return;
  for (u32 slot = i * pushes_each; slot < (i + 1) * pushes_each; ++slot) {
    const ParticlePush& each = res.pushes[slot];
    if (each.push.body == rigid::none || each.mass == 0) continue;
    const BodyShares& shares = res.shares[each.push.body];
    const vec3f change = each.push.change + evening * shares.carried * each.held(shares.mean_change - each.push.change);
    res.flights[i].to_velocity -= res.flights[i].time_scale * (1 - shares.taken) * change;
  }
}

inline constexpr Operator<add_pushes> push_sum;
inline constexpr Compute<write_push_key, 64> write_push_keys;
inline constexpr Compute<push_body, 64> push_bodies;
inline constexpr Compute<follow_giving_body, 64> follow_giving_bodies;

}  // namespace weft::effects
