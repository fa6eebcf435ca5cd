#include <nlohmann/json.hpp>
#include <weft/formats/sweep.hpp>

#include "base/stopwatch.hpp"
#include "scenes/fdtd/b_scan.hpp"
#include "scenes/job_series.hpp"
#include "scenes/sweep/merged_tables.hpp"

namespace weft::formats {
namespace {

using FilesByRun = std::map<size_t, std::vector<std::string>>;

/// Returns the results in a folder, if they are those of a finished run with this fingerprint, and all are unchanged.
std::optional<std::vector<std::string>> finished_results(const Path& folder, std::uint64_t fingerprint) {
  Manifest manifest(folder, "");
  manifest.load();
  std::vector<std::string> names;
  for (const auto& [name, entry] : manifest.entries()) {
    if (entry.fingerprint != fingerprint || entry.is_partial) continue;
    if (manifest.find_unchanged(name) != &entry) return {};
    names.push_back(name);
  }
  if (std::ranges::count(names, summary_name) == 0) return {};
  return names;
}

class SweepJob : public Job {
 public:
  SweepJob(const Path& file, const std::vector<std::string>& sweeps, const JobOptions& options)
      : file_(file),
        sweep_(sweep_points(sweeps)),
        options_(checked_options(file, options)),
        out_(options.out.value_or(file.stem().string() + "_results")) {
    // It is among the overrides by now, which the swept values must come after.
    options_.duration.reset();
    in_run(0, [&] {
      const JobOptions plain{.overrides = options_of(0).overrides};
      first_ = open_job({file_, plain});
      if (!is_gprmax(file_)) require_swept_parameters_used(describe_source({file_, plain}));
    });
    for (size_t run = 0; run < sweep_.points.size(); ++run) in_run(run, [&] { open(run); });
  }

  DeviceOptions device_options() const override { return first_->device_options(); }
  bool has_checkpoints() const override { return first_->has_checkpoints(); }
  std::vector<Path> inputs() const override { return inputs_; }

  std::unique_ptr<Player> play(const Device& device, const Reporter& reporter) override {
    return first_->play(device, reporter);
  }

  void check(const Device& device, const Reporter& reporter) override {
    const RunLog log(device.info(), reporter);
    for (size_t run = 0; run < sweep_.points.size(); ++run) {
      log.say("run", description_of(run));
      in_run(run, [&] { open(run)->check(device, reporter); });
    }
  }

  Outcome run(const Device& device, const Reporter& reporter) override {
    const detail::Stopwatch watch;
    RunLog log(device.info(), reporter);
    const size_t rank = options_.team != nullptr ? options_.team->rank() : 0;
    const size_t ranks = options_.team != nullptr ? options_.team->size() : 1;
    std::unique_ptr<OutputFolder> folder;
    if (rank == 0) folder = log.open_folder(out_, {Producer::scene, file_.filename(), inputs_});
    // No run starts until rank 0 has the folder.
    if (ranks > 1) options_.team->broadcast("");

    FilesByRun files;
    std::vector<size_t> runs;
    std::vector<LabelledJob> jobs;
    for (size_t run = rank; run < sweep_.points.size(); run += ranks) {
      std::shared_ptr<KeepableJob> job;
      in_run(run, [&] { job = open(run); });
      if (auto kept = options_.resume ? finished_results(folder_of(run), job->fingerprint) : std::nullopt) {
        files[run] = std::move(*kept);
        continue;
      }
      runs.push_back(run);
      jobs.push_back({job, sweep_.points[run].label, reporter_of(run, reporter, log)});
    }
    log.say("sweep", fmt::format("{} runs on {}{}", sweep_.points.size(), to_string(device.info().kind),
                                 ranks > 1 ? fmt::format(", over {} ranks", ranks) : ""));
    if (options_.resume) log.say("resume", fmt::format("{} runs are finished", files.size()));
    run_jobs(device, jobs, Destination::folder, [&](size_t i, const JobEnd& end) {
      if (end.outcome.is_finished) files[runs[i]] = end.outcome.files;
      if (end.outcome.is_finished) log.say("ran", description_of(runs[i]));
      checkpoint_ = end.outcome.checkpoint;
    });
    if (ranks > 1) gather(files);
    return rank == 0 ? conclude(*folder, files, log, watch.seconds()) : Outcome{true, out_};
  }

