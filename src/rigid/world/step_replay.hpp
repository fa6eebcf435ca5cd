#pragma once

#include "rigid/step_phases.hpp"

namespace weft::rigid {

/// Keeps the recording of a step for as long as the steps that follow would be recorded in the same way.
class StepReplay {
 public:
  /// Returns a recording of the phases of a step, once steps with these inputs have come often enough to make one pay.
  std::optional<Recording> find(const StepInputs& in);

  /// It must be called when the model or any buffer changes.
  void forget() { *this = {}; }

 private:
  struct Shape {
    StepParams params;
    Capacity capacity;
    LikelySizes likely;

    friend bool operator==(const Shape&, const Shape&) = default;
  };

  Shape shape_;
  u32 repeats_ = 0;
  std::optional<Recording> recording_;
};

}  // namespace weft::rigid
