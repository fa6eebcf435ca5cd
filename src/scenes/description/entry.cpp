#include "scenes/description/entry.hpp"

#include <algorithm>
#include <cmath>

#include "base/contract.hpp"
#include "base/overloaded.hpp"
#include "scenes/description/key_table.hpp"
#include "scenes/description/parameters.hpp"

namespace weft::formats {
namespace {

const ArithmeticScope& scope_of(const Entry& entry) {
  return (entry.parameters != nullptr ? *entry.parameters : Parameters::none()).scope();
}

/// Other text is meant as one number with a unit.
bool is_meant_as_arithmetic(const Entry& entry) {
  const ArithmeticWords words = entry.words();
  return words.has_operator || words.has_constant || !words.parameters.empty() ||
         (!scope_of(entry).names.empty() && is_identifier(trimmed(entry.text())));
}

}  // namespace

const std::string& Entry::place() const {
  static const std::string of_a_default = "the default";
  return origin ? *origin : of_a_default;
}

std::string Entry::name() const { return key.empty() ? "the scene" : in_quotes(key); }

void Entry::refuse_kind(std::string_view wanted) const {
  const auto found = Overloaded{[](Date) -> std::string { return "a date or a time"; },
                                [](bool value) { return fmt::format("{}", value); },
                                [](const Number& given) { return fmt::format("{}", given.value); },
                                [](const std::string& given) { return in_quotes(given); },
                                [](const Choice& given) { return in_quotes(given.word); },
                                [](const Path& given) { return in_quotes(given.string()); },
                                [](const List&) -> std::string { return "a list"; },
                                [](const Array&) -> std::string { return "an array"; },
                                [](const Table&) -> std::string { return "a table"; }};
  refuse("must be {}, not {}", wanted, std::visit(found, data));
}

bool Entry::flag() const {
  if (!is_flag()) refuse_kind("true or false");
  return std::get<bool>(data);
}

double Entry::number() const {
  WEFT_EXPECTS(is_number());
  return std::get<Number>(data).value;
}

const std::string& Entry::text() const {
  if (!is_text()) refuse_kind("text in quotes");
  return std::get<std::string>(data);
}

std::string_view Entry::word() const {
  WEFT_EXPECTS(std::holds_alternative<Choice>(data));
  return std::get<Choice>(data).word;
}

const Path& Entry::file() const {
  WEFT_EXPECTS(std::holds_alternative<Path>(data));
  return std::get<Path>(data);
}

ArithmeticWords Entry::words() const { return arithmetic_words(text(), scope_of(*this)); }

bool Entry::is_of_time() const {
  if (!is_text() || (text().find("time") == std::string::npos && text().find_first_of("(?[") == std::string::npos))
    return false;
  const ArithmeticWords found = words();
  if (found.has_unknown) return true;
  if (found.has_unit || !found.parameters.empty()) return false;
  // Plain numbers mean the same in both languages, but for angles, which are in radians in an expression.
  return std::ranges::any_of(text(), [](char c) { return c >= 'a' && c <= 'z' && c != 'e'; });
}

double Entry::quantity(const Quantity& kind, bool may_be_endless) const {
  if (is_text()) {
    if (const std::optional<double> plain = try_quantity(text(), kind)) return *plain;
    if (const std::optional<double> spelled = try_number_with_unit(kind, text(), scope_of(*this))) return *spelled;
    return is_meant_as_arithmetic(*this) ? evaluate_as(kind, text(), scope_of(*this), place(), name())
                                         : parse_quantity(text(), kind, place(), name());
  }
  if (!is_number() || std::isnan(number()) || (std::isinf(number()) && !may_be_endless)) refuse_kind(kind.name);
  return number();
}

size_t Entry::count(size_t least, size_t most) const {
  double value = is_number() ? number() : -1;
  const bool is_arithmetic = is_text() && is_meant_as_arithmetic(*this);
  if (is_arithmetic) value = quantity(quantities::number);
  if (is_arithmetic && std::abs(value - std::round(value)) < 1e-12 * std::abs(value)) value = std::round(value);
  if (value < static_cast<double>(least) || value > static_cast<double>(most) || value != std::floor(value)) {
    const std::string wanted = fmt::format("a whole number from {} to {}", least, most);
    if (is_arithmetic) refuse("is {}, which gives {}, and must be {}", in_quotes(text()), value, wanted);
    refuse_kind(wanted);
  }
  return static_cast<size_t>(value);
}

size_t Entry::choice(const Words& choices) const {
  if (!is_text()) refuse_kind(one_of(choices));
  auto found = std::ranges::find(choices, text());
  if (found == choices.end()) found = std::ranges::find(choices, lower_case(text()), lower_case);
  if (found == choices.end())
    refuse("is {}. {}It can be {}", in_quotes(text()), suggestion(text(), choices), one_of(choices));
  return static_cast<size_t>(found - choices.begin());
}

const std::vector<Entry>& Entry::list(size_t least, size_t most) const {
  if (!is_list()) refuse_kind(is_table() ? "a list; a list of tables has [[double brackets]]" : "a list");
  const std::vector<Entry>& all = std::get<List>(data).items;
  if (all.size() < least || all.size() > most) {
    refuse("has {} values, and must have {}", all.size(),
           least == most        ? std::to_string(least)
           : all.size() < least ? fmt::format("at least {}", least)
                                : fmt::format("at most {}", most));
  }
  return all;
}

std::span<const Entry> Entry::items() const { return is_list() ? std::span(list()) : std::span(this, 1); }

const std::vector<Entry>& Entry::members() const {
  if (!is_table()) refuse_kind("a table");
  return std::get<Table>(data).members;
}

const Entry* Entry::find(std::string_view member) const {
  if (const auto found = std::ranges::find(members(), member, &Entry::key); found != members().end()) return &*found;
  const KeyTable* const keys = std::get<Table>(data).keys;
  if (keys != nullptr && keys->find(member) == nullptr) internal_error("{} has no key '{}'", keys->title, member);
  return nullptr;
}

const Entry& Entry::operator[](std::string_view member) const {
  if (const Entry* given = find(member)) return *given;
  const KeyTable* const keys = std::get<Table>(data).keys;
  if (keys == nullptr || !keys->find(member)->default_value) refuse("needs the key '{}'", member);
  return *keys->find(member)->default_value;
}

std::optional<double> Entry::optional_number(std::string_view member) const {
  const Entry* given = find(member);
  return given != nullptr ? std::optional(given->number()) : std::nullopt;
}

std::span<const Entry> Entry::items_at(std::string_view member) const {
  const Entry* given = find(member);
  return given != nullptr ? given->items() : std::span<const Entry>();
}

Entry& Entry::insert(std::string_view member) {
  WEFT_EXPECTS(is_table());
  std::vector<Entry>& all = std::get<Table>(data).members;
  const auto found = std::ranges::find(all, member, &Entry::key);
  return found != all.end() ? *found : all.emplace_back(Entry{Table(), std::string(member), origin});
}

void Entry::unknown_type() const { internal_error("nothing is made of the type '{}' in {}", type(), name()); }

}  // namespace weft::formats
