// The functions of <cmath> that round to an integer type, and the sine and cosine together.
#pragma once

#include <cmath>

namespace weft::detail::std_on_device {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define WEFT_ROUNDING_FORMS(T)                                                    \
  inline long lround(T x) { return static_cast<long>(std::round(x)); }            \
  inline long long llround(T x) { return static_cast<long long>(std::round(x)); } \
  inline long lrint(T x) { return static_cast<long>(std::rint(x)); }              \
  inline long long llrint(T x) { return static_cast<long long>(std::rint(x)); }   \
  inline void sincos(T x, T& sine, T& cosine) {                                   \
    sine = std::sin(x);                                                           \
    cosine = std::cos(x);                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_ROUNDING_FORMS(float)
namespace doubles {
WEFT_ROUNDING_FORMS(double)
}  // namespace doubles

#undef WEFT_ROUNDING_FORMS

}  // namespace weft::detail::std_on_device
