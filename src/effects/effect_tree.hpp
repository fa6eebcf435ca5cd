#pragma once

#include <deque>

#include "effects/pool.hpp"

namespace weft::effects {

/// An effect and its descendants in a snapshot.
struct TreeState {
  RegistryState registry{};
  std::vector<PoolState> pools{};
  std::vector<Pose> anchors{};  ///< These two are as long as the slots need, or empty if there is no use for them.
  std::vector<Odometer> odometers{};
};

/// An effect and its descendants, which share their instances.
class EffectTree {
 public:
  /// The cameras must outlive it.
  EffectTree(const Device& device, Effect effect, const Settings& settings, const Cameras& cameras, bool has_world);
  EffectTree(const EffectTree&) = delete;
  EffectTree& operator=(const EffectTree&) = delete;

  /// Each pool comes before those of its children.
  const std::deque<Pool>& pools() const { return pools_; }
  InstanceRegistry& registry() { return *registry_; }

  /// Makes room on the device for what it keeps of so many instances. It does not wait.
  void reserve(size_t slots);

  /// Throws if its instances need a camera, and there is none.
  void check_cameras() const;

  /// Plans a step of a stand-in for its instances, which needs every kernel that a real step may need.
  std::vector<Pass> plan_rehearsal(const Settings& settings) const;

  void record(Commands& commands, const Pass& pass, WorldAccess& world_access) const;

  /// Uploads the tables of one of its pools, as they are between steps.
  Tables record_tables(Commands& commands, const Pool& pool, const ViewState& view, WorldAccess& world_access) const;
  /// The same with only what places its particles in the world.
  Tables record_poses(Commands& commands, const Pool& pool, WorldAccess& world_access) const;

  /// Returns the instances' states between steps. It waits for the device if any is attached.
  std::vector<InstanceState> read_states(WorldAccess& world_access) const;

  /// It waits for the device.
  TreeState save() const;
  /// Throws at `place` unless the state suits these effects.
  void check(const TreeState& state, const std::string& place) const;
  /// An empty state leaves it with no instances. The world, if there is one, has room for so many bodies.
  void restore(TreeState state, size_t bodies);

  /// Which instances have live particles, as of the work that had been submitted when it was read.
  struct LiveCounts {
    Readback<u32> has_particles;
    Readback<Counters> counters;
  };
  LiveCounts read_live_counts() const;

  /// Waits for the counts, and returns the instances that had finished by then.
  std::vector<InstanceId> finished_at(const LiveCounts& live) const;

  std::optional<LiveCounts> polled;

 private:
  InstanceRegistry new_registry(const Settings& settings) const;
  size_t index_of(const Pool& pool) const;
  Buffer<InstanceState> record_states(Commands& commands, WorldAccess& world_access) const;

  Device device_;
  Effect root_;
  const Cameras& cameras_;
  bool has_world_;
  std::deque<ParticleLayout> layouts_;
  std::deque<Pool> pools_;
  std::optional<InstanceRegistry> registry_;
  Buffer<Pose> anchors_{device_, 0};
  Buffer<Odometer> odometers_{device_, 0};
  Buffer<f32> no_depths_{device_, 1};
};

}  // namespace weft::effects
