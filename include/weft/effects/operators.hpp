// C++'s operators on expressions. A plain number takes the other side's scalar type, and comparisons give an
// expression with a bool for each component.
#pragma once

#include <weft/effects/expr.hpp>

namespace weft::effects {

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
