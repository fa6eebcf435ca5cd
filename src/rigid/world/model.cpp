#include "rigid/world/model.hpp"

#include "base/contract.hpp"
#include "rigid/shapes/triangle_surfaces.hpp"
#include "rigid/world/bearing_search.hpp"
#include "rigid/world/joint_coloring.hpp"
#include "rigid/world/prepare_coupling.hpp"
#include "rigid/world/serial_history.hpp"

namespace weft::rigid {
namespace {

size_t leaf_count(const Geometry& shape) { return shape.has_triangles() ? shape.faces : 1; }

KernelSelection select_kernels(std::span<const ColliderData> colliders, std::span<const vec4u> pool) {
  KernelSelection kernels;
  const auto add = [&](const Surface& surface) {
    kernels.restitution = kernels.restitution || surface.restitution > 0;
    kernels.rolling_friction =
        kernels.rolling_friction || surface.rolling_friction > 0 || surface.spinning_friction > 0;
  };
  size_t boxes = 0;
  for (const ColliderData& collider : colliders) {
    if (collider.body == none) continue;
    boxes += collider.geometry.type == ShapeType::box ? 1 : 0;
    kernels.other_pairs = kernels.other_pairs || collider.geometry.type != ShapeType::box;
    add(collider.surface);
    for (const Surface& surface : triangle_surfaces(collider.geometry, pool)) add(surface);
    kernels.sensors = kernels.sensors || collider.has(ColliderData::sensor);
  }
  kernels.box_pairs = boxes > 1;
  return kernels;
}

}  // namespace

Model::Model(const Device& device)
    : characters(device),
      vehicles(device),
      device_(device),
      shapes_(device),
      bodies_(device, "rigid bodies"),
      colliders_(device, "rigid colliders"),
      joints_(device, "rigid joints"),
      trees_(device) {}

Model::Model(const Device& device, ModelData data) : Model(device) {
  registry_ = std::move(data.registry);
  shapes_.assign(std::move(data.pool));
  bodies_.assign(data.bodies);
  colliders_.assign(registry_.colliders);
  joints_.assign(data.joints);
  for (const ColliderData& collider : registry_.colliders)
    leaves_ += collider.body == none ? 0 : leaf_count(collider.geometry);
  for (u32 i = 0; i < registry_.joints.size(); ++i) {
    if (registry_.joints[i].serial != 0) link_bodies(i);
  }
}

ModelData Model::save() const { return {registry_, shapes_.entries(), bodies_.view().read(), joints_.view().read()}; }

void Model::require_capacity(const PreparedBody& prepared, const InputChecker& checker) const {
  const auto require = [&](size_t count, size_t most, std::string_view what) {
    if (count > most)
      checker.refuse("it makes {} {}, and the device ({}) holds at most {}", count, what, device_.info().adapter, most);
  };
  size_t leaves = leaves_;
  size_t entries = shapes_.entries().size();
  for (const PreparedShape* shape : prepared.shapes) {
    leaves += leaf_count(shape->geometry);
    entries += shape->entries.size();
  }
  require(registry_.bodies.size() + (registry_.free_bodies.ready.empty() ? 1 : 0), max_elements<Body>(device_),
          "bodies");
  require(registry_.colliders.size() + prepared.colliders.size(), max_elements<ColliderData>(device_), "colliders");
  require(leaves, max_elements<BvhNode>(device_) / 2, "colliders and triangles");
  require(entries, max_elements<vec4u>(device_), "vertices and faces");
}

u32 Model::place_colliders(BodyId id, const PreparedBody& prepared, std::vector<u32> indices) {
  WEFT_EXPECTS(indices.size() == prepared.colliders.size());
  for (u32& index : indices) {
    if (index == none) index = registry_.free_colliders.take(registry_.colliders);
  }
  indices.push_back(none);
  for (u32 i = 0; i < prepared.colliders.size(); ++i) {
    const ColliderData old = registry_.colliders[indices[i]];
    ColliderData& collider = registry_.colliders[indices[i]] = prepared.colliders[i];
    collider.geometry = old.body == none ? shapes_.add(*prepared.shapes[i]) : old.geometry;
    collider.body = id.index;
    collider.serial = id.serial;
    collider.next = indices[i + 1];
    colliders_.set(indices[i], collider);
    if (old.body == none) leaves_ += leaf_count(collider.geometry);
  }
  return indices[0];
}

void Model::free_collider(u32 index) {
  leaves_ -= leaf_count(std::exchange(registry_.colliders[index], {}).geometry);
  registry_.free_colliders.pending.push_back(index);
  colliders_.set(index, {});
}

std::vector<u32> Model::colliders_of(u32 body) const {
  std::vector<u32> indices;
  for (u32 next = registry_.bodies[body].first_collider; next != none; next = registry_.colliders[next].next)
    indices.push_back(next);
  return indices;
}

KernelSelection Model::kernels_for(u32 body) const {
  std::vector<ColliderData> colliders;
  for (const u32 index : colliders_of(body)) colliders.push_back(registry_.colliders[index]);
  return select_kernels(colliders, shapes_.entries());
}

BodyId Model::add(const BodyDef& def) {
  PreparedBody prepared = prepare_body(def);
  require_capacity(prepared, InputChecker("body", def.name));
  const BodyId id{registry_.free_bodies.take(registry_.bodies), ++registry_.last_serial};
  const u32 first = place_colliders(id, prepared, std::vector(prepared.colliders.size(), none));
  prepared.body.serial = id.serial;
  prepared.body.first_collider = first;
  bodies_.set(id.index, prepared.body);
  registry_.bodies[id.index] = {id.serial, def.motion, first, def.name, creation_hash_of(def, prepared), keep(def)};
  colliders_changed_ = true;
  fixed_changed_ = fixed_changed_ || def.motion == Motion::fixed;
  return id;
}

JointId Model::add(const JointDef& def) {
  const InputChecker checker("joint", def.name);
  const auto body_of = [&](const OptionalBody& id, std::string_view which) -> std::optional<Body> {
    if (!id) return {};
    if (!registry_.contains(*id)) checker.refuse("its {} body is missing: it was removed, or never added", which);
    return body(id->index);
  };
  const std::optional<Body> a = body_of(def.a, "first");
  const std::optional<Body> b = body_of(def.b, "second");
  if (def.a == def.b) checker.refuse("it needs two different bodies, or one body and the world");
  if (registry_.joints.size() >= max_elements<Joint>(device_) && registry_.free_joints.ready.empty())
    checker.refuse("the device ({}) holds at most {} joints", device_.info().adapter, registry_.joints.size());
  Joint joint = prepare_joint(def, a ? &*a : nullptr, b ? &*b : nullptr);
  if (def.coupling) {
    const std::array<OptionalBody, 2> carriers = def.coupling->carriers.value_or(std::array<OptionalBody, 2>());
    const auto coupled = [&](const OptionalBody& id, std::string_view which) {
      return id ? CoupledBody{id->index, body_of(id, which).value_or(Body())} : CoupledBody();
    };
    prepare_coupling(joint, def,
                     {CoupledBody{joint.a, a.value_or(Body())}, CoupledBody{joint.b, b.value_or(Body())},
                      coupled(carriers[0], "first carrier"), coupled(carriers[1], "second carrier")});
  }

  const JointId id{registry_.free_joints.take(registry_.joints), ++registry_.last_serial};
  const auto drives = static_cast<u32>(def.drives.size());
  registry_.joints[id.index] = {id.serial,
                                joint.a,
                                joint.b,
                                joint.constraint_count - drives,
                                drives,
                                def.bodies_collide,
                                min(joint.breaking_force, joint.breaking_torque) < large_float,
                                def.name,
                                creation_hash_of(joint, registry_),
                                joint.kind,
                                joint.carrier_a,
                                joint.carrier_b};
  link_bodies(id.index);
  if (def.coupling && !def.coupling->carriers && joint.kind != Joint::pulley) new_couplings_.insert(id.index);
  joints_.set(id.index, joint);
  joints_changed_ = true;
  return id;
}

void Model::remove_body(u32 index) {
  WEFT_EXPECTS(index < registry_.bodies.size() && registry_.bodies[index].serial != 0);
  for (const u32 collider : colliders_of(index)) free_collider(collider);
  const BodyEntry entry = std::exchange(registry_.bodies[index], {});
  registry_.free_bodies.pending.push_back(index);
  bodies_.set(index, {});
  colliders_changed_ = true;
  fixed_changed_ = fixed_changed_ || entry.motion == Motion::fixed;
}

void Model::remove_joint(u32 index) {
  WEFT_EXPECTS(index < registry_.joints.size() && registry_.joints[index].serial != 0);
  unlink_bodies(index);
  new_couplings_.erase(index);
  registry_.joints[index] = {};
  registry_.free_joints.ready.push_back(index);
  joints_.set(index, {});
  joints_changed_ = true;
}

void Model::link_bodies(u32 joint) {
  const vec4u bodies = registry_.joints[joint].bodies();
  for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] != none) body_joints_.insert({bodies[k], joint});
  }
}

