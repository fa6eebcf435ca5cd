#include "files/arithmetic.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "base/contract.hpp"

namespace weft::formats {
namespace {

constexpr size_t deepest_arithmetic = 200;
constexpr int highest_unit_power = 100;
constexpr double degrees_in_a_radian = 180 / std::numbers::pi;

const Words arithmetic_functions{"abs", "ceil", "cos",   "exp", "floor", "log",
                                 "max", "min",  "round", "sin", "sqrt",  "tan"};

const std::map<std::string_view, Amount> arithmetic_constants{
    {"pi", {.value = std::numbers::pi, .has_pi = true}},
    {"c0", {.value = 299'792'458, .dimension = {1, 0, -1, 0, 0}, .has_unit = true}}};

bool is_name_letter(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool starts_number(char c) { return c == '.' || (c >= '0' && c <= '9'); }

size_t name_size(std::string_view text) {
  return static_cast<size_t>(std::ranges::find_if_not(text, is_name_letter) - text.begin());
}

/// A bare angle is in degrees, and a bare rate of turn in radians a second.
double scale_of_bare(const Dimension& dimension) {
  return dimension == dimension_of_angles ? 1 : std::pow(degrees_in_a_radian, dimension.back());
}

const std::vector<const Quantity*>& quantities_with_units() {
  using namespace quantities;
  static const Quantity voltage{"a voltage", {"V"}};
  static const Quantity current{"a current", {"A"}};
  static const Quantity electric_field{"an electric field", {"V/m"}};
  static const Quantity magnetic_field{"a magnetic field", {"A/m"}};
  static const Quantity current_density{"a current density", {"A/m2", "A/m²"}};
  static const Quantity current_moment{"a current times a length", {"A m", "A·m"}};
  static const std::vector all{&length,
                               &quantities::time,
                               &frequency,
                               &angle,
                               &mass,
                               &density,
                               &viscosity,
                               &speed,
                               &spin,
                               &acceleration,
                               &force,
                               &torque,
                               &impulse,
                               &conductivity,
                               &resistance,
                               &inductance,
                               &voltage,
                               &capacitance,
                               &current,
                               &magnetic_conductivity,
                               &electric_field,
                               &magnetic_field,
                               &current_density,
                               &current_moment,
                               &area_density,
                               &pressure,
                               &stiffness,
                               &damping,
                               &angular_stiffness,
                               &angular_damping,
                               &inertia};
  return all;
}

/// Such as "a length", or "in m^2".
std::string dimension_text(const Dimension& dimension) {
  if (dimension == Dimension{}) return "a plain number";
  for (const Quantity* known : quantities_with_units()) {
    if (dimension_of(*known) == dimension) return std::string(known->name);
  }
  std::string text = "a value in";
  for (size_t i = 0; i < dimension.size(); ++i) {
    if (dimension[i] != 0) text += fmt::format(" {}", std::array{"m", "kg", "s", "A", "deg"}[i]);
    if (dimension[i] != 0 && dimension[i] != 1) text += fmt::format("^{}", dimension[i]);
  }
  return text;
}

struct ArithmeticToken {
  enum class Kind { number, name, sign, end };

  Kind kind;
  std::string_view text;
  Amount amount{};
};

/// Takes a number off `rest`, with the longest unit that follows it.
ArithmeticToken take_number(std::string_view& rest, const ArithmeticScope& scope) {
  constexpr size_t longest_unit = 12;
  ArithmeticToken token{ArithmeticToken::Kind::number};
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), token.amount.value);
  auto size = std::max(static_cast<size_t>(end - rest.data()), size_t{1});
  if (error != std::errc()) token.kind = ArithmeticToken::Kind::sign;
  const size_t start =
      rest.substr(size).starts_with("\u00a0") ? size + 2 : std::min(rest.find_first_not_of(' ', size), rest.size());
  const double number = token.amount.value;
  for (size_t stop = std::min(start + longest_unit, rest.size()); stop > start && !token.amount.has_unit; --stop) {
    if (stop < rest.size() && is_name_letter(rest[stop])) continue;
    for (const Quantity* quantity : quantities_with_units()) {
      if (!unit_scale(rest.substr(start, stop - start), *quantity)) continue;
      const Dimension dimension = dimension_of(*quantity);
      token.amount = {try_quantity(rest.substr(0, stop), *quantity).value_or(NAN) * scale_of_bare(dimension), dimension,
                      true};
      size = stop;
      break;
    }
  }
  const CompoundUnit unit = leading_unit(rest.substr(start), scope.names);
  if (unit.size != 0 && start + unit.size > size) {
    token.amount = {unit.times(number), unit.dimension, true};
    size = start + unit.size;
  }
  token.text = rest.substr(0, size);
  rest.remove_prefix(size);
  return token;
}

ArithmeticToken take_token(std::string_view& rest, const ArithmeticScope& scope) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  if (rest.empty()) return {ArithmeticToken::Kind::end, rest};
  if (starts_number(rest[0])) return take_number(rest, scope);
  const size_t name = name_size(rest);
  size_t size = name != 0 ? name : rest.starts_with("**") ? 2 : 1;
  // The further bytes of a character in UTF-8 stay with it.
  while (name == 0 && size < rest.size() && (static_cast<unsigned char>(rest[size]) & 0xc0) == 0x80) ++size;
  const ArithmeticToken token{name != 0 ? ArithmeticToken::Kind::name : ArithmeticToken::Kind::sign,
                              rest.substr(0, size)};
  rest.remove_prefix(size);
  return token;
}

