// A rate or a burst that has an expression. Its births cannot be known ahead, so it keeps its place in its cycle.
#pragma once

#include "effects/schedule.hpp"
#include "effects/spawn_function.hpp"

namespace weft::effects {

struct CycleState {
  u64 begun = 0;  ///< The cycles that have begun. The other members are of the last of them.
  double start = 0;
  double end = infinity;  ///< When its rate ends, as far as that was known in the last step.
  double wait = 0;        ///< The part of an interval that is left until its next birth.
  u64 births = 0;
};

class LiveSpawner {
 public:
  /// `key` is such as "spawn[1].".
  LiveSpawner(const Rate& rate, const ParticleLayout& layout, const std::string& key);
  LiveSpawner(const Burst& burst, const ParticleLayout& layout, const std::string& key);

  /// Appends the births from `start` up to `end`.
  void add_runs(const SpawnInput& input, double start, double end, CycleState& state,
                std::vector<BirthRun>& runs) const;

  bool has_births_from(const CycleState& state, double time) const;

 private:
  void add_rate(const SpawnInput& input, double step_start, double from, double to, CycleState& state,
                std::vector<BirthRun>& runs) const;

  SpawnFunction amount_;  ///< The rate or the count.
  SpawnFunction start_;
  SpawnFunction every_;
  std::optional<SpawnFunction> duration_;  ///< Only a rate has one.
  double cycles_;
  Pose pose_;
};

}  // namespace weft::effects
