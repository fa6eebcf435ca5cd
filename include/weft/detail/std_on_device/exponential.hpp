// Exponentials, logarithms, powers, and the hyperbolic functions.
// std_on_device.hpp includes this file once for each `Real`.

namespace weft::detail::WEFT_REAL_FORMS {

/// `(1 + excess) * 2^exponent`, with the first factor within about √½ and √2.
struct Exponential {
  Real excess;
  i32 exponent;
};

/// `exp(r + correction) - 1` by its Taylor series, for `r` up to ln 2 / 2 in magnitude and a small `correction`.
inline Real reduced_expm1(Real r, Real correction) {
  const Real whole = opaque(r + correction);
  return opaque(r + opaque(correction + whole * whole * exp_series(whole)));
}

/// `x` is not NaN. Past the limits here, every result overflows or vanishes anyway.
inline Exponential exponential(DoubleFloat x) {
  const Real high = std::clamp<Real>(x.high, -bias - 1, bias + 1);
  const Real exponent = rint(high * log2_e.high);
  const Real correction = (high == x.high ? x.low : 0.0F) - exponent * short_ln_2.low;
  return {reduced_expm1(opaque(high - exponent * short_ln_2.high), opaque(correction)), i32(exponent)};
}

/// `ldexp` for a factor from ½ to 2, which is quick where the result is far from the ends of the range.
inline Real scaled(Real factor, i32 exponent) {
  if (abs(exponent) > bias - 3) return ldexp(factor, exponent);
  return std::bit_cast<Real>(std::bit_cast<Bits>(factor) + (Bits(exponent) << fraction_bits));
}

inline Real value_of(Exponential x) { return scaled(1 + x.excess, x.exponent); }

WEFT_BUILTIN("exp") inline Real exp(Real x) { return isnan(x) ? x : value_of(exponential({x})); }

WEFT_BUILTIN("exp2") inline Real exp2(Real x) {
  if (isnan(x)) return x;
  const Real limited = std::clamp<Real>(x, -bias - 2 * digits, bias + 2 * digits);
  const Real exponent = rint(limited);
  return value_of({reduced_expm1(opaque(opaque(limited - exponent) * ln_2.high), 0), i32(exponent)});
}

inline Real expm1(Real x) {
  if (isnan(x) || abs(x) < negligible_square) return x;
  const Exponential power = exponential({x});
  if (abs(power.exponent) > digits) return value_of(power) - 1;
  const Real scale = scaled(1, power.exponent);
  return opaque(scale - 1) + scale * power.excess;
}

/// Splits a finite number above 0. The excess is exact.
inline Exponential split_near_one(Real x) {
  const FloatParts parts = float_parts(x);
  const Real factor = significand(parts);
  const bool halves = factor > std::numbers::sqrt2_v<Real>;
  return {opaque((halves ? 0.5F * factor : factor) - 1), parts.exponent + i32{halves}};
}

/// `log(x) + correction`, for a small `correction`.
inline Real logarithm(Exponential x, Real correction) {
  const auto exponent = Real(x.exponent);
  const Real small = opaque(log_curvature(x.excess) + correction + exponent * short_ln_2.low);
  return exponent * short_ln_2.high + opaque(x.excess + small);
}

/// `x` must be finite and above 0.
inline Real logarithm(DoubleFloat x) { return logarithm(split_near_one(x.high), x.low / x.high); }

/// Returns the logarithm with 10 more bits than a `Real` has, by the series of `2 atanh(s)` with `s = f / (2 + f)`.
inline DoubleFloat long_logarithm(Exponential x) {
  const DoubleFloat s = DoubleFloat{x.excess} / fast_two_sum(2, x.excess);
  const DoubleFloat z = s * s;
  const Real tail = z.high * atanh_series(z.high);
  const DoubleFloat series = DoubleFloat{2} + z * fast_two_sum(two_thirds.high, two_thirds.low + tail);
  const auto exponent = Real(x.exponent);
  return fast_two_sum(exponent * short_ln_2.high, exponent * short_ln_2.low) + s * series;
}

inline bool has_finite_log(Real x) { return std::bit_cast<Bits>(x) - 1 < infinite_bits - 1; }
inline Real special_log(Real x) { return is_zero(x) ? -infinity : signbit(x) ? not_a_number : x; }

WEFT_BUILTIN("log") inline Real log(Real x) {
  if (!has_finite_log(x)) return special_log(x);
  return logarithm(split_near_one(x), 0);
}

WEFT_BUILTIN("log2") inline Real log2(Real x) {
  if (!has_finite_log(x)) return special_log(x);
  const Exponential split = split_near_one(x);
  const Real small = opaque(log_curvature(split.excess) * log2_e.high + split.excess * log2_e.low);
  return Real(split.exponent) + opaque(split.excess * log2_e.high + small);
}

/// The long logarithm makes it exact for the powers of ten.
inline Real log10(Real x) {
  if (!has_finite_log(x)) return special_log(x);
  return (long_logarithm(split_near_one(x)) * log10_e).high;
}

inline Real log1p(Real x) {
  if (abs(x) < negligible_square) return x;
  if (abs(x) < 0.25F) return logarithm({x, 0}, 0);
  const DoubleFloat sum = two_sum(1, x);
  return has_finite_log(sum.high) ? logarithm(sum) : special_log(sum.high);
}

WEFT_BUILTIN("pow") inline Real pow(Real x, Real y) {
  if (y == 2 && abs(x) > 0x1p-63F) return x * x;
  if (is_zero(y) || std::bit_cast<Bits>(x) == std::bit_cast<Bits>(Real{1})) return 1;
  const bool is_whole = abs(y) >= 1 && trunc(y) == y;
  if (isunordered(x, y) || (signbit(x) && !zero_or_not_finite(x) && !is_whole)) return not_a_number;
  Real magnitude = (abs(x) > 1) == signbit(y) ? 0.0F : infinity;
  if (!zero_or_not_finite(x)) {
    // The logarithm is 0 or at least 2^-digits, so a larger exponent changes nothing.
    constexpr Real largest = power_of_two(digits + 16);
    const DoubleFloat limited{std::clamp(y, -largest, largest)};
    magnitude = value_of(exponential(long_logarithm(split_near_one(x)) * limited));
  }
  const bool is_odd = is_whole && trunc(y * 0.5F) != y * 0.5F;
  return is_odd ? copysign(magnitude, x) : magnitude;
}

/// `exp(|x|) / 2`, which overflows later than the exponential itself.
inline Real half_exponential(Real x) {
  const Exponential power = exponential({abs(x)});
  return value_of({power.excess, power.exponent - 1});
}

WEFT_BUILTIN("cosh") inline Real cosh(Real x) {
  if (isnan(x) || abs(x) < negligible_cube) return isnan(x) ? x : 1.0F;
  const Real half = half_exponential(x);
  return half + 0.25F / half;
}

inline Real sinh(Real x) {
  if (isnan(x) || abs(x) < negligible_cube) return x;
  const Real z = x * x;
  if (z < 1) return x + opaque(x * z * sinh_series(z));
  const Real half = half_exponential(x);
  return copysign(half - 0.25F / half, x);
}

inline Real tanh(Real x) {
  if (isnan(x) || abs(x) < negligible_cube) return x;
  if (abs(x) >= 0.75F) return copysign(1 - 2 / (value_of(exponential({2 * std::min<Real>(abs(x), 20)})) + 1), x);
  const Real z = x * x;
  return x + opaque(x * z * tanh_series(z));
}

/// `log(x + sqrt(x^2 + shift))`, for a finite `x` above 0 and a `shift` of 1 or -1.
inline Real log_of_root_sum(Real x, Real shift) {
  if (x > 1 / negligible_cube) {
    const Exponential split = split_near_one(x);
    return logarithm({split.excess, split.exponent + 1}, 0);
  }
  return logarithm(DoubleFloat{x} + square_root(two_product(x, x) + DoubleFloat{shift}));
}

inline Real asinh(Real x) {
  if (!isfinite(x) || abs(x) < negligible_cube) return x;
  return copysign(log_of_root_sum(abs(x), 1), x);
}

WEFT_BUILTIN("acosh") inline Real acosh(Real x) {
  if (!isfinite(x) || x < 1) return x > 1 ? x : not_a_number;
  return log_of_root_sum(x, -1);
}

inline Real atanh(Real x) {
  if (isnan(x) || abs(x) < negligible_cube) return x;
  if (abs(x) >= 1) return abs(x) == 1 ? copysign(infinity, x) : not_a_number;
  return copysign(0.5F * logarithm(fast_two_sum(1, abs(x)) / fast_two_sum(1, -abs(x))), x);
}

}  // namespace weft::detail::WEFT_REAL_FORMS
