// The functions of <cmath> whose results are exact: those that classify, compare, round, scale and take remainders.
// std_on_device.hpp includes this file once for each `Real`.

namespace weft::detail::WEFT_REAL_FORMS {

// clang-format off
WEFT_BUILTIN("abs") i32 abs(i32 x);
WEFT_BUILTIN("abs") Real abs(Real x);
WEFT_BUILTIN("abs") Real fabs(Real x);
WEFT_BUILTIN("round_even") Real nearbyint(Real x);
WEFT_BUILTIN("round_even") Real rint(Real x);
WEFT_BUILTIN("trunc") Real trunc(Real x);
// clang-format on

using Bits = std::conditional_t<sizeof(Real) == 4, u32, u64>;
using SignedBits = std::make_signed_t<Bits>;

inline constexpr i32 width = 8 * sizeof(Real);
inline constexpr i32 digits = std::numeric_limits<Real>::digits;
inline constexpr i32 fraction_bits = digits - 1;
inline constexpr i32 bias = std::numeric_limits<Real>::max_exponent - 1;

inline constexpr Bits sign_bit = Bits{1} << (width - 1);
inline constexpr Bits least_normal_bits = Bits{1} << fraction_bits;
inline constexpr Bits infinite_bits = sign_bit - least_normal_bits;
inline constexpr Real infinity = std::bit_cast<Real>(infinite_bits);
inline constexpr Real not_a_number = std::bit_cast<Real>(infinite_bits | least_normal_bits / 2);

inline Bits magnitude_bits(Real x) { return std::bit_cast<Bits>(x) & ~sign_bit; }
inline bool isnan(Real x) { return magnitude_bits(x) > infinite_bits; }
inline bool isinf(Real x) { return magnitude_bits(x) == infinite_bits; }
inline bool isfinite(Real x) { return magnitude_bits(x) < infinite_bits; }
inline bool isnormal(Real x) { return isfinite(x) && magnitude_bits(x) >= least_normal_bits; }
inline bool is_zero(Real x) { return magnitude_bits(x) == 0; }
inline bool zero_or_not_finite(Real x) { return is_zero(x) || !isfinite(x); }
inline bool signbit(Real x) { return std::bit_cast<Bits>(x) >= sign_bit; }
inline Real copysign(Real x, Real sign) {
  return std::bit_cast<Real>(magnitude_bits(x) | (std::bit_cast<Bits>(sign) & sign_bit));
}

inline i32 fpclassify(Real x) {
  if (!isfinite(x)) return isnan(x) ? FP_NAN : FP_INFINITE;
  if (isnormal(x)) return FP_NORMAL;
  return is_zero(x) ? FP_ZERO : FP_SUBNORMAL;
}

/// The place of `x` among the floats in their order, with both zeros at 0.
inline SignedBits ordinal(Real x) {
  return signbit(x) ? -SignedBits(magnitude_bits(x)) : SignedBits(magnitude_bits(x));
}

inline bool isunordered(Real x, Real y) { return isnan(x) || isnan(y); }
inline bool isless(Real x, Real y) { return !isunordered(x, y) && ordinal(x) < ordinal(y); }
inline bool islessequal(Real x, Real y) { return !isunordered(x, y) && ordinal(x) <= ordinal(y); }
inline bool isgreater(Real x, Real y) { return isless(y, x); }
inline bool isgreaterequal(Real x, Real y) { return islessequal(y, x); }
inline bool islessgreater(Real x, Real y) { return !isunordered(x, y) && ordinal(x) != ordinal(y); }

inline Real fmin(Real x, Real y) { return isnan(x) || isless(y, x) ? y : x; }
inline Real fmax(Real x, Real y) { return isnan(x) || isless(x, y) ? y : x; }

WEFT_BUILTIN("floor") inline Real floor(Real x) {
  const Real whole = trunc(x);
  return std::bit_cast<Bits>(x) > (std::bit_cast<Bits>(whole) | sign_bit) ? whole - 1 : whole;
}

WEFT_BUILTIN("ceil") inline Real ceil(Real x) {
  const Real whole = trunc(x);
  return std::bit_cast<SignedBits>(x) > SignedBits(magnitude_bits(whole)) ? whole + 1 : whole;
}

/// Halves go away from zero. WGSL's go to the even neighbour.
inline Real round(Real x) {
  const Real whole = trunc(x);
  return abs(x - whole) >= 0.5F ? whole + copysign(1, x) : whole;
}

inline Real modf(Real x, Real& whole) {
  const Real truncated = trunc(x);
  whole = truncated;
  return is_zero(truncated) ? x : copysign(isinf(x) ? 0.0F : x - truncated, x);
}

/// A finite magnitude above zero as `mantissa * 2^(exponent - fraction_bits)`, where the mantissa has `digits` bits.
struct FloatParts {
  Bits mantissa;
  i32 exponent;
};

inline FloatParts float_parts(Real x) {
  const Bits bits = magnitude_bits(x);
  if (bits >= least_normal_bits)
    return {(bits & (least_normal_bits - 1)) | least_normal_bits, i32(bits >> fraction_bits) - bias};
  const i32 shift = std::countl_zero(bits) - (width - digits);
  return {bits << shift, 1 - bias - shift};
}

/// The mantissa as a number from 1 up to 2.
inline Real significand(FloatParts parts) {
  return std::bit_cast<Real>(parts.mantissa + (Bits{bias - 1} << fraction_bits));
}

inline Real ldexp(Real x, i32 exponent) {
  if (zero_or_not_finite(x)) return x;
  const FloatParts parts = float_parts(x);
  const i32 biased = parts.exponent + bias + std::clamp(exponent, -4 * bias, 4 * bias);
  if (biased > 2 * bias) return copysign(infinity, x);
  const Bits fraction = parts.mantissa & (least_normal_bits - 1);
  if (biased > 0) return copysign(std::bit_cast<Real>((Bits(biased) << fraction_bits) | fraction), x);
  const u32 dropped = u32(std::min(1 - biased, width - 1));
  const Bits rounding = (Bits{1} << (dropped - 1)) - 1 + ((parts.mantissa >> dropped) & 1);
  return copysign(std::bit_cast<Real>((parts.mantissa + rounding) >> dropped), x);
}

inline Real scalbn(Real x, i32 exponent) { return ldexp(x, exponent); }

inline i32 ilogb(Real x) {
  if (isfinite(x)) return is_zero(x) ? FP_ILOGB0 : float_parts(x).exponent;
  return isnan(x) ? FP_ILOGBNAN : 0x7fffffff;
}

inline Real logb(Real x) {
  if (!isfinite(x)) return copysign(x, 1);
  return is_zero(x) ? -infinity : Real(ilogb(x));
}

inline Real frexp(Real x, i32& exponent) {
  const i32 found = zero_or_not_finite(x) ? 0 : ilogb(x) + 1;
  exponent = found;
  return ldexp(x, -found);
}

inline Real nextafter(Real x, Real towards) {
  if (isunordered(x, towards)) return not_a_number;
  if (ordinal(x) == ordinal(towards)) return towards;
  if (is_zero(x)) return std::bit_cast<Real>((std::bit_cast<Bits>(towards) & sign_bit) | 1);
  const bool outwards = (ordinal(x) < ordinal(towards)) != signbit(x);
  return std::bit_cast<Real>(outwards ? std::bit_cast<Bits>(x) + 1 : std::bit_cast<Bits>(x) - 1);
}

/// The difference of two tiny numbers may be subnormal, so they are scaled up first.
inline Real positive_difference(Real x, Real y) {
  if (abs(x) > 0x1p-64F || abs(y) > 0x1p-64F || isunordered(x, y)) return x - y;
  return ldexp(ldexp(x, 128) - ldexp(y, 128), -128);
}

inline Real fdim(Real x, Real y) { return islessequal(x, y) ? 0.0F : positive_difference(x, y); }

struct Division {
  Real rest;
  u32 quotient;  ///< The low 32 bits of the quotient.
};

/// Divides magnitudes exactly, by long division of the mantissas, as many bits at a time as are spare.
inline Division divide_magnitudes(Real x, Real y) {
  if (!isfinite(x) || isnan(y) || is_zero(y)) return {not_a_number, 0};
  if (magnitude_bits(x) < magnitude_bits(y)) return {copysign(x, 1), 0};
  const FloatParts top = float_parts(x);
  const FloatParts bottom = float_parts(y);
  u32 quotient = u32(top.mantissa / bottom.mantissa);
  Bits rest = top.mantissa % bottom.mantissa;
  for (i32 left = top.exponent - bottom.exponent; left > 0; left -= width - digits) {
    const u32 shift = u32(std::min(left, width - digits));
    quotient = (quotient << shift) + u32((rest << shift) / bottom.mantissa);
    rest = (rest << shift) % bottom.mantissa;
  }
  return {ldexp(Real(rest), bottom.exponent - fraction_bits), quotient};
}

inline Real fmod(Real x, Real y) { return copysign(divide_magnitudes(x, y).rest, x); }

inline Real remquo(Real x, Real y, i32& quotient) {
  Division result = divide_magnitudes(x, y);
  const Real beyond = positive_difference(copysign(y, 1), result.rest);
  if (isless(beyond, result.rest) || (islessequal(beyond, result.rest) && result.quotient % 2 == 1))
    result = {copysign(beyond, -1), result.quotient + 1};
  quotient = i32(result.quotient % 8) * (signbit(x) == signbit(y) ? 1 : -1);
  return std::bit_cast<Real>(std::bit_cast<Bits>(result.rest) ^ (std::bit_cast<Bits>(x) & sign_bit));
}

inline Real remainder(Real x, Real y) {
  i32 quotient = 0;
  return remquo(x, y, quotient);
}

}  // namespace weft::detail::WEFT_REAL_FORMS
