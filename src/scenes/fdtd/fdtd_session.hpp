#pragma once

#include <weft/fdtd.hpp>

#include "scenes/fdtd/checkpoint_files.hpp"
#include "scenes/fdtd/fit_reports.hpp"
#include "scenes/origins.hpp"
#include "scenes/results/run_log.hpp"

namespace weft::formats {

/// Whether a monitor needs a normalising run before the main one.
bool has_normalizing_run(const fdtd::Scene& scene);

/// All that a job needs to write the results of its runs later.
struct FdtdRecord {
  DeviceInfo device;
  std::optional<fdtd::Plan> plan{};
  std::vector<std::shared_ptr<const fdtd::Results>> runs{};
  bool is_scan = false;
  bool is_finished = false;
  std::string summary{};
};

/// With a device alone, a session runs into a folder. With both, it runs into the record. With a record alone, it
/// writes that to a folder.
struct FdtdTask {
  FdtdTask(const Device& runs_on) : device(&runs_on) {}
  FdtdTask(const Device* runs_on, FdtdRecord* kept) : device(runs_on), record(kept) {}

  bool writes() const { return device == nullptr || record == nullptr; }

  const Device* device;
  FdtdRecord* record = nullptr;
};

/// Checks and runs the scenes of one job, tells the user about them in the file's terms, and sums them up.
class FdtdSession {
 public:
  /// `reserved_bytes` is the main memory that the job needs beside the runs themselves.
  FdtdSession(const FdtdTask& task, const Reporter& reporter, const Origins& origins, const JobOptions& options = {},
              double reserved_bytes = 0)
      : task_(task),
        log_(task.device != nullptr ? task.device->info() : task.record->device, reporter),
        origins_(origins),
        job_(options),
        options_{.team = options.team, .reserved_bytes = reserved_bytes},
        runs_(options.traces) {}

  /// Checks a scene. The first call also tells the user what it needs.
  void check(const fdtd::PreparedScene& scene);

  /// Tells the user of the fitted materials, which `finish` then adds to the results. They must outlive the session.
  void report_fits(std::span<const FitReport> fits);

  /// The plan of the last check or run.
  const fdtd::Plan& plan() const { return plan_.value(); }

  /// Adds to the main memory that later checks and runs must leave free.
  void reserve(double bytes) { options_.reserved_bytes += bytes; }

  /// Takes the folder for the results, before any run. `stem` names the checkpoints. On rank 0, it gives the traces
  /// that have one to resume.
  std::set<size_t> open(const Path& folder, ResultOwner owner, const std::string& stem);

  /// It is null on a rank that does not write the results.
  OutputFolder* folder() const { return folder_.get(); }
  RunLog& log() { return log_; }

  std::shared_ptr<const fdtd::Results> run(const fdtd::PreparedScene& scene);

  /// These three are the parts of `run`, for a caller that calls the solver itself.
  fdtd::RunOptions start(const fdtd::PreparedScene& scene);
  std::shared_ptr<const fdtd::Results> take(fdtd::Results results);
  InputError located(const InputError& error) const;

  /// Runs these traces of a B-scan, which count from 0, until one is stopped.
  void run_traces(const std::vector<size_t>& traces,
                  const std::function<const fdtd::PreparedScene&(size_t trace)>& scene_of,
                  const std::function<void(size_t trace, const fdtd::Results& results)>& take_trace);

  /// Counts traces that an earlier run has finished, and their steps.
  void count_kept(size_t traces, std::uint64_t steps);

  /// Call this once the results of the last run are on the disk.
  void remove_checkpoint() const;

  /// Adds summary.json and commits the folder, and then removes the checkpoint of a finished run. `elsewhere` is as in
  /// `RunLog::finish`.
  Outcome finish(const std::vector<std::string>& elsewhere = {});

 private:
  template <class Work>
  auto locating(const Work& work);
  void report_plan(const fdtd::Plan& plan);
  void warn(const std::vector<fdtd::Note>& notes);
  void note_kind_of(const fdtd::PreparedScene& scene);
  /// `number` counts the traces of a B-scan from 1, and is 0 otherwise.
  fdtd::RunOptions options_for(size_t number);
  void add_to_total(const fdtd::Results& results);
  bool observe(const fdtd::Progress& progress);
  std::shared_ptr<const fdtd::Results> replay(size_t run);
  RunLog::Totals totals() const;
  nlohmann::ordered_json details() const;
  double cell_rate() const;

  FdtdTask task_;
  RunLog log_;
  const Origins& origins_;
  JobOptions job_;
  fdtd::RunOptions options_;
  std::unique_ptr<OutputFolder> folder_;
  std::optional<CheckpointFiles> checkpoints_;
  size_t runs_;
  size_t runs_done_ = 0;
  std::uint64_t kept_steps_ = 0;        ///< The steps of the traces that an earlier run has finished.
  std::string_view run_word_ = "port";  ///< What each of a scene's several runs is for.
  bool has_observed_ = false;
  bool ends_by_decay_ = false;
  bool has_normalizing_run_ = false;
  std::optional<fdtd::Plan> plan_;
  std::span<const FitReport> fits_;
  fdtd::Results total_;  ///< It sums up all runs. Its snapshots and phasors have no values.
};

}  // namespace weft::formats
