#include "scenes/fdtd/fdtd_session.hpp"

#include <nlohmann/json.hpp>

#include "base/machine.hpp"
#include "files/units.hpp"
#include "scenes/fdtd/lattice_files.hpp"
#include "scenes/fdtd/result_files.hpp"

namespace weft::formats {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
std::vector<T> first_of(const std::array<T, 3>& values, const fdtd::Plan& plan) {
  return {values.begin(), values.end() - (plan.cell[2] == 0 ? 1 : 0)};
}

/// It carries an error about a result's file past `locating`, which would look for its place in the scene.
struct FileError {
  InputError error;
};

bool ends_by_decay(const fdtd::Scene& scene) { return scene.decay || (!scene.duration && !scene.bands); }

std::string_view run_word(const fdtd::Scene& scene) { return scene.s_parameters ? "port" : "run"; }

std::string run_text(const fdtd::Progress& progress, std::string_view word) {
  return fmt::format("{} {} of {}", word, progress.run + 1, progress.plan.runs);
}

bool is_graded(const fdtd::Plan& plan) {
  return std::ranges::any_of(plan.planes, [](const std::vector<double>& planes) { return !planes.empty(); });
}

fdtd::Point largest_cell(const fdtd::Plan& plan) {
  fdtd::Point largest = plan.cell;
  for (size_t a = 0; a < 3; ++a) {
    for (size_t i = 1; i < plan.planes[a].size(); ++i)
      largest[a] = std::max(largest[a], plan.planes[a][i] - plan.planes[a][i - 1]);
  }
  return largest;
}

/// Such as "250 µm to 2 mm on x, 2 mm on y".
std::string cell_sizes_text(const fdtd::Plan& plan) {
  const std::vector<double> largest = first_of(largest_cell(plan), plan);
  std::vector<std::string> axes;
  for (size_t a = 0; a < largest.size(); ++a) {
    const std::string from = quantity_text(plan.cell[a], "m", 3);
    const std::string to = quantity_text(largest[a], "m", 3);
    axes.push_back(fmt::format("{}{} on {}", from, from == to ? "" : " to " + to, "xyz"[a]));
  }
  return fmt::format("{}", fmt::join(axes, ", "));
}

/// A graded lattice has no step, so it lists its points and the planes between them.
Json lattice_summary(const fdtd::Lattice& lattice, const fdtd::Plan& plan) {
  if (!lattice.is_graded())
    return {{"origin_m", first_of(lattice.origin, plan)}, {"step_m", first_of(lattice.step, plan)}};
  Json summary;
  for (size_t a = 0; a < first_of(lattice.size, plan).size(); ++a) {
    summary[fmt::format("{}_m", "xyz"[a])] = coordinates_of(lattice, a);
    summary[fmt::format("{}_planes_m", "xyz"[a])] = planes_of(lattice, a);
  }
  return summary;
}

std::string starting_point(const fdtd::Progress& progress, std::string_view word, bool has_normalizing_run) {
  if (progress.plan.runs > 1 && progress.run + progress.steps_done != 0)
    return fmt::format("from step {} of {}", progress.steps_done, run_text(progress, word));
  if (progress.steps_done == 0 && progress.is_normalizing == has_normalizing_run)
    return "from the start, as there is no later checkpoint";
  return fmt::format("from step {}{}", progress.steps_done,
                     progress.is_normalizing ? " of the normalising run"
                     : has_normalizing_run   ? ", after the normalising run"
                                             : "");
}

}  // namespace

bool has_normalizing_run(const fdtd::Scene& scene) {
  return std::ranges::any_of(
      scene.monitors, [](const fdtd::Monitor& each) { return std::holds_alternative<fdtd::Transmission>(each); });
}

InputError FdtdSession::located(const InputError& error) const {
  if (!options_.checkpoints || !error.place().starts_with(options_.checkpoints->file.string()))
    return origins_.located(error);
  return {error.place(), error.problem() + ". To start afresh, give --discard-checkpoint in place of --resume"};
}

template <class Work>
auto FdtdSession::locating(const Work& work) {
  try {
    return work();
  } catch (const fdtd::TooLarge& error) {
    report_plan(error.plan());
    throw located(error);
  } catch (const InputError& error) {
    throw located(error);
  }
}

void FdtdSession::report_plan(const fdtd::Plan& plan) {
  if (!plan_) {
    log_.say("grid", fmt::format("{} = {:.0f} cells, PML included", fmt::join(first_of(plan.cells, plan), " x "),
                                 plan.cell_count()));
    if (is_graded(plan)) log_.say("cells", cell_sizes_text(plan));
    if (plan.steps != 0)
      log_.say("steps", fmt::format("{}{} of {}{}", ends_by_decay_ ? "at most " : "", plan.steps,
                                    quantity_text(plan.time_step, "s"),
                                    plan.runs > 1 ? fmt::format(", for each of {} {}s", plan.runs, run_word_)
                                    : runs_ == 1  ? ""
                                                  : fmt::format(", for each of {} traces", runs_)));
    if (options_.team != nullptr && options_.team->size() > 1)
      log_.say("ranks", fmt::format("{}, each with about as much as this one:", options_.team->size()));
    const bool has_own_memory = log_.device().traits.has_own_memory;
    if (plan.steps != 0) log_.say_memory(plan.device_bytes + (has_own_memory ? 0 : plan.result_bytes));
    if (plan.steps != 0 && has_own_memory)
      log_.say("results", detail::bytes_text(plan.result_bytes) + " of main memory");
  }
  plan_ = plan;
  warn(plan.notes);
}

