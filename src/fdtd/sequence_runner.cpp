#include "fdtd/sequence_runner.hpp"

#include "fdtd/fingerprint.hpp"
#include "fdtd/finished_runs.hpp"
#include "fdtd/monitored_frequencies.hpp"
#include "fdtd/runner.hpp"

namespace weft::fdtd {
namespace {

/// A run's results on their way to rank 0.
struct SentRun {
  Results results;

  void persist(Archive& archive) { persist_run(archive, results); }
};

/// Returns whether stored results can be those of these monitors, none of which records frames.
bool are_of_monitors(const Results& results, const std::vector<Monitor>& monitors) {
  const auto has_result = [&](const Monitor& monitor) {
    const auto found = results.monitors.find(name_of(monitor));
    if (found == results.monitors.end()) return false;
    const auto* phasors = std::get_if<Phasors>(&found->second);
    return std::holds_alternative<FrequencyFields>(monitor) ? phasors != nullptr && !phasors->at.empty()
                                                            : std::holds_alternative<Table>(found->second);
  };
  return results.monitors.size() == monitors.size() && std::ranges::all_of(monitors, has_result);
}

}  // namespace

SequenceRunner::SequenceRunner(const Device& device, std::unique_ptr<RunSequence> sequence, Scene& working,
                               Discretization& discretization, const RunOptions& options, ModelHooks hooks)
    : device_(device),
      sequence_(std::move(sequence)),
      working_(working),
      discretization_(discretization),
      options_(options),
      hooks_(std::move(hooks)),
      ranks_(options.team),
      shares_runs_(can_share_runs()) {
  if (keeps_runs() && ranks_.rank() == 0) store_.emplace(*options.checkpoints, Communicator());
}

/// A gradient needs all its fields on rank 0, and a large grid needs the memory of all ranks.
bool SequenceRunner::can_share_runs() {
  if (ranks_.size() == 1 || sequence_->count() == 1 || hooks_.adapt_monitors) return false;
  bool fits = true;
  try {
    sequence_->prepare(sequence_->count() - 1, working_);
    check_once(device_, discretization_, {.max_buffer_bytes = options_.max_buffer_bytes});
  } catch (const TooLarge&) {
    fits = false;
  }
  return ranks_.holds_on_all_ranks(fits);
}

RunOptions SequenceRunner::options_of(size_t run) const {
  RunOptions own = options_;
  if (shares_runs_) own.team = nullptr;
  if (keeps_runs()) own.checkpoints.reset();
  if (!options_.observer) return own;
  own.observer = [this, run](const Progress& progress) {
    Plan plan = progress.plan;
    plan.runs = sequence_->count();
    return options_.observer({progress.steps_done, plan, progress.level, progress.is_normalizing, run});
  };
  return own;
}

Plan SequenceRunner::check() {
  sequence_->prepare(sequence_->count() - 1, working_);
  Plan plan = check_once(device_, discretization_, options_of(0));
  plan.runs = sequence_->count();
  return plan;
}

/// The runs differ only in their Bloch vectors, their frequencies, and the pulses that follow from those.
u64 SequenceRunner::fingerprint() {
  if (fingerprint_) return *fingerprint_;
  Checksum sum;
  for (size_t run = sequence_->count(); run-- > 0;) {
    sequence_->prepare(run, working_);
    ByteArchive keys;
    keys(working_.bloch);
    for (Monitor& monitor : working_.monitors) {
      std::string name = name_of(monitor);
      keys(name);
      if (std::vector<double>* frequencies = frequencies_of(monitor)) keys(*frequencies);
    }
    sum.add(std::as_bytes(std::span(keys.saved)));
  }
  // The model is of this rank's share if the grid is split.
  const RunOptions own = options_of(0);
  for (const Pass pass : {Pass::main, Pass::normalising}) {
    const Model model = make_model(device_, discretization_, own, pass, Halo::shallow);
    sum.add_value(fingerprint_of(model));
    if (!needs_normalising(model)) break;
  }
  return fingerprint_.emplace(sum.value);
}

/// It begins as a run's checkpoint does, with a count of ranks and two fingerprints, so each refuses the other's.
void SequenceRunner::persist(Archive& archive) {
  const std::array<u64, 3> own{1, fingerprint(), sequence_->count()};
  std::array<u64, 3> saved = own;
  u64 count = finished_.size();
  archive(saved);
  if (saved != own) refuse_input(store_->file().string(), "this checkpoint is of another scene");
  archive(count);
  archive.expect(count < sequence_->count());
  finished_.resize(count);
  for (size_t run = 0; run < count; ++run) {
    persist_run(archive, finished_[run]);
    if (!archive.is_loading()) continue;
    sequence_->prepare(run, working_);
    archive.expect(are_of_monitors(finished_[run], working_.monitors));
  }
}

void SequenceRunner::resume() {
  if (!keeps_runs() || !options_.checkpoints->resume) return;
  ranks_.share_failures([&] {
    if (store_) store_->load([&](Archive& archive) { persist(archive); });
  });
  finished_.resize(ranks_.all_gather(std::vector<u64>{finished_.size()})[0]);
}

bool SequenceRunner::can_resume() {
  if (!keeps_runs()) {
    sequence_->prepare(0, working_);
    return can_resume_once(device_, discretization_, options_);
  }
  bool is_loaded = false;
  try {
    is_loaded = store_ && options_.checkpoints->resume && store_->load([&](Archive& archive) { persist(archive); });
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is of another scene.
  }
  return ranks_.all_gather(std::vector<u32>{is_loaded})[0] != 0;
}

void SequenceRunner::save() {
  const auto write = [&](Archive& archive) { persist(archive); };
  if (auto failure = store_->save_or_report(1 + finished_.size(), write, *options_.checkpoints)) failed_save_ = failure;
}

/// Returns what is known of a run that was stopped, if one was. Later runs of that round are then dropped.
std::optional<Results> SequenceRunner::take_round() {
  const size_t first = finished_.size();
  const size_t run = first + (shares_runs_ ? ranks_.rank() : 0);
  std::vector<SentRun> own;
  const auto take_run = [&] {
    if (run >= sequence_->count()) return;
    sequence_->prepare(run, working_);
    own.push_back({run_once(device_, discretization_, options_of(run), hooks_)});
  };
  shares_runs_ ? ranks_.share_failures(take_run) : take_run();

  const Communicator sharing = shares_runs_ ? ranks_ : Communicator();
  const std::vector<Ending> endings =
      sharing.all_gather(own.empty() ? std::vector<Ending>() : std::vector{own[0].results.ending});
  const auto ended = static_cast<size_t>(std::ranges::find(endings, Ending::unfinished) - endings.begin());
  Results stopped{.ending = Ending::unfinished};
  if (!own.empty() && run >= first + ended) stopped = std::exchange(own, {})[0].results;
  stopped.ending = Ending::unfinished;
  for (SentRun& each : sharing.gather(std::move(own))) finished_.push_back(std::move(each.results));
  finished_.resize(first + ended);
  for (size_t i = 0; i < ended; ++i) finished_[first + i].ending = endings[i];
  return ended < endings.size() ? std::optional(std::move(stopped)) : std::nullopt;
}

Results SequenceRunner::run() {
  resume();
  std::optional<Results> stopped;
  for (detail::Stopwatch since_saving; !stopped && finished_.size() < sequence_->count();) {
    stopped = take_round();
    if (!store_ || finished_.size() == sequence_->count()) continue;
    const Checkpoints& checkpoints = *options_.checkpoints;
    const bool is_wanted = checkpoints.is_wanted && checkpoints.is_wanted();
    if (!stopped && !is_wanted && since_saving.seconds() < checkpoints.every) continue;
    save();
    since_saving = {};
  }
  if (stopped) finished_.push_back(std::move(*stopped));
  Results all = summed_up(finished_);
  if (stopped) finished_.pop_back();
  if (failed_save_) all.notes.push_back(*failed_save_);
  if (ranks_.rank() == 0) sequence_->join(std::move(finished_), all);
  all.ending = ranks_.all_gather(std::vector{all.ending})[0];
  return all;
}

}  // namespace weft::fdtd
