// The functions of <cmath> and <bit> as a GPU runs them. Only weftc reads this file: it lowers a call of `std::name`
// as a call of the function here with the same name and parameters (a pointer becomes a reference).
//
// WGSL's functions leave many results open that C++ defines, and it may assume that no float is NaN or infinite. So
// special values are told apart by their bits.
#pragma once

#include <bit>
#include <weft/kernel/bits.hpp>
#include <weft/kernel/math.hpp>

namespace weft::detail::std_on_device {

// clang-format off
WEFT_BUILTIN("abs") i32 abs(i32 x);
WEFT_BUILTIN("abs") f32 abs(f32 x);
WEFT_BUILTIN("abs") f32 fabs(f32 x);
WEFT_BUILTIN("acos") f32 acos(f32 x);
WEFT_BUILTIN("acosh") f32 acosh(f32 x);
WEFT_BUILTIN("asin") f32 asin(f32 x);
WEFT_BUILTIN("atan") f32 atan(f32 x);
WEFT_BUILTIN("ceil") f32 ceil(f32 x);
WEFT_BUILTIN("cos") f32 cos(f32 x);
WEFT_BUILTIN("cosh") f32 cosh(f32 x);
WEFT_BUILTIN("exp") f32 exp(f32 x);
WEFT_BUILTIN("exp2") f32 exp2(f32 x);
WEFT_BUILTIN("floor") f32 floor(f32 x);
WEFT_BUILTIN("fma") f32 fma(f32 x, f32 y, f32 z);
WEFT_BUILTIN("log") f32 log(f32 x);
WEFT_BUILTIN("log2") f32 log2(f32 x);
WEFT_BUILTIN("round_even") f32 nearbyint(f32 x);
WEFT_BUILTIN("round_even") f32 rint(f32 x);
WEFT_BUILTIN("sin") f32 sin(f32 x);
WEFT_BUILTIN("sqrt") f32 sqrt(f32 x);
WEFT_BUILTIN("tan") f32 tan(f32 x);
WEFT_BUILTIN("trunc") f32 trunc(f32 x);
WEFT_BUILTIN("atan2") f32 wgsl_atan2(f32 y, f32 x);
WEFT_BUILTIN("pow") f32 wgsl_pow(f32 x, f32 y);
// clang-format on

inline i32 popcount(u32 x) { return i32(count_one_bits(x)); }
inline i32 countl_zero(u32 x) { return i32(count_leading_zeros(x)); }
inline i32 countr_zero(u32 x) { return i32(count_trailing_zeros(x)); }
inline i32 countl_one(u32 x) { return i32(count_leading_zeros(~x)); }
inline i32 countr_one(u32 x) { return i32(count_trailing_zeros(~x)); }
inline u32 bit_width(u32 x) { return 32 - count_leading_zeros(x); }
inline bool has_single_bit(u32 x) { return count_one_bits(x) == 1; }
inline u32 bit_floor(u32 x) { return x == 0 ? 0 : 1U << first_leading_bit(x); }
inline u32 bit_ceil(u32 x) { return x <= 1 ? 1 : 2U << first_leading_bit(x - 1); }
inline u32 rotl(u32 x, i32 count) { return (x << (u32(count) & 31)) | (x >> (-u32(count) & 31)); }
inline u32 rotr(u32 x, i32 count) { return (x >> (u32(count) & 31)) | (x << (-u32(count) & 31)); }

inline constexpr u32 sign_bit = 0x80000000;
inline constexpr u32 infinite_bits = 0x7f800000;
inline constexpr u32 least_normal_bits = 0x00800000;
inline constexpr f32 infinity = std::bit_cast<f32>(infinite_bits);
inline constexpr f32 not_a_number = std::bit_cast<f32>(0x7fc00000U);
inline constexpr f32 pi = std::numbers::pi_v<f32>;

inline u32 magnitude_bits(f32 x) { return std::bit_cast<u32>(x) & ~sign_bit; }
inline bool isnan(f32 x) { return magnitude_bits(x) > infinite_bits; }
inline bool isinf(f32 x) { return magnitude_bits(x) == infinite_bits; }
inline bool isfinite(f32 x) { return magnitude_bits(x) < infinite_bits; }
inline bool isnormal(f32 x) { return isfinite(x) && magnitude_bits(x) >= least_normal_bits; }
inline bool signbit(f32 x) { return std::bit_cast<u32>(x) >= sign_bit; }
inline f32 copysign(f32 x, f32 sign) {
  return std::bit_cast<f32>(magnitude_bits(x) | (std::bit_cast<u32>(sign) & sign_bit));
}

inline i32 fpclassify(f32 x) {
  if (!isfinite(x)) return isnan(x) ? FP_NAN : FP_INFINITE;
  if (isnormal(x)) return FP_NORMAL;
  return magnitude_bits(x) == 0 ? FP_ZERO : FP_SUBNORMAL;
}

inline bool isunordered(f32 x, f32 y) { return isnan(x) || isnan(y); }
inline bool isless(f32 x, f32 y) { return !isunordered(x, y) && x < y; }
inline bool islessequal(f32 x, f32 y) { return !isunordered(x, y) && x <= y; }
inline bool isgreater(f32 x, f32 y) { return isless(y, x); }
inline bool isgreaterequal(f32 x, f32 y) { return islessequal(y, x); }
inline bool islessgreater(f32 x, f32 y) { return !isunordered(x, y) && x != y; }

inline f32 fmin(f32 x, f32 y) { return isnan(x) || isless(y, x) ? y : x; }
inline f32 fmax(f32 x, f32 y) { return isnan(x) || isless(x, y) ? y : x; }
inline f32 fdim(f32 x, f32 y) { return islessequal(x, y) ? 0.0F : x - y; }
inline f32 lerp(f32 a, f32 b, f32 t) { return t == 1 ? b : a + t * (b - a); }

/// Halves go away from zero. WGSL's go to the even neighbour.
inline f32 round(f32 x) {
  const f32 whole = trunc(x);
  return abs(x - whole) >= 0.5F ? whole + copysign(1, x) : whole;
}

inline f32 modf(f32 x, f32& whole) {
  whole = trunc(x);
  return copysign(isinf(x) ? 0.0F : x - trunc(x), x);
}

/// A finite magnitude above zero as `mantissa * 2^(exponent - 23)`, with bit 23 the mantissa's highest.
struct FloatParts {
  u32 mantissa;
  i32 exponent;
};

inline FloatParts float_parts(f32 x) {
  const u32 bits = magnitude_bits(x);
  if (bits >= least_normal_bits) return {(bits & 0x7fffff) | least_normal_bits, i32(bits >> 23) - 127};
  const u32 shift = count_leading_zeros(bits) - 8;
  return {bits << shift, -126 - i32(shift)};
}

inline bool zero_or_not_finite(f32 x) { return magnitude_bits(x) == 0 || !isfinite(x); }

inline f32 ldexp(f32 x, i32 exponent) {
  if (zero_or_not_finite(x)) return x;
  const FloatParts parts = float_parts(x);
  const i32 biased = parts.exponent + 127 + std::clamp(exponent, -512, 512);
  if (biased > 254) return copysign(infinity, x);
  if (biased > 0) return copysign(std::bit_cast<f32>((u32(biased) << 23) | (parts.mantissa & 0x7fffff)), x);
  const u32 dropped = u32(std::min(1 - biased, 31));
  const u32 rounding = (1U << (dropped - 1)) - 1 + ((parts.mantissa >> dropped) & 1);
  return copysign(std::bit_cast<f32>((parts.mantissa + rounding) >> dropped), x);
}

inline f32 scalbn(f32 x, i32 exponent) { return ldexp(x, exponent); }

inline i32 ilogb(f32 x) {
  if (isfinite(x)) return magnitude_bits(x) == 0 ? FP_ILOGB0 : float_parts(x).exponent;
  return isnan(x) ? FP_ILOGBNAN : 0x7fffffff;
}

inline f32 logb(f32 x) {
  if (!isfinite(x)) return copysign(x, 1);
  return magnitude_bits(x) == 0 ? -infinity : f32(ilogb(x));
}

inline f32 frexp(f32 x, i32& exponent) {
  const i32 found = zero_or_not_finite(x) ? 0 : ilogb(x) + 1;
  exponent = found;
  return ldexp(x, -found);
}

inline f32 nextafter(f32 x, f32 towards) {
  if (isunordered(x, towards)) return not_a_number;
  const auto ordered = [](f32 value) {
    return signbit(value) ? -i32(magnitude_bits(value)) : i32(magnitude_bits(value));
  };
  if (ordered(x) == ordered(towards)) return towards;
  if (magnitude_bits(x) == 0) return std::bit_cast<f32>((std::bit_cast<u32>(towards) & sign_bit) | 1);
  const bool outwards = (ordered(x) < ordered(towards)) != signbit(x);
  return std::bit_cast<f32>(outwards ? std::bit_cast<u32>(x) + 1 : std::bit_cast<u32>(x) - 1);
}

struct Division {
  f32 rest;
  u32 quotient;  ///< Its low bits.
};

/// Divides magnitudes exactly, by long division of the mantissas, eight bits at a time.
inline Division divide_magnitudes(f32 x, f32 y) {
  if (!isfinite(x) || isnan(y) || magnitude_bits(y) == 0) return {not_a_number, 0};
  if (magnitude_bits(x) < magnitude_bits(y)) return {copysign(x, 1), 0};
  const FloatParts top = float_parts(x);
  const FloatParts bottom = float_parts(y);
  u32 quotient = top.mantissa / bottom.mantissa;
  u32 rest = top.mantissa % bottom.mantissa;
  for (i32 left = top.exponent - bottom.exponent; left > 0; left -= 8) {
    const u32 shift = u32(std::min(left, 8));
    quotient = (quotient << shift) + (rest << shift) / bottom.mantissa;
    rest = (rest << shift) % bottom.mantissa;
  }
  return {ldexp(f32(rest), bottom.exponent - 23), quotient};
}

inline f32 fmod(f32 x, f32 y) { return copysign(divide_magnitudes(x, y).rest, x); }

inline f32 remquo(f32 x, f32 y, i32& quotient) {
  Division result = divide_magnitudes(x, y);
  const f32 beyond = abs(y) - result.rest;
  if (beyond < result.rest || (beyond == result.rest && result.quotient % 2 == 1))
    result = {-beyond, result.quotient + 1};
  quotient = i32(result.quotient % 8) * (signbit(x) == signbit(y) ? 1 : -1);
  return std::bit_cast<f32>(std::bit_cast<u32>(result.rest) ^ (std::bit_cast<u32>(x) & sign_bit));
}

inline f32 remainder(f32 x, f32 y) {
  i32 quotient = 0;
  return remquo(x, y, quotient);
}

/// WGSL's is `exp2(y * log2(x))`, which has no result for `x <= 0` and misses whole powers by a little.
inline f32 pow(f32 x, f32 y) {
  const bool whole = !isnan(y) && trunc(y) == y;
  if (whole && y >= 0 && y < 16) {
    const u32 n = u32(y);
    const f32 x2 = x * x;
    const f32 x4 = x2 * x2;
    return ((n & 1) != 0 ? x : 1.0F) * ((n & 2) != 0 ? x2 : 1.0F) * ((n & 4) != 0 ? x4 : 1.0F) *
           ((n & 8) != 0 ? x4 * x4 : 1.0F);
  }
  if (std::bit_cast<u32>(x) == std::bit_cast<u32>(1.0F)) return 1;
  if (isunordered(x, y) || (x < 0 && isfinite(x) && !whole)) return not_a_number;
  f32 magnitude = 1;
  if (abs(x) != 1) {
    const f32 extreme = (abs(x) > 1) == (y > 0) ? infinity : 0.0F;
    magnitude = zero_or_not_finite(x) || isinf(y) ? extreme : wgsl_pow(abs(x), y);
  }
  const bool odd = whole && trunc(y * 0.5F) != y * 0.5F;
  return odd ? copysign(magnitude, x) : magnitude;
}

inline f32 atan2(f32 y, f32 x) {
  if (isunordered(x, y)) return not_a_number;
  if (isinf(x) && isinf(y)) return copysign(signbit(x) ? 0.75F * pi : 0.25F * pi, y);
  if (magnitude_bits(y) == 0 || isinf(x)) return copysign(signbit(x) ? pi : 0.0F, y);
  if (magnitude_bits(x) == 0 || isinf(y)) return copysign(0.5F * pi, y);
  return wgsl_atan2(y, x);
}

inline f32 log10(f32 x) { return log2(x) * (std::numbers::ln2_v<f32> / std::numbers::ln10_v<f32>); }

/// Near zero, the Taylor series: `exp(x) - 1` would cancel.
inline f32 expm1(f32 x) {
  if (!(abs(x) < 0.5F)) return exp(x) - 1;
  const f32 tail = 1.0F / 120 + x * (1.0F / 720 + x * (1.0F / 5040 + x * (1.0F / 40320)));
  return x * (1 + x * (1.0F / 2 + x * (1.0F / 6 + x * (1.0F / 24 + x * tail))));
}

/// Near zero, the series of `2 atanh(x / (2 + x))`.
inline f32 log1p(f32 x) {
  if (!(x > -0.4F && x < 0.65F)) return log(1 + x);
  const f32 s = x / (2 + x);
  const f32 t = s * s;
  return 2 * s * (1 + t * (1.0F / 3 + t * (1.0F / 5 + t * (1.0F / 7 + t * (1.0F / 9 + t * (1.0F / 11))))));
}

inline f32 sinh(f32 x) {
  if (abs(x) > 20) return copysign(exp(abs(x) - std::numbers::ln2_v<f32>), x);
  const f32 e = expm1(abs(x));
  return copysign(0.5F * (e + e / (e + 1)), x);
}

/// Some drivers divide one overflowed exponential by another.
inline f32 tanh(f32 x) {
  if (isnan(x)) return x;
  if (abs(x) > 10) return copysign(1, x);
  const f32 e = expm1(2 * abs(x));
  return copysign(e / (e + 2), x);
}

inline f32 asinh(f32 x) {
  if (abs(x) > 4096) return copysign(log(abs(x)) + std::numbers::ln2_v<f32>, x);
  return copysign(log1p(abs(x) + x * x / (1 + sqrt(1 + x * x))), x);
}

inline f32 atanh(f32 x) { return copysign(abs(x) == 1 ? infinity : 0.5F * log1p(2 * abs(x) / (1 - abs(x))), x); }

inline f32 cbrt(f32 x) {
  if (zero_or_not_finite(x)) return x;
  const f32 guess = exp2(log2(abs(x)) * (1.0F / 3));
  return copysign(guess + (abs(x) / (guess * guess) - guess) * (1.0F / 3), x);
}

/// Scaled by a power of two, so that no square overflows.
inline f32 hypot(f32 x, f32 y, f32 z) {
  if (isinf(x) || isinf(y) || isinf(z)) return infinity;
  const f32 largest = std::bit_cast<f32>(std::max({magnitude_bits(x), magnitude_bits(y), magnitude_bits(z)}));
  if (zero_or_not_finite(largest)) return largest;
  const i32 scale = ilogb(largest);
  const f32 a = ldexp(x, -scale);
  const f32 b = ldexp(y, -scale);
  const f32 c = ldexp(z, -scale);
  return ldexp(sqrt(a * a + b * b + c * c), scale);
}

inline f32 hypot(f32 x, f32 y) { return hypot(x, y, 0); }

/// `2 / sqrt(pi) * exp(-x^2) * sum of 2^n x^(2n+1) / (2n+1)!!`, for `x` up to 1.
inline f32 erf_series(f32 x) {
  f32 sum = 1;
  for (i32 n = 12; n > 0; --n) sum = 1 + sum * 2 * x * x / f32(2 * n + 1);
  return 2 * std::numbers::inv_sqrtpi_v<f32> * x * exp(-x * x) * sum;
}

/// Laplace's continued fraction, for `x` from 1.
inline f32 erfc_fraction(f32 x) {
  if (x > 11) return 0;
  f32 tail = x;
  for (i32 n = 48; n > 0; --n) tail = x + 0.5F * f32(n) / tail;
  return std::numbers::inv_sqrtpi_v<f32> * exp(-x * x) / tail;
}

inline f32 erf(f32 x) { return abs(x) < 1 ? erf_series(x) : copysign(1 - erfc_fraction(abs(x)), x); }
inline f32 erfc(f32 x) { return x < 1 ? 1 - erf(x) : erfc_fraction(x); }

/// `sin(pi * x)` by its Taylor series, which keeps the relative accuracy near whole numbers.
inline f32 sin_pi(f32 x) {
  const f32 nearest = rint(x);
  const f32 angle = pi * (x - nearest);
  f32 sum = 1;
  for (i32 n = 12; n > 0; n -= 2) sum = 1 - sum * angle * angle / f32(n * (n + 1));
  return trunc(nearest * 0.5F) == nearest * 0.5F ? angle * sum : -angle * sum;
}

/// Stirling's series for `x > 0`, moved up to 8 by `gamma(x + 1) = x * gamma(x)`.
inline f32 log_gamma_positive(f32 x) {
  f32 product = 1;
  for (; x < 8; x += 1) product *= x;
  const f32 r = 1 / x;
  const f32 half_log_two_pi = 0.918938533F;
  return (x - 0.5F) * log(x) - x + half_log_two_pi + r * (1.0F / 12 - r * r * (1.0F / 360)) - log(product);
}

inline f32 lgamma(f32 x) {
  if (isnan(x)) return x;
  if (isinf(x) || (x <= 0 && trunc(x) == x)) return infinity;
  if (x == 1 || x == 2) return 0;
  return x > 0 ? log_gamma_positive(x) : log(pi / abs(sin_pi(x))) - log_gamma_positive(1 - x);
}

/// Brings `x > 0` below 2 by the recurrence, so that whole numbers give exact factorials.
inline f32 gamma_positive(f32 x) {
  if (x > 36) return infinity;
  f32 product = 1;
  for (; x >= 2; x -= 1) product *= x - 1;
  return x == 1 ? product : product * exp(log_gamma_positive(x));
}

inline f32 tgamma(f32 x) {
  if (magnitude_bits(x) == 0) return copysign(infinity, x);
  if (isnan(x) || (x < 0 && trunc(x) == x)) return not_a_number;
  return x > 0 ? gamma_positive(x) : pi / (sin_pi(x) * gamma_positive(1 - x));
}

}  // namespace weft::detail::std_on_device
