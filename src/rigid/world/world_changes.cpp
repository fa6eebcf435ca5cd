// The calls of a `World` that change what a body is, or put it to sleep.
#include "rigid/world/world_state.hpp"

namespace weft::rigid {
namespace {

/// Returns the collider at `place`, or all of them.
std::span<Collider> chosen_colliders(BodyDef& def, std::optional<size_t> place) {
  if (!place) return def.colliders;
  if (*place >= def.colliders.size())
    InputChecker("body", def.name)
        .refuse("it has {} colliders, so there is no collider {}", def.colliders.size(), *place);
  return std::span(def.colliders).subspan(*place, 1);
}

}  // namespace

void World::State::change(BodyId id, std::string_view call, const std::function<void(BodyDef&)>& edit, u32 removed) {
  const BodyEntry& body = entry(id, call);
  BodyDef def = definition_from(body.definition, body.name, body.motion);
  edit(def);
  // A push that came before the change acts on the body as it was.
  settled().apply_pushes();
  engine.model.change(id.index, def, removed);
}

void World::State::change_reports(BodyId id, std::string_view call, const std::function<void(ContactReports&)>& edit) {
  const BodyEntry& body = entry(id, call);
  ContactReports reports = body.definition.reports;
  edit(reports);
  InputChecker("body", body.name).within("its least contact impulse", reports.min_impulse, 0);
  settled();
  engine.model.set_reports(id.index, reports, engine.events.withholds_any());
}

BodyDef World::definition(BodyId body) {
  const BodyEntry& entry = state().entry(body, "definition");
  state().settled().apply_pushes();
  const Body now = state().engine.model.body(body.index);
  BodyDef def = definition_from(entry.definition, entry.name, entry.motion);
  def.position = now.position;
  def.rotation = now.rotation;
  def.velocity = now.velocity;
  def.angular_velocity = now.angular_velocity;
  def.linear_damping = now.linear_damping;
  def.angular_damping = now.angular_damping;
  def.gravity_scale = now.gravity_scale;
  def.tag = now.tag;
  def.starts_asleep = now.is_asleep && !is_active(now);
  return def;
}

void World::set_motion(BodyId body, Motion motion) {
  if (state().entry(body, "set_motion").motion == motion) return;
  state().change(body, "set_motion", [&](BodyDef& def) { def.motion = motion; });
}

void World::set_mass(BodyId body, std::optional<f32> mass, std::optional<vec3f> center_of_mass,
                     std::optional<vec3f> inertia, Quat inertia_rotation) {
  state().change(body, "set_mass", [&](BodyDef& def) {
    def.mass = mass;
    def.center_of_mass = center_of_mass;
    def.inertia = inertia;
    def.inertia_rotation = inertia_rotation;
  });
}

void World::set_material(BodyId body, const Material& material, std::optional<size_t> collider) {
  state().change(body, "set_material", [&](BodyDef& def) {
    for (Collider& each : chosen_colliders(def, collider)) each.material = material;
  });
}

void World::set_filter(BodyId body, Filter filter, std::optional<size_t> collider) {
  state().change(body, "set_filter", [&](BodyDef& def) {
    for (Collider& each : chosen_colliders(def, collider)) each.filter = filter;
  });
}

void World::set_colliders(BodyId body, std::vector<Collider> colliders) {
  state().change(body, "set_colliders", [&](BodyDef& def) { def.colliders = std::move(colliders); });
}

void World::set_collider(BodyId body, size_t collider, const Collider& replacement) {
  state().change(body, "set_collider", [&](BodyDef& def) { chosen_colliders(def, collider)[0] = replacement; });
}

size_t World::add_collider(BodyId body, const Collider& collider) {
  const size_t place = state().entry(body, "add_collider").definition.colliders.size();
  state().change(body, "add_collider", [&](BodyDef& def) { def.colliders.push_back(collider); });
  return place;
}

void World::remove_collider(BodyId body, size_t collider) {
  const auto erase = [&](BodyDef& def) {
    def.colliders.erase(def.colliders.begin() + (chosen_colliders(def, collider).data() - def.colliders.data()));
  };
  state().change(body, "remove_collider", erase, static_cast<u32>(collider));
}

void World::set_reports_contacts(BodyId body, bool reports) {
  state().change_reports(body, "set_reports_contacts",
                         [&](ContactReports& all) { all.beginning_and_ending = reports; });
}

void World::set_reports_persisting_contacts(BodyId body, bool reports) {
  state().change_reports(body, "set_reports_persisting_contacts",
                         [&](ContactReports& all) { all.persisting = reports; });
}

void World::set_min_contact_impulse(BodyId body, f32 impulse) {
  state().change_reports(body, "set_min_contact_impulse", [&](ContactReports& all) { all.min_impulse = impulse; });
}

void World::sleep(BodyId body) {
  const BodyEntry& entry = state().entry(body, "sleep");
  const InputChecker checker("body", entry.name);
  if (entry.motion != Motion::dynamic) checker.refuse("it is not dynamic, so it cannot be put to sleep");
  if (!entry.definition.can_sleep) checker.refuse("its `can_sleep` is false, so it cannot be put to sleep");
  if (!settings().sleep) checker.refuse("its world's setting `sleep` is false, so it cannot be put to sleep");
  state().engine.pushes.bodies.push_back({.body = body.index, .kind = Push::sleep});
}

void World::set_damping(BodyId body, f32 linear, f32 angular) {
  const InputChecker checker("body", state().entry(body, "set_damping").name);
  const vec3f values{checker.within("its linear damping", linear, 0), checker.within("its angular damping", angular, 0),
                     0};
  state().engine.pushes.bodies.push_back({.linear = values, .body = body.index, .kind = Push::damping});
}

void World::set_gravity_scale(BodyId body, f32 scale) {
  InputChecker("body", state().entry(body, "set_gravity_scale").name).finite("its gravity scale", scale);
  state().engine.pushes.bodies.push_back({.linear = vec3f(scale), .body = body.index, .kind = Push::gravity_scale});
}

void World::set_can_sleep(BodyId body, bool can_sleep) {
  state().entry(body, "set_can_sleep");
  Engine& engine = state().engine;
  engine.pushes.bodies.push_back(
      {.linear = vec3f(can_sleep ? 1.0F : 0.0F), .body = body.index, .kind = Push::can_sleep});
  engine.model.note_can_sleep(body.index, can_sleep);
}

}  // namespace weft::rigid
