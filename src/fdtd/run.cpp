#include "base/stopwatch.hpp"
#include "fdtd/checkpoint_store.hpp"
#include "fdtd/circuits/port_sweep.hpp"
#include "fdtd/fingerprint.hpp"
#include "fdtd/solver/stepper.hpp"

namespace weft::fdtd {
namespace {

bool needs_normalising(const Model& model) {
  return std::ranges::any_of(model.monitors, &MonitorPlan::needs_reference);
}

void add_closing_notes(const Model& model, Results& results) {
  const auto note = [&](const std::string& place, std::string text) {
    results.notes.push_back({place, std::move(text)});
  };
  if (results.ending == Ending::noise_floor) {
    note("decay",
         fmt::format("the fields stopped falling at {:.2g} of their peak, which is the noise floor of 32-bit floats; "
                     "they cannot reach {:g}",
                     results.level, *model.decay));
  } else if (results.ending == Ending::steady) {
    note("decay",
         fmt::format("the fields stopped falling at {:.2g} of their peak: what is left is static, or has no loss",
                     results.level));
  } else if (results.ending == Ending::duration && model.decay) {
    note("decay", fmt::format("the run reached its end with the fields at {:.2g} of their peak, not {:g}",
                              results.level, *model.decay));
  }
  const auto is_spectrum = [](const MonitorPlan& each) { return each.kind == MonitorPlan::Kind::dft; };
  for (const MonitorPlan& each : model.monitors) {
    if (is_spectrum(each) && model.excitation.end == infinity && each.first_step == 0)
      note(each.subject.place,
           each.subject.words +
               " takes in the start of a source that never ends, so it is only rough; a pulse gives an exact spectrum");
  }
  // Cutting off fields at a hundredth of their peak can put errors of about that size into a spectrum.
  if (results.ending != Ending::unfinished && results.level > 0.01 && model.excitation.end != infinity &&
      std::ranges::any_of(model.monitors, is_spectrum)) {
    note(model.has_duration ? "duration" : "decay",
         fmt::format("the fields were still at {:.2g} of their peak at the end, so spectra may be wrong. Run until "
                     "they decay, with a waveform that leaves no charge, such as a pulse",
                     results.level));
  }
}

Model make_model(const Device& device, Discretization& discretization, const RunOptions& options, Pass pass,
                 Rules rules = Rules::current, size_t run = 0) {
  const Communicator communicator(options.team);
  if (!(options.max_buffer_bytes > 0))
    refuse_input("max_buffer_bytes", "it is {}, and must be above 0", options.max_buffer_bytes);
  return Model::make(discretization, device.info(), pass,
                     {communicator.rank(), communicator.size(), options.max_buffer_bytes, options.reserved_bytes},
                     rules, run);
}

/// Runs a normalising pass if a monitor needs one, and then the main pass. For S-parameters it runs a main pass for
/// each excited port, and only then does it refer to the discretization after it is made.
class Runner {
 public:
  Runner(const Device& device, Discretization& discretization, const RunOptions& options, Rules rules = Rules::current)
      : device_(device), options_(options), communicator_(options.team) {
    models_[0] = make_model(device, discretization, options, Pass::main, rules);
    if (needs_normalising(*models_[0]))
      models_[1] = make_model(device, discretization, options, pass_ = Pass::normalising, rules);
    if (discretization.scene().s_parameters) {
      sweep_.emplace(discretization.scene());
      model_of_run_ = [&, rules](size_t run) {
        return make_model(device, discretization, options, Pass::main, rules, run);
      };
    }
    if (!options.checkpoints) return;
    store_.emplace(*options.checkpoints, communicator_);
    for (size_t i = 0; i < 2; ++i) fingerprints_[i] = models_[i] ? fingerprint_of(*models_[i]) : 0;
    if (sweep_) fingerprints_[1] = sweep_->fingerprint();
  }

  /// Loads the checkpoint if it is of this scene under these rules, and says whether it was.
  bool try_resuming() {
    store_->load([&](Archive& archive) {
      try {
        persist(archive);
        is_resumed_ = true;
      } catch (const InputError&) {
        is_resumed_ = false;
      }
    });
    return is_resumed_;
  }

