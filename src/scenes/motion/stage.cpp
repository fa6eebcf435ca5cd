#include "scenes/motion/stage.hpp"

#include <weft/render.hpp>

#include "scenes/motion/values.hpp"

namespace weft::formats {
namespace {

rigid::JointDef with_handles(rigid::JointDef joint, const std::vector<rigid::BodyId>& handles) {
  for (rigid::OptionalBody* end : {&joint.a, &joint.b}) {
    if (*end) **end = (*end)->index < handles.size() ? handles[(*end)->index] : rigid::BodyId();
  }
  return joint;
}

bool follows_the_world(const MotionScene& scene) {
  return std::ranges::any_of(scene.effects, effects::needs_world, &SceneEffect::effect);
}

}  // namespace

std::vector<effects::InstanceId> add_to(effects::System& system, const MotionScene& scene) {
  std::vector<effects::InstanceId> handles;
  size_t added = 0;
  try {
    for (const auto& [effect, instances] : scene.effects) {
      system.add(effect);
      ++added;
      for (const effects::InstanceDef& instance : instances) handles.push_back(system.start(effect.name, instance));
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
    for (const rigid::BodyDef& body : scene.bodies) handles.bodies.push_back(world.add(body));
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

double Stage::likely_bytes(const MotionFile& file) {
  const MotionScene& scene = file.scene;
  double bytes = rigid::device_bytes(scene.bodies, scene.joints.size()) + render::device_bytes(scene.picture);
  for (const SceneEffect& each : scene.effects) bytes += effects::device_bytes(each.effect);
  return bytes;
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
    handles.bodies.push_back(at_place(file.body_places.of(i), [&] { return world.add(scene.bodies[i]); }));
  for (size_t i = 0; i < scene.joints.size(); ++i) {
    handles.joints.push_back(
        at_place(file.joint_places.of(i), [&] { return world.add(with_handles(scene.joints[i], handles.bodies)); }));
  }
  for (size_t i = 0; i < scene.effects.size(); ++i) {
    const SceneEffect& each = scene.effects[i];
    system.add(each.effect);
    for (size_t k = 0; k < each.instances.size(); ++k)
      at_place(file.instance_places[i][k], [&] { system.start(each.effect.name, each.instances[k]); });
  }
}

void Stage::step() {
  // A world bounds its own queue. This keeps that of effects alone short enough to be interrupted.
  constexpr std::uint64_t most_queued = 64;
  follow_time(world, file.scene, handles);
  if (!file.scene.bodies.empty()) world.step();
  if (!file.scene.effects.empty() && !follows_the_world(file.scene)) system.step();
  if (++steps_ % most_queued == 0 && file.scene.bodies.empty()) wait();
}

void Stage::wait() {
  world.wait();
  world.device().wait();
  // This throws if an attribute has not been finite.
  for (const std::string& name : system.names()) system.statistics(name);
}

render::Subject Stage::subject() {
  if (file.scene.bodies.empty()) return system;
  if (file.scene.effects.empty()) return world;
  return {world, system};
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
