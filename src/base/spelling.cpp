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

/// Returns whether two names have a word of four letters or more in common, between their underscores.
bool share_a_word(std::string_view a, std::string_view b) {
  const std::string enclosed = fmt::format("_{}_", b);
  for (std::size_t start = 0; start < a.size();) {
    const std::string_view word = a.substr(start, a.find('_', start) - start);
    if (word.size() >= 4 && enclosed.find(fmt::format("_{}_", word)) != std::string::npos) return true;
    start += word.size() + 1;
  }
  return false;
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
  if (word.size() > 100) return {};
  const std::string lower = lower_case(word);
  std::optional<std::string_view> best;
  std::pair<bool, std::size_t> best_rank;
  for (const std::string_view choice : choices) {
    const std::size_t edits = edit_distance(lower, lower_case(choice));
    const std::size_t letters = std::max(word.size(), choice.size());
    // A slip is one edit, or one for each four letters. Another form of a name may differ by half.
    const bool is_near = 2 * edits <= letters && (edits <= 1 || 4 * edits <= letters || share_a_word(word, choice));
    // Three letters or more that start a choice are likelier an abbreviation of it than a slip for another.
    const bool is_abbreviated = word.size() >= 3 && choice.starts_with(word);
    const std::pair rank(!is_abbreviated, edits);
    if ((!is_near && !is_abbreviated) || (best && best_rank <= rank)) continue;
    best = choice;
    best_rank = rank;
  }
  return best;
}

std::string suggestion(std::string_view word, const Words& choices) {
  const std::optional<std::string_view> best = nearest(word, choices);
  return best ? fmt::format("Did you mean '{}'? ", *best) : "";
}

}  // namespace weft
