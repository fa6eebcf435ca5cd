#pragma once

#include "rigid/step_phases.hpp"

namespace weft::rigid {

/// The state of a world before the step that is running, so that a step which leaves a body not finite can be undone.
/// A step that fails stops those after it, so they leave the copy alone.
class Backup {
 public:
  explicit Backup(const Device& device);

  /// Record this after a step's pushes, and before its first callbacks.
  void record_bodies_and_joints(Commands& commands, const StepInputs& in);

  /// Record this after the overflow check, and before the solver.
  void record_contacts(Commands& commands, const StepInputs& in);

  /// Records what stops the step at `stage` if a body is not finite.
  static void record_check(Commands& commands, const StepInputs& in, StepStage stage);

  /// Undoes the step that gave `report`. Its pushes stay, but for forces that the solver could not bear.
  void restore(const StepReport& report, const StepInputs& in) const;

 private:
  Buffer<Body> bodies_;
  Buffer<Joint> joints_;
  Buffer<Contact> contacts_;
  Buffer<ContactPoints> points_;
  std::vector<Buffer<u32>> agents_;  ///< There is one for each array of the characters and the vehicles.
};

}  // namespace weft::rigid
