// Places each collider in the world for one step of length t. Its displacement is t v, and its margin bounds all its
// other motion:
//
//   margin = skin + min(θ, 2) r + t² |a| + d
//
// Here θ is the angle by which its body may turn, r is its swing radius, a is its acceleration, and d is how
// far a joint's drives may take it. No rotation moves a point by more than 2 r.
#pragma once

#include "rigid/collision/collider_sweep.hpp"
#include "rigid/forced_sleep.hpp"
#include "rigid/step_data.hpp"

namespace weft::rigid {

struct ProxyLayout {
  Uniform<StepParams> step;
  Storage<ColliderData> colliders;
  Storage<Body> bodies;
  Storage<f32> drive_travels;  ///< It is empty in a world with no drives.
  MutStorage<Proxy> proxies;
};

inline void update_proxy(ProxyLayout res, Invocation ctx) {
  // Two skins make 1.5 cm, near Box2D's speculative distance of 2 cm. That keeps a resting contact through small jolts.
  // A small collider has a tenth of its radius instead, so that it does not pair with all its neighbours. A huge one
  // has 0.5% of its thickness, to stay well above the rounding of its position.
  constexpr f32 max_skin = 0.0075F;
  const u32 i = ctx.global_id.x;
  if (i >= res.colliders.size() || res.colliders[i].body == none) return;
  const ColliderData collider = res.colliders[i];
  const Body body = res.bodies[collider.body];
  const bool is_dynamic = body.motion == Motion::dynamic;
  const f32 seconds = res.step->seconds;

  const Pose pose = body.pose() * collider.pose;
  const vec3f acceleration =
      is_dynamic ? body.gravity_scale * res.step->gravity + body.inverse_mass * body.force : vec3f();
  const f32 angle = seconds * length(body.angular_velocity + seconds * body.spin_from(body.torque));
  const f32 swing =
      min(angle, 2.0F) * swing_radius(collider.geometry, distance(collider.pose.position, body.local_center));
  const f32 skin = max(min(max_skin, 0.1F * collider.geometry.outer_radius()),
                       is_dynamic ? 0.005F * collider.geometry.inner_radius : 0.0F);
  const f32 driven = collider.body < res.drive_travels.size() ? res.drive_travels[collider.body] : 0.0F;
  const bool may_bounce =
      collider.surface.restitution > 0 || (collider.geometry.has_triangles() && res.step->has_restitution);
  const bool at_rest = (body.is_asleep || !is_dynamic) && !is_active(body) && !was_put_to_sleep(body);
  res.proxies[i] = {
      .position = pose.position,
      .margin = skin + swing + seconds * seconds * length(acceleration) + driven,
      .rotation = pose.rotation,
      .displacement = seconds * body.velocity,
      .skin = skin,
      .geometry = collider.geometry,
      .filter = collider.filter,
      .body = collider.body,
      .flags = (collider.flags & (ColliderData::sensor | ColliderData::reports_contacts | ColliderData::one_sided)) |
               (is_dynamic ? Proxy::dynamic : 0U) | (body.motion == Motion::fixed ? Proxy::fixed : 0U) |
               (at_rest ? Proxy::at_rest : 0U) | (may_bounce ? Proxy::bouncy : 0U)};
}

inline constexpr Compute<update_proxy, 64> update_proxies;

}  // namespace weft::rigid
