#include "formats/run_log.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/machine.hpp"

namespace weft::formats {
namespace {

bool holds_finished_run(const Path& summary) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(summary, missing)) return false;
  const nlohmann::json earlier = nlohmann::json::parse(std::ifstream(summary), nullptr, false);
  return !earlier.is_object() || !earlier.contains("partial") || earlier["partial"] != true;
}

}  // namespace

void RunLog::say(std::string_view label, std::string_view text) const {
  if (reporter_.say) reporter_.say(fmt::format("{:<7} {}", std::string(label) + ':', text));
}

void RunLog::say_memory(double bytes) const {
  say("memory",
      fmt::format("{} on {} ({})", detail::bytes_text(bytes), to_string(device_.info().kind), device_.info().adapter));
}

void RunLog::warn(const std::string& place, const std::string& text) {
  const std::string line = fmt::format("{}: warning: {}", place, text);
  if (!warned_.insert(line).second) return;
  warnings_.push_back(line);
  constexpr size_t most_shown = 20;
  if (reporter_.warn && warnings_.size() <= most_shown)
    reporter_.warn(warnings_.size() < most_shown ? line : line + " (no more warnings are shown)");
}

Outcome RunLog::finish(OutputFolder& folder, const Totals& totals, const nlohmann::ordered_json& details) const {
  nlohmann::ordered_json summary{{"format", result_format},           {"device", to_string(device_.info().kind)},
                                 {"adapter", device_.info().adapter}, {"steps", totals.steps},
                                 {"seconds", totals.seconds},         {"partial", !totals.is_finished}};
  summary.update(details);
  summary["files"] = folder.names(totals.is_finished);
  summary["warnings"] = warnings_;

  const std::string name = "summary.json";
  folder.write_unmarked(totals.is_finished || !holds_finished_run(folder.path() / name) ? name : partial_name(name),
                        summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  Outcome outcome = folder.commit(totals.is_finished);
  constexpr size_t most_listed = 12;
  const size_t listed = std::min(outcome.files.size(), most_listed);
  say("ran", fmt::format("{} steps in {:.3g} s, {}", totals.steps, totals.seconds, totals.speed));
  say("wrote",
      fmt::format("{}{} in {}", fmt::join(std::span(outcome.files).first(listed), ", "),
                  listed == outcome.files.size() ? "" : fmt::format(" and {} more", outcome.files.size() - listed),
                  outcome.folder.string()));
  return outcome;
}

}  // namespace weft::formats