/// Evaluates as it reads, by recursive descent.
class Calculator {
 public:
  Calculator(std::string_view text, const ArithmeticScope& scope, const std::string& place, std::string_view what,
             size_t depth)
      : text_(text),
        rest_(text),
        scope_(scope),
        place_(place),
        what_(what),
        depth_(depth),
        next_(take_token(rest_, scope)) {}

  Amount read_all() {
    const Amount amount = read_sum();
    if (next_.text == ",") refuse("has a comma: decimals take a point");
    if (next_.kind != ArithmeticToken::Kind::end) refuse_next("an operator or a unit");
    return amount;
  }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_input(place_, "{} is {}, which {}", what_, in_quotes(text_),
                 fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  [[noreturn]] void refuse_next(std::string_view wanted) const {
    if (next_.kind == ArithmeticToken::Kind::end) refuse("ends where it needs {}", wanted);
    refuse("has {} where it needs {}", in_quotes(next_.text), wanted);
  }

  ArithmeticToken take() { return std::exchange(next_, take_token(rest_, scope_)); }

  bool takes(std::string_view sign) {
    if (next_.text != sign) return false;
    take();
    return true;
  }

  Amount joined(double value, const Dimension& dimension, const Amount& a, const Amount& b) const {
    if (!std::isfinite(value)) refuse("gives no finite number");
    if (std::ranges::any_of(dimension, [](int power) { return std::abs(power) > highest_unit_power; }))
      refuse("has a unit to a power above {}", highest_unit_power);
    return {value, dimension, a.has_unit || b.has_unit, a.has_parameter || b.has_parameter, a.has_pi || b.has_pi};
  }

  /// A parameter with no unit is a bare number, and so has that of the other term. Any other number with no unit is
  /// more likely a slip.
  void match_dimensions(Amount& a, Amount& b) const {
    for (const auto& [bare, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      const bool may_be_radians = bare->has_pi && other->dimension == dimension_of_angles;
      if (bare->has_unit || !(bare->has_parameter || bare->value == 0) || may_be_radians) continue;
      bare->dimension = other->dimension;
      bare->value *= scale_of_bare(other->dimension);
    }
    if (a.dimension != b.dimension)
      refuse("mixes {} with {}, up to {}", dimension_text(a.dimension), dimension_text(b.dimension),
             in_quotes(text_.substr(
                 0, text_.find_last_not_of(' ', text_.size() - rest_.size() - next_.text.size() - 1) + 1)));
  }

  Amount read_sum() {
    Amount sum = read_product();
    while (next_.text == "+" || next_.text == "-") {
      const double sign = take().text == "+" ? 1 : -1;
      Amount term = read_product();
      match_dimensions(sum, term);
      sum = joined(sum.value + sign * term.value, sum.dimension, sum, term);
    }
    return sum;
  }

  Amount read_product() {
    Amount product = read_signed();
    while (next_.text == "*" || next_.text == "/") {
      const bool divides = take().text == "/";
      const Amount factor = read_signed();
      Dimension dimension = product.dimension;
      for (size_t i = 0; i < dimension.size(); ++i)
        dimension[i] += divides ? -factor.dimension[i] : factor.dimension[i];
      product =
          joined(divides ? product.value / factor.value : product.value * factor.value, dimension, product, factor);
    }
    return product;
  }

  /// All recursion passes through here.
  Amount read_signed() {
    if (++depth_ > deepest_arithmetic) refuse("is nested more than {} deep", deepest_arithmetic);
    Amount amount;
    if (next_.text == "+" || next_.text == "-") {
      const double sign = take().text == "+" ? 1 : -1;
      amount = read_signed();
      amount.value *= sign;
    } else {
      const bool is_number_with_unit = next_.amount.has_unit;
      amount = read_primary();
      if (takes("^") || takes("**")) {
        if (is_number_with_unit) refuse("may raise a unit or its number too: write the base in brackets, as (2 mm)^2");
        amount = raised(amount, plain(read_signed(), "an exponent"));
      }
    }
    --depth_;
    return amount;
  }

  Amount plain(const Amount& amount, std::string_view role) const {
    if (amount.dimension != Dimension{})
      refuse("has {} as {}, which must be a plain number", dimension_text(amount.dimension), role);
    return amount;
  }

  Amount raised(const Amount& base, const Amount& exponent) const {
    Dimension dimension{};
    for (size_t i = 0; i < dimension.size(); ++i) {
      const double power = std::clamp(base.dimension[i] * exponent.value, -1e6, 1e6);
      if (std::abs(power - std::round(power)) > 1e-9)
        refuse("takes a root of {}, whose unit has none", dimension_text(base.dimension));
      dimension[i] = static_cast<int>(std::lround(power));
    }
    return joined(std::pow(base.value, exponent.value), dimension, base, {.has_parameter = exponent.has_parameter});
  }

  Amount read_primary() {
    if (takes("(")) {
      const Amount inner = read_sum();
      if (!takes(")")) refuse_next("')'");
      return inner;
    }
    if (next_.kind == ArithmeticToken::Kind::number) {
      const Amount number = take().amount;
      follows_unit_ = number.has_unit && (next_.text == "/" || next_.text == "*") && !rest_.starts_with(' ');
      return joined(number.value, number.dimension, number, number);
    }
    if (next_.kind != ArithmeticToken::Kind::name) refuse_next("a number or a name");
    const std::string_view name = take().text;
    return takes("(") ? read_call(name) : value_of(name);
  }

  Amount value_of(std::string_view name) const {
    if (std::ranges::binary_search(scope_.names, name)) {
      Amount amount = scope_.value_of(name, depth_);
      amount.has_parameter = true;
      return amount;
    }
    if (const auto found = arithmetic_constants.find(name); found != arithmetic_constants.end()) return found->second;
    if (follows_unit_ && suggestion(name, scope_.names).empty())
      refuse("has {}, and that is neither a unit nor a parameter", in_quotes(name));
    const Words listed(scope_.names.begin(),
                       scope_.names.begin() + std::min<std::ptrdiff_t>(std::ssize(scope_.names), 30));
    refuse("has the unknown name {}. {}{}", in_quotes(name), suggestion(name, scope_.names),
           listed.empty() ? "The scene has no parameters" : "A parameter can be " + one_of(listed));
  }

  Amount read_call(std::string_view name) {
    if (!std::ranges::binary_search(arithmetic_functions, name))
      refuse("has the unknown function {}. It can be {}", in_quotes(name), one_of(arithmetic_functions));
    Amount result = read_sum();
    while ((name == "min" || name == "max") && takes(",")) {
      Amount other = read_sum();
      match_dimensions(result, other);
      const auto [low, high] = std::minmax(result.value, other.value);
      result = joined(name == "min" ? low : high, result.dimension, result, other);
    }
    if (!takes(")")) refuse_next("')'");
    return applied(name, result);
  }

  Amount applied(std::string_view name, const Amount& x) const {
    if (name == "min" || name == "max") return x;
    if (name == "abs") return joined(std::abs(x.value), x.dimension, x, x);
    if (name == "sqrt") return raised(x, {.value = 0.5});
    const auto number = [&](double value) { return joined(value, {}, {.has_parameter = x.has_parameter}, {}); };
    if (name == "sin") return number(std::sin(radians_in(x)));
    if (name == "cos") return number(std::cos(radians_in(x)));
    if (name == "tan") return number(std::tan(radians_in(x)));
    const double value = plain(x, fmt::format("the argument of {}", name)).value;
    if (name == "exp") return number(std::exp(value));
    if (name == "log") return number(std::log(value));
    if (name == "round") return number(std::round(value));
    // A quotient such as 300 nm / 100 nm may miss its whole number by a rounding error.
    const double snapped = std::abs(value - std::round(value)) < 1e-12 * std::abs(value) ? std::round(value) : value;
    if (name == "floor") return number(std::floor(snapped));
    if (name == "ceil") return number(std::ceil(snapped));
    internal_error("arithmetic has no function '{}'", name);
  }

  double radians_in(const Amount& angle) const {
    if (angle.dimension == dimension_of_angles) return angle.value / degrees_in_a_radian;
    if (angle.dimension != Dimension{}) refuse("needs an angle where it has {}", dimension_text(angle.dimension));
    if (!angle.has_pi && angle.value != 0)
      refuse("has an angle that may be in degrees or in radians: give it deg or rad");
    return angle.value;
  }

  std::string_view text_;
  std::string_view rest_;
  const ArithmeticScope& scope_;
  const std::string& place_;
  std::string_view what_;
  size_t depth_;
  ArithmeticToken next_;
  bool follows_unit_ = false;  ///< The last number's unit goes on with an operator and no space, as in `2 N/foo`.
};

}  // namespace

ArithmeticWords arithmetic_words(std::string_view text, const ArithmeticScope& scope) {
  using Kind = ArithmeticToken::Kind;
  ArithmeticWords words;
  bool is_first = true;
  for (ArithmeticToken token = take_token(text, scope); token.kind != Kind::end;
       token = take_token(text, scope), is_first = false) {
    if (token.kind == Kind::number) {
      words.has_unit = words.has_unit || token.amount.has_unit;
    } else if (token.kind == Kind::sign) {
      const bool is_operator = std::string_view("+-*/^(").find(token.text[0]) != std::string_view::npos;
      words.has_operator = words.has_operator || (is_operator && (!is_first || token.text == "("));
      words.has_unknown = words.has_unknown || (!is_operator && token.text != ")" && token.text != ",");
    } else if (trimmed(text).starts_with('(')) {
      words.has_unknown = words.has_unknown || !std::ranges::binary_search(arithmetic_functions, token.text);
    } else if (std::ranges::binary_search(scope.names, token.text)) {
      words.parameters.push_back(token.text);
    } else {
      (arithmetic_constants.contains(token.text) ? words.has_constant : words.has_unknown) = true;
    }
  }
  return words;
}

Amount evaluate(std::string_view text, const ArithmeticScope& scope, const std::string& place, std::string_view what,
                size_t depth) {
  return Calculator(text, scope, place, what, depth).read_all();
}

std::optional<double> try_number_with_unit(const Quantity& quantity, std::string_view text,
                                           const ArithmeticScope& scope) {
  text = trimmed(text);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const ArithmeticToken token = take_token(text, scope);
  const bool suits = token.amount.has_unit && token.amount.dimension == dimension_of(quantity);
  if (token.kind != ArithmeticToken::Kind::number || !text.empty() || !suits) return {};
  const double value = sign * as_bare_number(token.amount);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

double evaluate_as(const Quantity& quantity, std::string_view text, const ArithmeticScope& scope,
                   const std::string& place, std::string_view what) {
  Calculator calculator(text, scope, place, what, 0);
  const Amount amount = calculator.read_all();
  const Dimension wanted = dimension_of(quantity);
  if (!amount.has_unit && amount.has_pi && wanted == dimension_of_angles)
    calculator.refuse("may be in degrees or in radians: multiply it by 1 deg or by 1 rad");
  if (amount.has_unit && amount.dimension != wanted)
    calculator.refuse("is {}, and not {}", dimension_text(amount.dimension), quantity.name);
  return as_bare_number(amount);
}

double as_bare_number(const Amount& amount) { return amount.value / scale_of_bare(amount.dimension); }

bool is_identifier(std::string_view text) {
  return !text.empty() && !starts_number(text[0]) && name_size(text) == text.size();
}

}  // namespace weft::formats
