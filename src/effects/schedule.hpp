// When the births of rates and bursts fall. Times are doubles, counted from whole steps, so no birth is gained or lost.
#pragma once

#include <weft/effects/effect.hpp>

namespace weft::effects {

/// Returns the round number that a step's length stands for, such as 1/60 or 0.003, if it has been through a float.
double intended_seconds(double seconds);

class Clock {
 public:
  double now() const { return base_ + static_cast<double>(steps_) * seconds_; }
  void advance(double seconds);

 private:
  double base_ = 0;
  double seconds_ = 0;
  u64 steps_ = 0;
};

/// Births at even intervals.
struct BirthRun {
  u64 count = 0;
  Pose pose{};
  u64 first_index = 0;
  double first_delay = 0;
  double interval = 0;
};

/// Appends the births from `start` up to `end`.
void add_runs(const Spawner& spawner, double start, double end, std::vector<BirthRun>& runs);

/// Returns whether any birth falls at `time` or later.
bool has_births_from(const Spawner& spawner, double time);

}  // namespace weft::effects
