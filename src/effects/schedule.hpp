// When the births of rates and bursts fall. Times are doubles, counted from whole steps, so no birth is gained or lost.
#pragma once

#include <weft/effects/effect.hpp>

namespace weft::effects {

/// A step lists each cycle that falls in it, so this bounds that list at 10,000 for the longest step.
inline constexpr double shortest_cycle = 1e-3;
inline constexpr f32 highest_rate = 1e12F;
inline constexpr f32 largest_burst = 0x1p32F;

/// A birth within about 50 units of a double's rounding of a step's end belongs to the next step.
inline double just_before(double time) { return time * (1 - 1e-14) - 1e-15; }

/// Returns the round number that a step's length stands for, such as 1/60 or 0.003, if it has been through a float.
double intended_seconds(double seconds);

class Clock {
 public:
  double now() const { return base_ + static_cast<double>(steps_) * seconds_; }
  void advance(double seconds);

  void persist(auto& io) {
    io(base_, seconds_, steps_);
    // No instance runs for 300 years, and until then a double tells the shortest cycles apart.
    io.expect(base_ >= 0 && seconds_ >= 0 && now() < 1e10);
  }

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

/// Whether a rate or a burst has one. The two functions below are for the other spawners.
bool has_expression(const Spawner& spawner);

/// Appends the births from `start` up to `end`.
void add_runs(const Spawner& spawner, double start, double end, std::vector<BirthRun>& runs);

/// Returns whether any birth falls at `time` or later.
bool has_births_from(const Spawner& spawner, double time);

}  // namespace weft::effects
