// The error and gamma functions.
// std_on_device.hpp includes this file once for each `Real`.

namespace weft::detail::WEFT_REAL_FORMS {

/// `x` must be within ±1.
inline Real small_erf(Real x) { return x + opaque(x * erf_series(x * x)); }

/// Computes erfc for `x` of ½ or more, as `t exp(-x^2 + p(t))` with `t = 2 / (2 + x)`.
inline Real large_erfc(Real x) {
  const Real limited = std::min(x, vanished_erfc_argument);
  const DoubleFloat t = DoubleFloat{2} / fast_two_sum(2, limited);
  const Real u = opaque(t.high - 0.5F) + t.low;
  const Exponential power =
      exponential(erfc_at_half + DoubleFloat{u * erfc_series(u)} + -two_product(limited, limited));
  return ldexp(t.high + opaque(t.low + t.high * power.excess), power.exponent);
}

inline Real erf(Real x) {
  if (isnan(x)) return x;
  if (abs(x) < 0x1p-100F) return copysign(ldexp(small_erf(ldexp(x, 64)), -64), x);
  return abs(x) < 1 ? small_erf(x) : copysign(1 - large_erfc(abs(x)), x);
}

inline Real erfc(Real x) {
  if (isnan(x)) return x;
  if (abs(x) < 0.5F) return 1 - small_erf(x);
  const Real tail = large_erfc(abs(x));
  return x > 0 ? tail : 2 - tail;
}

/// Below this magnitude the gamma function is `1 / x`.
inline constexpr Real tiny_gamma_argument = power_of_two(-digits - 6);

/// `factor * 2^exponent`.
struct ScaledDoubleFloat {
  DoubleFloat factor;
  i32 exponent;
};

/// Between that and `large_gamma_argument`, and not at a pole. `gamma(x + 1) = x gamma(x)` leads from near 1 to `x`.
/// Each step's factor is exact, and is divided by 8, so that the product stays in range.
inline ScaledDoubleFloat long_gamma(Real x) {
  const auto nearest = i32(rint(x));
  const Real f = opaque(x - Real(nearest));
  DoubleFloat series{0};
  for (i32 i = i32(reciprocal_gamma_series.size()) - 1; i >= 0; --i)
    series = (series + reciprocal_gamma_series[u32(i)]) * DoubleFloat{f};
  const DoubleFloat reciprocal = DoubleFloat{1} + series;

  DoubleFloat product{1};
  const i32 steps = abs(nearest - 1);
  for (i32 i = 0; i < steps; ++i) product = product * DoubleFloat{opaque(f + Real(nearest > 0 ? i + 1 : -i)) * 0.125F};
  if (nearest > 0) return {product / reciprocal, 3 * steps};
  return {DoubleFloat{1} / (product * reciprocal), -3 * steps};
}

inline bool is_gamma_pole(Real x) { return is_zero(x) || (x <= -1 && trunc(x) == x); }

inline Real tgamma(Real x) {
  if (isnan(x) || is_gamma_pole(x)) return is_zero(x) ? copysign(infinity, x) : not_a_number;
  if (abs(x) < tiny_gamma_argument) return ldexp((DoubleFloat{1} / DoubleFloat{ldexp(x, 96)}).high, 96);
  if (abs(x) > large_gamma_argument) return x > 0 ? infinity : std::bit_cast<Real>(Bits(-x) % 2 == 0 ? sign_bit : 0);
  const ScaledDoubleFloat gamma = long_gamma(x);
  return ldexp(gamma.factor.high, gamma.exponent);
}

/// Stirling's series for a positive `x`, and the reflection formula for a negative one.
inline Real large_lgamma(Real x) {
  const Real half_log_two_pi = 0.91893853320467274178;
  const Real reciprocal = 1 / x;
  const Real tail = reciprocal * (Real{1} / 12 - reciprocal * reciprocal * (Real{1} / 360));
  const DoubleFloat log_less_one = long_logarithm(split_near_one(x)) + DoubleFloat{-1};
  const Real leading = opaque(opaque(abs(x) + (x > 0 ? -0.5F : 0.5F)) * log_less_one.high);
  if (x > 0) return leading + opaque(half_log_two_pi - 0.5F + tail);
  const Real sine = sin(std::numbers::pi_v<Real> * abs(opaque(x - rint(x))));
  return opaque(half_log_two_pi - 0.5F - std::numbers::ln2_v<Real> - log(sine) + tail) - leading;
}

inline Real lgamma(Real x) {
  if (!isfinite(x) || is_gamma_pole(x)) return isnan(x) ? x : infinity;
  if (abs(x) < tiny_gamma_argument) return -log(copysign(x, 1));
  if (abs(x) > large_gamma_argument) return large_lgamma(x);
  const ScaledDoubleFloat gamma = long_gamma(x);
  const Exponential split = split_near_one(gamma.factor.high);
  // The low part adds log(1 + share). Near a zero of the result, that is most of it.
  const Real share = (DoubleFloat{gamma.factor.low} / DoubleFloat{gamma.factor.high}).high;
  return logarithm({split.excess, split.exponent + gamma.exponent}, share - 0.5F * share * share);
}

}  // namespace weft::detail::WEFT_REAL_FORMS