void Model::unlink_bodies(u32 joint) {
  const vec4u bodies = registry_.joints[joint].bodies();
  for (u32 k = 0; k < 4; ++k) body_joints_.erase({bodies[k], joint});
}

void Model::seat_new_couplings() {
  BearingSearch search(*this);
  const auto coupled = [&](u32 index) { return index == none ? CoupledBody() : CoupledBody{index, body(index)}; };
  for (const u32 index : new_couplings_) {
    Joint joint = joints_.get(index);
    if (joint.kind == Joint::rack) {
      seat_rack(joint, body(joint.a), body(joint.b), search.pinion_center(joint));
    } else {
      const vec2u carriers = search.carriers(joint);
      seat_gears(joint, {coupled(joint.a), coupled(joint.b), coupled(carriers.x), coupled(carriers.y)});
    }
    unlink_bodies(index);
    registry_.joints[index].carrier_a = joint.carrier_a;
    registry_.joints[index].carrier_b = joint.carrier_b;
    link_bodies(index);
    joints_.set(index, joint);
  }
}

std::vector<u32> Model::joints_of(u32 body) const {
  std::vector<u32> joints;
  for (auto each = body_joints_.lower_bound({body, 0}); each != body_joints_.end() && each->first == body; ++each)
    joints.push_back(each->second);
  return joints;
}

