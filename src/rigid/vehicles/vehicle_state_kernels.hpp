// After a step, these write the states that users read, and move the bodies that show the wheels.
#pragma once

#include "rigid/vehicles/wheel_geometry.hpp"

namespace weft::rigid {

struct WheelStateLayout {
  Storage<Counts> counts;
  Storage<Body> bodies;
  SolverBodies solver;
  Storage<Vehicle> vehicles;
  Storage<WheelCast> casts;
  MutStorage<Wheel> wheels;
  MutStorage<WheelState> wheel_states;
};

inline void store_wheel_state(WheelStateLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.wheels.size() || res.wheels[i].vehicle == none || res.counts[0].is_running == 0) return;
  Wheel& wheel = res.wheels[i];
  const Vehicle& vehicle = res.vehicles[wheel.vehicle];
  const Body& chassis = res.bodies[vehicle.body];
  const WheelCast cast = res.casts[i];
  const WheelContact contact = wheel_contact(res.solver, vehicle, wheel, cast, chassis, 1);
  wheel.length = contact.length;
  wheel.steer = cast.steer;
  if (!res.solver.states[vehicle.body].is_simulated()) wheel.spin = 0;
  const f32 length = clamp(contact.length, 0.0F, wheel.travel);
  WheelState state{.pose = {chassis.pose() * (vec3f(wheel.mount) - length * vec3f(vehicle.up)),
                            wheel_rotation(vehicle, wheel, chassis.rotation)},
                   .compression = wheel.travel - length,
                   .spin = wheel.spin,
                   .steer = wheel.steer};
  if (wheel.body != none) state.body = {wheel.body, res.bodies[wheel.body].serial};
  if (cast.ground != none && wheel.force.z > 0) {
    const Body& ground = res.bodies[cast.ground];
    const vec3f point = chassis.center_of_mass() + contact.point;
    const vec3f velocity = (chassis.velocity_at(point) - ground.velocity_at(point)) * contact.axes;
    state.contact_point = point;
    state.load = wheel.force.z;
    state.force = contact.axes * vec3f(wheel.force);
    state.forward_slip = velocity.x - wheel.spin * wheel.radius;
    state.sideways_slip = velocity.y;
    state.ground = {cast.ground, ground.serial};
  }
  res.wheel_states[i] = state;
}

struct VehicleStateLayout {
  Storage<Counts> counts;
  Storage<VehicleControl> controls;
  Storage<Wheel> wheels;
  Storage<WheelState> wheel_states;
  MutStorage<Vehicle> vehicles;
  MutStorage<VehicleState> states;
  MutStorage<Body> bodies;
};

inline void store_vehicle_state(VehicleStateLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.vehicles.size() || res.vehicles[i].body == none || res.counts[0].is_running == 0) return;
  Vehicle& vehicle = res.vehicles[i];
  const Body& chassis = res.bodies[vehicle.body];
  vehicle.control = within_ranges(res.controls[i], vehicle);
  vehicle.has_stepped = true;
  VehicleState state{.body = {vehicle.body, chassis.serial},
                     .speed = dot(chassis.velocity, chassis.rotation * vec3f(vehicle.forward)),
                     .engine_speed = chassis.is_asleep ? 0 : vehicle.engine_speed,
                     .gear = vehicle.gear,
                     .first_wheel = vehicle.first_wheel,
                     .wheel_count = vehicle.wheel_count};
  for (u32 k = vehicle.first_wheel; k < vehicle.first_wheel + vehicle.wheel_count; ++k) {
    state.grounded_wheels += res.wheel_states[k].ground ? 1U : 0U;
    const u32 shown = res.wheels[k].body;
    if (shown == none || res.bodies[shown].motion != Motion::kinematic) continue;
    res.bodies[shown].position = res.wheel_states[k].pose.position;
    res.bodies[shown].rotation = res.wheel_states[k].pose.rotation;
  }
  res.states[i] = state;
}

inline constexpr Compute<store_wheel_state, 64> store_wheel_states;
inline constexpr Compute<store_vehicle_state, 64> store_vehicle_states;

}  // namespace weft::rigid
