#include "files/tables/column_label.hpp"

#include <algorithm>
#include <array>

#include "files/units.hpp"

namespace weft::formats {
namespace {

/// Headers are often all in capitals, and no run takes megaseconds, so case does not count.
std::optional<double> seconds_in(std::string_view unit) {
  static const Quantity spelled{"a time",
                                {"s", "sec", "secs", "second", "seconds"},
                                "",
                                {{"femtosecond", 1e-15},
                                 {"picosecond", 1e-12},
                                 {"nanosecond", 1e-9},
                                 {"microsecond", 1e-6},
                                 {"millisecond", 1e-3},
                                 {"min", 60},
                                 {"minute", 60},
                                 {"h", 3600},
                                 {"hr", 3600},
                                 {"hour", 3600},
                                 {"day", 86'400}}};
  if (unit.empty()) return {};
  const std::string lower = lower_case(unit);
  const std::optional<double> scale = unit_scale(lower, spelled);
  return scale || !lower.ends_with('s') ? scale : unit_scale(lower.substr(0, lower.size() - 1), spelled);
}

/// Prefixes beyond these, as in `PV` or `TA`, are more likely part of a name.
std::optional<double> volts_or_amperes_in(std::string_view unit) {
  static const Quantity spelled{"a voltage or a current",
                                {"V", "A", "V/m", "A/m", "V m", "A m", "Volt", "Volts", "volt", "volts", "Ampere",
                                 "ampere", "amperes", "Amps", "amps"},
                                "",
                                {{"millivolts", 1e-3}, {"microvolts", 1e-6}, {"milliamps", 1e-3}, {"V/cm", 100}}};
  const std::optional<double> scale = unit.empty() ? std::nullopt : unit_scale(unit, spelled);
  return scale && *scale > 0.5e-12 && *scale < 2e6 ? scale : std::nullopt;
}

/// What stands in the brackets at the end of a text, if it has any. East Asian text has brackets of its own.
std::optional<std::string_view> bracketed_end(std::string_view text) {
  for (const auto& [open, close] :
       {std::pair<std::string_view, std::string_view>("(", ")"), {"[", "]"}, {"（", "）"}, {"［", "］"}}) {
    const size_t start = text.rfind(open);
    if (start != std::string_view::npos && text.ends_with(close))
      return trimmed(text.substr(start + open.size(), text.size() - close.size() - start - open.size()));
  }
  return {};
}

std::optional<std::string_view> stated_unit(const ColumnLabel& label) {
  const std::string_view cell = bracketed_end(label.unit_cell).value_or(label.unit_cell);
  if (!cell.empty() && cell != "-") return cell;
  const std::optional<std::string_view> unit = bracketed_end(label.name);
  return unit && !unit->empty() && unit != "-" ? unit : std::nullopt;
}

/// The end of a name, which may be a unit: its last word, and what follows a slash in that. R writes `t (ns)` as
/// `t..ns.`.
std::array<std::string_view, 2> name_extensions(std::string_view name) {
  while (name.ends_with('.')) name.remove_suffix(1);
  const Words words = split_words(name);
  std::string_view word = words.empty() ? "" : words.back();
  word.remove_prefix(word.find_last_of("_,.") + 1);
  return {word, word.substr(word.find('/') + 1)};
}

/// A micro sign from a file that is not UTF-8 is such a byte.
bool has_stray_bytes(std::string_view unit) { return valid_utf8(unit) != unit; }

/// Recognises other units that scale the values, such as mW, dBm, % and V/in.
bool seems_to_scale(std::string_view unit) {
  const size_t symbol = unit.find_first_not_of(' ', 1);
  const bool has_prefix = symbol != std::string_view::npos && unit.find_first_of("pnumkMG") == 0 &&
                          unit[symbol] >= 'A' && unit[symbol] <= 'Z';
  return has_prefix || unit.starts_with("µ") || unit.starts_with("\u03bc") || unit.starts_with("dB") || unit == "%" ||
         unit.find('/') != std::string_view::npos;
}

}  // namespace

bool is_time_unit(std::string_view cell) { return seconds_in(bracketed_end(cell).value_or(cell)).has_value(); }

bool is_unit_cell(std::string_view cell) {
  const bool is_bracketed = cell.starts_with('(') || cell.starts_with('[');
  static const Words of_light{"nm", "um", "µm", "\u03bcm", "eV", "THz"};
  if (std::ranges::count(of_light, cell) != 0) return true;
  return cell.empty() || cell == "-" || is_bracketed || seconds_in(cell) || volts_or_amperes_in(cell);
}

std::string ColumnLabel::first_word() const {
  const Words words = split_words(name);
  return words.empty() ? "" : lower_case(words[0].substr(0, words[0].find_first_of("_([/,.")));
}

std::optional<std::string_view> ColumnLabel::unit() const { return stated_unit(*this); }

Words ColumnLabel::possible_units() const {
  const auto [word, after_slash] = name_extensions(name);
  return unit() ? Words{*unit()} : Words{word, after_slash};
}

bool ColumnLabel::is_time() const {
  return first_word() == "time" || first_word() == "t" || seconds_in(stated_unit(*this).value_or(""));
}

std::optional<double> ColumnLabel::time_scale() const {
  if (const std::optional<std::string_view> unit = stated_unit(*this)) return seconds_in(*unit);
  for (const std::string_view extension : name_extensions(name)) {
    if (const std::optional<double> scale = seconds_in(extension)) return scale;
    if (extension.size() <= 4 && has_stray_bytes(extension)) return {};
  }
  return 1;
}

std::optional<double> ColumnLabel::value_scale() const {
  const std::optional<std::string_view> stated = stated_unit(*this);
  for (const std::string_view unit : stated ? std::array{*stated, *stated} : name_extensions(name)) {
    // In a header with only capitals or only small letters, MV and mv may each stand for millivolts.
    const bool is_cased =
        name != lower_case(name) && std::ranges::any_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    if ((unit == "MV" || unit == "MA") && !is_cased) return {};
    if (const std::optional<double> scale = volts_or_amperes_in(unit)) return scale;
    static const Words uncased{"mv", "uv", "µv", "kv", "UV", "KV", "ma", "ua", "µa", "UA"};
    if (std::ranges::find(uncased, unit) != uncased.end() || (unit.size() <= 4 && has_stray_bytes(unit))) return {};
  }
  return stated && seems_to_scale(*stated) ? std::nullopt : std::optional(1.0);
}

std::string ColumnLabel::quoted() const { return in_quotes(unit_cell.empty() ? name : name + ' ' + unit_cell); }

}  // namespace weft::formats
