#pragma once

#include <deque>
#include <optional>
#include <weft/rigid/world.hpp>

#include "deformable/fluid/fluid_data.hpp"
#include "deformable/fluid/sound_speed.hpp"

namespace weft::deformable {

/// What the host needs to know of a step that is over.
struct StepOutcome {
  u32 particles = 0;
  u32 births = 0;
  f32 rate = 0;  ///< As in `FluidReport`.
};

/// All that the host carries from one step to the next.
struct ForecastState {
  double time = 0;                               ///< The solver's own clock, which emitters go by.
  std::array<StepOutcome, report_lag> outcomes;  ///< The oldest comes first.
  bool has_new_fluid = false;
};

/// Tells the host how much a step may need, from the report of the step `report_lag` before it. The same step always
/// gets the same answer, also when it is recorded again or restored.
class FluidForecast {
 public:
  struct Needs {
    double time = 0;    ///< At the step's start.
    u32 particles = 0;  ///< The most that there can be then.
    f32 rate = 0;
    bool has_new_fluid = false;
  };

  explicit FluidForecast(const ForecastState& state);

  /// Forgets what has been recorded of this step and of later ones. `report` is the device's.
  Needs begin(const rigid::Step& step, const View<FluidReport>& report);
  void end(const rigid::Step& step, u32 births, Readback<FluidReport> report);

  /// No step may be queued. `report` is the device's, whose count of steps began at 0 with this object.
  ForecastState state(const FluidReport& report);

 private:
  struct Entry {
    StepOutcome outcome;
    double end_time = 0;
    u32 steps = 0;  ///< That the device has taken once this one is over.
    std::optional<u64> index;
    std::optional<Readback<FluidReport>> report;
  };

  static StepOutcome outcome_of(const Entry& entry);

  std::deque<Entry> entries_;
  bool has_new_fluid_;
};

}  // namespace weft::deformable
