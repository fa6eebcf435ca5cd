#pragma once

#include "base/stopwatch.hpp"
#include "fdtd/checkpoint_store.hpp"
#include "fdtd/circuits/port_sweep.hpp"
#include "fdtd/solver/stepper.hpp"

namespace weft::fdtd {

Model make_model(const Device& device, Discretization& discretization, const RunOptions& options, Pass pass, Halo halo,
                 Rules rules = Rules::current, size_t run = 0, const ModelHooks& hooks = {});

bool needs_normalising(const Model& model);

/// Runs a normalising pass if a monitor needs one, and then the main pass. For S-parameters it runs a main pass for
/// each excited port, and only then does it refer to the discretization after it is made. It refers to the options.
class Runner {
 public:
  Runner(const Device& device, Discretization& discretization, const RunOptions& options, Halo halo,
         Rules rules = Rules::current, const ModelHooks& hooks = {});

  /// Loads the checkpoint if it is of this scene, with these halos and under these rules, and says whether it was.
  bool try_resuming();

  /// Loads the checkpoint, or throws the reason why it cannot. It starts afresh if there is none.
  void resume();

  /// Puts the next pass on the device. The runs of several ports may start together.
  void start();

  /// These are for runners that have not started. The first returns how many like this one should step together.
  size_t most_together() const;
  bool can_join(const Runner& first) const;
  static void start_together(std::span<const std::unique_ptr<Runner>> runners);

  /// It must have been started or resumed. Those that started together must run in their order.
  Results run();

 private:
  /// A pass on the device.
  struct Seat {
    std::shared_ptr<Stepper> stepper;
    size_t place = 0;
    std::optional<Model> spare{};  ///< In a stack it is a copy of the model, in case that fails.

    Member& member() const { return stepper->member(place); }
  };

  std::deque<Seat> seats_for(std::vector<Model> models) const;
  void start_at_most(size_t runs);
  size_t run_number() const { return sweep_ ? sweep_->runs_done() : 0; }
  Results with_own_notes(Results results) const;
  Results run_main_pass();
  Results step_to_results();
  Ending run_pass();
  void persist(Archive& archive);
  bool is_checkpoint_due() const;
  void save();

  const Device& device_;
  const RunOptions& options_;
  Communicator communicator_;
  std::array<std::optional<Model>, 2> models_;  ///< The model of each pass, until that pass starts.
  std::array<u64, 2> fingerprints_{};
  Pass pass_ = Pass::main;
  std::deque<Seat> seats_;  ///< That of the present pass, and then those of the ports that step with it.
  References references_;
  std::optional<PortSweep> sweep_;
  std::function<Model(size_t run)> model_of_run_;
  std::optional<CheckpointStore> store_;
  detail::Stopwatch since_saving_;
  std::optional<Note> failed_save_;
};

}  // namespace weft::fdtd
