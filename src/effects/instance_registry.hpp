// The host's side of an effect's instances, and what it tells the device in each step.
#pragma once

#include <weft/effects/system.hpp>

#include "effects/cameras.hpp"
#include "effects/emitter_path.hpp"
#include "effects/spawners.hpp"

namespace weft::effects {

inline constexpr f32 least_scale = 1e-6F;
inline constexpr f32 greatest_scale = 1e6F;
inline constexpr f32 greatest_speed = 100;

/// The state of an instance that steps advance.
struct Progress {
  Clock clock;
  EmitterPath path;
  u32 epoch = 0;
  u32 births = 0;
  SpawnProgress spawning{};
  bool has_odometers = false;
};

/// How an instance stands in the world, beside its pose.
struct Mount {
  f32 scale = 1;
  bool is_attached = false;
  rigid::BodyId body{};  ///< It names none once the body is gone.
};

/// A burst that has been asked for between steps, with its instance as it was then.
struct PendingBurst {
  BirthRun run;
  Pose instance_pose;
  u32 teleports = 0;
  std::vector<u32> properties;
  Mount mount;
};

struct Instance {
  u64 serial = 0;  ///< It is 0 in a free slot.
  vec2u key;
  Moves moves;
  Progress progress;
  f32 speed = 1;
  u32 prewarm_steps = 0;
  u32 last_birth_pass = 0;
  bool is_stopped = false;
  bool is_cleared = false;  ///< Its slot is free after the next pass.
  std::vector<PendingBurst> bursts;
  Mount mount;
  bool has_anchor = false;  ///< Whether the device has noted its body's pose.
  u32 restarts = 0;
};

/// All of a registry that changes.
struct RegistryState {
  std::vector<Instance> instances;
  std::vector<std::vector<u32>> properties;  ///< There is a table for each effect.
  u32 started = 0;
  u32 passes = 0;
  u64 births = 0;
};

/// All that one step of an effect and its children needs from the host, so that it can be recorded again.
struct Pass {
  enum class Kind {
    step,
    prewarming,  ///< Only new instances run.
    clearing,    ///< No instance runs, and cleared ones lose their particles.
  };

  /// What is needed to undo a step of one instance.
  struct Undo {
    u64 serial = 0;
    Progress progress;
    std::vector<PendingBurst> bursts{};
  };

  Kind kind = Kind::step;
  u32 number = 0;
  size_t slots = 0;
  /// There is one for each slot, and then one for each pending burst.
  std::vector<InstanceState> instances;
  std::vector<std::vector<u32>> properties;  ///< There is a table for each effect.
  std::vector<Batch> batches;
  std::vector<u32> firsts;
  u64 births = 0;
  u64 earlier_births = 0;  ///< The births of all passes before it.
  double longest_seconds = 0;
  std::optional<u32> contact_seed;      ///< It is set if contacts spawn particles.
  std::vector<Spacing> spacings{};      ///< The births by distance, which the device counts.
  std::vector<Batch> spaced_batches{};  ///< There is one for each of those.
  bool has_attached = false;
  ViewState view{};
  std::vector<Undo> undo;  ///< A step has one for each slot.
};

class InstanceRegistry {
 public:
  /// The first layout is the root's. They and the cameras must all outlive the registry.
  InstanceRegistry(std::vector<const ParticleLayout*> layouts, const Settings& settings, const Cameras& cameras);

  /// Returns the new instance's slot.
  u32 start(const InstanceDef& def, u64 serial);
  void set(u32 slot, std::string_view property, const Value& value);
  void burst(u32 slot, u32 count, const Pose& pose);

  /// Returns whether the instance will have no births after the pass of that number.
  bool is_done_spawning(u32 slot, u32 pass) const;

  bool has_maintenance() const;
  bool has_attached() const;
  bool has_instances() const { return instances.size() > free_slots_.size(); }

  /// Stops the instances whose bodies are gone.
  void check_bodies(const std::function<bool(rigid::BodyId)>& exists);

  /// Throws once for an expression of a spawner that has given no number.
  void report_fault();

  /// It must have no maintenance.
  RegistryState save() const;
  /// Whether a state has the tables and the spawners that these effects do.
  bool fits(const RegistryState& state) const;
  void restore(RegistryState state);

  /// Appends the passes that clearing and prewarming need.
  void plan_maintenance(std::vector<Pass>& passes);
  void plan_step(double seconds, std::vector<Pass>& passes);

  /// Undoes passes that were planned and have not run; call it for the latest plan first. A step's bursts are pending
  /// again, and its clearing and prewarming come first in the next plan.
  void roll_back(std::vector<Pass> passes);

  /// Returns the instances' states for a pass in which no time passes.
  std::vector<InstanceState> instance_states() const;
  const std::vector<u32>& properties(size_t effect) const { return properties_[effect]; }

  std::vector<Instance> instances;

 private:
  void advance(u32 slot, double seconds, Pass& pass);
  void add_births(u32 slot, double seconds, Pass& pass);
  bool is_seen(const Instance& instance) const;
  void add_batch(u32 slot, const BirthRun& run, u32 row, u32 teleports, Pass& pass);
  Pass next_pass(Pass::Kind kind);

  std::vector<const ParticleLayout*> layouts_;
  Settings settings_;
  const Cameras* cameras_;
  Spawners spawners_;
  std::string fault_;
  std::vector<std::vector<u32>> properties_;
  std::set<u32> free_slots_;
  u32 started_ = 0;
  u32 passes_ = 0;
  u64 births_ = 0;
  std::vector<Pass> pending_maintenance_;
  std::vector<BirthRun> runs_;  ///< It is a member only so that its memory is reused.
};

}  // namespace weft::effects
