// What the host knows of a world's bodies and joints: all that steps do not change.
#pragma once

#include <string>
#include <vector>
#include <weft/rigid/joints.hpp>

#include "rigid/device_types.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/world/kept_definition.hpp"

namespace weft::rigid {

/// The indices that can be used again. A freed one is pending until the next step, which ends the contacts that name
/// it.
struct FreeList {
  std::vector<u32> ready;
  std::vector<u32> pending;

  /// Returns a free index, or else that of a new element of `items`.
  template <class T>
  u32 take(std::vector<T>& items) {
    if (ready.empty()) {
      items.emplace_back();
      return static_cast<u32>(items.size() - 1);
    }
    const u32 index = ready.back();
    ready.pop_back();
    return index;
  }

  void release() {
    ready.insert(ready.end(), pending.begin(), pending.end());
    pending.clear();
  }
};

struct BodyEntry {
  u32 serial = 0;  ///< It is 0 in a free entry.
  Motion motion = Motion::absent;
  u32 first_collider = none;
  std::string name;
  u32 creation_hash = 0;  ///< A hash of how it was added, or 0 if it comes from a snapshot of format 1.
  KeptDefinition definition;
  u32 original_traits = 0;  ///< What `traits_of` gave before the body was first changed, or 0 if it has not been.
};

struct JointEntry {
  u32 serial = 0;
  u32 a = none;
  u32 b = none;
  u32 first_drive = 0;  ///< The index of its first drive among its limits and drives.
  u32 drives = 0;
  bool32 bodies_collide;
  bool32 can_break;
  std::string name;
  u32 creation_hash = 0;  ///< It is as in a `BodyEntry`.
  Joint::Kind kind = Joint::plain;
  u32 carrier_a = none;
  u32 carrier_b = none;

  /// It is as `Joint::bodies`.
  vec4u bodies() const { return distinct_bodies({a, b, carrier_a, carrier_b}); }
};

struct Registry {
  std::vector<BodyEntry> bodies;
  std::vector<ColliderData> colliders;
  std::vector<JointEntry> joints;
  FreeList free_bodies;
  FreeList free_colliders;
  FreeList free_joints;
  u32 last_serial = 0;

  bool contains(BodyId id) const {
    return id.index < bodies.size() && id.serial != 0 && bodies[id.index].serial == id.serial;
  }
  bool contains(JointId id) const {
    return id.index < joints.size() && id.serial != 0 && joints[id.index].serial == id.serial;
  }
  BodyId id_of(u32 body) const { return body == none ? BodyId() : BodyId{body, bodies[body].serial}; }
  bool is_dynamic(u32 body) const { return body != none && bodies[body].motion == Motion::dynamic; }
  bool is_solved(const JointEntry& joint) const {
    return is_dynamic(joint.a) || is_dynamic(joint.b) || is_dynamic(joint.carrier_a) || is_dynamic(joint.carrier_b);
  }
};

}  // namespace weft::rigid
