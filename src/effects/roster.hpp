// The host's side of an effect's instances, and what it tells the device in each step.
#pragma once

#include <weft/effects/system.hpp>

#include "effects/compiler/blueprint.hpp"
#include "effects/schedule.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {

/// All that one step of an effect and its children needs from the host, so that it can be recorded again.
struct Pass {
  enum class Kind {
    step,
    warming,   ///< Only new instances run.
    clearing,  ///< None runs, and cleared ones lose their particles.
  };

  Kind kind = Kind::step;
  u32 number = 0;
  std::vector<InstanceState> instances;
  std::vector<std::vector<u32>> properties;  ///< For each effect.
  std::vector<Batch> batches;
  std::vector<u32> firsts;
  u64 births = 0;
  std::optional<u32> contact_seed;  ///< If contacts spawn.
};

struct Instance {
  u64 serial = 0;  ///< 0 in a slot that is free.
  vec2u key;
  Pose from;
  Pose to;
  f32 speed = 1;
  Clock clock;
  u32 epoch = 0;
  u32 births = 0;
  u32 warming_steps = 0;
  u32 last_birth_pass = 0;
  bool is_stopped = false;
  bool is_cleared = false;  ///< Its slot is free after the next pass.
  std::vector<Run> bursts;
};

class Roster {
 public:
  /// The first is the root. It refers to them.
  Roster(std::vector<const Blueprint*> blueprints, const Settings& settings);

  /// Gives its slot.
  u32 start(const InstanceDef& def, u64 serial);
  void set(u32 slot, std::string_view property, const Value& value);

  /// Whether it will have no births after the pass of that number.
  bool is_spent(u32 slot, u32 pass) const;

  /// Appends the passes that clearing and prewarming need.
  void plan_chores(std::vector<Pass>& passes);
  void plan_step(double seconds, std::vector<Pass>& passes);

  /// For a pass in which no time passes.
  std::vector<InstanceState> still_instances() const;
  const std::vector<u32>& properties(size_t effect) const { return properties_[effect]; }

  std::vector<Instance> instances;

 private:
  /// `with_bursts` is for those that were asked for between steps.
  void advance(u32 slot, double seconds, bool with_bursts, Pass& pass);
  Pass next_pass(Pass::Kind kind);

  std::vector<const Blueprint*> blueprints_;
  Settings settings_;
  std::vector<std::vector<u32>> properties_;
  std::set<u32> free_slots_;
  u32 started_ = 0;
  u32 passes_ = 0;
  std::vector<Run> runs_;  ///< Kept for its capacity.
};

}  // namespace weft::effects
