// A world's calls for characters and vehicles.
#include "rigid/world/world_state.hpp"

namespace weft::rigid {
namespace {

/// Queues the words of `value` from `offset` bytes into the control at `index`.
template <class Control>
void queue_control(ControlWords& words, u32 index, size_t offset, const auto& value) {
  auto place = static_cast<u32>((index * sizeof(Control) + offset) / sizeof(u32));
  for (const u32 word : std::bit_cast<std::array<u32, sizeof(value) / sizeof(u32)>>(value)) words[place++] = word;
}

template <class Control>
void forget_control(ControlWords& words, u32 index) {
  constexpr u32 size = sizeof(Control) / sizeof(u32);
  words.erase(words.lower_bound(index * size), words.lower_bound((index + 1) * size));
}

void require_agent(bool is_there, std::string_view kind, std::string_view call) {
  if (!is_there) refuse_input(std::string(call), "the {}'s handle is stale: it was removed, or never added", kind);
}

}  // namespace

std::vector<BodyId> World::State::remove_agent(BodyId id) {
  Model& model = engine.model;
  if (model.vehicles.shows_wheel(id.index))
    InputChecker("body", entry(id, "remove").name).refuse("it shows a wheel, and goes only with its vehicle");
  if (const u32 index = model.characters.index_of(id.index); index != none) {
    forget_control<CharacterControl>(engine.pushes.character_controls, index);
    model.characters.remove(id.index);
  }
  std::vector<BodyId> wheels;
  if (const Vehicles::Entry* vehicle = model.vehicles.find(id.index)) {
    for (const u32 body : vehicle->wheel_bodies) {
      if (body != none) wheels.push_back(model.registry().id_of(body));
    }
    forget_control<VehicleControl>(engine.pushes.vehicle_controls, vehicle->index);
    model.vehicles.remove(id.index);
  }
  return wheels;
}

CharacterId World::add_character(const CharacterDef& character) {
  const PreparedCharacter prepared = prepare_character(character, settings().gravity);
  const BodyId body = add(prepared.body);
  return state().engine.model.characters.add(prepared, body);
}

VehicleId World::add_vehicle(const VehicleDef& vehicle) {
  const std::string chassis_name = state().entry(vehicle.body, "add_vehicle").name;
  const std::string& called = vehicle.name.empty() ? chassis_name : vehicle.name;
  Engine& engine = state().settled();
  Model& model = engine.model;
  const InputChecker checker("vehicle", called);
  if (find_vehicle(vehicle.body) || find_character(vehicle.body))
    checker.refuse("its body is that of {} already", find_vehicle(vehicle.body) ? "another vehicle" : "a character");
  if (model.vehicles.wheel_places() + vehicle.wheels.size() > max_elements<Vehicle>(device()))
    checker.refuse("the device ({}) holds at most {} wheels", device().info().adapter, max_elements<Vehicle>(device()));
  engine.apply_pushes();
  PreparedVehicle prepared =
      prepare_vehicle(vehicle, called, model.body(vehicle.body.index),
                      model.registry().bodies[vehicle.body.index].definition.colliders, settings().gravity);
  try {
    for (size_t i = 0; i < prepared.wheels.size(); ++i) {
      if (!prepared.wheel_bodies[i]) continue;
      prepared.wheel_states[i].body = model.add(*prepared.wheel_bodies[i]);
      prepared.wheels[i].body = prepared.wheel_states[i].body.index;
    }
  } catch (const InputError&) {
    for (const Wheel& wheel : prepared.wheels) {
      if (wheel.body != none) model.remove_body(wheel.body);
    }
    throw;
  }
  return model.vehicles.add(prepared, vehicle.body);
}

std::optional<CharacterId> World::find_character(BodyId body) const {
  const u32 index = contains(body) ? state().engine.model.characters.index_of(body.index) : none;
  return index == none ? std::nullopt : std::optional(CharacterId{index, body});
}

std::optional<VehicleId> World::find_vehicle(BodyId body) const {
  const Vehicles::Entry* entry = contains(body) ? state().engine.model.vehicles.find(body.index) : nullptr;
  return entry == nullptr ? std::nullopt : std::optional(VehicleId{entry->index, body});
}

bool World::contains(CharacterId character) const { return find_character(character.body) == character; }
bool World::contains(VehicleId vehicle) const { return find_vehicle(vehicle.body) == vehicle; }

void World::remove(CharacterId character) {
  require_agent(contains(character), "character", "remove");
  remove(character.body);
}

void World::remove(VehicleId vehicle) {
  require_agent(contains(vehicle), "vehicle", "remove");
  wait();
  for (const BodyId wheel : state().remove_agent(vehicle.body)) remove(wheel);
  wake(vehicle.body);
}

void World::walk(CharacterId character, vec3f velocity) {
  require_agent(contains(character), "character", "walk");
  const packed_vec3f checked = InputChecker("character", name(character.body)).finite("its velocity", velocity);
  queue_control<CharacterControl>(state().engine.pushes.character_controls, character.index,
                                  offsetof(CharacterControl, velocity), checked);
}

void World::jump(CharacterId character, f32 speed) {
  require_agent(contains(character), "character", "jump");
  InputChecker("character", name(character.body)).within("the speed of its jump", speed, 0);
  queue_control<CharacterControl>(state().engine.pushes.character_controls, character.index,
                                  offsetof(CharacterControl, jump), speed);
}

void World::drive(VehicleId vehicle, const VehicleControl& control) {
  require_agent(contains(vehicle), "vehicle", "drive");
  const InputChecker checker("vehicle", name(vehicle.body));
  checker.within("its throttle", control.throttle, -1, 1);
  checker.within("its brake", control.brake, 0, 1);
  checker.within("its steering angle in radians", control.steer, -max_steer, max_steer);
  const auto gears = static_cast<i32>(state().engine.model.vehicles.find(vehicle.body.index)->gear_count);
  if (control.gear != automatic_gear && (control.gear < -1 || control.gear > gears))
    checker.refuse("its gear is {}, and must be from -1 to {}", control.gear, gears);
  queue_control<VehicleControl>(state().engine.pushes.vehicle_controls, vehicle.index, 0, control);
}

CharacterViews World::characters() { return state().current().model.characters.views(); }
VehicleViews World::vehicles() { return state().current().model.vehicles.views(); }

CharacterState World::read(CharacterId character) {
  require_agent(contains(character), "character", "read");
  return characters().states.subspan(character.index, 1).read()[0];
}

VehicleState World::read(VehicleId vehicle) {
  require_agent(contains(vehicle), "vehicle", "read");
  return vehicles().states.subspan(vehicle.index, 1).read()[0];
}

std::vector<WheelState> World::read_wheels(VehicleId vehicle) {
  require_agent(contains(vehicle), "vehicle", "read_wheels");
  const View<WheelState> wheels = vehicles().wheels;
  const Vehicles::Entry& entry = *state().engine.model.vehicles.find(vehicle.body.index);
  return wheels.subspan(entry.first_wheel, entry.wheel_bodies.size()).read();
}

std::vector<BodyId> World::wheel_bodies(VehicleId vehicle) const {
  require_agent(contains(vehicle), "vehicle", "wheel_bodies");
  const Model& model = state().engine.model;
  std::vector<BodyId> shown;
  for (const u32 body : model.vehicles.find(vehicle.body.index)->wheel_bodies)
    shown.push_back(model.registry().id_of(body));
  return shown;
}

CharacterViews Step::characters() const {
  WEFT_EXPECTS(context != nullptr);
  return context->model.characters.views();
}

VehicleViews Step::vehicles() const {
  WEFT_EXPECTS(context != nullptr);
  return context->model.vehicles.views();
}

}  // namespace weft::rigid
