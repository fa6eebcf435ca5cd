#pragma once

#include <deque>

#include "fdtd/blocking/block_race.hpp"
#include "fdtd/solver/member.hpp"
#include "fdtd/solver/slab_set.hpp"

namespace weft::fdtd {

/// One member of a stack has failed, and may have spoilt the others. Each must run again on its own.
struct StackFailure : std::exception {};

/// Steps a rank's share of a model on a device in batches, or else several models as a stack (stack.hpp). It records
/// one batch while the device runs the one before. In a team, all ranks make the same calls, and only rank 0 gets
/// values.
class Stepper {
 public:
  /// Throws `TooLarge` if the device has no room.
  static std::unique_ptr<Stepper> make(const Device& device, Model model, Communicator communicator = Communicator());

  Stepper(const Device& device, std::vector<Model> models, Communicator communicator = Communicator());
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;

  Member& member(size_t place = 0) { return members_.at(place); }
  u64 steps() const { return state_; }

  /// Takes these steps, and waits for them.
  void step(u64 count);

  /// Returns how many steps take about a tenth of a second on this device.
  u64 batch_steps() const { return batch_steps_; }

  /// Submits up to `count` steps toward the end of one member's run. All ranks give the same count, and come to the
  /// same step. Any later member that ends on the way has its results kept.
  void advance(u64 count, size_t place = 0);

  /// Returns the results that were kept of a member, with their ending, if it has ended.
  std::optional<Results> take_kept(size_t place) { return std::exchange(kept_.at(place), std::nullopt); }

  /// Waits for all steps, and assesses a member's last measurement of the energy.
  void finish(size_t place = 0);

  /// Saves or loads all that a member needs to go on alone, between two calls of `advance`. Only a stepper of one
  /// member that has not stepped can load, and it returns false if its sources are not those that were saved.
  bool persist(Archive& archive, size_t place = 0);

  Results results(const References& references, size_t place = 0);

 private:
  const Model& first_model() const { return members_.front().model; }
  void make_slabs(bool may_block);
  void write_signals(Commands& commands, Batch batch);
  void follow_race();
  void submit_batch(u64 last);
  void take_reports();
  void drain();
  void keep_ended(size_t first_place);

  /// In a stack, it turns what `work` throws into a `StackFailure`, which all later calls then throw too.
  template <class Work>
  void guarded(const Work& work);

  Device device_;
  Communicator communicator_;
  std::deque<Slab> slabs_;
  std::deque<SlabSet> sets_;
  std::deque<Member> members_;
  std::vector<bool> has_ended_;
  std::vector<std::optional<Results>> kept_;
  Buffer<f32> signals_;

  u64 state_ = 0;  ///< The steps that have been submitted.
  u64 batches_ = 0;
  u64 batch_steps_ = 1;  ///< So many steps take about a tenth of a second.
  double seconds_ = 0;
  std::deque<std::vector<Slab::Report>> reports_;
  std::optional<BlockRace> race_;
  bool has_failed_ = false;
};

/// Returns `make(Halo::deep)`, which is a pointer, or else `make(Halo::shallow)` if that is too large on any rank.
template <class Make>
auto with_deepest_halo(const Make& make, const Communicator& communicator = Communicator()) {
  decltype(make(Halo::deep)) made;
  try {
    made = make(Halo::deep);
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the second attempt gives the error.
  }
  if (communicator.holds_on_all_ranks(made != nullptr)) return made;
  made.reset();
  return make(Halo::shallow);
}

}  // namespace weft::fdtd
