#pragma once

#include <deque>

#include "effects/pool.hpp"

namespace weft::effects {

/// An effect and its descendants, which share their instances.
class EffectTree {
 public:
  EffectTree(const Device& device, Effect effect, const Settings& settings, bool has_world);
  EffectTree(const EffectTree&) = delete;
  EffectTree& operator=(const EffectTree&) = delete;

  /// Each pool comes before those of its children.
  const std::deque<Pool>& pools() const { return pools_; }
  InstanceRegistry& registry() { return *registry_; }

  /// Plans a step of a stand-in for its instances, which needs every kernel that a real step may need.
  std::vector<Pass> plan_rehearsal(const Settings& settings) const;

  void record(Commands& commands, const Pass& pass, WorldAccess& world_access) const;

  /// Uploads the tables of one of its pools, as they are between steps.
  Tables record_tables(Commands& commands, const Pool& pool) const;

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

  Device device_;
  Effect root_;
  std::deque<ParticleLayout> layouts_;
  std::deque<Pool> pools_;
  std::optional<InstanceRegistry> registry_;
};

}  // namespace weft::effects
