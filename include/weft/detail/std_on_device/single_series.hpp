// The constants, series and reductions with which the functions of `f32` differ from those of `f64`. A series is
// Taylor's where its coefficients are fractions, and otherwise interpolates at Chebyshev's nodes.
#pragma once

namespace weft::detail::std_on_device {

inline constexpr DoubleFloat half_pi{1.5707964F, -4.371139e-08F};
inline constexpr DoubleFloat two_thirds{0.6666667F, -1.9868216e-08F};
inline constexpr DoubleFloat ln_2{0.6931472F, -1.9046542e-09F};
inline constexpr DoubleFloat log2_e{1.442695F, 1.925963e-08F};
inline constexpr DoubleFloat log10_e{0.4342945F, -1.010305e-08F};

/// ln 2 with only 15 bits in its high part, whose product with an exponent is then exact.
inline constexpr DoubleFloat short_ln_2{0x1.62e4p-1F, 1.4286068e-06F};

/// A subnormal number is its bits times 2^-149.
WEFT_BUILTIN("sqrt") inline f32 sqrt(f32 x) {
  if (magnitude_bits(x) >= least_normal_bits) return fast::sqrt(x);
  return is_zero(x) ? x : fast::sqrt(copysign(f32(2 * magnitude_bits(x)), x)) * 0x1p-75F;
}

/// `log(1 + f) - f` for the excess of a split number.
inline f32 log_curvature(f32 f) {
  return f * f *
         horner(f, -0.5F, 0.3333333F, -0.24999997F, 0.20000716F, -0.16667803F, 0.14249058F, -0.12425687F, 0.1168542F,
                -0.11479734F, 0.06971612F);
}

/// `(exp(r) - 1 - r) / r^2`, for `r` up to ln 2 / 2 in magnitude.
inline f32 exp_series(f32 r) {
  return horner(r, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040, 1.0F / 40320);
}

/// `(2 atanh(s) - 2 s - 2 s^3 / 3) / s^5` of `z = s^2`, for `s` up to 0.172.
inline f32 atanh_series(f32 z) { return horner(z, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13); }

/// `(sinh(x) - x) / x^3` of `z = x^2`, for `x` up to 1.
inline f32 sinh_series(f32 z) { return horner(z, 1.0F / 6, 1.0F / 120, 1.0F / 5040, 1.0F / 362880, 1.0F / 39916800); }

/// `(tanh(x) - x) / x^3` of `z = x^2`, for `x` up to ¾.
inline f32 tanh_series(f32 z) {
  return horner(z, -0.3333333F, 0.13333179F, -0.053935852F, 0.021615319F, -0.007933808F, 0.0019095024F);
}

/// `(sin(x) - x) / x^3` of `z = x^2`, for `x` up to π/4.
inline f32 sin_series(f32 z) { return horner(z, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880); }

/// `(cos(x) - 1) / x^2` of `z = x^2`, for `x` up to π/4.
inline f32 cos_series(f32 z) { return horner(z, -0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800); }

/// `(asin(x) - x) / x^3` of `z = x^2`, for `x` up to ½.
inline f32 asin_series(f32 z) {
  return horner(z, 0.16666666F, 0.07500094F, 0.044599403F, 0.031100662F, 0.017149238F, 0.033690847F);
}

/// `(atan(x) - x) / x^3` of `z = x^2`, for `x` up to 1.
inline f32 atan_series(f32 z) {
  return horner(z, -0.33333334F, 0.1999995F, -0.14284004F, 0.11088262F, -0.08931827F, 0.070319146F, -0.048960514F,
                0.026305001F, -0.009144629F, 0.0014886919F);
}

/// `erf(x) / x - 1` of `z = x^2`, for `x` up to 1.
inline f32 erf_series(f32 z) {
  return horner(z, 0.12837917F, -0.37612626F, 0.11283594F, -0.026854211F, 0.0051890872F, -0.00080168643F,
                7.875875e-05F);
}

/// `(p(½ + u) - p(½)) / u`, where `erfc(x) = t exp(-x^2 + p(t))` with `t = 2 / (2 + x)`, for `x` of ½ or more.
inline f32 erfc_series(f32 u) {
  return horner(u, 1.3452865F, 0.18937324F, -0.37516373F, -0.15796982F, 0.28225476F, 0.113066345F, -0.29514462F,
                -0.04866746F, 0.27415547F);
}

/// These are that `p(½)`, and an argument from which on erfc is 0.
inline constexpr DoubleFloat erfc_at_half{-0.67179406F, -2.7164297e-08F};
inline constexpr f32 vanished_erfc_argument = 10.2F;

/// `(1 / gamma(1 + f) - 1) / f` for `f` within ±½, from the constant term up.
inline constexpr std::array<DoubleFloat, 16> reciprocal_gamma_series{{{0.5772157F, -6.637774e-09F},
                                                                      {-0.65587807F, -4.503652e-09F},
                                                                      {-0.042002633F, -1.8200986e-09F},
                                                                      {0.16653861F, 3.2787104e-10F},
                                                                      {-0.042197734F, -4.380129e-10F},
                                                                      {-0.009621971F, -2.410457e-10F},
                                                                      {0.0072189434F, -1.9723825e-10F},
                                                                      {-0.0011651675F, -4.682607e-11F},
                                                                      {-0.00021524166F, -5.8888255e-12F},
                                                                      {0.00012805028F, 4.828325e-12F},
                                                                      {-2.0134956e-05F, 9.053518e-14F},
                                                                      {-1.2504848e-06F, 4.6292512e-14F},
                                                                      {1.1335045e-06F, 5.0687864e-14F},
                                                                      {-2.0567505e-07F, 6.867491e-15F},
                                                                      {4.9395803e-09F, -1.6682106e-16F},
                                                                      {5.10415e-09F, -1.4983641e-16F}}};

/// Past this magnitude the gamma function overflows or vanishes, and Stirling's series needs two terms.
inline constexpr f32 large_gamma_argument = 45;

inline constexpr f32 least_large_angle = 400;

/// Cody and Waite's reduction, for up to 255 quadrants. π/2 is taken in three parts of 16 bits, whose multiples are
/// exact, and a fourth.
inline ReducedAngle reduce_small_angle(f32 x) {
  const f32 quadrants = rint(x * (2 * std::numbers::inv_pi_v<f32>));
  const DoubleFloat first = fast_two_sum(x - quadrants * 0x1.922p0F, quadrants * 0x1.2afp-18F);
  const DoubleFloat second = fast_two_sum(first.high, first.low - quadrants * 0x1.0b48p-34F);
  return {{second.high, second.low + quadrants * 0x1.ee59dap-50F}, u32(quadrants)};
}

/// The high word of the product of a mantissa of 24 bits and a word.
inline u32 high_product(u32 mantissa, u32 word) {
  const u32 low = (mantissa & 0xffff) * (word & 0xffff);
  const u32 middle = (mantissa & 0xffff) * (word >> 16) + (low >> 16);
  return (mantissa >> 16) * (word >> 16) + (middle >> 16) +
         (((middle & 0xffff) + (mantissa >> 16) * (word & 0xffff)) >> 16);
}

/// Payne and Hanek's reduction, for a finite `x` of 1 or more. Of the bits of 2/π, those that make whole turns of `x`
/// are left out, and the next 96 are multiplied by its mantissa.
inline ReducedAngle reduce_large_angle(f32 x) {
  const FloatParts parts = float_parts(x);
  // This counts bits of the words below, which start with a word of zeros.
  const auto skipped = u32(parts.exponent + 7);
  vec4u words(0U, 0xa2f9836eU, 0x4e441529U, 0xfc2757d1U);
  if (skipped >= 32) words = vec4u(words.yzw(), 0xf534ddc0U);
  if (skipped >= 64) words = vec4u(words.yzw(), 0xdb629599U);
  if (skipped >= 96) words = vec4u(words.yzw(), 0x3c439041U);
  if (skipped >= 128) words = vec4u(words.yzw(), 0xfe5163abU);
  const vec3u window = words.xyz() << (skipped % 32) | words.yzw() >> 1U >> (31 - skipped % 32);

  // The quadrants in fixed point: 2 bits before the point, and 62 after it.
  const u32 carried = high_product(parts.mantissa, window.z);
  const u32 low = parts.mantissa * window.y + carried;
  const u32 high = parts.mantissa * window.x + high_product(parts.mantissa, window.y) + u32{low < carried};

  // The signed rest, in pieces that each fit a float.
  const f32 upper = f32(i32(high << 2) >> 10) * 0x1p-22F;
  const f32 middle = f32((high & 0xff) << 12 | low >> 20) * 0x1p-42F;
  const DoubleFloat rest = fast_two_sum(upper, middle) + DoubleFloat{f32(low & 0xfffff) * 0x1p-62F};
  return {rest * half_pi, (high + 0x20000000) >> 30};
}

}  // namespace weft::detail::std_on_device