void FdtdSession::warn(const std::vector<fdtd::Note>& notes) {
  for (const fdtd::Note& note : notes) log_.warn(origins_.place_of(note.place), note.text);
}

void FdtdSession::report_fits(std::span<const FitReport> fits) {
  fits_ = fits;
  for (const FitReport& report : fits) log_.say("fit", fit_line(report));
}

void FdtdSession::check(const fdtd::PreparedScene& scene) {
  note_kind_of(scene);
  if (task_.device == nullptr) return report_plan(task_.record->plan.value());
  report_plan(locating([&] { return fdtd::check(*task_.device, scene, options_); }));
}

std::set<size_t> FdtdSession::open(const Path& folder, ResultOwner owner, const std::string& stem) {
  if (!task_.writes()) return {};
  if (task_.device != nullptr) checkpoints_.emplace(folder, stem);
  if (job_.team != nullptr && job_.team->rank() != 0) return {};
  folder_ = log_.open_folder(folder, std::move(owner));
  return checkpoints_ ? checkpoints_->to_resume(job_) : std::set<size_t>();
}

bool FdtdSession::observe(const fdtd::Progress& progress) {
  const bool is_first = !std::exchange(has_observed_, true);
  if ((is_first || progress.steps_done == 0) && !(plan_ && progress.is_normalizing)) report_plan(progress.plan);
  // The scene has passed all its checks by now, and no rank has begun a checkpoint.
  if (is_first && folder_) checkpoints_->clear(job_);
  if (is_first && job_.resume && (runs_ == 1 || progress.steps_done != 0))
    log_.say("resume", starting_point(progress, run_word_, has_normalizing_run_));
  return log_.goes_on({.stage = progress.is_normalizing  ? "normalising"
                                : progress.plan.runs > 1 ? run_text(progress, run_word_)
                                : runs_ == 1             ? ""
                                                         : "B-scan",
                       .steps_done = kept_steps_ + total_.steps + progress.steps_done,
                       .steps = ends_by_decay_ ? std::nullopt : std::optional(runs_ * progress.plan.steps),
                       .items = progress.plan.cell_count(),
                       .item_name = "cell",
                       .detail = runs_ != 1       ? fmt::format("trace {} of {}", runs_done_ + 1, runs_)
                                 : ends_by_decay_ ? fmt::format("fields at {:.1e}", progress.level)
                                                  : ""});
}

void FdtdSession::note_kind_of(const fdtd::PreparedScene& scene) {
  ends_by_decay_ = ends_by_decay(scene.scene());
  run_word_ = run_word(scene.scene());
  has_normalizing_run_ = has_normalizing_run(scene.scene());
}

fdtd::RunOptions FdtdSession::options_for(size_t number) {
  fdtd::RunOptions options = options_;
  if (checkpoints_)
    options.checkpoints = {checkpoints_->path(number), job_.checkpoint_every, job_.resume,
                           [this] { return log_.wants_checkpoint(); },
                           [this](const fdtd::Note& note) { warn({note}); }};
  options.observer = [this](const fdtd::Progress& at) { return observe(at); };
  return options;
}

fdtd::RunOptions FdtdSession::start(const fdtd::PreparedScene& scene) {
  note_kind_of(scene);
  return options_ = options_for(0);
}

std::shared_ptr<const fdtd::Results> FdtdSession::take(fdtd::Results results) {
  add_to_total(results);
  auto taken = std::make_shared<const fdtd::Results>(std::move(results));
  if (task_.record != nullptr) task_.record->runs.push_back(taken);
  return taken;
}

std::shared_ptr<const fdtd::Results> FdtdSession::replay(size_t run) {
  report_plan(task_.record->plan.value());
  add_to_total(*task_.record->runs.at(run));
  return task_.record->runs[run];
}

std::shared_ptr<const fdtd::Results> FdtdSession::run(const fdtd::PreparedScene& scene) {
  const fdtd::RunOptions options = start(scene);
  if (task_.device == nullptr) return replay(0);
  return take(locating([&] { return fdtd::run(*task_.device, scene, options); }));
}

