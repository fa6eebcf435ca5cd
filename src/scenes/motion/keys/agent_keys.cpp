#include <weft/rigid/character.hpp>
#include <weft/rigid/vehicle.hpp>

#include "scenes/motion/keys/motion_keys.hpp"

namespace weft::formats::keys {
namespace {

constexpr std::string_view agents_section = "Characters and vehicles";

// clang-format off
ValueType wheel() {
  const rigid::WheelDef wheel;
  const ValueType length = number(quantities::length);
  return table({"Wheel", "What a wheel leaves out is made to suit the body's mass", {
    required("position", vector(quantities::length),
             "Where its centre is when the spring is fully compressed, in the body's frame. It hangs by up to `travel` "
             "below that"),
    optional("radius", length.positive(), "By default it is an eighth of the greatest distance between two wheels"),
    optional("travel", length,
             "The spring bears nothing at its end. By default it is the radius, or 2.5 times the spring's sag if that "
             "is more"),
    optional("stiffness", number(quantities::stiffness).positive(),
             "The spring's. By default an equal share of the weight takes up a third of the travel"),
    optional("damping", number(quantities::damping), "The damper's. By default it is 0.4 of the critical damping"),
    optional("friction", number(), wheel.friction,
             "The tyre's coefficient. Ground with a friction below 0.6 limits it to that, and ground with a "
             "`friction_rule` combines the two by its rule"),
    optional("steers", flag(), "If no wheel has `true`, those in the front half steer unless they have `false`"),
    optional("driven", flag(), "If no wheel has `true`, all are driven unless they have `false`"),
    optional("slip_stiffness", number().positive(),
             "The tyre's force for each unit of slip, over its load. By default it is 15 if it steers, and else 20"),
    optional("rolling_resistance", number(), wheel.rolling_resistance, "The force against rolling, over the load"),
    optional("brake_torque", number(quantities::torque),
             "That of the full brake. By default it follows the load, so the wheel locks from two thirds of the brake"),
    optional("inertia", number(quantities::inertia).positive(),
             "About its axle. By default the wheels add 2% to the mass that rolls"),
    optional("width", length.positive(), "Its width in pictures, by default 0.7 of the radius"),
    optional("visible", flag(), wheel.is_visible, "Whether pictures show it"),
  }});
}

ValueType vehicle_control() {
  const rigid::VehicleControl control;
  return table({"Control", "It holds from its time until the next one. What it leaves out has its default again", {
    optional("time", number(quantities::time), 0, "When it begins"),
    optional("throttle", number(), control.throttle, "From -1 to 1. Below 0 the automatic gearbox reverses"),
    optional("brake", number(), control.brake, "From 0 to 1"),
    optional("steer", number(quantities::angle), control.steer,
             "The angle of a wheel in the middle of the steered axle, up to 80 deg. Above 0 it turns left"),
    optional("gear", either({choice({"automatic", "neutral", "reverse"}), whole(1, rigid::max_gears)}),
             "By default it is `automatic`"),
  }});
}

ValueType engine() {
  const rigid::Drivetrain drivetrain;
  return table({"Engine", "It turns with the driven wheels, and does not stall", {
    optional("torque", number(quantities::torque),
             "The greatest. By default the first gear drives with 0.6 of the body's weight on Earth"),
    optional("max_speed", number(quantities::spin).positive(), drivetrain.max_engine_speed, "It turns no faster"),
    optional("curve", list(number(), 1, rigid::max_torque_points),
             "Factors for the torque at evenly spaced speeds, from 0 to `max_speed`. By default they are 0.7, 0.85, 1, 1 "
             "and 0.85"),
  }});
}

}  // namespace

ValueType character() {
  const rigid::CharacterDef character;
  const ValueType length = number(quantities::length);
  const ValueType of_body = body();
  const auto as_for_a_body = [&](std::string_view key) { return *of_body.table->find(key); };
  return table({"Character", "Each entry of `[[characters]]` is an upright capsule that walks. It is also a body", {
    optional("name", text(), "By default it is `character_` and the character's number"),
    optional("radius", length.positive(), character.radius, "The capsule's radius"),
    optional("height", length.positive(), character.height, "Its whole height"),
    optional("position", vector(quantities::length), components(character.position), "Where its feet are"),
    optional("velocity", varying_vector(quantities::speed), components(character.velocity),
             "The level velocity that it wants over the ground. With an upward part, it jumps at that speed whenever "
             "it stands. It may follow expressions of `time`"),
    optional("step_height", length, "The highest step that it climbs or follows down. By default a sixth of the height"),
    optional("max_slope", number(quantities::angle), 45, "The steepest ground that it stands and walks on, up to 85 deg"),
    optional("mass", number(quantities::mass).positive(), "By default it is 80 kg at the default size, and goes with the volume"),
    optional("strength", number(quantities::force),
             "The greatest force with which it pushes, by default its weight on Earth. At rest it resists twice that"),
    as_for_a_body("groups"),
    as_for_a_body("collides_with"),
    as_for_a_body("report_contacts"),
    as_for_a_body("tag"),
    as_for_a_body("color"),
    as_for_a_body("model"),
    as_for_a_body("layout"),
  }, {}, agents_section});
}

ValueType vehicle() {
  using rigid::Differential;
  const rigid::Drivetrain drivetrain;
  const ValueType differential = choice<Differential>({{"open", Differential::open},
                                                       {"limited_slip", Differential::limited_slip},
                                                       {"locked", Differential::locked}});
  return table({"Vehicle", "Each entry of `[[vehicles]]` puts a body on wheels, and gives it an engine", {
    optional("name", text(), "By default it is that of the body"),
    required("body", text(), "The name of its chassis, which is dynamic. A layout's name makes a vehicle of each copy"),
    required("wheels", list(wheel(), 1, rigid::max_wheels), "The wheels"),
    optional("controls", list(vehicle_control()), "What the driver does, in the order of time. Before the first it rolls freely"),
    optional("forward", direction(),
             "In the body's frame. By default it is the axis along which the wheels that steer lie ahead of the others, "
             "or else the positive axis along which the wheels are spread farthest"),
    optional("up", direction(), "In the body's frame. By default it is the axis that gravity is most against"),
    optional("engine", engine(), "By default it suits the body's mass"),
    optional("gears", list(number().positive(), 1, rigid::max_gears),
             "The ratios of the forward gears, which must fall. By default they are 3.5, 2.1, 1.4, 1 and 0.8"),
    optional("reverse_gear", number().positive(), "Its ratio. By default it is that of the first gear"),
    optional("final_drive", number().positive(),
             "A factor for all ratios. By default the last gear reaches 50 m/s, or less on wheels of under 0.3 m"),
    optional("differential", differential, drivetrain.differential, "How the driven wheels may differ in their spin"),
    optional("traction_control", flag(), drivetrain.has_traction_control,
             "Whether a wheel gets no more torque than its tyre can pass on"),
  }, {}, agents_section});
}
// clang-format on

}  // namespace weft::formats::keys