 private:
  Path folder_of(size_t run) const { return out_ / sweep_.points[run].label; }

  std::string description_of(size_t run) const {
    return fmt::format("{} ({} of {})", sweep_.points[run].label, run + 1, sweep_.points.size());
  }

  JobOptions options_of(size_t run) const {
    JobOptions options = options_;
    options.out = folder_of(run);
    options.team = nullptr;
    std::ranges::copy(sweep_.points[run].settings, std::back_inserter(options.overrides));
    // Bodies and effects have no checkpoints, but their sweep can resume.
    if (first_ && !first_->has_checkpoints()) options.resume = false;
    return options;
  }

  std::unique_ptr<KeepableJob> open(size_t run) {
    const JobOptions options = options_of(run);
    std::unique_ptr<KeepableJob> job = open_job({file_, options});
    job->fingerprint = scan_fingerprint(fmt::format("{}", fmt::join(options.overrides, "\n")), job->inputs());
    for (const Path& input : job->inputs()) {
      if (std::ranges::count(inputs_, input) == 0) inputs_.push_back(input);
    }
    return job;
  }

  /// The readers take each swept value for a `--set`.
  void in_run(size_t run, const std::function<void()>& work) const {
    const SweepPoint& point = sweep_.points[run];
    try {
      work();
    } catch (const InputError& error) {
      const auto is_swept = [&](const std::string& setting) { return error.place() == "--set " + setting; };
      if (const auto found = std::ranges::find_if(point.settings, is_swept); found != point.settings.end())
        throw InputError("--sweep " + *found, error.problem());
      throw InputError(point.label, error.what());
    }
  }

  void require_swept_parameters_used(const Description& description) const {
    for (const std::string_view name : description.parameters->scope().names) {
      const auto is_it = [&](const std::string& swept) {
        return swept == name || swept == fmt::format("parameters.{}", name);
      };
      if (std::ranges::any_of(sweep_.names, is_it) && !names_parameter(description.root, name))
        description.root["parameters"][name].refuse("is used by no value of the scene, so all runs would be the same");
    }
  }

  /// Each warning is shown once, and the runs' other lines not at all.
  Reporter reporter_of(size_t run, const Reporter& reporter, RunLog& log) const {
    const auto progress = [&reporter, stage = description_of(run)](Progress at) {
      at.stage = stage + (at.stage.empty() ? "" : ", " + at.stage);
      return !reporter.progress || reporter.progress(at);
    };
    return {nullptr, [&log](std::string_view line) { log.pass_on(std::string(line)); }, progress,
            reporter.wants_checkpoint};
  }

  void gather(FilesByRun& files) const {
    for (const std::string& text : options_.team->gather(nlohmann::json(files).dump()))
      files.merge(nlohmann::json::parse(text).get<FilesByRun>());
  }

  Outcome conclude(OutputFolder& folder, const FilesByRun& files, RunLog& log, double seconds) const {
    write_merged_tables(folder, sweep_, files, log);
    Outcome outcome = folder.commit(files.size() == sweep_.points.size());
    outcome.checkpoint = checkpoint_;
    log.say("wrote", fmt::format("{} and {} folders in {}, after {:.3g} s", fmt::join(outcome.files, ", "),
                                 files.size(), out_.string(), seconds));
    return outcome;
  }

  Path file_;
  SweepPoints sweep_;
  JobOptions options_;
  Path out_;
  std::unique_ptr<KeepableJob> first_;
  std::vector<Path> inputs_;
  std::optional<Path> checkpoint_;
};

}  // namespace

std::unique_ptr<Job> open_sweep(const Path& file, const std::vector<std::string>& sweeps, const JobOptions& options) {
  return std::make_unique<SweepJob>(file, sweeps, options);
}

}  // namespace weft::formats
