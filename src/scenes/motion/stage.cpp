#include "scenes/motion/stage.hpp"

#include <charconv>
#include <weft/render.hpp>

#include "scenes/motion/agents.hpp"
#include "scenes/motion/scene_deformables.hpp"
#include "scenes/motion/values.hpp"

namespace weft::formats {
namespace {

rigid::JointDef with_handles(rigid::JointDef joint, const std::vector<rigid::BodyId>& handles) {
  const auto to_handle = [&](rigid::OptionalBody& end) {
    if (end) end = end->index < handles.size() ? handles[end->index] : rigid::BodyId();
  };
  to_handle(joint.a);
  to_handle(joint.b);
  if (joint.coupling && joint.coupling->carriers) std::ranges::for_each(*joint.coupling->carriers, to_handle);
  return joint;
}

bool follows_the_world(const MotionScene& scene) {
  return std::ranges::any_of(scene.effects, [](const SceneEffect& each) {
    return effects::needs_world(each.effect) ||
           std::ranges::any_of(each.instances,
                               [](const effects::InstanceDef& one) { return static_cast<bool>(one.body); });
  });
}

effects::InstanceDef with_handle(effects::InstanceDef instance, std::span<const rigid::BodyId> bodies) {
  if (!instance.body) return instance;
  if (instance.body.index >= bodies.size())
    refuse_input("the scene", "an instance rides on a body, so add_to needs the handles of the scene's bodies");
  instance.body = bodies[instance.body.index];
  return instance;
}

}  // namespace

std::vector<effects::InstanceId> add_to(effects::System& system, const MotionScene& scene,
                                        std::span<const rigid::BodyId> bodies) {
  std::vector<effects::InstanceId> handles;
  size_t added = 0;
  try {
    for (const auto& [effect, instances] : scene.effects) {
      system.add(effect);
      ++added;
      for (const effects::InstanceDef& instance : instances)
        handles.push_back(system.start(effect.name, with_handle(instance, bodies)));
    }
  } catch (const InputError&) {
    while (added > 0) system.remove(scene.effects[--added].effect.name);
    throw;
  }
  return handles;
}

SceneHandles add_with_joints(rigid::World& world, const MotionScene& scene) {
  SceneHandles handles;
  std::vector<rigid::CallbackId> fields;
  std::vector<rigid::BuoyancyId> fluids;
  try {
    for (const effects::ForceField& field : scene.force_fields) fields.push_back(add_force_field(world, field));
    for (const rigid::Buoyancy& fluid : scene.buoyancy) fluids.push_back(world.add_buoyancy(fluid));
    while (handles.bodies.size() < scene.bodies.size()) add_next_body(world, scene, handles);
    while (handles.vehicles.size() < scene.vehicles.size()) add_next_vehicle(world, scene, handles);
    for (const rigid::JointDef& joint : scene.joints)
      handles.joints.push_back(world.add(with_handles(joint, handles.bodies)));
  } catch (const InputError&) {
    for (const rigid::BodyId body : handles.bodies) world.remove(body);
    for (const rigid::CallbackId field : fields) world.remove(field);
    for (const rigid::BuoyancyId fluid : fluids) world.remove(fluid);
    throw;
  }
  return handles;
}

std::vector<rigid::BodyId> add_to(rigid::World& world, const MotionScene& scene) {
  return add_with_joints(world, scene).bodies;
}

std::vector<render::PlacedModel> models_on(const MotionScene& scene, std::span<const rigid::BodyId> bodies) {
  std::vector<render::PlacedModel> models = scene.models;
  for (render::PlacedModel& each : models) {
    if (each.body && each.body.index >= bodies.size())
      refuse_input("the scene", "a model is on body {}, and {} handles were given", each.body.index, bodies.size());
    if (each.body) each.body = bodies[each.body.index];
  }
  return models;
}

double Stage::likely_bytes(const MotionFile& file) {
  const MotionScene& scene = file.scene;
  double bytes = rigid::device_bytes(scene.bodies, scene.joints.size()) + render::device_bytes(scene.picture);
  for (const SceneEffect& each : scene.effects) bytes += effects::device_bytes(each.effect);
  bytes += wheel_device_bytes * static_cast<double>(wheel_count(scene));
  return bytes + DeformableCounts(scene).device_bytes();
}

double Stage::host_bytes(const rigid::BodyDef& body) {
  size_t definition = sizeof(body) + body.name.size();
  for (const rigid::Collider& collider : body.colliders)
    definition += sizeof(collider) + std::span(collider.materials).size_bytes() +
                  std::span(collider.triangle_materials).size_bytes();
  return static_cast<double>(definition) + rigid::host_bytes(body);
}

Stage::Stage(const Device& device, const MotionFile& given)
    : file(given),
      world(at_place(file.world_place, [&] { return rigid::World(device, file.scene.world); })),
      system(follows_the_world(file.scene) ? effects::System(world, {.seed = file.scene.seed})
                                           : effects::System(device, {1 / file.scene.rate, file.scene.seed})) {
  const MotionScene& scene = file.scene;
  at_place(file.picture_place, [&] { render::check_settings(device, scene.picture); });
  if (scene.camera) at_place(file.camera_place, [&] { render::pinhole_camera(*scene.camera, scene.picture); });
  for (const effects::ForceField& field : scene.force_fields) add_force_field(world, field);
  for (size_t i = 0; i < scene.buoyancy.size(); ++i)
    at_place(file.buoyancy_places.of(i), [&] { world.add_buoyancy(scene.buoyancy[i]); });
  for (size_t i = 0; i < scene.bodies.size(); ++i)
    at_place(file.body_places.of(i), [&] { add_next_body(world, scene, handles); });
  for (size_t i = 0; i < scene.vehicles.size(); ++i)
    at_place(file.vehicle_places.of(i), [&] { add_next_vehicle(world, scene, handles); });
  for (size_t i = 0; i < scene.joints.size(); ++i) {
    handles.joints.push_back(
        at_place(file.joint_places.of(i), [&] { return world.add(with_handles(scene.joints[i], handles.bodies)); }));
  }
  if (scene.has_deformables())
    add_deformables(deformables.emplace(world), scene, handles.bodies, file.deformable_places);
  for (size_t i = 0; i < scene.effects.size(); ++i) {
    const SceneEffect& each = scene.effects[i];
    system.add(each.effect);
    for (size_t k = 0; k < each.instances.size(); ++k)
      at_place(file.instance_places[i][k],
               [&] { system.start(each.effect.name, with_handle(each.instances[k], handles.bodies)); });
  }
  add_models(models_on(scene, handles.bodies));
  if (scene.camera) system.set_cameras({render::viewpoint(*scene.camera, scene.picture)});
  if (!scene.effects.empty() && !follows_the_world(scene)) keep_effects_in_snapshots();
}

void Stage::keep_effects_in_snapshots() {
  // The steps come first, as nothing may fail once the effects are restored.
  const auto open_steps = [this](std::string_view text, const auto& /*handle_of*/) {
    std::uint64_t steps = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), steps).ec != std::errc())
      refuse_input("the snapshot", "it has been altered: its count of steps is no number");
    return [this, steps] {
      steps_ = steps;
      read_at_.reset();
    };
  };
  const auto open_effects = [this](std::string_view bytes, const auto& /*handle_of*/) {
    system.restore(effects::Snapshot::from_bytes(std::string(bytes)));
    return [] {};
  };
  world.add_snapshot_part("weft::steps", {[this] { return std::to_string(steps_); }, open_steps});
  world.add_snapshot_part("weft::effects", {[this] { return system.snapshot().bytes(); }, open_effects});
}