  Results run() {
    if (!is_resumed_ &&
        (!store_ || !options_.checkpoints->resume || !store_->load([&](Archive& archive) { persist(archive); })))
      start();
    if (pass_ == Pass::normalising) {
      if (run_pass() == Ending::unfinished) return with_own_notes({.notes = models_[0]->plan.notes});
      references_ = stepper_->references();
      pass_ = Pass::main;
      start();
    }
    if (!sweep_) return with_own_notes(run_main_pass());
    for (;; start()) {
      Results results = run_main_pass();
      const bool is_stopped = results.ending == Ending::unfinished;
      sweep_->add(std::move(results));
      if (is_stopped || sweep_->runs_done() == sweep_->runs()) return with_own_notes(std::move(*sweep_).joined());
    }
  }

 private:
  /// What a rank asks for between two batches. Ranks have their own wall clocks and observers, so they vote.
  struct Vote {
    u32 stops = 0;
    u32 saves = 0;
    u64 steps = 0;
  };

  Results with_own_notes(Results results) const {
    if (failed_save_) results.notes.push_back(*failed_save_);
    return results;
  }

  size_t run_number() const { return sweep_ ? sweep_->runs_done() : 0; }

  void start() {
    stepper_.reset();
    std::optional<Model> model = std::exchange(models_[static_cast<size_t>(pass_)], std::nullopt);
    if (run_number() != 0) {
      model.reset();
      model = model_of_run_(run_number());
    }
    stepper_ = Stepper::make(device_, std::move(model).value(), communicator_);
  }

  Results run_main_pass() {
    const Ending ending = run_pass();
    Results results = stepper_->results(references_);
    results.ending = ending;
    // A monitor's doubts about its values mean nothing before the run has ended.
    if (ending == Ending::unfinished) results.notes = stepper_->model().plan.notes;
    add_closing_notes(stepper_->model(), results);
    return results;
  }

  void persist(Archive& archive) {
    const auto refuse = [&](std::string_view what) {
      refuse_input(store_->file().string(), "this checkpoint is of {}", what);
    };
    u64 ranks = communicator_.size();
    std::array<u64, 2> fingerprints = fingerprints_;
    u32 normalises = pass_ == Pass::normalising;
    archive(ranks, fingerprints, normalises, references_);
    if (ranks != communicator_.size()) refuse(fmt::format("a run on {} rank{}", ranks, ranks == 1 ? "" : "s"));
    if (fingerprints != fingerprints_) refuse("another scene, or of a device that splits the grid otherwise");
    if (sweep_) archive(*sweep_);
    if (archive.is_loading()) {
      if (normalises == 0) pass_ = Pass::main;
      start();
    }
    archive.expect(pass_ == Pass::normalising || stepper_->fits(references_));
    if (!stepper_->persist(archive)) refuse("a scene with other sources");
  }

  bool is_checkpoint_due() const {
    if (!store_) return false;
    const Checkpoints& checkpoints = *options_.checkpoints;
    return (checkpoints.is_wanted && checkpoints.is_wanted()) ||
           (since_saving_.seconds() >= checkpoints.every && stepper_->steps() != 0);
  }

  void save() {
    const u64 passes = (pass_ == Pass::main ? 1 : 0) + run_number();
    const std::optional<std::string> failure =
        store_->save(1 + stepper_->steps() + (passes << 32), [&](Archive& archive) { persist(archive); });
    since_saving_ = {};
    // Ranks get a request at different times. This checkpoint also serves one that came after the vote, so that request
    // is cleared.
    if (options_.checkpoints->is_wanted) options_.checkpoints->is_wanted();
    if (!failure) return;
    failed_save_ = {"checkpoints", *failure + ". The run goes on without it, and an earlier one is left whole"};
    if (options_.checkpoints->on_failure) options_.checkpoints->on_failure(*failed_save_);
  }

  Ending run_pass() {
    const detail::Stopwatch watch;
    double next_call = 0;
    std::optional<Ending> ending;
    for (; !ending; ending = stepper_->ending()) {
      Vote vote{.saves = is_checkpoint_due(), .steps = stepper_->batch_steps()};
      if (options_.observer && watch.seconds() >= next_call) {
        next_call = watch.seconds() + 0.05;
        vote.stops = !options_.observer(
            {stepper_->steps(), stepper_->model().plan, stepper_->level(), pass_ == Pass::normalising, run_number()});
      }
      for (const Vote& other : communicator_.all_gather(std::vector{vote}))
        vote = {vote.stops | other.stops, vote.saves | other.saves, std::min(vote.steps, other.steps)};
      if (store_ && (vote.saves != 0 || vote.stops != 0)) save();
      if (vote.stops != 0) break;
      stepper_->advance(vote.steps);
    }
    stepper_->finish();
    return ending.value_or(Ending::unfinished);
  }

