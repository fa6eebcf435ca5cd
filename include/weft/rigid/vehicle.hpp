// Vehicles: a dynamic body on sprung wheels, with an engine. docs/vehicles.md is the manual. A kernel header may
// include this file, to work on their controls and states.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include <weft/rigid/body.hpp>

namespace weft::rigid {

inline constexpr u32 max_wheels = 64;
inline constexpr u32 max_gears = 16;
inline constexpr u32 max_torque_points = 16;
inline constexpr f32 max_steer = 1.3962635F;  ///< It is 80°.

/// Names a vehicle for as long as it is in its world. The default names none.
struct VehicleId {
  u32 index = none;  ///< In the `controls` and `states` of `VehicleViews`.
  BodyId body;       ///< Its chassis.

  friend constexpr bool operator==(VehicleId, VehicleId) = default;
};

/// What is left out is made to suit the chassis's mass and the other values.
struct WheelDef {
  /// Where its centre is when the spring is fully compressed, in the chassis's frame. It hangs by up to `travel` below.
  vec3f position;
  std::optional<f32> radius;  ///< By default it is an eighth of the greatest distance between two wheels.
  /// The spring bears nothing at its end. By default it is the radius, or 2.5 times the spring's sag if that is more.
  std::optional<f32> travel;
  std::optional<f32> stiffness;  ///< In N/m. By default an equal share of the weight takes up a third of the travel.
  std::optional<f32> damping;    ///< In N s/m. By default it is 0.4 of the critical damping.
  /// The tyre's coefficient of friction. Ground with less than a default `Material`'s limits it to its own, and ground
  /// with a `friction_rule` combines the two by that rule.
  f32 friction = 1;
  std::optional<bool> steers;  ///< If no wheel has `true`, those in the front half steer unless they have `false`.
  std::optional<bool> driven;  ///< If no wheel has `true`, all are driven unless they have `false`.
  /// The tyre's force for each unit of slip, over its load. By default it is 15 if it steers, and else 20.
  std::optional<f32> slip_stiffness;
  f32 rolling_resistance = 0;  ///< The force against rolling, over the load.
  /// That of the full brake. By default it follows the load, so that the wheel locks from two thirds of the brake.
  std::optional<f32> brake_torque;
  std::optional<f32> inertia;  ///< About its axle. By default all the wheels together add 2% to the mass that rolls.
  std::optional<f32> width;    ///< For pictures. By default it is 0.7 of the radius.
  /// A kinematic body that meets nothing then follows the wheel, so that pictures show it.
  bool is_visible = true;
};

/// How the driven wheels may differ in their spin.
enum class Differential : u32 {
  open,          ///< All get the same torque.
  limited_slip,  ///< Up to half of a faster wheel's torque goes to a slower one.
  locked,        ///< All turn together.
};

struct Drivetrain {
  /// The engine's greatest torque. By default the first gear drives with 0.6 of the chassis's weight on Earth.
  std::optional<f32> torque;
  f32 max_engine_speed = 650;  ///< In rad/s.
  /// Factors for the torque, at evenly spaced engine speeds from 0 to the greatest.
  std::vector<f32> torque_curve{0.7F, 0.85F, 1, 1, 0.85F};
  std::vector<f32> gears{3.5F, 2.1F, 1.4F, 1, 0.8F};  ///< The ratios of the forward gears, which must fall.
  std::optional<f32> reverse_gear;                    ///< By default it has the ratio of the first.
  /// By default the last gear reaches 50 m/s, or less on wheels of under 0.3 m, by the square root of their radius.
  std::optional<f32> final_drive;
  Differential differential = Differential::open;
  bool has_traction_control = true;  ///< A wheel then gets no more torque than its tyre can pass on.
};

struct VehicleDef {
  std::string name;  ///< By default it is that of the body.
  BodyId body;       ///< The chassis, which is dynamic. Its mass is all that the springs carry.
  std::vector<WheelDef> wheels;
  /// In the chassis's frame. By default it is the axis along which the wheels that steer lie ahead of the others, or
  /// else the positive axis along which the wheels are spread farthest.
  std::optional<vec3f> forward;
  /// In the chassis's frame. By default it is the axis that the world's gravity is most against, or else y.
  std::optional<vec3f> up;
  Drivetrain drivetrain;
};

/// In place of a gear.
inline constexpr i32 automatic_gear = 1000;

/// What the driver does. It holds until it is changed. In a buffer, a value out of range is clamped, and one that is
/// not finite counts as 0.
struct alignas(16) VehicleControl {
  f32 throttle = 0;  ///< From -1 to 1. Below 0 an automatic gearbox reverses, and a manual one takes its size.
  f32 brake = 0;     ///< From 0 to 1.
  /// The angle of a wheel in the middle of the steered axle, in radians, up to `max_steer`. Above 0 it turns left.
  f32 steer = 0;
  i32 gear = automatic_gear;  ///< Or -1 for reverse, 0 for neutral, and from 1 for the forward gears.

  friend constexpr bool operator==(VehicleControl, VehicleControl) = default;
};

/// A vehicle after the last step.
struct alignas(16) VehicleState {
  BodyId body;           ///< It names none in a gap of the buffer.
  f32 speed = 0;         ///< Of the chassis, along its forward axis.
  f32 engine_speed = 0;  ///< In rad/s, as the driven wheels turn it. It is 0 in neutral.
  i32 gear = 1;
  u32 first_wheel = 0;  ///< In `VehicleViews::wheels`.
  u32 wheel_count = 0;
  u32 grounded_wheels = 0;
};

/// A wheel after the last step.
struct WheelState {
  Pose pose;  ///< That of its centre. Its axle is y, which points to the vehicle's left.
  packed_vec3f contact_point;
  f32 load = 0;           ///< The ground's force along its normal.
  packed_vec3f force;     ///< The ground's whole force.
  f32 compression = 0;    ///< Of the spring, from 0 to `travel`.
  f32 spin = 0;           ///< In rad/s. It is positive when the wheel rolls forward.
  f32 steer = 0;          ///< Its own angle.
  f32 forward_slip = 0;   ///< These two are the velocity of the tread over the ground, in m/s.
  f32 sideways_slip = 0;  ///< It is positive to the left.
  BodyId ground;          ///< It names none while the wheel bears no load.
  BodyId body;            ///< The body that shows it in pictures, if it is visible.
};

}  // namespace weft::rigid
