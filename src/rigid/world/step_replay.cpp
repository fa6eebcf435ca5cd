#include "rigid/world/step_replay.hpp"

namespace weft::rigid {

std::optional<Recording> StepReplay::find(const StepInputs& in) {
  // A CUDA graph takes as long to make as a few steps take to record.
  constexpr u32 repeats_before_recording = 6;
  if (const Shape shape{in.params, in.work.capacity(), in.likely}; shape != shape_) {
    forget();
    shape_ = shape;
  }
  if (recording_ || ++repeats_ <= repeats_before_recording) return recording_;
  Commands commands(in.work.counts.device());
  record_collision(commands, in);
  record_graph(commands, in);
  record_solver(commands, in);
  record_tracking(commands, in);
  return recording_ = commands.finish();
}

}  // namespace weft::rigid
