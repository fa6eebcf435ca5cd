#include "scenes/description/parameters.hpp"

#include <algorithm>
#include <set>

namespace weft::formats {

Parameters::Parameters(const Entry* table) {
  if (table == nullptr) return;
  std::map<std::string_view, const Entry*> definitions;
  for (const Entry& member : table->members()) {
    if (!is_identifier(member.key))
      member.refuse("cannot name a parameter: a name has ASCII letters, digits and _, and starts with no digit");
    if (member.key == "time" || member.key == "pi") member.refuse("has a meaning already; choose another name");
    values_.emplace(member.key, std::nullopt);
    definitions.emplace(member.key, &member);
  }
  for (const auto& each : values_) scope_.names.push_back(each.first);

  std::set<std::string_view> begun;
  scope_.value_of = [&](std::string_view name, size_t depth) {
    std::optional<Amount>& value = values_.find(name)->second;
    if (value) return *value;
    const Entry& entry = *definitions.at(name);
    if (!begun.insert(entry.key).second) entry.refuse("is defined by means of itself");
    if (!entry.is_text() && !entry.is_number()) entry.refuse_kind("a number, or text with a unit or with arithmetic");
    return value.emplace(entry.is_text() ? evaluate(entry.text(), scope_, entry.place(), entry.name(), depth)
                                         : Amount{entry.quantity(quantities::number)});
  };
  for (const std::string_view name : scope_.names) scope_.value_of(name, 0);
  scope_.value_of = [this](std::string_view name, size_t /*depth*/) { return (*this)[name]; };
}

const Parameters& Parameters::none() {
  static const Parameters empty;
  return empty;
}

bool names_parameter(const Entry& entry, std::string_view name) {
  const auto names_it = [&](const Entry& part) { return names_parameter(part, name); };
  if (entry.is_table()) return std::ranges::any_of(entry.members(), names_it);
  if (entry.is_list()) return std::ranges::any_of(entry.list(), names_it);
  const auto* number = std::get_if<Entry::Number>(&entry.data);
  if (number == nullptr && !entry.is_text()) return false;
  return !arithmetic_words(number != nullptr ? number->spelling : entry.text(), {{name}}).parameters.empty();
}

void require_added_parameters_used(const Entry& root, const Parameters& parameters) {
  if (parameters.scope().names.empty()) return;
  for (const Entry& member : root["parameters"].members()) {
    if (!member.is_added || names_parameter(root, member.key)) continue;
    Words others = parameters.scope().names;
    std::erase(others, member.key);
    member.refuse("is a parameter that the scene neither has nor uses. {}", suggestion(member.key, others));
  }
}

}  // namespace weft::formats
