// The constants, series and reductions with which the functions of `f64` differ from those of `f32`. Each series
// interpolates at Chebyshev's nodes, with the fewest terms that leave an error below a quarter of a unit in the last
// place of its function.
#pragma once

namespace weft::detail::std_on_device::doubles {

inline constexpr DoubleFloat half_pi{1.5707963267948966, 6.123233995736766e-17};
inline constexpr DoubleFloat two_thirds{0.6666666666666666, 3.700743415417188e-17};
inline constexpr DoubleFloat ln_2{0.6931471805599453, 2.3190468138462996e-17};
inline constexpr DoubleFloat log2_e{1.4426950408889634, 2.0355273740931033e-17};
inline constexpr DoubleFloat log10_e{0.4342944819032518, 1.098319650216765e-17};

/// ln 2 with only 40 bits in its high part, whose product with an exponent is then exact.
inline constexpr DoubleFloat short_ln_2{0x1.62e42fefa4p-1, -1.7239444525614835e-13};

/// Vulkan asks no more of a double's root than of a float's, so the hardware's is corrected.
WEFT_BUILTIN("sqrt") inline f64 sqrt(f64 x) {
  if (zero_or_not_finite(x) || signbit(x)) return signbit(x) && !is_zero(x) ? not_a_number : x;
  const FloatParts parts = float_parts(x);
  const f64 root = square_root({significand(parts) * (parts.exponent % 2 == 0 ? 1 : 2)}).high;
  return std::bit_cast<f64>(std::bit_cast<u64>(root) + (u64(parts.exponent >> 1) << fraction_bits));
}

/// `log(1 + f) - f` for the excess of a split number, from `log(1 + f) = 2 atanh(s)` with `s = f / (2 + f)`.
inline f64 log_curvature(f64 f) {
  const f64 s = opaque(f / (2 + f));
  const f64 z = s * s;
  const f64 half_square = opaque(0.5 * f * f);
  return opaque(s * (half_square + z * horner(z, 0.666666666666667, 0.3999999999989819, 0.28571428626570206,
                                              0.2222221103781659, 0.18182896183483085, 0.15331487235865734,
                                              0.14619343453512615))) -
         half_square;
}

/// `(exp(r) - 1 - r) / r^2`, for `r` up to ln 2 / 2 in magnitude.
inline f64 exp_series(f64 r) {
  return horner(r, 0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333326061, 0.0013888888888884542,
                0.00019841269875077376, 2.48015873234854e-05, 2.755725507495839e-06, 2.755727580807374e-07,
                2.510535219818519e-08, 2.0913898921933615e-09);
}

/// `(2 atanh(s) - 2 s - 2 s^3 / 3) / s^5` of `z = s^2`, for `s` up to 0.172.
inline f64 atanh_series(f64 z) {
  return horner(z, 0.4, 0.2857142857142938, 0.2222222222164882, 0.1818181833699257, 0.15384594791762352,
                0.13334813971292003, 0.11705988156500907, 0.11725771221811145);
}

/// `(sinh(x) - x) / x^3` of `z = x^2`, for `x` up to 1.
inline f64 sinh_series(f64 z) {
  return horner(z, 0.16666666666666666, 0.008333333333333299, 0.00019841269841324198, 2.7557319191381816e-06,
                2.5052117695907823e-08, 1.6057679623801638e-10, 7.746178593018827e-13);
}

/// `(tanh(x) - x) / x^3` of `z = x^2`, for `x` up to ¾.
inline f64 tanh_series(f64 z) {
  return horner(z, -0.3333333333333333, 0.13333333333332661, -0.05396825396758208, 0.021869488509711037,
                -0.008863234987439102, 0.0035921213885060418, -0.0014557818253310693, 0.0005897469986953327,
                -0.00023809406936979282, 9.42476297649358e-05, -3.449472469998217e-05, 1.0048053928129499e-05,
                -1.6408599646831444e-06);
}

/// `(sin(x) - x) / x^3` of `z = x^2`, for `x` up to π/4.
inline f64 sin_series(f64 z) {
  return horner(z, -0.16666666666666666, 0.008333333333333331, -0.0001984126984126494, 2.7557319219243677e-06,
                -2.505210619936182e-08, 1.6058526388142101e-10, -7.586389554705215e-13);
}

/// `(cos(x) - 1) / x^2` of `z = x^2`, for `x` up to π/4.
inline f64 cos_series(f64 z) {
  return horner(z, -0.5, 0.04166666666666664, -0.0013888888888880567, 2.4801587293531266e-05, -2.7557315510146373e-07,
                2.087587785361131e-09, -1.1367476269782768e-11);
}

/// `(asin(x) - x) / x^3` of `z = x^2`, for `x` up to ½.
inline f64 asin_series(f64 z) {
  return horner(z, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543, 0.030381944138531247,
                0.02237217294214989, 0.017352392720869973, 0.013971212973552933, 0.011479177415184906,
                0.01032281435018578, 0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
                0.028757851367421566);
}

/// `(atan(x) - x) / x^3` of `z = x^2`, for `x` up to 1.
inline f64 atan_series(f64 z) {
  return horner(z, -0.3333333333333333, 0.19999999999999554, -0.14285714285648404, 0.11111111107234799,
                -0.09090908969557403, 0.07692305354678655, -0.06666636435777692, 0.05882074956371294,
                -0.05261265735709454, 0.04752086773576656, -0.04308119655330471, 0.03872640214042632,
                -0.033750132001619734, 0.027567942297344678, -0.020238706986393514, 0.012756172907694298,
                -0.006575683344151699, 0.002622977891906089, -0.0007518472526973822, 0.0001368724853148122,
                -1.1832505417555692e-05);
}

/// `erf(x) / x - 1` of `z = x^2`, for `x` up to 1.
inline f64 erf_series(f64 z) {
  return horner(z, 0.12837916709551256, -0.37612638903183543, 0.11283791670945006, -0.02686617064323777,
                0.0052239776071164225, -0.0008548325975389692, 0.00012055294904839707, -1.492473690741966e-05,
                1.6447424703317362e-06, -1.6208483801871705e-07, 1.3720064546777686e-08, -7.795898827002142e-10);
}

/// `(p(½ + u) - p(½)) / u`, where `erfc(x) = t exp(-x^2 + p(t))` with `t = 2 / (2 + x)`, for `x` of ½ or more.
inline f64 erfc_series(f64 u) {
  return horner(u, 1.3452864479553135, 0.18937322736761622, -0.37516488184948443, -0.15796302986189997,
                0.2823980338410958, 0.11257174767884362, -0.3002640013724257, -0.03743919764812964, 0.344923606043244,
                -0.09598454855840584, -0.35697419176314704, 0.2924524212251401, 0.2600841196695276,
                -0.49443940491950855, 0.004342504459479677, 0.5587816788232778, -0.38801194063851924,
                -0.31338893032131004, 0.6939662940895396, -0.25734031949666886, -0.8065558975814191, 0.660104713743024,
                0.8229560824069837);
}

/// These are that `p(½)`, and an argument from which on erfc is 0.
inline constexpr DoubleFloat erfc_at_half{-0.6717940840566923, 1.0502374833696444e-17};
inline constexpr f64 vanished_erfc_argument = 27.3;

/// `(1 / gamma(1 + f) - 1) / f` for `f` within ±½, from the constant term up, and to twice the precision.
inline constexpr std::array<DoubleFloat, 26> reciprocal_gamma_series{
    {{0.5772156649015329, -4.942915152430644e-18},      {-0.6558780715202539, 2.137185197068536e-17},
     {-0.04200263503409524, 1.4920306285641858e-18},    {0.16653861138229148, 1.018914454684216e-17},
     {-0.04219773455554433, -3.3579992680543253e-18},   {-0.009621971527876973, -5.300031369134031e-19},
     {0.0072189432466631, -3.600653876768283e-19},      {-0.0011651675918590652, 5.659948122576523e-20},
     {-0.00021524167411495098, 2.3766476114419295e-21}, {0.0001280502823881162, -9.359247695189397e-21},
     {-2.013485478078824e-05, 9.304229562877581e-24},   {-1.2504934821426706e-06, -2.3263876361839248e-23},
     {1.1330272319816964e-06, -1.0006774254605976e-22}, {-2.0563384169776076e-07, -8.755251545915662e-24},
     {6.116095104477095e-09, 1.2088128638566323e-25},   {5.0020076444699095e-09, 4.0397743075177166e-25},
     {-1.1812745704524704e-09, 2.2157477102276087e-26}, {1.0434267116360911e-10, 1.1405227803965181e-27},
     {7.782263250350409e-12, 5.35392186171868e-28},     {-3.696805588416767e-12, -3.4479231633609265e-28},
     {5.100377303588702e-13, -2.6047029553112614e-29},  {-2.0583372609777948e-14, -1.0674085450478477e-30},
     {-5.349796158656107e-15, -7.105263166654092e-32},  {1.2270466267150056e-15, 3.113269140590795e-32},
     {-1.1580572418108168e-16, -9.379392921237321e-34}, {8.135499337593945e-19, -4.5614564292430505e-35}}};

/// Past this magnitude the gamma function overflows or vanishes, and Stirling's series needs two terms.
inline constexpr f64 large_gamma_argument = 185;

inline constexpr f64 least_large_angle = 0x1p20;

/// Cody and Waite's reduction, for fewer than 2^20 quadrants. π/2 is taken in three parts of 33 bits, whose multiples
/// are exact, and a fourth.
inline ReducedAngle reduce_small_angle(f64 x) {
  const f64 quadrants = rint(x * (2 * std::numbers::inv_pi));
  const DoubleFloat first = fast_two_sum(x - quadrants * 0x1.921fb544p0, quadrants * -0x1.0b4611a6p-34);
  const DoubleFloat second = fast_two_sum(first.high, first.low - quadrants * 0x1.3198a2ep-69);
  return {{second.high, second.low - quadrants * 0x1.b839a252049c1p-104}, u32(quadrants)};
}

/// The bits of 2/π, after a word of zeros.
inline constexpr std::array<u64, 20> two_over_pi{0,
                                                 0xa2f9836e4e441529,
                                                 0xfc2757d1f534ddc0,
                                                 0xdb6295993c439041,
                                                 0xfe5163abdebbc561,
                                                 0xb7246e3a424dd2e0,
                                                 0x06492eea09d1921c,
                                                 0xfe1deb1cb129a73e,
                                                 0xe88235f52ebb4484,
                                                 0xe99c7026b45f7e41,
                                                 0x3991d639835339f4,
                                                 0x9c845f8bbdf9283b,
                                                 0x1ff897ffde05980f,
                                                 0xef2f118b5a0a6d1f,
                                                 0x6d367ecf27cb09b7,
                                                 0x4f463f669e5fea2d,
                                                 0x7527bac7ebe5f17b,
                                                 0x3d0739f78a5292ea,
                                                 0x6bfb5fb11f8d5d08,
                                                 0x56033046fc7b6bab};

/// Payne and Hanek's reduction, for a finite `x` of 1 or more. Of the bits of 2/π, those that make whole turns of `x`
/// are left out, and the next 192 are multiplied by its mantissa.
inline ReducedAngle reduce_large_angle(f64 x) {
  const FloatParts parts = float_parts(x);
  const auto skipped = u32(parts.exponent + 10);
  const auto window = [skipped](u32 word) {
    const u32 first = skipped / 64 + word;
    return two_over_pi[first] << skipped % 64 | two_over_pi[first + 1] >> 1 >> (63 - skipped % 64);
  };

  // The quadrants in fixed point: 2 bits before the point, and 126 after it.
  const u64 second = window(1);
  const u64 carried = multiply_high(parts.mantissa, window(2));
  const u64 low = parts.mantissa * second + carried;
  const u64 high = parts.mantissa * window(0) + multiply_high(parts.mantissa, second) + u64{low < carried};

  // The signed rest, in pieces that each fit a double.
  const f64 upper = f64(i64(high << 2) >> 12) * 0x1p-52;
  const f64 middle = f64((high & 0x3ff) << 42 | low >> 22) * 0x1p-104;
  const DoubleFloat rest = fast_two_sum(upper, middle) + DoubleFloat{f64(low & 0x3fffff) * 0x1p-126};
  return {rest * half_pi, u32((high + (u64{1} << 61)) >> 62)};
}

}  // namespace weft::detail::std_on_device::doubles
