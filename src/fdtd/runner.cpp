#include "fdtd/runner.hpp"

#include "fdtd/fingerprint.hpp"
#include "fdtd/stack.hpp"

namespace weft::fdtd {
namespace {

/// What a rank asks for between two batches. Ranks have their own wall clocks and observers, so they vote.
struct Vote {
  u32 stops = 0;
  u32 saves = 0;
  u64 steps = 0;
};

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

}  // namespace

bool needs_normalising(const Model& model) {
  return std::ranges::any_of(model.monitors, &MonitorPlan::needs_reference);
}

Model make_model(const Device& device, Discretization& discretization, const RunOptions& options, Pass pass, Halo halo,
                 Rules rules, size_t run, const ModelHooks& hooks) {
  const Communicator communicator(options.team);
  if (!(options.max_buffer_bytes > 0))
    refuse_input("max_buffer_bytes", "it is {}, and must be above 0", options.max_buffer_bytes);
  return Model::make(discretization, device.info(), pass,
                     {communicator.rank(), communicator.size(), options.max_buffer_bytes, options.reserved_bytes, halo},
                     rules, run, hooks);
}

Runner::Runner(const Device& device, Discretization& discretization, const RunOptions& options, Halo halo, Rules rules,
               const ModelHooks& hooks)
    : device_(device), options_(options), communicator_(options.team) {
  models_[0] = make_model(device, discretization, options, Pass::main, halo, rules, 0, hooks);
  if (needs_normalising(*models_[0]))
    models_[1] = make_model(device, discretization, options, pass_ = Pass::normalising, halo, rules);
  if (discretization.scene().s_parameters) {
    sweep_.emplace(discretization.scene());
    model_of_run_ = [&, halo, rules, hooks](size_t run) {
      return make_model(device, discretization, options, Pass::main, halo, rules, run, hooks);
    };
  }
  if (!options.checkpoints) return;
  store_.emplace(*options.checkpoints, communicator_);
  for (size_t i = 0; i < 2; ++i) fingerprints_[i] = models_[i] ? fingerprint_of(*models_[i]) : 0;
  if (sweep_) fingerprints_[1] = sweep_->fingerprint();
}

bool Runner::try_resuming() {
  bool is_resumed = false;
  store_->load([&](Archive& archive) {
    try {
      persist(archive);
      is_resumed = true;
    } catch (const InputError&) {
      is_resumed = false;
    }
  });
  return is_resumed;
}

void Runner::resume() {
  if (!store_->load([&](Archive& archive) { persist(archive); })) start();
}

std::deque<Runner::Seat> Runner::seats_for(std::vector<Model> models) const {
  std::deque<Seat> seats;
  if (models.size() == 1) {
    seats.push_back({Stepper::make(device_, std::move(models[0]), communicator_)});
    return seats;
  }
  std::shared_ptr<Stepper> stack;
  try {
    stack = std::make_shared<Stepper>(device_, models);
  } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): each then runs alone, in its turn.
  }
  for (Model& model : models) seats.push_back({stack, seats.size(), std::move(model)});
  return seats;
}

void Runner::start() { start_at_most(sweep_ && pass_ == Pass::main ? sweep_->runs() - run_number() : 1); }

void Runner::start_at_most(size_t runs) {
  if (!seats_.empty()) seats_.pop_front();
  if (!seats_.empty()) return;
  std::optional<Model> first = std::exchange(models_[static_cast<size_t>(pass_)], std::nullopt);
  if (run_number() != 0) {
    first.reset();
    first = model_of_run_(run_number());
  }
  std::vector<Model> models;
  models.push_back(std::move(first).value());
  const auto most_like = [&](const Model& model) {
    return most_in_stack(model, device_.info(), options_.max_buffer_bytes);
  };
  for (size_t most = std::min(runs, most_like(models[0])); models.size() < most;) {
    Model next = model_of_run_(run_number() + models.size());
    most = std::min(most, most_like(next));
    if (models.size() >= most || !can_stack(models[0], next)) break;
    models.push_back(std::move(next));
  }
  seats_ = seats_for(std::move(models));
}

size_t Runner::most_together() const {
  return sweep_ || !models_[0] ? 1 : most_in_stack(*models_[0], device_.info(), options_.max_buffer_bytes);
}

