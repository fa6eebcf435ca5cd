#include "scenes/motion/agents.hpp"

namespace weft::formats {

size_t wheel_count(const MotionScene& scene) {
  size_t count = 0;
  for (const SceneVehicle& each : scene.vehicles) count += each.vehicle.wheels.size();
  return count;
}

void add_next_body(rigid::World& world, const MotionScene& scene, SceneHandles& handles) {
  const size_t body = handles.bodies.size();
  const size_t character = handles.characters.size();
  if (character < scene.characters.size() && scene.characters[character].body == body) {
    handles.characters.push_back(world.add_character(scene.characters[character].character));
    handles.bodies.push_back(handles.characters.back().body);
  } else {
    handles.bodies.push_back(world.add(scene.bodies.at(body)));
  }
}

void add_next_vehicle(rigid::World& world, const MotionScene& scene, SceneHandles& handles) {
  rigid::VehicleDef vehicle = scene.vehicles.at(handles.vehicles.size()).vehicle;
  vehicle.body = vehicle.body.index < handles.bodies.size() ? handles.bodies[vehicle.body.index] : rigid::BodyId();
  handles.vehicles.push_back(world.add_vehicle(vehicle));
}

void follow_controls(rigid::World& world, const MotionScene& scene, const SceneHandles& handles, double start,
                     double seconds) {
  const double middle = start + seconds / 2;
  for (const VaryingCharacters& varying : scene.varying_characters) {
    const std::array<double, 4> velocity = varying.velocity(middle);
    for (size_t i = varying.first_character; i < varying.first_character + varying.characters; ++i) {
      if (world.contains(handles.characters.at(i)))
        world.walk(handles.characters[i], vec3f(velocity[0], velocity[1], velocity[2]));
    }
  }
  // A control is given once, in the step whose start is nearest to its time. So a program may override it afterwards.
  // The two bounds overlap a little, or rounding could let a control fall between two steps.
  for (size_t i = 0; i < scene.vehicles.size(); ++i) {
    const std::vector<TimedControl>& controls = scene.vehicles[i].controls;
    const auto next = std::ranges::upper_bound(controls, middle, {}, &TimedControl::time);
    if (next != controls.begin() && std::prev(next)->time > middle - 1.001 * seconds &&
        world.contains(handles.vehicles.at(i)))
      world.drive(handles.vehicles[i], std::prev(next)->control);
  }
}

}  // namespace weft::formats
