#include "weftc/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace weft::compiler {

std::string library_entry(const std::vector<ir::Location>& chain) {
  const auto own = std::ranges::find(chain, false, &ir::Location::in_library);
  return own == chain.begin() || own == chain.end() ? "" : own[-1].function;
}

void Diagnostics::report(std::vector<ir::Location> chain, std::string_view problem, std::string_view hint,
                         std::string_view note) {
  ++count_;
  if (!std::ranges::all_of(chain, &ir::Location::in_library))
    std::erase_if(chain, [](const ir::Location& at) { return at.in_library; });
  const ir::Location place = chain.empty() ? ir::Location{} : chain.front();
  const auto repeats = [&](const Entry& other) {
    return other.place.file == place.file && other.place.line == place.line &&
           (other.place.column == place.column || other.problem == problem);
  };
  if (std::ranges::any_of(entries_, repeats)) return;
  std::string text = ir::describe(chain, "error", fmt::format("{}; {}", problem, hint));
  if (!note.empty()) text += fmt::format("\n{}", note);
  entries_.push_back({place, std::string(problem), std::move(text)});
}

void Diagnostics::print() {
  std::ranges::stable_sort(entries_, {}, &Entry::place);
  for (const Entry& entry : entries_) fmt::print(stderr, "{}\n", entry.text);
}

}  // namespace weft::compiler
