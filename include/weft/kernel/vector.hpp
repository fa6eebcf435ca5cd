#pragma once

#include <weft/detail/components.hpp>

namespace weft {

template <Scalar T, int N>
struct vec;

namespace detail {

template <class T, int N>
inline constexpr int component_count<vec<T, N>> = N;

/// The vector of `f` applied to the x components of `v`, to their y components, and so on.
template <int N, class F, class... T>
constexpr auto map(F f, vec<T, N>... v) {
  using Result = vec<decltype(f(v.x...)), N>;
  if constexpr (N == 2) return Result(f(v.x...), f(v.y...));
  if constexpr (N == 3) return Result(f(v.x...), f(v.y...), f(v.z...));
  if constexpr (N == 4) return Result(f(v.x...), f(v.y...), f(v.z...), f(v.w...));
}

}  // namespace detail

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and concepts
#define WEFT_VECTOR_OPERATOR(op, Element, Right) \
  WEFT_BUILTIN("operator") friend constexpr vec operator op(vec a, vec<Right, N> b) requires Element<T> { \
    return detail::map([](T p, Right q) { return static_cast<T>(p op q); }, a, b); } \
  WEFT_BUILTIN("operator") friend constexpr vec operator op(vec a, Right b) requires Element<T> { \
    return a op vec<Right, N>(b); } \
  friend constexpr vec& operator op##=(vec& a, vec<Right, N> b) requires Element<T> { return a = a op b; } \
  friend constexpr vec& operator op##=(vec& a, Right b) requires Element<T> { return a = a op b; }
#define WEFT_VECTOR_ARITHMETIC(op, Element) WEFT_VECTOR_OPERATOR(op, Element, T) \
  WEFT_BUILTIN("operator") friend constexpr vec operator op(T a, vec b) requires Element<T> { return vec(a) op b; }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

/// Two to four scalars, `x`, `y`, `z` and `w`, zero by default. A vector of three takes the room of four.
/// Arithmetic works on each component, with a scalar on either side too. Swizzles are calls: `v.zyx()`.
template <Scalar T, int N>
struct vec : detail::Components<T, N> {
  using value_type = T;

  constexpr vec() = default;
  constexpr vec(const vec&) = default;
  constexpr vec& operator=(const vec&) & = default;  // `v.xy() = w` must not compile, as it would do nothing

  /// The same value in each component.
  template <class U>
    requires(detail::component_count<U> == 1)
  WEFT_BUILTIN("construct")
  constexpr explicit vec(U value) {
    for (int i = 0; i < N; ++i) (*this)[i] = static_cast<T>(value);
  }

  /// Converts each component as `static_cast` does.
  template <class U>
  WEFT_BUILTIN("construct")
  constexpr explicit vec(vec<U, N> other) {
    place(0, other);
  }

  /// Joins scalars and shorter vectors: `vec4f(position, 1)`.
  template <class... Parts>
    requires(sizeof...(Parts) > 1 && ((detail::component_count<Parts> > 0) && ...) &&
             (detail::component_count<Parts> + ...) == N)
  WEFT_BUILTIN("construct")
  constexpr vec(Parts... parts) {
    int next = 0;
    ((place(next, parts), next += detail::component_count<Parts>), ...);
  }

  template <detail::Subscript I>
  WEFT_BUILTIN("index")
  constexpr T& operator[](I i) {
    return component(*this, static_cast<int>(i));
  }
  template <detail::Subscript I>
  WEFT_BUILTIN("index")
  constexpr const T& operator[](I i) const {
    return component(*this, static_cast<int>(i));
  }

