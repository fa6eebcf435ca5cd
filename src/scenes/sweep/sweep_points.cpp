#include "scenes/sweep/sweep_points.hpp"

#include <algorithm>
#include <set>

namespace weft::formats {
namespace {

constexpr size_t max_sweep_runs = 10'000;
constexpr size_t longest_label = 150;

/// A comma within brackets or quotes is part of a value.
std::vector<std::string> listed_values(std::string_view text, const std::string& place) {
  std::vector<std::string> values(1);
  size_t depth = 0;
  char quote = '\0';
  for (const char letter : text) {
    if (quote != '\0') {
      quote = letter == quote ? '\0' : quote;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (std::string_view("([{").find(letter) != std::string_view::npos) {
      ++depth;
    } else if (std::string_view(")]}").find(letter) != std::string_view::npos && depth > 0) {
      --depth;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    }
    values.back() += letter;
  }
  for (std::string& value : values) {
    value = std::string(trimmed(value));
    if (value.empty()) refuse_input(place, "a value is empty. A sweep is NAME=A,B,C, such as gap=100nm,150nm");
  }
  return values;
}

/// Keeps what any file system takes in a folder's name, and a shell with no quotes.
std::string folder_letters(std::string_view text) {
  std::string kept;
  for (const char letter : valid_utf8(text)) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
                          static_cast<unsigned char>(letter) >= 0x80 ||
                          std::string_view("._+-").find(letter) != std::string_view::npos;
    if (is_plain) kept += letter;
    if (!is_plain && std::string_view(" \"']})").find(letter) == std::string_view::npos) kept += '_';
  }
  return kept;
}

void give_labels(SweepPoints& sweep) {
  std::set<std::string> taken;
  for (SweepPoint& point : sweep.points) {
    std::vector<std::string> parts;
    for (size_t i = 0; i < sweep.names.size(); ++i)
      parts.push_back(folder_letters(sweep.names[i]) + '=' + folder_letters(point.values[i]));
    point.label = fmt::format("{}", fmt::join(parts, ","));
    if (point.label.size() > longest_label || taken.contains(lower_case(point.label)))
      point.label = fmt::format("run_{}", taken.size() + 1);
    taken.insert(lower_case(point.label));
  }
}

}  // namespace

SweepPoints sweep_points(const std::vector<std::string>& sweeps) {
  if (sweeps.empty()) refuse_input("--sweep", "a sweep needs at least one NAME=A,B,C");
  SweepPoints sweep{{}, {{}}};
  for (const std::string_view text : sweeps) {
    const std::string place = "--sweep " + valid_utf8(text.substr(0, 100));
    const size_t equals = text.find('=');
    const std::string name(trimmed(text.substr(0, equals)));
    if (equals == std::string_view::npos || name.empty())
      refuse_input(place, "a sweep is NAME=A,B,C, such as gap=100nm,150nm or fdtd.cell=20nm,10nm");
    if (std::ranges::count(sweep.names, name) != 0) refuse_input(place, "{} is swept twice", in_quotes(name));
    const std::vector<std::string> values = listed_values(text.substr(equals + 1), place);
    if (values.size() * sweep.points.size() > max_sweep_runs)
      refuse_input(place, "this makes {} runs, and the most is {}", values.size() * sweep.points.size(),
                   max_sweep_runs);
    sweep.names.push_back(name);
    for (const SweepPoint& earlier : std::exchange(sweep.points, {})) {
      for (const std::string& value : values) {
        SweepPoint& point = sweep.points.emplace_back(earlier);
        point.values.push_back(value);
        point.settings.push_back(fmt::format("{}={}", name, value));
      }
    }
  }
  give_labels(sweep);
  return sweep;
}

}  // namespace weft::formats
