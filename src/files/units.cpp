#include "files/units.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace weft::formats {
namespace {

/// From 10⁻¹⁸, in steps of a thousand.
constexpr std::array<std::string_view, 12> prefixes{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"};
constexpr int no_prefix = 6;

std::optional<int> power_of_ten(std::string_view unit, const Quantity& quantity) {
  for (const std::string_view symbol : quantity.symbols) {
    if (!unit.ends_with(symbol)) continue;
    std::string_view prefix = unit.substr(0, unit.size() - symbol.size());
    if (prefix == "u" || prefix == "\u03bc") prefix = "µ";
    if (const auto* found = std::ranges::find(prefixes, prefix); found != prefixes.end())
      return 3 * (static_cast<int>(found - prefixes.begin()) - no_prefix);
  }
  return {};
}

std::pair<std::optional<double>, std::string_view> number_and_unit(std::string_view text) {
  std::string_view rest = trimmed(text);
  if (rest.starts_with('+')) rest.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  return {error == std::errc() ? std::optional(value) : std::nullopt,
          trimmed(rest.substr(static_cast<size_t>(end - rest.data())))};
}

}  // namespace

std::optional<double> unit_scale(std::string_view unit, const Quantity& quantity) {
  if (unit.empty()) return 1;
  if (const std::optional<int> power = power_of_ten(unit, quantity)) return std::pow(10.0, *power);
  const auto other = std::ranges::find(quantity.others, unit, &std::pair<std::string_view, double>::first);
  return other == quantity.others.end() ? std::nullopt : std::optional(other->second);
}

std::optional<double> try_quantity(std::string_view text, const Quantity& quantity) {
  const auto [value, unit] = number_and_unit(text);
  const std::optional<double> scale = unit_scale(unit, quantity);
  if (!value || !scale || !std::isfinite(*value * *scale)) return {};
  // A power of ten below 1 is not exact, and its inverse is.
  const std::optional<int> power = power_of_ten(unit, quantity);
  return power && *power < 0 ? *value / std::pow(10.0, -*power) : *value * *scale;
}

double parse_quantity(std::string_view text, const Quantity& quantity, const std::string& place,
                      std::string_view what) {
  if (const std::optional<double> value = try_quantity(text, quantity)) return *value;
  refuse_input(
      place, "{} is {}, which is not {}{}{}", what, in_quotes(text), quantity.name,
      quantity.examples.empty() ? "" : fmt::format(": give a number with a unit such as {}", quantity.examples),
      number_and_unit(text).second.starts_with(',') ? ", and a point for decimals" : "");
}

std::string_view base_unit(const Quantity& quantity) {
  if (!quantity.symbols.empty()) return quantity.symbols[0];
  const auto base = std::ranges::find(quantity.others, 1.0, &std::pair<std::string_view, double>::second);
  return base == quantity.others.end() ? "" : base->first;
}

Dimension dimension_of(const Quantity& quantity) {
  const std::string_view unit = base_unit(quantity);
  return leading_unit(unit.starts_with("1/") ? fmt::format("{}^-1", unit.substr(2)) : std::string(unit)).dimension;
}

std::string quantity_pattern(const Quantity& quantity) {
  std::vector<std::string> units;
  for (const std::string_view symbol : quantity.symbols)
    units.push_back(fmt::format("[u\u03bc{}]?{}", fmt::join(prefixes, ""), symbol));
  for (const auto& other : quantity.others) units.emplace_back(other.first);
  if (!units.empty()) units.push_back(compound_unit_pattern(dimension_of(quantity)));
  return fmt::format(R"(^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*({})?\s*$)", fmt::join(units, "|"));
}

std::pair<std::string_view, double> si_prefix(double size) {
  const double thousands = size == 0 || !std::isfinite(size) ? 0 : std::floor(std::log10(std::abs(size)) / 3 + 1e-9);
  const auto index = static_cast<size_t>(std::clamp(thousands + no_prefix, 0.0, prefixes.size() - 1.0));
  return {prefixes[index], std::pow(1000.0, static_cast<double>(index) - no_prefix)};
}

std::string quantity_text(double value, std::string_view unit, int digits) {
  const auto [prefix, scale] = si_prefix(value);
  return fmt::format("{:.{}g} {}{}", value / scale, digits, prefix, unit);
}

}  // namespace weft::formats
