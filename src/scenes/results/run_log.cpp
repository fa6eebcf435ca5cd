#include "scenes/results/run_log.hpp"

#include <nlohmann/json.hpp>

#include "base/machine.hpp"

namespace weft::formats {

void RunLog::say(std::string_view label, std::string_view text) const {
  if (reporter_.say) reporter_.say(fmt::format("{:<7} {}", std::string(label) + ':', text));
}

void RunLog::say_memory(double bytes) const {
  say("memory", fmt::format("{} on {} ({})", detail::bytes_text(bytes), to_string(device_.kind), device_.adapter));
}

void RunLog::warn(const std::string& place, const std::string& text) {
  pass_on(fmt::format("{}: warning: {}", place, text));
}

void RunLog::pass_on(const std::string& line) {
  if (!warned_.insert(line).second) return;
  warnings_.push_back(line);
  constexpr size_t most_shown = 20;
  if (reporter_.warn && warnings_.size() <= most_shown)
    reporter_.warn(warnings_.size() < most_shown ? line : line + " (no more warnings are shown)");
}

std::unique_ptr<OutputFolder> RunLog::open_folder(const Path& folder, ResultOwner owner) {
  owner.warn = [this](const std::string& place, const std::string& text) { warn(place, text); };
  return std::make_unique<OutputFolder>(folder, std::move(owner));
}

std::string RunLog::summary(const Totals& totals, const nlohmann::ordered_json& details,
                            const std::vector<std::string>* files) const {
  nlohmann::ordered_json all{{"format", result_format},    {"device", to_string(device_.kind)},
                             {"adapter", device_.adapter}, {"steps", totals.steps},
                             {"seconds", totals.seconds},  {"partial", !totals.is_finished}};
  all.update(details);
  if (files != nullptr) all["files"] = *files;
  all["warnings"] = warnings_;
  return all.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string RunLog::summary(const Totals& totals, const nlohmann::ordered_json& details) const {
  return summary(totals, details, nullptr);
}

Outcome RunLog::finish(OutputFolder& folder, const Totals& totals, const nlohmann::ordered_json& details,
                       const std::vector<std::string>& elsewhere) const {
  Outcome outcome = folder.commit(totals.is_finished, [&](std::vector<std::string> names) {
    names.insert(names.end(), elsewhere.begin(), elsewhere.end());
    return summary(totals, details, &names);
  });
  outcome.files.insert(outcome.files.end(), elsewhere.begin(), elsewhere.end());
  constexpr size_t most_listed = 12;
  const size_t listed = std::min(outcome.files.size(), most_listed);
  if (totals.steps != 0 || !totals.is_finished)
    say("ran", fmt::format("{} steps in {:.3g} s, {}", totals.steps, totals.seconds, totals.speed));
  say("wrote",
      fmt::format("{}{} in {}", fmt::join(std::span(outcome.files).first(listed), ", "),
                  listed == outcome.files.size() ? "" : fmt::format(" and {} more", outcome.files.size() - listed),
                  outcome.folder.string()));
  return outcome;
}

}  // namespace weft::formats
