#pragma once

#include <set>

#include "rigid/characters/characters.hpp"
#include "rigid/step_phases.hpp"
#include "rigid/vehicles/vehicles.hpp"
#include "rigid/world/contact_revision.hpp"
#include "rigid/world/prepare.hpp"
#include "rigid/world/registry.hpp"
#include "rigid/world/shape_store.hpp"

namespace weft::rigid {

/// A model as a snapshot holds it.
struct ModelData {
  Registry registry;
  std::vector<vec4u> pool;
  std::vector<Body> bodies;
  std::vector<Joint> joints;
};

/// The bodies, colliders and joints of a world. Changes stay on the host until `upload`. No step may be queued while
/// it changes, and handles must be current.
class Model {
 public:
  explicit Model(const Device& device);
  Model(const Device& device, ModelData data);

  BodyId add(const BodyDef& def);
  JointId add(const JointDef& def);
  void remove_body(u32 index);
  void remove_joint(u32 index);
  std::vector<u32> joints_of(u32 body) const;

  /// Makes a body anew from `def`, but for the state that steps and kernels change. No push may be waiting. If `def`
  /// lacks one of the body's colliders, `removed` is its place, so that those after it are recognised.
  void change(u32 index, const BodyDef& def, u32 removed);
  /// With `has_withheld_pairs`, the body's contacts go on making a record in each step, for those pairs to begin by.
  void set_reports(u32 index, const ContactReports& reports, bool has_withheld_pairs);
  void note_can_sleep(u32 index, bool can_sleep) { registry_.bodies[index].definition.can_sleep = can_sleep; }
  /// Returns what the changes since the last call ask of the contacts.
  ContactRevisions take_revisions() { return std::exchange(revisions_, {}); }

  /// Lets the indices that were freed before the step be used again.
  void note_step();
  void note_fixed_body_moved() { fixed_changed_ = colliders_changed_ = true; }

  const Registry& registry() const { return registry_; }
  Body body(u32 index) const { return bodies_.get(index); }
  Joint joint(u32 index) const { return joints_.get(index); }

  /// Uploads a query's shape. It stays on the device until the next one, or until a collider comes or goes.
  Geometry upload_temporary(const PreparedShape& shape) { return shapes_.upload_temporary(shape); }

  /// The arrays come first, so that pushes can move a static body before its tree is built.
  void upload_arrays();
  /// It is `upload_arrays` without the packing of the pool, which visits all colliders.
  void upload_changes();
  void update_trees();
  bool is_current() const {
    return !colliders_changed_ && !joints_changed_ && !kernels_changed_ && !bodies_.has_changes() &&
           !colliders_.has_changes() && !joints_.has_changes() && revisions_.empty() && !characters.has_changes() &&
           !vehicles.has_changes();
  }

  /// These are valid after `upload_arrays` and `update_trees`.
  ModelViews views() const { return {bodies_.view(), colliders_.view(), shapes_.view()}; }
  View<Joint> joints() const { return joints_.view(); }
  const JointViews& joint_views() const { return *joint_views_; }
  const Trees& trees() const { return trees_; }
  const KernelSelection& kernels() const { return kernels_; }
  ModelData save() const;

  /// They are uploaded with the rest, but snapshots hold them as parts.
  Characters characters;
  Vehicles vehicles;

 private:
  void require_capacity(const PreparedBody& prepared, const InputChecker& checker) const;
  /// Links a body's colliders, and returns the first. Each keeps the index and the geometry of the present collider
  /// that `indices` names, or gets new ones where that is `none`.
  u32 place_colliders(BodyId id, const PreparedBody& prepared, std::vector<u32> indices);
  void free_collider(u32 index);
  std::vector<u32> colliders_of(u32 body) const;
  KernelSelection kernels_for(u32 body) const;
  std::vector<u32> match_colliders(u32 body, const PreparedBody& prepared, u32 removed) const;
  void adapt_joints(u32 body, const Body& before, const Body& after);
  void link_bodies(u32 joint);
  void unlink_bodies(u32 joint);
  void seat_new_couplings();

  Device device_;
  Registry registry_;
  std::set<std::pair<u32, u32>> body_joints_;
  std::set<u32> new_couplings_;  ///< The gears and racks that have had no step, and whose bearings are to be found.
  size_t leaves_ = 0;
  ShapeStore shapes_;
  DeviceArray<Body> bodies_;
  DeviceArray<ColliderData> colliders_;
  DeviceArray<Joint> joints_;

  Trees trees_;
  KernelSelection kernels_;
  std::optional<JointViews> joint_views_;
  ContactRevisions revisions_;
  bool kernels_changed_ = false;  ///< Colliders that stay where they are may need other kernels.
  bool colliders_changed_ = true;
  bool fixed_changed_ = true;
  bool joints_changed_ = true;
};

}  // namespace weft::rigid