  const Device& device_;
  const RunOptions& options_;
  Communicator communicator_;
  std::array<std::optional<Model>, 2> models_;  ///< The model of each pass, until that pass starts.
  std::array<u64, 2> fingerprints_{};
  Pass pass_ = Pass::main;
  std::unique_ptr<Stepper> stepper_;
  References references_;
  std::optional<PortSweep> sweep_;
  std::function<Model(size_t run)> model_of_run_;
  std::optional<CheckpointStore> store_;
  detail::Stopwatch since_saving_;
  std::optional<Note> failed_save_;
  bool is_resumed_ = false;
};

/// Returns a runner that has loaded the checkpoint, under the rules that its run began with. It returns null if nothing
/// is to be resumed, or if the checkpoint is of another scene. The ranks vote, because the rules may change the slabs
/// of some ranks only.
std::unique_ptr<Runner> resumed_runner(const Device& device, Discretization& discretization,
                                       const RunOptions& options) {
  if (!options.checkpoints || !options.checkpoints->resume) return nullptr;
  const Communicator communicator(options.team);
  const auto holds_on_all_ranks = [&](bool holds) {
    return std::ranges::count(communicator.all_gather(std::vector<u32>{holds}), 0U) == 0;
  };
  std::error_code missing;
  if (holds_on_all_ranks(!std::filesystem::exists(CheckpointStore(*options.checkpoints, communicator).file(), missing)))
    return nullptr;
  for (const Rules rules : {Rules::current, Rules::first_release}) {
    std::unique_ptr<Runner> runner;
    try {
      runner = std::make_unique<Runner>(device, discretization, options, rules);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the other rules may accept the scene.
    }
    if (holds_on_all_ranks(runner != nullptr) && holds_on_all_ranks(runner->try_resuming())) return runner;
  }
  return nullptr;
}

std::unique_ptr<Runner> make_runner(const Device& device, Discretization& discretization, const RunOptions& options) {
  if (std::unique_ptr<Runner> runner = resumed_runner(device, discretization, options)) return runner;
  return std::make_unique<Runner>(device, discretization, options);
}

}  // namespace

Plan check(const Device& device, const PreparedScene& scene, const RunOptions& options) {
  Discretization& discretization = Discretization::of(scene);
  Model model = make_model(device, discretization, options, Pass::main);
  if (needs_normalising(model)) make_model(device, discretization, options, Pass::normalising);
  if (!device.info().traits.has_own_memory) return model.plan;
  return Stepper::make(device, std::move(model))->model().plan;
}

Plan check(const Device& device, const Scene& scene, const RunOptions& options) {
  return check(device, prepare_for_one_use(scene), options);
}

Results run(const Device& device, const PreparedScene& scene, const RunOptions& options) {
  return make_runner(device, Discretization::of(scene), options)->run();
}

Results run(const Device& device, const Scene& scene, const RunOptions& options) {
  if (scene.s_parameters) return run(device, PreparedScene(std::cref(scene)), options);
  // The discretization is freed before the run.
  const std::unique_ptr<Runner> runner = make_runner(device, Discretization::of(prepare_for_one_use(scene)), options);
  return runner->run();
}

bool can_resume(const Device& device, const PreparedScene& scene, const RunOptions& options) {
  return resumed_runner(device, Discretization::of(scene), options) != nullptr;
}

bool can_resume(const Device& device, const Scene& scene, const RunOptions& options) {
  return can_resume(device, prepare_for_one_use(scene), options);
}

void remove_checkpoints(const std::filesystem::path& file, Team* team) {
  const Communicator communicator(team);
  CheckpointStore store({file}, communicator);
  if (communicator.rank() == 0) store.remove();
  communicator.all_gather(std::vector<u32>());
  store.remove();
}

}  // namespace weft::fdtd
