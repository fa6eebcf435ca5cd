#pragma once

#include "effects/family.hpp"

namespace weft::effects {

/// The passes of one step, for each family.
using Plan = std::vector<std::pair<std::shared_ptr<const Family>, std::vector<Pass>>>;

struct System::State {
  State(const Device& on, const Settings& given) : device(on), settings(given) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  Device device;
  Settings settings;
  std::vector<std::shared_ptr<Family>> families;
  std::map<u64, Family*> owners;  ///< Of each instance, by its serial.
  u64 serials = 0;
  bool is_recording = false;

  std::optional<rigid::World> world;
  rigid::CallbackId callback{};
  /// Of the world's last steps, which it may have to record again.
  std::deque<std::pair<u64, Plan>> plans;

  /// With no `seconds`, only the chores.
  Plan plan(std::optional<double> seconds);
  void record(Commands& commands, const Plan& planned, const rigid::Step* step);
  void join(const rigid::Step& step);

  /// Submits all that has been asked for.
  void settle();

  /// These throw for a name that is not known, and for a stale handle.
  std::pair<Family&, const Pool&> find(std::string_view effect) const;
  Family& owner(InstanceId id) const;
  Instance& instance(InstanceId id) const { return owner(id).roster().instances[id.index]; }
};

}  // namespace weft::effects
