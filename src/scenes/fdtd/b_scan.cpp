#include "scenes/fdtd/b_scan.hpp"

#include "base/checksum.hpp"
#include "base/contract.hpp"
#include "base/machine.hpp"
#include "files/pictures/heat_map.hpp"

namespace weft::formats {

BScan::BScan(const JobOptions& options, FdtdSession& session, OutputFolder* views)
    : options_(options), session_(session), folder_(session.folder()), views_(views != nullptr ? views : folder_) {}

bool BScan::run(const std::set<size_t>& checkpointed) {
  if (options_.traces == 1) return take_trace(0, *session_.run(scene_of(0)));
  bool is_finished = true;
  try {
    session_.run_traces(
        traces_to_run(checkpointed), [&](size_t trace) -> const fdtd::PreparedScene& { return scene_of(trace); },
        [&](size_t trace, const fdtd::Results& results) {
          // Later traces may have stepped with this one.
          scene_of(trace);
          is_finished = take_trace(trace, results);
        });
    // A column's place gives its trace, so the merged files end at the first trace that is missing.
    size_t count = 0;
    while (finished_.contains(count)) ++count;
    if (count != 0) write_merged(count);
  } catch (const TeamFailure&) {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    if (finished_.empty()) throw;
    fail("{}. The finished traces are written, and --resume goes on from them", error.what());
  }
  return is_finished;
}

/// A trace with a checkpoint comes first, so that a checkpoint of another model is refused before anything is replaced.
std::vector<size_t> BScan::traces_to_run(const std::set<size_t>& checkpointed) {
  enum State : char { fresh, begun, kept };
  std::string states(options_.traces, fresh);
  std::uint64_t kept_steps = 0;
  if (folder_ != nullptr && options_.resume) {
    for (const size_t number : checkpointed) states.at(number - 1) = begun;
    kept_steps = keep_finished_traces(checkpointed);
    for (const size_t trace : finished_) states[trace] = kept;
  }
  if (options_.team != nullptr) states = options_.team->broadcast(states);
  if (options_.resume) session_.count_kept(static_cast<size_t>(std::ranges::count(states, kept)), kept_steps);

  std::vector<size_t> traces;
  for (const State state : {begun, fresh}) {
    for (size_t trace = 0; trace < states.size(); ++trace) {
      if (states[trace] == state) traces.push_back(trace);
    }
  }
  return traces;
}

/// Returns the steps of the traces that it keeps.
std::uint64_t BScan::keep_finished_traces(const std::set<size_t>& checkpointed) {
  std::map<size_t, std::vector<std::string>> views;
  if (views_ != folder_) views = views_->finished_traces();
  const std::map<size_t, std::vector<std::string>> finished = folder_->finished_traces();
  if (const auto other = folder_->trace_of_other_version(); other && finished.empty() && checkpointed.empty())
    refuse_input(other->string(), "this trace is of another version of the model. To start afresh, leave out --resume");
  std::uint64_t steps = 0;
  for (const auto& [number, files] : finished) {
    if (number > options_.traces || checkpointed.contains(number)) continue;
    const std::optional<std::uint64_t> own = read_trace(number - 1, files, views[number].size());
    if (!own) continue;
    folder_->keep(files);
    views_->keep(views[number]);
    finished_.insert(number - 1);
    steps += *own;
  }
  return steps;
}

bool BScan::take_trace(size_t trace, const fdtd::Results& results) {
  const bool is_b_scan = options_.traces > 1;
  const bool is_finished = results.ending != fdtd::Ending::unfinished;
  if (folder_ != nullptr) write_trace(trace, results);
  if (!is_b_scan || !is_finished) return is_finished;
  if (folder_ != nullptr) {
    if (views_ != folder_) views_->commit_trace(trace + 1);
    folder_->commit_trace(trace + 1);
    finished_.insert(trace);
  }
  session_.remove_checkpoint();
  return true;
}

/// A B-scan needs the grid's coefficients for each trace. A resumed run needs them twice, as it first tests which
/// release wrote its checkpoint. They compress to next to nothing unless most cells differ from their neighbours, as in
/// a random soil, and the limit keeps such a model from taking memory that its fields need.
double cache_bytes_for(const JobOptions& options) {
  return options.traces > 1 || options.resume ? static_cast<double>(detail::main_memory_bytes()) / 32 : 0;
}

std::uint64_t scan_fingerprint(std::string_view text, std::span<const Path> named_files) {
  const std::string with_version = WEFT_VERSION + std::string(text);
  detail::Checksum sum;
  sum.add(std::as_bytes(std::span(with_version)));
  for (const Path& file : named_files) {
    std::error_code missing;
    sum.add_value(digest_of(std::filesystem::canonical(file, missing)).value_or(Digest()));
  }
  return sum.value;
}

Image scan_picture(const std::vector<Radargram>& radargrams, size_t traces, double time_step, std::string_view title) {
  WEFT_EXPECTS(!radargrams.empty() && traces != 0);
  const Radargram* shown = radargrams.data();
  double level = 0;
  for (const Radargram& each : radargrams) {
    if (each.quantity.unit != shown->quantity.unit) continue;
    if (const double bright = bright_level(each.rows); bright > level)
      std::tie(shown, level) = std::pair(&each, bright);
  }
  // The direct wave is far stronger than the echoes.
  level = level == 0 ? 1 : level / 4;
  const auto width = static_cast<std::ptrdiff_t>(traces);
  std::vector<float> upwards;
  for (auto end = shown->rows.end(); end != shown->rows.begin(); end -= width)
    upwards.insert(upwards.end(), end - width, end);

  const size_t samples = upwards.size() / traces;
  const HeatMap map({"Trace", "", 0.5, static_cast<double>(traces) + 0.5},
                    {"Time", "s", (static_cast<double>(samples) - 0.5) * time_step, -time_step / 2},
                    {shown->quantity.name, shown->quantity.unit, -level, level}, Colormap::greys, false);
  return map.draw(upwards, traces, title);
}

}  // namespace weft::formats
