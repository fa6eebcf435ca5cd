#pragma once

#include <optional>
#include <weft/effects/expr.hpp>

namespace weft::effects {

/// One of a spawner's numbers. It is a constant, which keeps a double's precision, or an expression of the instance's
/// properties, of `time` and of random draws. A draw is made once for each cycle.
class Varying {
 public:
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Varying(Number constant) : constant_(static_cast<double>(constant)) {}

  template <class Given>
    requires(std::derived_from<Given, Formula> || std::convertible_to<const Given&, std::string_view>)
  Varying(const Given& expression) : formula_(Expr<f32>(expression)) {}

  /// It is empty for a constant.
  const std::optional<Formula>& formula() const { return formula_; }

  /// Throws for an expression.
  operator double() const;

 private:
  double constant_ = 0;
  std::optional<Formula> formula_;
};

}  // namespace weft::effects
