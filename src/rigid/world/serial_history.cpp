#include "rigid/world/serial_history.hpp"

#include <algorithm>
#include <limits>

#include "rigid/world/engine.hpp"

namespace weft::rigid {
namespace {

/// A hash that is never 0. It takes vectors apart, since their padding may hold anything.
class Fingerprint {
 public:
  template <class... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }

  u32 value() const { return std::max(static_cast<u32>(sum_.value ^ sum_.value >> 32), 1U); }

 private:
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void add_one(T value) {
    sum_.add_value(value);
  }
  void add_one(const std::string& text) { sum_.add(std::as_bytes(std::span(text))); }
  void add_one(vec3f v) { add(v.x, v.y, v.z); }
  void add_one(Quat q) { add(q.x, q.y, q.z, q.w); }
  void add_one(const Pose& pose) { add(pose.position, pose.rotation); }

  weft::detail::Checksum sum_;
};

}  // namespace

u32 creation_hash_of(const BodyDef& def, const PreparedBody& prepared) {
  Fingerprint print;
  print.add(def.position, def.rotation, def.velocity, def.angular_velocity, def.mass.value_or(0), def.tag);
  for (const Collider& collider : def.colliders) print.add(collider.pose, collider.material.density);
  for (const PreparedShape* shape : prepared.shapes) print.add(shape->hash);
  return print.value();
}

u32 creation_hash_of(const Joint& joint, const Registry& registry) {
  Fingerprint print;
  print.add(joint.frame_a, joint.frame_b, joint.locks);
  if (joint.is_coupling()) print.add(joint.kind, joint.coupling.ratio, joint.coupling.length);
  for (const u32 body : {joint.a, joint.b}) print.add(body == none ? 0 : registry.bodies[body].creation_hash);
  return print.value();
}

u32 traits_of(const Registry& registry, u32 body) {
  const BodyEntry& entry = registry.bodies[body];
  if (entry.original_traits != 0) return entry.original_traits;
  Fingerprint traits;
  traits.add(body, entry.name, entry.motion);
  for (u32 next = entry.first_collider; next != none; next = registry.colliders[next].next) {
    const Geometry& shape = registry.colliders[next].geometry;
    traits.add(shape.type, vec3f(shape.size), shape.vertices, shape.faces);
  }
  return traits.value();
}

std::vector<SerialHistory::SerialRecord> SerialHistory::records_in(const Registry& registry) {
  std::vector<SerialRecord> records;
  for (u32 i = 0; i < registry.bodies.size(); ++i) {
    const BodyEntry& body = registry.bodies[i];
    records.push_back({body.serial, traits_of(registry, i), body.creation_hash, body.serial});
  }
  for (u32 i = 0; i < registry.joints.size(); ++i) {
    const JointEntry& joint = registry.joints[i];
    Fingerprint traits;
    traits.add(i, joint.name, joint.first_drive, joint.drives);
    for (const u32 body : {joint.a, joint.b}) traits.add(body == none ? 0 : records[body].traits);
    records.push_back({joint.serial, traits.value(), joint.creation_hash, joint.serial});
  }
  return records;
}

void SerialHistory::add(std::vector<SerialRecord> records) {
  std::erase_if(records,
                [&](const SerialRecord& each) { return each.serial == 0 || std::ranges::binary_search(known_, each); });
  std::ranges::sort(records);
  const auto added = known_.insert(known_.end(), records.begin(), records.end());
  std::inplace_merge(known_.begin(), added, known_.end());
}

void SerialHistory::note(const Registry& registry) { add(records_in(registry)); }

/// This world's numbers go up to `last_own`, and a new one comes after `last`.
u32 SerialHistory::own_serial_for(const SerialRecord& wanted, u32 last_own, u32& last) const {
  const auto others = std::ranges::equal_range(known_, wanted.serial, {}, &SerialRecord::serial);
  const SerialRecord* match = nullptr;
  for (const SerialRecord& other : others) {
    if (other.traits != wanted.traits) continue;
    if (other.creation_hash == wanted.creation_hash) return other.own_serial;
    if (match == nullptr && (other.creation_hash == 0 || wanted.creation_hash == 0)) match = &other;
  }
  if (match != nullptr) return match->own_serial;

  const auto range = std::ranges::lower_bound(skipped_, wanted.serial, {}, &std::pair<u32, u32>::second);
  const bool was_skipped = range != skipped_.end() && range->first <= wanted.serial;
  if (wanted.serial > last_own || (was_skipped && others.empty())) return wanted.serial;
  if (last == std::numeric_limits<u32>::max()) refuse_input("the snapshot", "it leaves no numbers for new handles");
  return ++last;
}

void SerialHistory::reconcile(SnapshotData& data, const Registry& present) {
  note(present);
  Registry& registry = data.model.registry;
  std::vector<SerialRecord> records = records_in(registry);
  u32 last = std::max(registry.last_serial, present.last_serial);
  if (last > present.last_serial) skipped_.emplace_back(present.last_serial + 1, last);
  for (SerialRecord& record : records) {
    if (record.serial != 0) record.own_serial = own_serial_for(record, present.last_serial, last);
  }
  registry.last_serial = last;

  for (TouchingPair& pair : data.touching_pairs) {
    for (BodyId* id : {&pair.a, &pair.b}) {
      if (registry.contains(*id)) id->serial = records[id->index].own_serial;
    }
  }
  for (size_t i = 0; i < registry.bodies.size(); ++i)
    registry.bodies[i].serial = data.model.bodies[i].serial = records[i].own_serial;
  for (size_t i = 0; i < registry.joints.size(); ++i)
    registry.joints[i].serial = records[registry.bodies.size() + i].own_serial;
  for (ColliderData& collider : registry.colliders) {
    if (collider.body != none) collider.serial = registry.bodies[collider.body].serial;
  }
  add(std::move(records));
  note(registry);
}

}  // namespace weft::rigid
