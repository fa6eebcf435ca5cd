// An effect's expressions. Each is text in the language of docs/expressions.md; these types build it, and have the C++
// compiler check it first. So each mention of a random draw is a draw of its own: keep one in an attribute to share it.
#pragma once

#include <map>
#include <weft/effects/value.hpp>

namespace weft::effects {

/// An expression of any type.
struct Formula {
  std::string text;
  std::string place{};  ///< Where it was written, for errors.
  /// The numbers that its text can name, such as a scene's parameters. Operators do not carry them over.
  std::map<std::string, double, std::less<>> constants{};
};

/// An expression whose value is a `T`: a constant, text, or the result of an operator or of a function in terms.hpp.
template <class T>
class Expr : public Formula {
  static_assert(ValueType<T>, "an expression is a scalar of 32 bits, a bool, a vector or a matrix");
  using Scalar = detail::ScalarOf<T>;
  static constexpr u32 rows = detail::Form<T>::columns == 1 ? detail::Form<T>::rows : 0;

 public:
  using value_type = T;

  template <std::same_as<Formula> Untyped>
  Expr(Untyped formula) : Formula(std::move(formula)) {}
  Expr(std::string given) : Formula{std::move(given)} {}
  Expr(const char* given) : Formula{given} {}
  Expr(const T& constant)
    requires(rows != 1)
      : Formula{Value(constant).text()} {}

  /// A scalar fills a vector.
  template <class Number>
    requires(std::is_arithmetic_v<Number> && rows > 0 && (std::is_integral_v<Number> || std::same_as<Scalar, f32>))
  Expr(Number constant) : Expr(T(static_cast<Scalar>(constant)), nullptr) {}

  template <class Other>
    requires(!std::same_as<Other, T>)
  Expr(const Expr<Other>& scalar)
    requires(std::same_as<Other, Scalar> && rows > 1)
      : Formula{joined({scalar.text})} {}

  template <class Other>
    requires(!std::same_as<Other, T> && !(std::same_as<Other, Scalar> && rows > 1))
  Expr(const Expr<Other>& of_another_type) = delete;

  // clang-format off
  Expr(const Expr<Scalar>& x, const Expr<Scalar>& y) requires(rows == 2) : Formula{joined({x.text, y.text})} {}
  Expr(const Expr<Scalar>& x, const Expr<Scalar>& y, const Expr<Scalar>& z) requires(rows == 3)
      : Formula{joined({x.text, y.text, z.text})} {}
  Expr(const Expr<Scalar>& x, const Expr<Scalar>& y, const Expr<Scalar>& z, const Expr<Scalar>& w) requires(rows == 4)
      : Formula{joined({x.text, y.text, z.text, w.text})} {}
  Expr(const Expr<vec<Scalar, 3>>& xyz, const Expr<Scalar>& w) requires(rows == 4)
      : Formula{joined({xyz.text, w.text})} {}

  Expr<Scalar> x() const requires(rows > 1) { return part("x"); }
  Expr<Scalar> y() const requires(rows > 1) { return part("y"); }
  Expr<Scalar> z() const requires(rows > 2) { return part("z"); }
  Expr<Scalar> w() const requires(rows > 3) { return part("w"); }
  Expr<vec<Scalar, 3>> xyz() const requires(rows > 3) { return part("xyz"); }
  // clang-format on

  /// Converts each component.
  template <ValueType To>
  Expr<To> as() const {
    return detail::call_text(type_name<To>(), {text});
  }

 private:
  Expr(const T& constant, std::nullptr_t) : Formula{Value(constant).text()} {}
  std::string part(const char* name) const { return detail::enclosed(text) + '.' + name; }
  static std::string joined(const std::vector<std::string>& parts) { return detail::call_text(type_name<T>(), parts); }
};

/// A value that each particle has. One that is not built in exists once it is set.
template <class T>
struct Attribute : Expr<T> {
  explicit Attribute(const char* name) : Expr<T>(name) {}
  explicit Attribute(const std::string& name) : Expr<T>(name) {}
};

/// A value that each instance has, and that `System::set` changes.
template <class T>
struct Property : Expr<T> {
  Property(const std::string& name, const T& initial_value) : Expr<T>(name), initial(initial_value) {}

  T initial;
};

/// An `Expr`, an `Attribute` or a `Property`.
template <class A>
concept Symbolic = std::derived_from<A, Formula> && requires { typename A::value_type; };

}  // namespace weft::effects
