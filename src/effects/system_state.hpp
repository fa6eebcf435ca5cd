#pragma once

#include "effects/effect_tree.hpp"

namespace weft::effects {

/// The passes of one step, for each tree of effects.
using Plan = std::vector<std::pair<std::shared_ptr<EffectTree>, std::vector<Pass>>>;

struct System::State {
  State(const Device& on, const Settings& given) : device(on), settings(given) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  Device device;
  Settings settings;
  Cameras cameras;
  std::vector<std::shared_ptr<EffectTree>> trees;
  std::map<u64, EffectTree*> owners;  ///< Each instance's tree, by the instance's serial number.
  u64 serials = 0;
  bool is_recording = false;

  std::optional<rigid::World> world;
  std::vector<rigid::CallbackId> callbacks;
  bool has_field = false;                     ///< Whether one of those puts the loads of particles on bodies.
  std::optional<Buffer<rigid::Body>> starts;  ///< The bodies at the start of a step, if any effect meets them.
  /// The plans of the world's last steps, with the latest first. The world may record them again, or may drop them.
  std::deque<std::pair<u64, Plan>> plans;

  /// With no `seconds`, it plans only clearing and prewarming. `step` is null outside a world's.
  Plan plan(std::optional<double> seconds, const rigid::Step* step);
  Plan plan_rehearsal() const;
  void record(Commands& commands, const Plan& planned, const rigid::Step* step);

  /// Plans and records with no world's step around it. If that throws, the list and the instances are as they were.
  void record_alone(Commands& commands, std::optional<double> seconds);

  /// These two are the world's callbacks.
  void save_start_bodies(const rigid::Step& step);
  void join(const rigid::Step& step);

  /// Returns those of all effects whose particles have a mass.
  std::vector<Pushes*> pushes() const;

  /// Rolls back the plans of steps that the world has dropped, given the index of its next one.
  void roll_back_dropped_plans(u64 next_step);

  /// Submits all that has been asked for.
  void flush();

  /// For work between steps.
  WorldAccess world_access() {
    return {world ? &*world : nullptr, nullptr, nullptr, static_cast<f32>(settings.time_step)};
  }

  /// These two are for a snapshot, as `rigid::SnapshotPart` describes them.
  std::string save();
  std::function<void()> open(std::string_view bytes, const rigid::SnapshotPart::HandleMap& handle_of);

  /// Returns where the first camera's picture of that size is to be put.
  View<f32> room_for_depths(vec2u size);

  /// Throws unless instances may be attached to the body.
  void check_body(rigid::BodyId body) const;

  /// These throw for a name that is not known, and for a stale handle.
  std::pair<EffectTree&, const Pool&> find(std::string_view effect) const;
  EffectTree& owner(InstanceId id) const;
  Instance& instance(InstanceId id) const { return owner(id).registry().instances[id.index]; }
};

}  // namespace weft::effects
