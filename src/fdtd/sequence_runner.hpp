#pragma once

#include "fdtd/checkpoint_store.hpp"
#include "fdtd/compound_runs.hpp"

namespace weft::fdtd {

/// Takes a sequence through its runs, in rounds. In a round each rank takes a whole run of its own, or else all split
/// the grid of one. Rank 0 gathers the results, and its checkpoint holds those of the runs that have ended. A sequence
/// of one run has that run's own checkpoints instead. It refers to all that it is given.
class SequenceRunner {
 public:
  /// The discretization must refer to `working`.
  SequenceRunner(const Device& device, std::unique_ptr<RunSequence> sequence, Scene& working,
                 Discretization& discretization, const RunOptions& options, ModelHooks hooks = {});

  Plan check();
  bool can_resume();
  Results run();

 private:
  bool can_share_runs();
  RunOptions options_of(size_t run) const;
  bool keeps_runs() const { return sequence_->count() > 1 && options_.checkpoints; }
  u64 fingerprint();
  void persist(Archive& archive);
  void resume();
  void save();
  std::optional<Results> take_round();

  const Device& device_;
  std::unique_ptr<RunSequence> sequence_;
  Scene& working_;
  Discretization& discretization_;
  const RunOptions& options_;
  ModelHooks hooks_;
  Communicator ranks_;
  bool shares_runs_;
  std::optional<CheckpointStore> store_;  ///< Only rank 0 has one.
  std::optional<u64> fingerprint_;
  std::optional<Note> failed_save_;
  std::vector<Results> finished_;  ///< On the other ranks these have no monitors.
};

}  // namespace weft::fdtd
