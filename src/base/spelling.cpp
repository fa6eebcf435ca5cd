#include "base/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace weft {
namespace {

/// A swap of two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> before_last = std::exchange(last, row);
    row[0] = i;
    for (std::size_t j = 1; j < row.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

std::string one_of(const Words& choices) {
  if (choices.size() < 2) return fmt::format("{}", fmt::join(choices, ""));
  return fmt::format("{} or {}", fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back());
}

std::optional<std::string_view> nearest(std::string_view word, const Words& choices) {
  if (choices.empty() || word.size() > 100) return {};
  const auto distance = [lower = lower_case(word)](std::string_view choice) {
    return edit_distance(lower, lower_case(choice));
  };
  // Three letters or more that start a choice are likelier an abbreviation of it than a slip for another.
  const auto is_abbreviated = [&](std::string_view choice) { return word.size() >= 3 && choice.starts_with(word); };
  const std::string_view best = std::ranges::min(
      choices, {}, [&](std::string_view choice) { return std::pair(!is_abbreviated(choice), distance(choice)); });
  if (is_abbreviated(best)) return best;
  return 2 * distance(best) <= std::max(word.size(), best.size()) ? std::optional(best) : std::nullopt;
}

std::string suggestion(std::string_view word, const Words& choices) {
  const std::optional<std::string_view> best = nearest(word, choices);
  return best ? fmt::format("Did you mean '{}'? ", *best) : "";
}

}  // namespace weft
