// How the typed builder spells things.
#include <fmt/format.h>

#include <weft/effects/varying.hpp>

#include "effects/expression/tokens.hpp"

namespace weft::effects {

std::string detail::type_name(char scalar, u32 rows, u32 columns) {
  if (columns > 1) return fmt::format("mat{}x{}f", columns, rows);
  if (rows > 1) return fmt::format("vec{}{}", rows, scalar);
  return scalar == 'b' ? "bool" : fmt::format("{}32", scalar);
}

std::string detail::call_text(std::string_view function, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", function, fmt::join(arguments, ", "));
}

std::string detail::enclosed(const std::string& text) { return is_name(text) ? text : '(' + text + ')'; }

Varying::operator double() const {
  if (formula_) fail("the expression '{}' was used as a number", formula_->text);
  return constant_;
}

std::string Value::text() const {
  const bool of_floats = type == "f32" || type.ends_with('f');
  std::vector<std::string> parts;
  parts.reserve(numbers.size());
  for (const double number : numbers)
    parts.push_back(of_floats ? fmt::format("{}", static_cast<f32>(number)) : fmt::format("{}", number));
  return type == "f32" && parts.size() == 1 ? parts[0] : detail::call_text(type, parts);
}

}  // namespace weft::effects
