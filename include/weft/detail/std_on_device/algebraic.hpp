// The cube root, the hypotenuse, and the fused multiply-add.
// std_on_device.hpp includes this file once for each `Real`.

namespace weft::detail::WEFT_REAL_FORMS {

/// Takes the exponent out, and improves the hardware's estimate by Newton's method.
inline Real cbrt(Real x) {
  if (zero_or_not_finite(x)) return x;
  const FloatParts parts = float_parts(x);
  const i32 third = (parts.exponent + 3 * bias) / 3 - bias;
  const Real cube = significand(parts) * Real(1 << (parts.exponent - 3 * third));
  Real guess = opaque(fast::exp2(fast::log2(f32(cube)) * (1.0F / 3)));
  if constexpr (width == 64) guess = opaque((2 * guess + cube / (guess * guess)) / 3);
  const Real excess = rounded(two_product(guess, guess) * DoubleFloat{guess} + DoubleFloat{-cube});
  return copysign(ldexp(guess - excess / (3 * guess * guess), third), x);
}

/// The arguments are scaled by a power of two, so that no square overflows.
inline Real hypot(Real x, Real y, Real z) {
  if (isinf(x) || isinf(y) || isinf(z)) return infinity;
  const Real largest = std::bit_cast<Real>(std::max({magnitude_bits(x), magnitude_bits(y), magnitude_bits(z)}));
  if (zero_or_not_finite(largest)) return largest;
  const i32 scale = ilogb(largest);
  const Real a = ldexp(x, -scale);
  const Real b = ldexp(y, -scale);
  const Real c = ldexp(z, -scale);
  return ldexp(square_root({a * a + b * b + c * c}).high, scale);
}

inline Real hypot(Real x, Real y) { return hypot(x, y, 0); }

/// For devices that may round the product. The small terms are added with rounding to odd, after which the last
/// addition rounds as if all were exact (Boldo and Melquiond, 2008).
WEFT_BUILTIN("fma") inline Real fma(Real x, Real y, Real z) {
  if (zero_or_not_finite(x) || zero_or_not_finite(y) || !isfinite(z)) {
    const auto unit = [](Real factor) { return zero_or_not_finite(factor) ? factor : copysign(1, factor); };
    const Real product = opaque(unit(x) * unit(y));
    return isfinite(product) && !is_zero(z) ? z : product + z;
  }
  const FloatParts first = float_parts(x);
  const FloatParts second = float_parts(y);
  const i32 scale = first.exponent + second.exponent;
  Real addend = 0;
  if (!is_zero(z)) {
    const FloatParts third = float_parts(z);
    constexpr i32 far_apart = 2 * digits + 12;
    if (third.exponent - scale > far_apart) return z;
    addend = copysign(ldexp(significand(third), std::max(third.exponent - scale, -far_apart)), z);
  }
  const DoubleFloat product = two_product(copysign(significand(first), x), copysign(significand(second), y));
  const DoubleFloat sum = two_sum(product.high, addend);
  const DoubleFloat rest = two_sum(sum.low, product.low);
  Bits odd = std::bit_cast<Bits>(rest.high);
  if (!is_zero(rest.low)) odd = (signbit(rest.low) == signbit(rest.high) ? odd : odd - 1) | 1;
  return ldexp(sum.high + std::bit_cast<Real>(odd), scale);
}

}  // namespace weft::detail::WEFT_REAL_FORMS
