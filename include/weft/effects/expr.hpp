// An effect's expressions. Each is text in the language of docs/expressions.md; these types build it, and have the C++
// compiler check it first. So each mention of a random draw is a draw of its own: keep one in an attribute to share it.
#pragma once

#include <string>
#include <vector>
#include <weft/kernel.hpp>

namespace weft::effects {

/// An expression of any type.
struct Formula {
  std::string text;
  std::string place{};  ///< Where it was written, for errors.
};

template <class T>
class Expr;

namespace detail {

template <class T>
struct Form {
  using Scalar = T;
  static constexpr u32 rows = 1;
  static constexpr u32 columns = 1;
};

template <class T, int N>
struct Form<vec<T, N>> : Form<T> {
  static constexpr u32 rows = N;
};

template <int Columns, int Rows>
struct Form<mat<Columns, Rows>> : Form<vec<f32, Rows>> {
  static constexpr u32 columns = Columns;
};

template <class T>
using ScalarOf = typename Form<T>::Scalar;

std::string type_name(char scalar, u32 rows, u32 columns);
std::string call_text(std::string_view function, const std::vector<std::string>& arguments);

/// In brackets, unless it is a name.
std::string enclosed(const std::string& text);

}  // namespace detail

/// `f32`, `i32`, `u32`, `bool`, a vector of one of them, or a matrix.
template <class T>
concept ValueType = std::same_as<detail::ScalarOf<T>, f32> || std::same_as<detail::ScalarOf<T>, i32> ||
                    std::same_as<detail::ScalarOf<T>, u32> || std::same_as<detail::ScalarOf<T>, bool>;

/// Such as "vec3f".
template <ValueType T>
std::string type_name() {
  using S = detail::ScalarOf<T>;
  const char scalar = std::same_as<S, f32> ? 'f' : std::same_as<S, i32> ? 'i' : std::same_as<S, u32> ? 'u' : 'b';
  return detail::type_name(scalar, detail::Form<T>::rows, detail::Form<T>::columns);
}

/// A constant of any type.
struct Value {
  /// `scalars` go column by column.
  Value(std::string name_of_type, std::vector<double> scalars)
      : type(std::move(name_of_type)), numbers(std::move(scalars)) {}

  template <ValueType T>
  Value(const T& value) : type(type_name<T>()) {
    add(value);
  }

  Value(double value) : Value(static_cast<f32>(value)) {}

  /// As an expression.
  std::string text() const;

  std::string type;
  std::vector<double> numbers;

 private:
  template <class T>
  void add(const T& value) {
    using Form = detail::Form<T>;
    if constexpr (Form::rows == 1) {
      numbers.push_back(value);
    } else {
      for (u32 i = 0; i < (Form::columns > 1 ? Form::columns : Form::rows); ++i) add(value[i]);
    }
  }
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

namespace detail {

/// The type that an operand has among others whose scalar is `S`.
template <class A, class S>
struct Operand {
  using Type = std::conditional_t<std::is_arithmetic_v<A>, S, A>;
  using Scalar = void;
  static constexpr bool fits = std::is_floating_point_v<A> ? std::same_as<S, f32> : std::same_as<ScalarOf<Type>, S>;
};

template <Symbolic A, class S>
struct Operand<A, S> {
  using Type = typename A::value_type;
  using Scalar = ScalarOf<Type>;
  static constexpr bool fits = std::same_as<Scalar, S>;
};

template <class... A>
struct FirstScalar {
  using Type = void;
};

template <class A, class... Rest>
struct FirstScalar<A, Rest...> {
  using Type = std::conditional_t<Symbolic<A>, typename Operand<A, f32>::Scalar, typename FirstScalar<Rest...>::Type>;
};

/// One of them is symbolic, and all have its scalar or are plain numbers that it can hold.
template <class... A>
concept Operands = (Symbolic<A> || ...) && (Operand<A, typename FirstScalar<A...>::Type>::fits && ...);

/// For `decltype`: the value of `A` among `All`.
template <class A, class... All>
typename Operand<A, typename FirstScalar<All...>::Type>::Type value_of();

/// It is safe to put an operator beside it.
template <class A>
std::string text_of(const A& operand) {
  if constexpr (Symbolic<A>) {
    return enclosed(operand.text);
  } else if constexpr (std::is_integral_v<A> && !std::same_as<A, bool>) {
    return std::to_string(operand);
  } else {
    return Value(operand).text();
  }
}

template <class T>
using Bools = std::conditional_t<Form<T>::rows == 1, bool, vec<bool, Form<T>::rows>>;

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define WEFT_EXPR_OPERATOR(sign, result)                                            \
  template <class A, class B>                                                       \
    requires detail::Operands<A, B>                                                 \
  auto operator sign(const A& a, const B& b) {                                      \
    return Expr<result>(detail::text_of(a) + (" " #sign " ") + detail::text_of(b)); \
  }
#define WEFT_EXPR_RESULT(sign) decltype(detail::value_of<A, A, B>() sign detail::value_of<B, A, B>())
#define WEFT_EXPR_ARITHMETIC(sign) WEFT_EXPR_OPERATOR(sign, WEFT_EXPR_RESULT(sign))
#define WEFT_EXPR_COMPARISON(sign) WEFT_EXPR_OPERATOR(sign, detail::Bools<WEFT_EXPR_RESULT(+)>)
// NOLINTEND(bugprone-macro-parentheses)

WEFT_EXPR_ARITHMETIC(+)
WEFT_EXPR_ARITHMETIC(-)
WEFT_EXPR_ARITHMETIC(*)
WEFT_EXPR_ARITHMETIC(/)
WEFT_EXPR_OPERATOR(%, WEFT_EXPR_RESULT(/))
WEFT_EXPR_ARITHMETIC(&)
WEFT_EXPR_ARITHMETIC(|)
WEFT_EXPR_ARITHMETIC(^)
WEFT_EXPR_ARITHMETIC(<<)
WEFT_EXPR_ARITHMETIC(>>)
WEFT_EXPR_ARITHMETIC(&&)
WEFT_EXPR_ARITHMETIC(||)
WEFT_EXPR_COMPARISON(==)
WEFT_EXPR_COMPARISON(!=)
WEFT_EXPR_COMPARISON(<)
WEFT_EXPR_COMPARISON(<=)
WEFT_EXPR_COMPARISON(>)
WEFT_EXPR_COMPARISON(>=)

#undef WEFT_EXPR_OPERATOR
#undef WEFT_EXPR_RESULT
#undef WEFT_EXPR_ARITHMETIC
#undef WEFT_EXPR_COMPARISON

template <Symbolic A>
Expr<typename A::value_type> operator-(const A& a) {
  return '-' + detail::text_of(a);
}

template <Symbolic A>
  requires std::same_as<detail::ScalarOf<typename A::value_type>, bool>
Expr<typename A::value_type> operator!(const A& a) {
  return '!' + detail::text_of(a);
}

}  // namespace weft::effects
