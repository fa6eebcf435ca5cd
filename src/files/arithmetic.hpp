// Arithmetic on numbers with units, such as "2 * gap + 12.5 nm". docs/parameters.md is the manual.
#pragma once

#include <array>
#include <functional>

#include "files/units.hpp"

namespace weft::formats {

inline constexpr Dimension dimension_of_angles{0, 0, 0, 0, 1};

/// The result of some arithmetic, in the units of its dimension.
struct Amount {
  double value = 0;
  Dimension dimension{};
  /// Without a unit, it is a bare number, which takes the unit of whatever key it is given to.
  bool has_unit = false;
  bool has_parameter = false;
  bool has_pi = false;  ///< As a bare angle, it was then probably meant in radians.
};

/// The names that arithmetic may use beside its own constants.
struct ArithmeticScope {
  Words names;  ///< They are sorted.
  /// Returns the value of one of those names. It passes `depth` on to the arithmetic that defines the name.
  std::function<Amount(std::string_view name, size_t depth)> value_of{};
};

/// What a text is made of, whether or not it is valid.
struct ArithmeticWords {
  Words parameters;  ///< The names from the scope.
  bool has_unit = false;
  bool has_operator = false;  ///< The sign of a first number is none.
  bool has_constant = false;
  bool has_unknown = false;  ///< A name or a sign that arithmetic does not have.
};

ArithmeticWords arithmetic_words(std::string_view text, const ArithmeticScope& scope);

/// Returns the bare number for a text that is one number with a unit of the quantity, in any spelling.
std::optional<double> try_number_with_unit(const Quantity& quantity, std::string_view text,
                                           const ArithmeticScope& scope);

/// Throws an `InputError` at `place`, in which `what` names the value. `depth` is how far it is nested already.
Amount evaluate(std::string_view text, const ArithmeticScope& scope, const std::string& place, std::string_view what,
                size_t depth = 0);

/// Evaluates `text`, and returns it in the base unit of `quantity`. It refuses a result of another dimension.
double evaluate_as(const Quantity& quantity, std::string_view text, const ArithmeticScope& scope,
                   const std::string& place, std::string_view what);

/// Returns an amount in SI units, with an angle alone in degrees, as a bare number in a scene would give it.
double as_bare_number(const Amount& amount);

/// Whether `text` can be the name of a parameter, as far as its letters go.
bool is_identifier(std::string_view text);

}  // namespace weft::formats