void Model::note_step() {
  registry_.free_bodies.release();
  registry_.free_colliders.release();
  new_couplings_.clear();
}

void Model::upload_arrays() {
  if (joints_changed_) seat_new_couplings();
  if (colliders_changed_ && shapes_.pack(registry_.colliders)) colliders_.assign(registry_.colliders);
  upload_changes();
}

void Model::upload_changes() {
  shapes_.upload();
  bodies_.upload();
  colliders_.upload();
  joints_.upload();
  characters.upload();
  vehicles.upload(bodies_.size());
}

void Model::update_trees() {
  const auto is_fixed = [&](const ColliderData& each) { return registry_.bodies[each.body].motion == Motion::fixed; };
  if (colliders_changed_) trees_.update(registry_.colliders, is_fixed, fixed_changed_, views());
  if (colliders_changed_ || kernels_changed_) {
    kernels_ = select_kernels(registry_.colliders, shapes_.entries());
    // Two static colliders never make a pair, and a world for effects often has no others.
    const auto moves = [&](const ColliderData& each) { return each.body != none && !is_fixed(each); };
    if (std::ranges::none_of(registry_.colliders, moves)) kernels_.box_pairs = kernels_.other_pairs = false;
  }
  if (joints_changed_) joint_views_ = color_joints(registry_, joints_.view());
  colliders_changed_ = fixed_changed_ = joints_changed_ = kernels_changed_ = false;
}

}  // namespace weft::rigid
