#pragma once

#include <optional>
#include <weft/rigid/world.hpp>

#include "rigid/step_data.hpp"

namespace weft::rigid {

/// Returns the substeps and the softnesses for a step of `seconds`, given the `soft_substep` of the step before.
StepParams step_timing(const Settings& settings, f32 seconds, f32 last_soft_substep);

/// Watches the refinements that steps need, so that substeps which no island takes cease to be recorded.
class RefinementWindow {
 public:
  /// Each time that the window is full, it returns the greatest needs in it, and starts again.
  std::optional<Capacity> add(const Capacity& needed);

 private:
  Capacity greatest_;
  u32 steps_ = 0;
};

}  // namespace weft::rigid