  /// True if all components are equal. `equal(a, b)` compares them one by one.
  WEFT_BUILTIN("operator") friend constexpr bool operator==(vec a, vec b) {
    for (int i = 0; i < N; ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }

  // clang-format off
  WEFT_BUILTIN("operator") friend constexpr vec operator-(vec a) requires Number<T> {
    return detail::map([](T p) { return -p; }, a);
  }
  WEFT_BUILTIN("operator") friend constexpr vec operator~(vec a) requires Integer<T> {
    return detail::map([](T p) { return ~p; }, a);
  }
  WEFT_BUILTIN("operator") friend constexpr vec operator!(vec a) requires std::same_as<T, bool> {
    return detail::map([](T p) { return !p; }, a);
  }
  WEFT_VECTOR_ARITHMETIC(+, Number) WEFT_VECTOR_ARITHMETIC(-, Number) WEFT_VECTOR_ARITHMETIC(*, Number)
  WEFT_VECTOR_ARITHMETIC(/, Number) WEFT_VECTOR_ARITHMETIC(%, Integer) WEFT_VECTOR_ARITHMETIC(^, Integer)
  WEFT_VECTOR_ARITHMETIC(&, std::integral) WEFT_VECTOR_ARITHMETIC(|, std::integral)
  WEFT_VECTOR_OPERATOR(<<, Integer, u32) WEFT_VECTOR_OPERATOR(>>, Integer, u32)
  WEFT_SWIZZLES

 private:
     // clang-format on
     template <class Self>
     static constexpr auto& component(Self& self, int i) {
    if constexpr (N > 3) {
      if (i == 3) return self.w;
    }
    if constexpr (N > 2) {
      if (i == 2) return self.z;
    }
    return i == 1 ? self.y : self.x;
  }

  template <class Part>
  constexpr void place(int first, Part part) {
    if constexpr (detail::component_count<Part> == 1) {
      (*this)[first] = static_cast<T>(part);
    } else {
      for (int i = 0; i < detail::component_count<Part>; ++i) (*this)[first + i] = static_cast<T>(part[i]);
    }
  }
};

#undef WEFT_VECTOR_ARITHMETIC
#undef WEFT_VECTOR_OPERATOR

using vec2f = vec<f32, 2>;
using vec3f = vec<f32, 3>;
using vec4f = vec<f32, 4>;
using vec2i = vec<i32, 2>;
using vec3i = vec<i32, 3>;
using vec4i = vec<i32, 4>;
using vec2u = vec<u32, 2>;
using vec3u = vec<u32, 3>;
using vec4u = vec<u32, 4>;
using vec2h = vec<f16, 2>;
using vec3h = vec<f16, 3>;
using vec4h = vec<f16, 4>;
using vec2b = vec<bool, 2>;
using vec3b = vec<bool, 3>;
using vec4b = vec<bool, 4>;

/// Three floats in 12 bytes, for buffers. Convert it to `vec3f` to compute with it.
struct packed_vec3f {
  f32 x = 0, y = 0, z = 0;

  constexpr packed_vec3f() = default;
  constexpr packed_vec3f(f32 x_value, f32 y_value, f32 z_value) : x(x_value), y(y_value), z(z_value) {}
  constexpr packed_vec3f(vec3f v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator vec3f() const { return {x, y, z}; }
  friend constexpr bool operator==(packed_vec3f a, packed_vec3f b) = default;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define WEFT_VECTOR_COMPARISON(name, op)                       \
  template <class T, int N>                                    \
  WEFT_BUILTIN(#op)                                            \
  constexpr vec<bool, N> name(vec<T, N> a, vec<T, N> b) {      \
    return detail::map([](T p, T q) { return p op q; }, a, b); \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Comparisons of each component, for `all`, `any` and `select`.
WEFT_VECTOR_COMPARISON(equal, ==)
WEFT_VECTOR_COMPARISON(not_equal, !=)
WEFT_VECTOR_COMPARISON(less_than, <)
WEFT_VECTOR_COMPARISON(less_or_equal, <=)
WEFT_VECTOR_COMPARISON(greater_than, >)
WEFT_VECTOR_COMPARISON(greater_or_equal, >=)
#undef WEFT_VECTOR_COMPARISON

template <int N>
WEFT_BUILTIN("all")
constexpr bool all(vec<bool, N> v) {
  return v == vec<bool, N>(true);
}

template <int N>
WEFT_BUILTIN("any")
constexpr bool any(vec<bool, N> v) {
  return v != vec<bool, N>(false);
}

/// `if_true` where `condition` holds, else `if_false`. The order is WGSL's.
template <class T>
WEFT_BUILTIN("select")
constexpr T select(T if_false, T if_true, bool condition) {
  return condition ? if_true : if_false;
}

template <class T, int N>
WEFT_BUILTIN("select")
constexpr vec<T, N> select(vec<T, N> if_false, vec<T, N> if_true, vec<bool, N> condition) {
  return detail::map([](T f, T t, bool c) { return c ? t : f; }, if_false, if_true, condition);
}

namespace detail {

template <class V>
struct ElementOf {
  using Type = V;
  template <class U>
  using Rebound = U;
};

template <class T, int N>
struct ElementOf<vec<T, N>> {
  using Type = T;
  template <class U>
  using Rebound = vec<U, N>;
};

/// The component type of a vector, or a scalar itself.
template <class V>
using Element = typename ElementOf<V>::Type;

/// A scalar or vector shaped like `V`, of `U`.
template <class V, class U>
using Rebound = typename ElementOf<V>::template Rebound<U>;

/// `map` for vectors, a plain call for scalars.
template <class F, class V, class... Rest>
constexpr auto each(F f, V v, Rest... rest) {
  if constexpr (Scalar<V>) {
    return f(v, rest...);
  } else {
    return map(f, v, rest...);
  }
}

}  // namespace detail

/// A scalar or a vector of that kind.
template <class V>
concept Floats = Float<detail::Element<V>>;
template <class V>
concept Integers = Integer<detail::Element<V>>;
template <class V>
concept Numbers = Number<detail::Element<V>>;
template <class V>
concept AnyIntegers = AnyInteger<detail::Element<V>>;
template <class V>
concept AnyNumbers = AnyNumber<detail::Element<V>>;

}  // namespace weft