bool Runner::can_join(const Runner& first) const { return can_stack(first.models_[0].value(), models_[0].value()); }

void Runner::start_together(std::span<const std::unique_ptr<Runner>> runners) {
  std::vector<Model> models;
  for (const auto& runner : runners) models.push_back(std::exchange(runner->models_[0], std::nullopt).value());
  std::deque<Seat> seats = runners[0]->seats_for(std::move(models));
  for (size_t i = 0; i < runners.size(); ++i) runners[i]->seats_.push_back(std::move(seats[i]));
}

Results Runner::run() {
  if (pass_ == Pass::normalising) {
    if (run_pass() == Ending::unfinished) return with_own_notes({.notes = models_[0]->plan.notes});
    references_ = seats_[0].member().references();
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

Results Runner::with_own_notes(Results results) const {
  if (failed_save_) results.notes.push_back(*failed_save_);
  return results;
}

Results Runner::run_main_pass() {
  Seat& seat = seats_[0];
  try {
    if (seat.stepper) return step_to_results();
  } catch (const StackFailure&) {  // NOLINT(bugprone-empty-catch): alone, it has its own results or its own error.
  }
  seat.stepper.reset();
  seat = {Stepper::make(device_, std::move(seat.spare).value())};
  return step_to_results();
}

Results Runner::step_to_results() {
  const Seat& seat = seats_[0];
  std::optional<Results> results = seat.stepper->take_kept(seat.place);
  if (!results) {
    const Ending ending = run_pass();
    results.emplace(seat.stepper->results(references_, seat.place)).ending = ending;
  }
  // A monitor's doubts about its values mean nothing before the run has ended.
  if (results->ending == Ending::unfinished) results->notes = seat.member().model.plan.notes;
  add_closing_notes(seat.member().model, *results);
  return std::move(*results);
}

void Runner::persist(Archive& archive) {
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
    start_at_most(1);
  }
  archive.expect(pass_ == Pass::normalising || seats_[0].member().fits(references_));
  if (!seats_[0].stepper->persist(archive, seats_[0].place)) refuse("a scene with other sources");
}

bool Runner::is_checkpoint_due() const {
  if (!store_) return false;
  const Checkpoints& checkpoints = *options_.checkpoints;
  return (checkpoints.is_wanted && checkpoints.is_wanted()) ||
         (since_saving_.seconds() >= checkpoints.every && seats_[0].stepper->steps() != 0);
}

void Runner::save() {
  const u64 passes = (pass_ == Pass::main ? 1 : 0) + run_number();
  const u64 number = 1 + seats_[0].stepper->steps() + (passes << 32);
  const auto write = [&](Archive& archive) { persist(archive); };
  if (auto failure = store_->save_or_report(number, write, *options_.checkpoints)) failed_save_ = failure;
  since_saving_ = {};
  // Ranks get a request at different times. This checkpoint also serves one that came after the vote, so that request
  // is cleared.
  if (options_.checkpoints->is_wanted) options_.checkpoints->is_wanted();
}

Ending Runner::run_pass() {
  Stepper& stepper = *seats_[0].stepper;
  const Member& member = seats_[0].member();
  const detail::Stopwatch watch;
  double next_call = 0;
  std::optional<Ending> ending;
  for (; !ending; ending = member.ending(stepper.steps())) {
    Vote vote{.saves = is_checkpoint_due(), .steps = stepper.batch_steps()};
    if (options_.observer && watch.seconds() >= next_call) {
      next_call = watch.seconds() + 0.05;
      vote.stops = !options_.observer(
          {stepper.steps(), member.model.plan, member.level(), pass_ == Pass::normalising, run_number()});
    }
    for (const Vote& other : communicator_.all_gather(std::vector{vote}))
      vote = {vote.stops | other.stops, vote.saves | other.saves, std::min(vote.steps, other.steps)};
    if (store_ && (vote.saves != 0 || vote.stops != 0)) save();
    if (vote.stops != 0) break;
    stepper.advance(vote.steps, seats_[0].place);
  }
  stepper.finish(seats_[0].place);
  return ending.value_or(Ending::unfinished);
}

}  // namespace weft::fdtd
