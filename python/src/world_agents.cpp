// The characters and the vehicles of a world. Each goes by the handle of its body.
#include "world.hpp"

namespace weft::python {
namespace {

using formats::LiveWorld;

rigid::CharacterId character_of(LiveWorld& live, u64 body) {
  return live.world().find_character(body_of(body)).value_or(rigid::CharacterId());
}

rigid::VehicleId vehicle_of(LiveWorld& live, u64 body) {
  return live.world().find_vehicle(body_of(body)).value_or(rigid::VehicleId());
}

/// Returns the handles of those of `bodies` that are characters, and of those that are vehicles.
std::pair<std::vector<u64>, std::vector<u64>> list_agents(GuardedWorld& guarded, const Handles& bodies) {
  return guarded.with([&](LiveWorld& live) {
    std::pair<std::vector<u64>, std::vector<u64>> found;
    for (const u64 body : std::span(bodies.data(), bodies.size())) {
      if (character_of(live, body).body) found.first.push_back(body);
      if (vehicle_of(live, body).body) found.second.push_back(body);
    }
    return found;
  });
}

/// Returns the name of each of the scene's vehicles, and that of its body.
std::map<std::string, std::string> vehicle_names(GuardedWorld& guarded) {
  return guarded.with([](LiveWorld& live) {
    std::map<std::string, std::string> names;
    for (const formats::SceneVehicle& each : live.scene().vehicles)
      names[each.vehicle.name] = live.scene().bodies.at(each.vehicle.body.index).name;
    return names;
  });
}

void walk_characters(GuardedWorld& guarded, const Handles& bodies, const Rows<3>& velocities) {
  if (velocities.shape(0) != bodies.size()) throw WrongCall("a walk needs one row for each character");
  guarded.with([&](LiveWorld& live) {
    for (std::size_t i = 0; i < bodies.size(); ++i)
      live.world().walk(character_of(live, bodies(i)), vector_in(velocities, i, 0));
  });
}

void drive_vehicles(GuardedWorld& guarded, const Handles& bodies, const Rows<3>& controls, std::optional<i32> gear) {
  if (controls.shape(0) != bodies.size()) throw WrongCall("a drive needs one row for each vehicle");
  guarded.with([&](LiveWorld& live) {
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      live.world().drive(vehicle_of(live, bodies(i)),
                         {controls(i, 0), controls(i, 1), controls(i, 2), gear.value_or(rigid::automatic_gear)});
    }
  });
}

nb::tuple character_state(GuardedWorld& guarded, u64 body) {
  const rigid::CharacterState state =
      guarded.with([&](LiveWorld& live) { return live.world().read(character_of(live, body)); });
  const vec3f normal = state.ground_normal;
  return nb::make_tuple(bool{state.is_grounded}, bool{state.is_sliding}, number_of(state.ground),
                        array_of(std::vector{normal.x, normal.y, normal.z}));
}

nb::tuple vehicle_state(GuardedWorld& guarded, u64 body) {
  const rigid::VehicleState state =
      guarded.with([&](LiveWorld& live) { return live.world().read(vehicle_of(live, body)); });
  return nb::make_tuple(state.speed, state.engine_speed, state.gear);
}

/// Returns for each wheel its centre, the ground's force, its load, compression, spin and steer, and its two slips.
nb::object wheel_states(GuardedWorld& guarded, u64 body) {
  constexpr std::size_t columns = 12;
  const std::vector<rigid::WheelState> wheels =
      guarded.with([&](LiveWorld& live) { return live.world().read_wheels(vehicle_of(live, body)); });
  std::vector<f32> rows;
  for (const rigid::WheelState& wheel : wheels) {
    const vec3f center = wheel.pose.position;
    rows.insert(rows.end(), {center.x, center.y, center.z, wheel.force.x, wheel.force.y, wheel.force.z, wheel.load,
                             wheel.compression, wheel.spin, wheel.steer, wheel.forward_slip, wheel.sideways_slip});
  }
  return array_of(std::move(rows), {wheels.size(), columns});
}

std::vector<std::pair<u64, std::string>> add_characters(GuardedWorld& guarded, nb::handle character) {
  const formats::SceneValue table = scene_value_of(character);
  return guarded.with([&](LiveWorld& live) {
    std::vector<std::pair<u64, std::string>> added;
    for (const rigid::CharacterId id : live.add_character(table))
      added.emplace_back(number_of(id.body), live.world().name(id.body));
    return added;
  });
}

}  // namespace

void bind_world_agents(nb::class_<GuardedWorld>& world) {
  world.def("agents", &list_agents)
      .def("vehicle_names", &vehicle_names)
      .def("walk", &walk_characters)
      .def("jump",
           [](GuardedWorld& guarded, u64 body, f32 speed) {
             guarded.with([&](LiveWorld& live) { live.world().jump(character_of(live, body), speed); });
           })
      .def("drive", &drive_vehicles, nb::arg(), nb::arg(), nb::arg().none())
      .def("character_state", &character_state)
      .def("vehicle_state", &vehicle_state)
      .def("wheel_states", &wheel_states)
      .def("add_character", &add_characters)
      .def("add_vehicle",
           [](GuardedWorld& guarded, nb::handle vehicle, u64 body) {
             const formats::SceneValue table = scene_value_of(vehicle);
             guarded.with([&](LiveWorld& live) { live.add_vehicle(table, body_of(body)); });
           })
      .def("remove_vehicle", [](GuardedWorld& guarded, u64 body) {
        guarded.with([&](LiveWorld& live) { live.world().remove(vehicle_of(live, body)); });
      });
}

}  // namespace weft::python
