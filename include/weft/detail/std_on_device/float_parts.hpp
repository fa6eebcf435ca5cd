// The functions of <cmath> whose results are exact: those that classify, compare, round, scale and take remainders.
#pragma once

#include <bit>
#include <weft/kernel/bits.hpp>
#include <weft/kernel/math.hpp>

namespace weft::detail::std_on_device {

// clang-format off
WEFT_BUILTIN("abs") i32 abs(i32 x);
WEFT_BUILTIN("abs") long labs(long x);
WEFT_BUILTIN("abs") long long llabs(long long x);
WEFT_BUILTIN("abs") f32 abs(f32 x);
WEFT_BUILTIN("abs") f32 fabs(f32 x);
WEFT_BUILTIN("round_even") f32 nearbyint(f32 x);
WEFT_BUILTIN("round_even") f32 rint(f32 x);
WEFT_BUILTIN("trunc") f32 trunc(f32 x);
// clang-format on

inline constexpr u32 sign_bit = 0x80000000;
inline constexpr u32 infinite_bits = 0x7f800000;
inline constexpr u32 least_normal_bits = 0x00800000;
inline constexpr f32 infinity = std::bit_cast<f32>(infinite_bits);
inline constexpr f32 not_a_number = std::bit_cast<f32>(0x7fc00000U);

inline u32 magnitude_bits(f32 x) { return std::bit_cast<u32>(x) & ~sign_bit; }
inline bool isnan(f32 x) { return magnitude_bits(x) > infinite_bits; }
inline bool isinf(f32 x) { return magnitude_bits(x) == infinite_bits; }
inline bool isfinite(f32 x) { return magnitude_bits(x) < infinite_bits; }
inline bool isnormal(f32 x) { return isfinite(x) && magnitude_bits(x) >= least_normal_bits; }
inline bool is_zero(f32 x) { return magnitude_bits(x) == 0; }
inline bool zero_or_not_finite(f32 x) { return is_zero(x) || !isfinite(x); }
inline bool signbit(f32 x) { return std::bit_cast<u32>(x) >= sign_bit; }
inline f32 copysign(f32 x, f32 sign) {
  return std::bit_cast<f32>(magnitude_bits(x) | (std::bit_cast<u32>(sign) & sign_bit));
}

inline i32 fpclassify(f32 x) {
  if (!isfinite(x)) return isnan(x) ? FP_NAN : FP_INFINITE;
  if (isnormal(x)) return FP_NORMAL;
  return is_zero(x) ? FP_ZERO : FP_SUBNORMAL;
}

/// The place of `x` among the floats in their order, with both zeros at 0.
inline i32 ordinal(f32 x) { return signbit(x) ? -i32(magnitude_bits(x)) : i32(magnitude_bits(x)); }

inline bool isunordered(f32 x, f32 y) { return isnan(x) || isnan(y); }
inline bool isless(f32 x, f32 y) { return !isunordered(x, y) && ordinal(x) < ordinal(y); }
inline bool islessequal(f32 x, f32 y) { return !isunordered(x, y) && ordinal(x) <= ordinal(y); }
inline bool isgreater(f32 x, f32 y) { return isless(y, x); }
inline bool isgreaterequal(f32 x, f32 y) { return islessequal(y, x); }
inline bool islessgreater(f32 x, f32 y) { return !isunordered(x, y) && ordinal(x) != ordinal(y); }

inline f32 fmin(f32 x, f32 y) { return isnan(x) || isless(y, x) ? y : x; }
inline f32 fmax(f32 x, f32 y) { return isnan(x) || isless(x, y) ? y : x; }

WEFT_BUILTIN("floor") inline f32 floor(f32 x) {
  const f32 whole = trunc(x);
  return std::bit_cast<u32>(x) > (std::bit_cast<u32>(whole) | sign_bit) ? whole - 1 : whole;
}

WEFT_BUILTIN("ceil") inline f32 ceil(f32 x) {
  const f32 whole = trunc(x);
  return std::bit_cast<i32>(x) > i32(magnitude_bits(whole)) ? whole + 1 : whole;
}

/// Halves go away from zero. WGSL's go to the even neighbour.
inline f32 round(f32 x) {
  const f32 whole = trunc(x);
  return abs(x - whole) >= 0.5F ? whole + copysign(1, x) : whole;
}

inline f32 modf(f32 x, f32& whole) {
  const f32 truncated = trunc(x);
  whole = truncated;
  return is_zero(truncated) ? x : copysign(isinf(x) ? 0.0F : x - truncated, x);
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

/// The mantissa as a number from 1 up to 2.
inline f32 significand(FloatParts parts) { return std::bit_cast<f32>(parts.mantissa + (126U << 23)); }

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
  if (isfinite(x)) return is_zero(x) ? FP_ILOGB0 : float_parts(x).exponent;
  return isnan(x) ? FP_ILOGBNAN : 0x7fffffff;
}

inline f32 logb(f32 x) {
  if (!isfinite(x)) return copysign(x, 1);
  return is_zero(x) ? -infinity : f32(ilogb(x));
}

inline f32 frexp(f32 x, i32& exponent) {
  const i32 found = zero_or_not_finite(x) ? 0 : ilogb(x) + 1;
  exponent = found;
  return ldexp(x, -found);
}

inline f32 nextafter(f32 x, f32 towards) {
  if (isunordered(x, towards)) return not_a_number;
  if (ordinal(x) == ordinal(towards)) return towards;
  if (is_zero(x)) return std::bit_cast<f32>((std::bit_cast<u32>(towards) & sign_bit) | 1);
  const bool outwards = (ordinal(x) < ordinal(towards)) != signbit(x);
  return std::bit_cast<f32>(outwards ? std::bit_cast<u32>(x) + 1 : std::bit_cast<u32>(x) - 1);
}

/// The difference of two tiny numbers may be subnormal, so they are scaled up first.
inline f32 positive_difference(f32 x, f32 y) {
  if (abs(x) > 0x1p-64F || abs(y) > 0x1p-64F || isunordered(x, y)) return x - y;
  return ldexp(ldexp(x, 128) - ldexp(y, 128), -128);
}

inline f32 fdim(f32 x, f32 y) { return islessequal(x, y) ? 0.0F : positive_difference(x, y); }

struct Division {
  f32 rest;
  u32 quotient;  ///< The low 32 bits of the quotient.
};

/// Divides magnitudes exactly, by long division of the mantissas, eight bits at a time.
inline Division divide_magnitudes(f32 x, f32 y) {
  if (!isfinite(x) || isnan(y) || is_zero(y)) return {not_a_number, 0};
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
  const f32 beyond = positive_difference(copysign(y, 1), result.rest);
  if (isless(beyond, result.rest) || (islessequal(beyond, result.rest) && result.quotient % 2 == 1))
    result = {copysign(beyond, -1), result.quotient + 1};
  quotient = i32(result.quotient % 8) * (signbit(x) == signbit(y) ? 1 : -1);
  return std::bit_cast<f32>(std::bit_cast<u32>(result.rest) ^ (std::bit_cast<u32>(x) & sign_bit));
}

inline f32 remainder(f32 x, f32 y) {
  i32 quotient = 0;
  return remquo(x, y, quotient);
}

}  // namespace weft::detail::std_on_device
