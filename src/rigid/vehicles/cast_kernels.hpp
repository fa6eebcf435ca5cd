// Finds the ground under each wheel, once in a step. Five rays run down from the wheel's diameter at full compression.
// The middle one gives a plane, on which the wheel's place is exact. The others stop where the rim does, so a wheel
// mounts a kerb before its centre is over it, and bridges a gap that is narrower than itself.
//
// A chassis joins the island of each dynamic body that it stands on. So the two take the same substeps, and sleep and
// wake together.
#pragma once

#include <weft/detail/rigid/combine.hpp>

#include "rigid/forced_sleep.hpp"
#include "rigid/solver/islands.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/vehicles/wheel_geometry.hpp"

namespace weft::rigid {

struct WheelCastLayout {
  Uniform<StepParams> step;
  BroadPhase broad_phase;
  Exclusions exclusions;
  Storage<Body> bodies;
  Storage<ColliderData> colliders;
  Storage<Vehicle> vehicles;
  Storage<VehicleControl> controls;
  Storage<Wheel> wheels;
  Islands islands;
  MutStorage<WheelCast> casts;
  MutStorage<Atomic<u32>> wheels_on_body;
};

/// A tyre's own value holds on ordinary ground. Ground that is more slippery than a default `Material` limits it.
inline f32 tyre_friction(f32 tyre, Surface ground) {
  constexpr f32 ordinary_friction = 0.6F;
  constexpr u32 either = 4;
  const u32 rule = ground.combine_modes & 255;
  if (rule != either) return combined(tyre, ground.friction, rule);
  return ground.friction < ordinary_friction ? min(tyre, ground.friction) : tyre;
}

struct WheelHit {
  LeafHit hit;
  f32 length = large_float;
};

/// Returns the ground that lets the wheel hang least, if that is less than `reach`.
inline WheelHit find_wheel_ground(const WheelCastLayout& res, u32 body, const Wheel& wheel, const WheelFrame& frame,
                                  f32 reach) {
  constexpr std::array offsets{0.0F, 0.45F, -0.45F, 0.8F, -0.8F};
  const Body& chassis = res.bodies[body];
  const Filter filter = chassis.first_collider != none ? res.colliders[chassis.first_collider].filter : Filter();
  const vec3f center = chassis.center_of_mass();
  const vec3f path = -(reach + 2 * wheel.radius) * frame.up;
  const BroadPhase::SlabTest slabs(center + frame.mount, path, wheel.radius * (0.01F + abs(frame.heading)));
  WheelHit best{.length = reach};
  const auto enters = [&](u32 /*node*/, Aabb box) { return slabs.entry(box) <= 1; };
  res.broad_phase.traverse(res.broad_phase.first_node(), enters, [&](BvhLeaf leaf) {
    const Proxy& other = res.broad_phase.proxies[leaf.collider];
    if (other.body == body || other.has(Proxy::sensor) || !filter.meets(other.filter) ||
        res.exclusions.has(body, other.body))
      return;
    WEFT_NO_UNROLL for (const f32 offset : offsets) {
      const vec3f origin = frame.mount + offset * wheel.radius * frame.heading;
      LeafHit hit;
      res.broad_phase.intersect_leaf(leaf, center + origin, path, hit, true);
      if (!hit.is_hit() || dot(hit.normal, frame.up) < least_wheel_cosine) continue;
      const f32 length = offset == 0 ? frame.length_to(origin + hit.fraction * path, hit.normal, wheel.radius)
                                     : -hit.fraction * dot(path, frame.up) - wheel.radius * sqrt(1 - offset * offset);
      if (length < best.length) best = {{hit.normal, leaf, hit.fraction}, length};
    }
  });
  return best;
}

inline void cast_wheel(WheelCastLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.wheels.size() || res.wheels[i].vehicle == none) return;
  const Wheel& wheel = res.wheels[i];
  const Vehicle& vehicle = res.vehicles[wheel.vehicle];
  const Body& chassis = res.bodies[vehicle.body];
  const VehicleControl control = within_ranges(res.controls[wheel.vehicle], vehicle);
  WheelCast cast{.steer = steer_angle_of(vehicle, wheel, control.steer)};
  const WheelFrame frame = wheel_frame(vehicle, wheel, cast.steer, chassis, chassis.rotation);
  // The ground that it may come to within the step counts too. A radius covers the fall, and ground that rises.
  const f32 fall = max(-dot(chassis.velocity + cross(chassis.angular_velocity, frame.mount), frame.up), 0.0F);
  const WheelHit found =
      find_wheel_ground(res, vehicle.body, wheel, frame, wheel.travel + wheel.radius + fall * res.step->seconds);
  if (found.hit.is_hit()) {
    const ColliderData& collider = res.colliders[found.hit.leaf.collider];
    cast.point = frame.mount - found.length * frame.up + wheel.radius * frame.toward_ground(found.hit.normal);
    cast.ground = collider.body;
    cast.normal = found.hit.normal;
    cast.friction = tyre_friction(wheel.friction, collider.surface_at(res.broad_phase.pool, found.hit.leaf.triangle));
  }
  res.casts[i] = cast;
  if (chassis.motion != Motion::dynamic) return;

  bool is_disturbed = control.throttle != 0 || (vehicle.has_stepped && control != vehicle.control);
  // A wheel that sleeps wakes if its ground has gone or moved by a hundredth of its radius.
  if (chassis.is_asleep && vehicle.has_stepped && !was_put_to_sleep(chassis))
    is_disturbed =
        is_disturbed || abs(min(found.length, wheel.travel) - min(wheel.length, wheel.travel)) > 0.01F * wheel.radius;
  if (cast.ground != none && res.bodies[cast.ground].motion == Motion::dynamic) {
    res.islands.join(vehicle.body, cast.ground);
    res.wheels_on_body[cast.ground].fetch_add(1);
  } else if (cast.ground != none) {
    is_disturbed = is_disturbed || disturbs(res.bodies[cast.ground], chassis);
  }
  if (is_disturbed) res.islands.disturb(vehicle.body);
}

inline constexpr Compute<cast_wheel, 64> cast_wheels;

}  // namespace weft::rigid
