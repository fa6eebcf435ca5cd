// Vehicles and wheels as the device keeps them. Snapshots store the bytes of `Vehicle` and `Wheel`, so a change to
// either makes a new version of their part.
#pragma once

#include <weft/rigid/vehicle.hpp>

#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

struct alignas(16) Vehicle {
  u32 body = none;  ///< It is `none` in a gap.
  u32 first_wheel = 0;
  u32 wheel_count = 0;
  u32 driven_count = 0;
  packed_vec3f forward;  ///< These two are in the chassis's frame.
  f32 wheelbase = 1;     ///< From the axle that it turns about to the farthest wheel that steers.
  packed_vec3f up;
  f32 max_engine_speed = 0;
  std::array<f32, max_torque_points> torques{};
  std::array<f32, max_gears> ratios{};  ///< These and the next include the final drive.
  f32 reverse_ratio = 0;
  u32 torque_count = 0;
  u32 gear_count = 0;
  Differential differential = Differential::open;

  VehicleControl control;           ///< That of the last step, within its ranges.
  packed_vec3f other_acceleration;  ///< These two are what contacts and joints gave the chassis in the last substep.
  i32 gear = 1;
  packed_vec3f other_angular_acceleration;
  f32 engine_speed = 0;
  bool32 has_traction_control;
  bool32 has_stepped;
  std::array<u32, 2> unused{};

  constexpr vec3f left() const { return cross(vec3f(up), vec3f(forward)); }
};

struct alignas(16) Wheel {
  packed_vec3f mount;  ///< Its centre at full compression, in the chassis's frame.
  f32 radius = 0;
  f32 travel = 0;
  f32 stiffness = 0;
  f32 damping = 0;
  f32 friction = 0;
  f32 slip_stiffness = 0;
  f32 rolling_resistance = 0;
  f32 brake_torque = -1;  ///< Below 0 it follows the load.
  f32 inertia = 0;
  f32 ahead = 0;  ///< These two place it from the middle of the axle that the vehicle turns about.
  f32 aside = 0;  ///< It is positive to the left.
  bool32 steers;
  bool32 is_driven;
  u32 vehicle = none;  ///< It is `none` in a gap.
  u32 body = none;     ///< The body that shows it.

  u32 ground = none;
  f32 length = 0;      ///< How far it hangs below its mount. It is more than the travel if it is off the ground.
  packed_vec3f force;  ///< Forward, to the left and along the normal, in the last substep.
  f32 spin = 0;
  packed_vec3f ground_acceleration;  ///< That of the ground's point under it, if the ground is dynamic.
  f32 angle = 0;
  f32 coupling_torque = 0;  ///< What the differential passes on to it from the driven wheel before it.
  f32 steer = 0;
  std::array<u32, 2> unused{};
};
static_assert(sizeof(Vehicle) == 256 && sizeof(Wheel) == 128 && sizeof(VehicleState) == 32 && sizeof(WheelState) == 96);

/// The ground under a wheel, which is a plane for the whole of a step.
struct alignas(16) WheelCast {
  packed_vec3f point;  ///< From the chassis's centre of mass, as both are when the step begins.
  u32 ground = none;
  packed_vec3f normal;
  f32 friction = 0;
  f32 steer = 0;
};

/// What the solver works on for one wheel in a substep. Its three rows are forward, to the left, and along the normal.
struct alignas(16) WheelRows {
  mat3x3f axes;
  vec3f lever_arm;         ///< From the chassis's centre of mass to the contact.
  vec3f ground_lever_arm;  ///< The same from the ground's.
  vec3f inverse_mass;      ///< K of each row, for both bodies.
  vec3f ground_velocity;   ///< What the ground's point will have along the rows, if the impulses stay as they were.
  vec3f impulse;
  vec3f first_impulse;
  Velocity last_ground;  ///< The ground's velocities when this substep began.
  f32 ground_inverse_mass = 0;
  f32 spring_impulse = 0;  ///< The spring and the damper give `spring_impulse` − `spring_damping` v.
  f32 spring_damping = 0;
  f32 stop_velocity = 0;  ///< The least v that the bump stop allows.
  f32 free_spin = 0;      ///< The wheel's spin with the engine and the differential, but no tyre and no brake.
  f32 max_coupling = 0;
  f32 rolling_speed = 0;
  bool32 has_ground;
};

}  // namespace weft::rigid
