#include "formats/motion/stage.hpp"

#include "formats/motion/values.hpp"
#include "render/checks.hpp"
#include "render/film.hpp"
#include "rigid/collision/space.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/workspace.hpp"

namespace weft::formats {
namespace {

rigid::JointDef with_handles(rigid::JointDef joint, const std::vector<rigid::BodyId>& handles) {
  for (rigid::OptionalBody* end : {&joint.a, &joint.b}) {
    if (*end) **end = (*end)->index < handles.size() ? handles[(*end)->index] : rigid::BodyId();
  }
  return joint;
}

size_t leaves_of(const rigid::Shape& shape) {
  if (const auto* mesh = std::get_if<Mesh>(&shape.form())) return mesh->triangles.size();
  if (const auto* field = std::get_if<rigid::HeightField>(&shape.form())) return 2 * field->heights.size();
  return 1;
}

}  // namespace

std::vector<rigid::BodyId> add_to(rigid::World& world, const MotionScene& scene) {
  std::vector<rigid::BodyId> handles;
  try {
    for (const rigid::BodyDef& body : scene.bodies) handles.push_back(world.add(body));
    for (const rigid::JointDef& joint : scene.joints) world.add(with_handles(joint, handles));
  } catch (const InputError&) {
    for (const rigid::BodyId body : handles) world.remove(body);
    throw;
  }
  return handles;
}

double Stage::likely_bytes(const MotionFile& file) {
  using namespace rigid;
  const MotionScene& scene = file.scene;
  size_t parts = 0;
  size_t leaves = 0;
  size_t moving = 0;
  for (const BodyDef& body : scene.bodies) {
    parts += body.colliders.size();
    if (body.motion != Motion::fixed) moving += body.colliders.size();
    for (const Collider& collider : body.colliders)
      leaves += body.motion == Motion::fixed ? leaves_of(collider.shape) : 1;
  }
  const auto contacts = static_cast<u32>(std::min<size_t>(3 * moving + 64, 1U << 30));
  const size_t pixels = size_t{scene.picture.width} * scene.picture.height;
  return Workspace::bytes_for(scene.bodies.size(), {2 * contacts, contacts}) +
         static_cast<double>(scene.bodies.size() * sizeof(Body) + scene.joints.size() * sizeof(Joint) +
                             parts * (sizeof(Part) + sizeof(Proxy)) + leaves * 6 * sizeof(Node) +
                             pixels * (sizeof(render::FilmPixel) + sizeof(vec4f) + sizeof(u32)));
}

Stage::Stage(const Device& device, const MotionFile& given)
    : file(given), world(at_place(file.world_place, [&] { return rigid::World(device, file.scene.world); })) {
  const MotionScene& scene = file.scene;
  at_place(file.picture_place, [&] { render::check_settings(device, scene.picture); });
  if (scene.camera) at_place(file.camera_place, [&] { render::lens_of(*scene.camera, scene.picture); });
  std::vector<rigid::BodyId> handles;
  for (size_t i = 0; i < scene.bodies.size(); ++i)
    handles.push_back(at_place(file.body_places.of(i), [&] { return world.add(scene.bodies[i]); }));
  for (size_t i = 0; i < scene.joints.size(); ++i)
    at_place(file.joint_places.of(i), [&] { world.add(with_handles(scene.joints[i], handles)); });
}

render::Camera Stage::camera(const render::Framing& framing) const {
  const render::Settings& picture = file.scene.picture;
  if (file.scene.camera) return *file.scene.camera;
  return framing.camera(static_cast<f32>(picture.width) / static_cast<f32>(picture.height), file.seen_from);
}

const std::vector<rigid::Body>& Stage::bodies() {
  if (std::exchange(read_at_, steps()) != steps()) bodies_ = world.bodies().read();
  return bodies_;
}

}  // namespace weft::formats
