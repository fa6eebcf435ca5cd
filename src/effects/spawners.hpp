// An effect's own spawners, of all kinds, as the host runs them.
#pragma once

#include "effects/live_spawner.hpp"

namespace weft::effects {

/// How far an instance's spawners have come since its start or its last restart.
struct SpawnProgress {
  Clock clock{};
  std::vector<CycleState> cycles{};  ///< From the first step on, there is one for each `LiveSpawner`.
  u32 restarts = 0;
};

class Spawners {
 public:
  struct Spaced {
    SpawnFunction per_meter;
    Pose pose;
  };

  /// Compiles the expressions. It refers to the layout's effect.
  explicit Spawners(const ParticleLayout& layout);

  /// Takes a step, and appends the births of the rates and the bursts in it.
  void advance(const SpawnInput& input, double seconds, SpawnProgress& progress, std::vector<BirthRun>& runs) const;

  bool has_more_births(const SpawnProgress& progress) const;

  const std::vector<Spaced>& spaced() const { return spaced_; }
  size_t count_live() const { return live_.size(); }

 private:
  std::span<const Spawner> all_;
  std::vector<LiveSpawner> live_;
  std::vector<Spaced> spaced_;
};

}  // namespace weft::effects
