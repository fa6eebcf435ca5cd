// The makers of characters and vehicles.
#include "base/machine.hpp"
#include "scenes/motion/agents.hpp"
#include "scenes/motion/varying.hpp"

namespace weft::formats {
namespace {

void take_if_given(const Entry& part, std::string_view key, std::optional<f32>& value) {
  if (const Entry* given = part.find(key)) value = make_float(*given);
}

void take_if_given(const Entry& part, std::string_view key, std::vector<f32>& values) {
  if (!part.has(key)) return;
  values.clear();
  for (const Entry& item : part[key].list()) values.push_back(make_float(item));
}

f32 float_within(const Entry& entry, f32 least, f32 most) {
  const f32 value = make_float(entry);
  if (value < least || value > most) entry.refuse("is {}, and must be from {} to {}", value, least, most);
  return value;
}

rigid::WheelDef make_wheel(const Entry& table) {
  rigid::WheelDef wheel{.position = make_vector(table["position"])};
  take_if_given(table, "radius", wheel.radius);
  take_if_given(table, "travel", wheel.travel);
  take_if_given(table, "stiffness", wheel.stiffness);
  take_if_given(table, "damping", wheel.damping);
  take(table, "friction", wheel.friction);
  if (table.has("steers")) wheel.steers = table["steers"].flag();
  if (table.has("driven")) wheel.driven = table["driven"].flag();
  take_if_given(table, "slip_stiffness", wheel.slip_stiffness);
  take(table, "rolling_resistance", wheel.rolling_resistance);
  take_if_given(table, "brake_torque", wheel.brake_torque);
  take_if_given(table, "inertia", wheel.inertia);
  take_if_given(table, "width", wheel.width);
  take(table, "visible", wheel.is_visible);
  return wheel;
}

i32 make_gear(const Entry& gear, size_t gears) {
  if (!gear.is_number()) return gear.word() == "automatic" ? rigid::automatic_gear : gear.word() == "neutral" ? 0 : -1;
  if (gear.whole() > gears) gear.refuse("is {}, and the vehicle has {} forward gears", gear.whole(), gears);
  return static_cast<i32>(gear.whole());
}

std::vector<TimedControl> make_controls(const Entry& vehicle, size_t gears) {
  std::vector<TimedControl> controls;
  for (const Entry& table : vehicle.items_at("controls")) {
    TimedControl timed{table["time"].number(),
                       {float_within(table["throttle"], -1, 1), float_within(table["brake"], 0, 1),
                        clamp(radians(float_within(table["steer"], -80, 80)), -rigid::max_steer, rigid::max_steer)}};
    if (const Entry* gear = table.find("gear")) timed.control.gear = make_gear(*gear, gears);
    if (timed.time < 0) table["time"].refuse("is {} s, and must be at least 0", timed.time);
    if (!controls.empty() && timed.time <= controls.back().time)
      refuse_input(table.place(), "a control begins at {} s, which must be later than the {} s of the one before",
                   timed.time, controls.back().time);
    controls.push_back(timed);
  }
  return controls;
}

}  // namespace

rigid::CharacterDef make_character(const Entry& table, std::optional<effects::TimeFunction>& velocity) {
  rigid::CharacterDef character;
  if (const Entry* name = table.find("name")) character.name = name->text();
  take(table, "radius", character.radius);
  take(table, "height", character.height);
  take(table, "position", character.position);
  take_vector(table, "velocity", character.velocity, velocity);
  take_if_given(table, "step_height", character.step_height);
  character.max_slope = radians(float_within(table["max_slope"], 0, 85));
  take_if_given(table, "mass", character.mass);
  take_if_given(table, "strength", character.strength);
  take(table, "report_contacts", character.reports_contacts);
  take(table, "tag", character.tag);
  return character;
}

rigid::VehicleDef make_vehicle(const Entry& table) {
  rigid::VehicleDef vehicle;
  if (const Entry* name = table.find("name")) vehicle.name = name->text();
  for (const Entry& wheel : table["wheels"].list()) vehicle.wheels.push_back(make_wheel(wheel));
  if (const Entry* forward = table.find("forward")) vehicle.forward = make_direction(*forward);
  if (const Entry* up = table.find("up")) vehicle.up = make_direction(*up);
  rigid::Drivetrain& drivetrain = vehicle.drivetrain;
  if (const Entry* engine = table.find("engine")) {
    take_if_given(*engine, "torque", drivetrain.torque);
    take(*engine, "max_speed", drivetrain.max_engine_speed);
    take_if_given(*engine, "curve", drivetrain.torque_curve);
  }
  take_if_given(table, "gears", drivetrain.gears);
  take_if_given(table, "reverse_gear", drivetrain.reverse_gear);
  take_if_given(table, "final_drive", drivetrain.final_drive);
  take(table, "differential", drivetrain.differential);
  take(table, "traction_control", drivetrain.has_traction_control);
  return vehicle;
}

void make_vehicles(const Entry& root, const BodyNames& names, MotionFile& file) {
  MotionScene& scene = file.scene;
  std::map<std::string, size_t> taken;
  double bytes = 0;
  for (const Entry& table : root.items_at("vehicles")) {
    const BodyRange bodies = bodies_named(names, table["body"]);
    const rigid::VehicleDef vehicle = make_vehicle(table);
    const std::vector<TimedControl> controls = make_controls(table, vehicle.drivetrain.gears.size());
    bytes += bodies.count * (wheel_host_bytes * static_cast<double>(vehicle.wheels.size()) +
                             static_cast<double>(std::span(controls).size_bytes()));
    if (const auto most = static_cast<double>(detail::main_memory_bytes()); bytes > most)
      table["body"].refuse("makes {} vehicles, which need {} of memory, and the machine has {}", bodies.count,
                           detail::bytes_text(bytes), detail::bytes_text(most));
    file.vehicle_places.mark(scene.vehicles.size(), table.place());
    for (u32 i = 0; i < bodies.count; ++i) {
      rigid::VehicleDef& copy = scene.vehicles.emplace_back(vehicle, controls).vehicle;
      copy.body = {bodies.first + i};
      if (bodies.count > 1) copy.name += fmt::format("_{}", i);
      if (vehicle.name.empty()) copy.name = scene.bodies[copy.body.index].name;
      if (const auto [found, is_new] = taken.emplace(copy.name, scene.vehicles.size() - 1); !is_new)
        refuse_input(table.place(), "the name {} is taken by the vehicle at {}", in_quotes(copy.name),
                     file.vehicle_places.of(found->second));
    }
  }
}

}  // namespace weft::formats
