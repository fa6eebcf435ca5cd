#include "rigid/world/agent_parts.hpp"

#include "base/archive.hpp"
#include "base/fail.hpp"

namespace weft::rigid {
namespace {

constexpr u32 agent_part_version = 1;
constexpr std::string_view characters_part = "weft::characters";
constexpr std::string_view vehicles_part = "weft::vehicles";

struct AgentLayout {
  using Length = u32;
  static constexpr bool copies_structs = true;

  static void fields(auto& io, CharactersData& c) { io(c.characters, c.controls, c.states); }
  static void fields(auto& io, VehiclesData& v) { io(v.vehicles, v.controls, v.states, v.wheels, v.wheel_states); }
};

using AgentArchive = weft::detail::ByteArchive<AgentLayout>;

[[noreturn]] void refuse_agent_part(std::string_view name) {
  refuse_input("the snapshot", "it has been altered: its part {} does not fit its bodies", name);
}

SavedPart agent_part(std::string_view name, auto data) {
  AgentArchive archive;
  u32 version = agent_part_version;
  archive(version, data);
  return {std::string(name), std::move(archive.saved)};
}

template <class Data>
Data take_agent_part(std::vector<SavedPart>& parts, std::string_view name) {
  Data data;
  const auto part = std::ranges::find(parts, name, &SavedPart::name);
  if (part == parts.end()) return data;
  AgentArchive archive(part->bytes, [&] { refuse_agent_part(name); });
  u32 version = 0;
  archive(version);
  if (version != agent_part_version)
    refuse_input("the snapshot", "its part {} has format {}, and this Weft reads format {}", name, version,
                 agent_part_version);
  archive(data);
  if (!archive.rest().empty()) refuse_agent_part(name);
  parts.erase(part);
  return data;
}

/// Tells whether bodies exist, and have only one role of a kind.
class BodyClaims {
 public:
  explicit BodyClaims(const Registry& registry) : registry_(registry) {}

  bool is_place_or_none(u32 body) const { return body == none || body < registry_.bodies.size(); }
  bool claim(u32 body) {
    return body < registry_.bodies.size() && registry_.bodies[body].serial != 0 && claimed_.insert(body).second;
  }

 private:
  const Registry& registry_;
  std::set<u32> claimed_;
};

bool agents_fit(const CharactersData& data, BodyClaims& bodies) {
  const auto fits = [&](const Character& each) {
    return each.body == none || (bodies.claim(each.body) && bodies.is_place_or_none(each.ground));
  };
  return data.controls.size() == data.characters.size() && data.states.size() == data.characters.size() &&
         std::ranges::all_of(data.characters, fits);
}

bool has_valid_counts(const Vehicle& vehicle, size_t wheels) {
  return vehicle.wheel_count >= 1 && vehicle.wheel_count <= max_wheels &&
         size_t{vehicle.first_wheel} + vehicle.wheel_count <= wheels && vehicle.torque_count >= 1 &&
         vehicle.torque_count <= max_torque_points && vehicle.gear_count >= 1 && vehicle.gear_count <= max_gears &&
         vehicle.gear >= -1 && vehicle.gear <= static_cast<i32>(vehicle.gear_count) && vehicle.max_engine_speed > 0;
}

bool agents_fit(const VehiclesData& data, BodyClaims& bodies) {
  if (data.controls.size() != data.vehicles.size() || data.states.size() != data.vehicles.size() ||
      data.wheel_states.size() != data.wheels.size())
    return false;
  size_t owned = 0;
  for (u32 i = 0; i < data.vehicles.size(); ++i) {
    const Vehicle& vehicle = data.vehicles[i];
    if (vehicle.body == none) continue;
    if (!bodies.claim(vehicle.body) || !has_valid_counts(vehicle, data.wheels.size())) return false;
    for (const Wheel& wheel : std::span(data.wheels).subspan(vehicle.first_wheel, vehicle.wheel_count)) {
      if (wheel.vehicle != i || !bodies.is_place_or_none(wheel.ground) ||
          (wheel.body != none && !bodies.claim(wheel.body)))
        return false;
    }
    owned += vehicle.wheel_count;
  }
  return owned + static_cast<size_t>(std::ranges::count(data.wheels, none, &Wheel::vehicle)) == data.wheels.size();
}

}  // namespace

void add_agent_parts(const Model& model, std::vector<SavedPart>& parts) {
  WEFT_EXPECTS(model.is_current());
  if (!model.characters.empty()) parts.push_back(agent_part(characters_part, model.characters.save()));
  if (!model.vehicles.empty()) parts.push_back(agent_part(vehicles_part, model.vehicles.save()));
}

AgentsData take_agent_parts(SnapshotData& data, const SnapshotPart::HandleMap& handle_of) {
  AgentsData agents{take_agent_part<CharactersData>(data.parts, characters_part),
                    take_agent_part<VehiclesData>(data.parts, vehicles_part)};
  BodyClaims bodies(data.model.registry);
  if (!agents_fit(agents.characters, bodies)) refuse_agent_part(characters_part);
  if (!agents_fit(agents.vehicles, bodies)) refuse_agent_part(vehicles_part);
  const auto renew = [&](auto&... handles) { ((handles = handle_of(handles)), ...); };
  for (CharacterState& state : agents.characters.states) renew(state.body, state.ground);
  for (VehicleState& state : agents.vehicles.states) renew(state.body);
  for (WheelState& state : agents.vehicles.wheel_states) renew(state.body, state.ground);
  return agents;
}

}  // namespace weft::rigid
