// The functions of C's complex types, which `std::complex` calls, and their quotient.
//
// The quotient follows Smith ("Algorithm 116: Complex division", 1962). The root, the tangent and the inverse functions
// follow Kahan ("Branch cuts for complex elementary functions", 1987), so the sign of a zero picks the side of a cut.
// Each is accurate relative to the magnitude of its result, for finite arguments.
#pragma once

#include <cmath>
#include <limits>

namespace weft::detail::std_on_device {
namespace complex_math {

template <class T>
struct Number {
  T x;
  T y;
};

template <class T>
Number<T> times_i(Number<T> z) {
  return {-z.y, z.x};
}

template <class T>
Number<T> over_i(Number<T> z) {
  return {z.y, -z.x};
}

template <class T>
Number<T> quotient(Number<T> a, Number<T> b) {
  if (b.x == 0 && b.y == 0) {
    const T huge = std::copysign(std::numeric_limits<T>::infinity(), b.x);
    return {huge * a.x, huge * a.y};
  }
  // Halving keeps the sums finite, and a divisor below 2^126, beyond which a GPU's division may give 0.
  if (std::fmax(std::fmax(std::abs(a.x), std::abs(a.y)), std::fmax(std::abs(b.x), std::abs(b.y))) >
      std::numeric_limits<T>::max() / 8) {
    a = {a.x / 8, a.y / 8};
    b = {b.x / 8, b.y / 8};
  }
  if (std::abs(b.x) < std::abs(b.y)) {
    a = over_i(a);
    b = over_i(b);
  }
  const T ratio = b.y / b.x;
  const T divisor = b.x + b.y * ratio;
  return {(a.x + a.y * ratio) / divisor, (a.y - a.x * ratio) / divisor};
}

/// exp(x) may overflow where its product with a sine does not, so a large one is applied in halves.
template <class T>
Number<T> exp(Number<T> z) {
  if (z.y == 0) return {std::exp(z.x), z.y};
  const bool is_large = z.x > 80;
  const T first = std::exp(is_large ? z.x / 2 : z.x);
  const T second = is_large ? first : 1;
  return {first * std::cos(z.y) * second, first * std::sin(z.y) * second};
}

/// Near the unit circle, |z|² - 1 is found without forming |z|.
template <class T>
Number<T> log(Number<T> z) {
  const T larger = std::fmax(std::abs(z.x), std::abs(z.y));
  const T smaller = std::fmin(std::abs(z.x), std::abs(z.y));
  const T angle = std::atan2(z.y, z.x);
  if (larger > T(0.5) && larger < 2) return {std::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2, angle};
  const bool is_huge = larger > std::numeric_limits<T>::max() / 2;
  const T scale = is_huge ? T(0.5) : T(1);
  return {std::log(std::hypot(z.x * scale, z.y * scale)) + (is_huge ? T(0.693147180559945309) : T(0)), angle};
}

template <class T>
Number<T> sqrt(Number<T> z) {
  if (z.x == 0 && z.y == 0) return {0, z.y};
  const T scale = std::fmax(std::abs(z.x), std::abs(z.y)) > 1 ? T(0.25) : T(4);
  const T root =
      std::sqrt((std::abs(z.x * scale) + std::hypot(z.x * scale, z.y * scale)) / 2) * (scale < 1 ? 2 : T(0.5));
  if (z.x >= 0) return {root, z.y / (2 * root)};
  return {std::abs(z.y) / (2 * root), std::copysign(root, z.y)};
}

template <class T>
Number<T> pow(Number<T> base, Number<T> power) {
  if (base.x == 0 && base.y == 0 && power.x > 0) return {0, 0};
  const Number<T> l = log(base);
  return exp<T>({l.x * power.x - l.y * power.y, l.x * power.y + l.y * power.x});
}

template <class T>
Number<T> sinh(Number<T> z) {
  return {std::sinh(z.x) * std::cos(z.y), std::cosh(z.x) * std::sin(z.y)};
}

template <class T>
Number<T> cosh(Number<T> z) {
  return {std::cosh(z.x) * std::cos(z.y), std::sinh(z.x) * std::sin(z.y)};
}

template <class T>
Number<T> tanh(Number<T> z) {
  const T sine = std::sin(z.y);
  const T cosine = std::cos(z.y);
  if (std::abs(z.x) > 20) return {std::copysign(T(1), z.x), 4 * sine * cosine * std::exp(-2 * std::abs(z.x))};
  const T s = std::sinh(z.x);
  const T divisor = s * s + cosine * cosine;
  return {s * std::cosh(z.x) / divisor, sine * cosine / divisor};
}

template <class T>
Number<T> asin(Number<T> z) {
  const Number<T> below = sqrt<T>({1 - z.x, -z.y});
  const Number<T> above = sqrt<T>({1 + z.x, z.y});
  return {std::atan2(z.x, below.x * above.x - below.y * above.y), std::asinh(below.x * above.y - below.y * above.x)};
}

template <class T>
Number<T> acos(Number<T> z) {
  const Number<T> below = sqrt<T>({1 - z.x, -z.y});
  const Number<T> above = sqrt<T>({1 + z.x, z.y});
  return {2 * std::atan2(below.x, above.x), std::asinh(above.x * below.y - above.y * below.x)};
}

template <class T>
Number<T> acosh(Number<T> z) {
  const Number<T> w = acos(z);
  return {std::abs(w.y), std::copysign(w.x, z.y)};
}

template <class T>
Number<T> atanh(Number<T> z) {
  const T x = std::abs(z.x);
  const T distance = std::hypot(1 - x, z.y);
  return {std::copysign(std::log1p(4 * (x / distance) / distance) / 4, z.x),
          std::atan2(2 * z.y, (1 - x) * (1 + x) - z.y * z.y) / 2};
}

template <class T>
Number<T> proj(Number<T> z) {
  if (!std::isinf(z.x) && !std::isinf(z.y)) return z;
  return {std::numeric_limits<T>::infinity(), std::copysign(T(0), z.y)};
}

}  // namespace complex_math

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define WEFT_COMPLEX_FORM(T, name, result) \
  inline _Complex T name(_Complex T z) { return joined(complex_math::result); }
#define WEFT_COMPLEX_FORMS(T)                                                                                       \
  inline complex_math::Number<T> parts(_Complex T z) { return {__real__ z, __imag__ z}; }                           \
  inline _Complex T joined(complex_math::Number<T> z) { return {z.x, z.y}; }                                        \
  inline T cabs(_Complex T z) { return std::hypot(__real__ z, __imag__ z); }                                        \
  inline T carg(_Complex T z) { return std::atan2(__imag__ z, __real__ z); }                                        \
  inline _Complex T cdiv(_Complex T a, _Complex T b) { return joined(complex_math::quotient(parts(a), parts(b))); } \
  inline _Complex T cpow(_Complex T a, _Complex T b) { return joined(complex_math::pow(parts(a), parts(b))); }      \
  WEFT_COMPLEX_FORM(T, cexp, exp(parts(z)))                                                                         \
  WEFT_COMPLEX_FORM(T, clog, log(parts(z)))                                                                         \
  WEFT_COMPLEX_FORM(T, csqrt, sqrt(parts(z)))                                                                       \
  WEFT_COMPLEX_FORM(T, cproj, proj(parts(z)))                                                                       \
  WEFT_COMPLEX_FORM(T, csinh, sinh(parts(z)))                                                                       \
  WEFT_COMPLEX_FORM(T, ccosh, cosh(parts(z)))                                                                       \
  WEFT_COMPLEX_FORM(T, ctanh, tanh(parts(z)))                                                                       \
  WEFT_COMPLEX_FORM(T, csin, over_i(sinh(times_i(parts(z)))))                                                       \
  WEFT_COMPLEX_FORM(T, ccos, cosh(times_i(parts(z))))                                                               \
  WEFT_COMPLEX_FORM(T, ctan, over_i(tanh(times_i(parts(z)))))                                                       \
  WEFT_COMPLEX_FORM(T, casin, asin(parts(z)))                                                                       \
  WEFT_COMPLEX_FORM(T, cacos, acos(parts(z)))                                                                       \
  WEFT_COMPLEX_FORM(T, catan, over_i(atanh(times_i(parts(z)))))                                                     \
  WEFT_COMPLEX_FORM(T, casinh, over_i(asin(times_i(parts(z)))))                                                     \
  WEFT_COMPLEX_FORM(T, cacosh, acosh(parts(z)))                                                                     \
  WEFT_COMPLEX_FORM(T, catanh, atanh(parts(z)))
// NOLINTEND(bugprone-macro-parentheses)

WEFT_COMPLEX_FORMS(float)
WEFT_COMPLEX_FORMS(double)

#undef WEFT_COMPLEX_FORM
#undef WEFT_COMPLEX_FORMS

}  // namespace weft::detail::std_on_device
