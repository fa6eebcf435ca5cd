// Contacts are found along the velocities that a step starts with. A body that is struck within the step goes
// elsewhere, so this last guard keeps the centre of each of its colliders from passing through anything static.
#pragma once

#include "rigid/collision/space.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/solver/mover.hpp"

namespace weft::rigid {

struct GuardLayout {
  Space space;
  Exclusions exclusions;
  Storage<Body> bodies;
  Storage<Part> parts;
  MutStorage<Mover> movers;
  MutStorage<Stance> stances;
};

inline void guard_body(GuardLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.movers[i].mobility.is_pushed) return;
  const Body& body = res.bodies[i];
  const Quat rotation = res.stances[i].rotation;
  f32 share = 1;
  for (u32 next = body.first_collider; next != none; next = res.parts[next].next) {
    const Part& part = res.parts[next];
    const vec3f arm = part.pose.position - body.local_center;
    const vec3f path = res.movers[i].moved.linear + (rotation * arm - body.rotation * arm);
    const f32 depth = 0.5F * part.geometry.inner_radius;
    if ((part.flags & Part::senses) != 0 || length(path) <= depth) continue;
    const RayHit hit = res.space.cast(res.space.roots->fixed, res.space.proxies[next].position, path, [&](u32 other) {
      const Proxy& proxy = res.space.proxies[other];
      return !proxy.has(Proxy::senses) && part.filter.meets(proxy.filter) && !res.exclusions.has(i, proxy.body);
    });
    if (hit.is_hit()) share = min(share, max(hit.t - depth / max(-dot(hit.normal, path), 1e-9F), 0.0F));
  }
  if (share == 1) return;
  res.movers[i].moved.linear *= share;
  res.movers[i].moved.angular *= share;
  res.stances[i].rotation = unit_quat((rotation_by(res.movers[i].moved.angular) * body.rotation).xyzw());
}

inline constexpr Compute<guard_body, 64> guard_bodies;

}  // namespace weft::rigid
