// The circular functions and their inverses.
// std_on_device.hpp includes this file once for each `Real`.

namespace weft::detail::WEFT_REAL_FORMS {

/// Reduces the magnitude of a finite `x`.
inline ReducedAngle reduce_angle(Real x) {
  if (abs(x) < least_large_angle) return reduce_small_angle(abs(x));
  return reduce_large_angle(x);
}

/// These two are for a reduced angle.
inline Real reduced_sin(DoubleFloat x) {
  const Real z = x.high * x.high;
  return x.high + opaque(x.low + x.high * z * sin_series(z));
}

inline Real reduced_cos(DoubleFloat x) {
  const Real z = x.high * x.high;
  return 1 + opaque(z * cos_series(z) - x.high * x.low);
}

inline Real sin_in_quadrant(DoubleFloat rest, u32 quadrant) {
  const Real sine = reduced_sin(rest);
  const Real cosine = reduced_cos(rest);
  const Real value = (quadrant & 1) != 0 ? cosine : sine;
  return (quadrant & 2) != 0 ? -value : value;
}

WEFT_BUILTIN("sin") inline Real sin(Real x) {
  if (!isfinite(x) || abs(x) < negligible_cube) return isfinite(x) ? x : not_a_number;
  const ReducedAngle angle = reduce_angle(x);
  return sin_in_quadrant(angle.rest, angle.quadrant + (signbit(x) ? 2 : 0));
}

WEFT_BUILTIN("cos") inline Real cos(Real x) {
  if (!isfinite(x)) return not_a_number;
  const ReducedAngle angle = reduce_angle(x);
  return sin_in_quadrant(angle.rest, angle.quadrant + 1);
}

WEFT_BUILTIN("tan") inline Real tan(Real x) {
  if (!isfinite(x) || abs(x) < negligible_cube) return isfinite(x) ? x : not_a_number;
  const ReducedAngle angle = reduce_angle(x);
  const Real sine = sin_in_quadrant(angle.rest, angle.quadrant + (signbit(x) ? 2 : 0));
  return (DoubleFloat{sine} / DoubleFloat{sin_in_quadrant(angle.rest, angle.quadrant + 1)}).high;
}

/// `quadrants * π/2 + angle`.
inline Real after_quadrants(Real quadrants, DoubleFloat angle) {
  const DoubleFloat sum = fast_two_sum(quadrants * half_pi.high, angle.high);
  return sum.high + opaque(sum.low + angle.low + quadrants * half_pi.low);
}

/// `x` must be within ±½.
inline DoubleFloat small_asin(DoubleFloat x) {
  const Real z = x.high * x.high;
  return fast_two_sum(x.high, x.low + x.high * z * asin_series(z));
}

/// Computes acos for `x` from ½ to 1, by `acos(x) = 2 asin(sqrt((1 - x) / 2))`.
inline DoubleFloat acos_near_one(Real x) {
  const DoubleFloat half = small_asin(square_root({0.5F - 0.5F * x}));
  return {2 * half.high, 2 * half.low};
}

WEFT_BUILTIN("asin") inline Real asin(Real x) {
  if (isnan(x) || abs(x) > 1) return not_a_number;
  if (abs(x) > 0.5F) return copysign(after_quadrants(1, -acos_near_one(abs(x))), x);
  return abs(x) < negligible_cube ? x : small_asin({x}).high;
}

WEFT_BUILTIN("acos") inline Real acos(Real x) {
  if (isnan(x) || abs(x) > 1) return not_a_number;
  if (abs(x) <= 0.5F) return after_quadrants(1, -small_asin({x}));
  const DoubleFloat angle = acos_near_one(abs(x));
  return x > 0 ? angle.high : after_quadrants(2, -angle);
}

/// `x` must be from 0 to 1.
inline DoubleFloat small_atan(Real x) {
  const Real z = x * x;
  return fast_two_sum(x, x * z * atan_series(z));
}

WEFT_BUILTIN("atan") inline Real atan(Real x) {
  if (isnan(x) || abs(x) < negligible_cube) return x;
  const bool is_steep = abs(x) > 1;
  const DoubleFloat angle = small_atan(is_steep ? 1 / abs(x) : abs(x));
  return copysign(is_steep ? after_quadrants(1, -angle) : angle.high, x);
}

WEFT_BUILTIN("atan2") inline Real atan2(Real y, Real x) {
  if (isunordered(x, y)) return not_a_number;
  const bool is_steep = magnitude_bits(y) > magnitude_bits(x);
  const Real smaller = is_steep ? x : y;
  const Real larger = is_steep ? y : x;
  Real slope = isinf(smaller) ? 1.0F : 0.0F;
  if (!is_zero(smaller) && !isinf(larger)) {
    const FloatParts top = float_parts(smaller);
    const FloatParts bottom = float_parts(larger);
    const DoubleFloat ratio = DoubleFloat{significand(top)} / DoubleFloat{significand(bottom)};
    slope = ldexp(ratio.high, top.exponent - bottom.exponent);
  }
  const DoubleFloat angle = small_atan(slope);
  if (!is_steep && !signbit(x)) return copysign(slope < negligible_cube ? slope : angle.high, y);
  return copysign(after_quadrants(is_steep ? 1.0F : 2.0F, is_steep && signbit(x) ? angle : -angle), y);
}

inline void sincos(Real x, Real& sine, Real& cosine) {
  sine = sin(x);
  cosine = cos(x);
}

}  // namespace weft::detail::WEFT_REAL_FORMS