void Stage::step() {
  // A world bounds its own queue. This keeps that of effects alone short enough to be interrupted.
  constexpr std::uint64_t most_queued = 64;
  follow_time(world, file.scene, handles);
  if (file.scene.has_world()) world.step();
  if (!file.scene.effects.empty() && !follows_the_world(file.scene)) system.step();
  if (++steps_ % most_queued == 0 && !file.scene.has_world()) wait();
}

void Stage::wait() {
  world.wait();
  world.device().wait();
  if (deformables) deformables->wait();
  // This throws if an attribute has not been finite.
  for (const std::string& name : system.names()) system.statistics(name);
}

render::Subject Stage::subject() {
  if (!file.scene.has_world()) return system;
  render::Subject all = file.scene.effects.empty() ? render::Subject(world) : render::Subject(world, system);
  if (deformables) all.deformables = &*deformables;
  if (placed_.empty() || !file.shows_models) return all;
  if (!models_) models_ = at_place(file.picture_place, [&] { return render::Models(world.device(), placed_); });
  all.models = &*models_;
  return all;
}

void Stage::add_models(const std::vector<render::PlacedModel>& models) {
  if (!models.empty()) models_.reset();
  placed_.insert(placed_.end(), models.begin(), models.end());
}

render::Camera camera_for(const MotionFile& file, const render::Framing& framing) {
  const render::Settings& picture = file.scene.picture;
  if (file.scene.camera) return *file.scene.camera;
  return framing.camera(static_cast<f32>(picture.width) / static_cast<f32>(picture.height), file.seen_from);
}

const std::vector<rigid::Body>& Stage::bodies() {
  if (std::exchange(read_at_, steps()) != steps()) bodies_ = world.bodies().read();
  return bodies_;
}

}  // namespace weft::formats
