// A world's calls for force fields and buoyancy.
#include "rigid/world/world_state.hpp"

namespace weft::rigid {
namespace {

std::vector<BuoyancyEntry>::iterator find_buoyancy(Engine& engine, BuoyancyId id, const char* call) {
  const auto found = std::ranges::find(engine.fluids, id, &BuoyancyEntry::id);
  if (found == engine.fluids.end())
    refuse_input(call, "the buoyancy's handle is stale: it was removed, or never added");
  return found;
}

}  // namespace

BuoyancyId World::add_buoyancy(const Buoyancy& fluid) {
  State& world = state();
  check_buoyancy(fluid);
  world.engine.fluids.push_back({BuoyancyId(++world.last_buoyancy), fluid});
  world.engine.note_changed_fields();
  return world.engine.fluids.back().id;
}

void World::set_buoyancy(BuoyancyId id, const Buoyancy& fluid) {
  Engine& engine = state().engine;
  Buoyancy& present = find_buoyancy(engine, id, "set_buoyancy")->fluid;
  check_buoyancy(fluid);
  if (std::exchange(present, fluid) != fluid) engine.note_changed_fields();
}

void World::remove(BuoyancyId id) {
  Engine& engine = state().engine;
  engine.fluids.erase(find_buoyancy(engine, id, "remove"));
  engine.note_changed_fields();
}

CallbackId World::add_field(Field field, std::string description) {
  if (!field) fail("add_field was given an empty callback");
  wait();
  State& world = state();
  world.engine.note_changed_fields();
  const auto id = static_cast<CallbackId>(++world.callbacks.count);
  world.callbacks.fields.emplace(id, FieldEntry{std::move(field), std::move(description)});
  return id;
}

}  // namespace weft::rigid
