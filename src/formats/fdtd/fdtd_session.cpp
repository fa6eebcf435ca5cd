#include "formats/fdtd/fdtd_session.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/fdtd/result_files.hpp"
#include "formats/files/units.hpp"
#include "runtime/machine.hpp"

namespace weft::formats {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
std::vector<T> first_of(const std::array<T, 3>& values, const fdtd::Plan& plan) {
  return {values.begin(), values.end() - (plan.cell[2] == 0 ? 1 : 0)};
}

bool holds_finished_run(const Path& summary) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(summary, missing)) return false;
  const Json earlier = Json::parse(std::ifstream(summary), nullptr, false);
  return !earlier.is_object() || !earlier.contains("partial") || earlier["partial"] != true;
}

}  // namespace

template <class Work>
auto FdtdSession::located(const Work& work) {
  return origins_.located([&] {
    try {
      return work();
    } catch (const fdtd::TooLarge& error) {
      tell(error.plan());
      throw;
    }
  });
}

void FdtdSession::tell(const fdtd::Plan& plan) {
  if (!plan_ && reporter_.say) {
    reporter_.say(fmt::format("grid:   {} = {:.0f} cells, PML included", fmt::join(first_of(plan.cells, plan), " x "),
                              plan.cell_count()));
    reporter_.say(fmt::format("steps:  {}{} of {}{}", ends_by_decay_ ? "at most " : "", plan.steps,
                              quantity_text(plan.time_step, "s"),
                              runs_ == 1 ? "" : fmt::format(", for each of {} traces", runs_)));
    reporter_.say(fmt::format("memory: {} on {} ({})", detail::bytes_text(plan.device_bytes),
                              to_string(device_.info().kind), device_.info().adapter));
  }
  plan_ = plan;
  warn(plan.notes);
}

void FdtdSession::warn(const std::string& place, const std::string& text) {
  const std::string line = fmt::format("{}: warning: {}", place, text);
  if (!warned_.insert(line).second) return;
  warnings_.push_back(line);
  constexpr size_t most_shown = 20;
  if (reporter_.warn && warnings_.size() <= most_shown)
    reporter_.warn(warnings_.size() < most_shown ? line : line + " (no more warnings are shown)");
}

void FdtdSession::warn(const std::vector<fdtd::Note>& notes) {
  for (const fdtd::Note& note : notes) warn(origins_.place_of(note.place), note.text);
}

void FdtdSession::check(const fdtd::Scene& scene) {
  ends_by_decay_ = scene.decay.has_value();
  tell(located([&] { return fdtd::check(device_, scene); }));
}

bool FdtdSession::observe(const fdtd::Progress& progress) {
  if (progress.step == 0 && !(plan_ && progress.normalising)) tell(progress.plan);
  if (!reporter_.progress) return true;
  return reporter_.progress({.stage = progress.normalising ? "normalising"
                                      : runs_ == 1         ? ""
                                                           : "B-scan",
                             .steps_done = total_.steps + progress.step,
                             .steps = ends_by_decay_ ? std::nullopt : std::optional(runs_ * progress.plan.steps),
                             .items = progress.plan.cell_count(),
                             .item_name = "cell",
                             .detail = ends_by_decay_ ? fmt::format("fields at {:.1e}", progress.level)
                                       : runs_ == 1   ? ""
                                                      : fmt::format("trace {} of {}", runs_done_ + 1, runs_)});
}

fdtd::Results FdtdSession::run(const fdtd::Scene& scene) {
  ends_by_decay_ = scene.decay.has_value();
  fdtd::Results results =
      located([&] { return fdtd::run(device_, scene, [&](const fdtd::Progress& at) { return observe(at); }); });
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
  return results;
}

Outcome FdtdSession::finish(OutputFolder& folder) {
  const bool is_finished = total_.ending != fdtd::Ending::unfinished;
  const fdtd::Plan& plan = *plan_;
  const double rate = total_.steps == 0 ? 0 : plan.cell_count() * static_cast<double>(total_.steps) / total_.seconds;
  Json summary{{"format", result_format},
               {"device", to_string(device_.info().kind)},
               {"adapter", device_.info().adapter},
               {"steps", total_.steps},
               {"seconds", total_.seconds},
               {"partial", !is_finished},
               {"ending", to_string(total_.ending)},
               {"fdtd",
                {{"cells", first_of(plan.cells, plan)},
                 {"cell_m", first_of(plan.cell, plan)},
                 {"time_step_s", plan.time_step},
                 {"runs", runs_done_},
                 {"level", total_.level},
                 {"cells_per_second", rate},
                 {"device_bytes", static_cast<std::uint64_t>(plan.device_bytes)}}},
               {"files", folder.names(is_finished)},
               {"warnings", warnings_}};
  const auto describe = [&](const std::string& name, const auto* series, const char* at) {
    if (series == nullptr) return;
    summary["lattices"][name] = {{"origin_m", first_of(series->lattice.origin, plan)},
                                 {"step_m", first_of(series->lattice.step, plan)},
                                 {at, series->at}};
  };
  for (const auto& [name, result] : total_.monitors) {
    describe(name, std::get_if<fdtd::Frames>(&result), "time_s");
    describe(name, std::get_if<fdtd::Phasors>(&result), "frequency_hz");
  }

  const std::string name = "summary.json";
  folder.write_unmarked(is_finished || !holds_finished_run(folder.path() / name) ? name : partial_name(name),
                        summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  Outcome outcome = folder.commit(is_finished);
  if (reporter_.say) {
    constexpr size_t most_listed = 12;
    const size_t listed = std::min(outcome.files.size(), most_listed);
    reporter_.say(fmt::format("ran:    {} steps in {:.3g} s, {}", total_.steps, total_.seconds,
                              quantity_text(rate, "cell/s", 3)));
    reporter_.say(
        fmt::format("wrote:  {}{} in {}", fmt::join(std::span(outcome.files).first(listed), ", "),
                    listed == outcome.files.size() ? "" : fmt::format(" and {} more", outcome.files.size() - listed),
                    outcome.folder.string()));
  }
  return outcome;
}

}  // namespace weft::formats