void FdtdSession::run_traces(const std::vector<size_t>& traces,
                             const std::function<const fdtd::PreparedScene&(size_t trace)>& scene_of,
                             const std::function<void(size_t trace, const fdtd::Results& results)>& take_trace) {
  if (task_.device == nullptr) {
    for (size_t trace = 0; trace < task_.record->runs.size(); ++trace) take_trace(trace, *replay(trace));
    return;
  }
  if (traces.empty()) return;
  // `options_` has the checkpoint of the trace whose turn it is.
  options_ = options_for(traces[0] + 1);
  const fdtd::Series series{traces.size(),
                            [&](size_t i) -> const fdtd::PreparedScene& {
                              const fdtd::PreparedScene& scene = scene_of(traces[i]);
                              note_kind_of(scene);
                              return scene;
                            },
                            [&](size_t i, fdtd::Results given) {
                              const std::shared_ptr<const fdtd::Results> results = take(std::move(given));
                              try {
                                take_trace(traces[i], *results);
                              } catch (const InputError& error) {
                                throw FileError{error};
                              }
                              if (results->ending != fdtd::Ending::unfinished && i + 1 < traces.size())
                                options_ = options_for(traces[i + 1] + 1);
                            },
                            [&](size_t i) { return options_for(traces[i] + 1); }};
  try {
    locating([&] { fdtd::run(*task_.device, series); });
  } catch (const FileError& carried) {
    throw InputError(carried.error);
  }
}

void FdtdSession::add_to_total(const fdtd::Results& results) {
  ++runs_done_;
  warn(results.notes);
  total_.ending = results.ending;
  total_.level = results.level;
  total_.steps += results.steps;
  total_.seconds += results.seconds;
  for (const auto& [name, result] : results.monitors) {
    if (const auto* frames = std::get_if<fdtd::Frames>(&result))
      total_.monitors[name] = fdtd::Frames{frames->lattice, {}, frames->at};
    if (const auto* phasors = std::get_if<fdtd::Phasors>(&result))
      total_.monitors[name] = fdtd::Phasors{phasors->lattice, {}, phasors->at};
  }
}

void FdtdSession::count_kept(size_t traces, std::uint64_t steps) {
  log_.say("resume", fmt::format("{} of {} traces are finished", traces, runs_));
  runs_done_ += traces;
  kept_steps_ += steps;
  if (runs_done_ == runs_) total_.ending = fdtd::Ending::duration;
}

void FdtdSession::remove_checkpoint() const {
  if (options_.checkpoints) fdtd::remove_checkpoints(options_.checkpoints->file, options_.team);
}

Outcome FdtdSession::finish(const std::vector<std::string>& elsewhere) {
  if (folder_ && totals().is_finished) write_fits(*folder_, fits_);
  Outcome outcome = folder_ ? log_.finish(*folder_, totals(), details(), elsewhere) : Outcome{totals().is_finished};
  if (!task_.writes()) {
    task_.record->plan = plan_;
    task_.record->is_scan = runs_ > 1;
    task_.record->is_finished = outcome.is_finished;
    task_.record->summary = log_.summary(totals(), details());
  }
  if (outcome.is_finished) {
    remove_checkpoint();
  } else if (options_.checkpoints && fdtd::is_checkpoint(options_.checkpoints->file)) {
    outcome.checkpoint = options_.checkpoints->file;
  }
  return outcome;
}

double FdtdSession::cell_rate() const {
  return total_.steps == 0 ? 0 : plan().cell_count() * static_cast<double>(total_.steps) / total_.seconds;
}

RunLog::Totals FdtdSession::totals() const {
  return {kept_steps_ + total_.steps, total_.seconds, total_.ending != fdtd::Ending::unfinished,
          quantity_text(cell_rate(), "cell/s", 3)};
}

Json FdtdSession::details() const {
  const fdtd::Plan& plan = *plan_;
  Json summary{{"ending", to_string(total_.ending)},
               {"fdtd",
                {{"cells", first_of(plan.cells, plan)},
                 {"cell_m", first_of(plan.cell, plan)},
                 {"time_step_s", plan.time_step},
                 {"runs", runs_done_ * plan.runs},
                 {"ranks", options_.team != nullptr ? options_.team->size() : 1},
                 {"level", total_.level},
                 {"cells_per_second", cell_rate()},
                 {"device_bytes", static_cast<std::uint64_t>(plan.device_bytes)}}}};
  if (is_graded(plan)) summary["fdtd"]["largest_cell_m"] = first_of(largest_cell(plan), plan);
  for (size_t a = 0; a < 3; ++a) {
    if (!plan.planes[a].empty()) summary["fdtd"][fmt::format("{}_planes_m", "xyz"[a])] = plan.planes[a];
  }
  for (const FitReport& report : fits_) summary["materials"][report.name] = fit_summary(report);
  const auto describe = [&](const std::string& name, const auto* series, const char* at) {
    if (series == nullptr) return;
    summary["lattices"][name] = lattice_summary(series->lattice, plan);
    summary["lattices"][name][at] = series->at;
  };
  for (const auto& [name, result] : total_.monitors) {
    describe(name, std::get_if<fdtd::Frames>(&result), "time_s");
    describe(name, std::get_if<fdtd::Phasors>(&result), "frequency_hz");
  }
  return summary;
}

}  // namespace weft::formats
