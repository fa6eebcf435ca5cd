#pragma once

#include <limits>

#include "probe.hpp"

namespace cases {

inline constexpr f32 infinity = std::numeric_limits<f32>::infinity();
inline constexpr f32 not_a_number = std::numeric_limits<f32>::quiet_NaN();

CASE(integer_arithmetic) {
  t.equal(t(-1) % t(768), -1);
  t.equal(t(-7) % t(3), -1);
  t.equal(t(vec2i(-7, 7)) % t(-3), {-1, 1});
  t.equal(t(-7) / t(2), -3);
  t.equal(t(16777217U) / t(1U), 16777217U);
  t.equal(-t(1U), 0xffffffffU);
  t.equal(t(-8) >> t(1), -4);
  t.equal(t(1U) << t(4) | (~t(0U) & 3), 19U);
  t.equal(t(true) + t(true), 2);
  t.equal(t(true) != t(false), true);
  t.equal(vec2b(t(1) < t(2), t(3) > t(4)), {true, false});
  t.equal(t(10) - (t(3) - t(2)) - -t(1), 10);
}

CASE(conversions) {
  t.equal(i32(t(-2.7F)), -2);
  t.equal(u32(t(3e9F)), 3000000000U);
  t.equal(f32(t(4000000000U)), 4e9F);
  t.equal(u32(t(-1)), 0xffffffffU);
  t.equal(bool(t(0.5F)), true);
  t.equal(vec2i(t(vec2f(1.5F, -1.5F))), {1, -1});
  t.equal(std::bit_cast<u32>(t(1.0F)), 0x3f800000U);
  t.equal(std::bit_cast<vec2f>(std::array{t(0x40000000U), t(0xbf800000U)}), {2, -1});
  t.equal(bool(bool32(t(true))), true);
  t.equal(vec3f(packed_vec3f(t(vec3f(1, 2, 3)))), {1, 2, 3});
}

CASE(min_max_and_clamp) {
  t.equal(std::min(t(3), t(-2)), -2);
  t.equal(std::max({t(1U), t(7U), t(4U)}), 7U);
  t.equal(std::clamp(t(5.0F), 0.0F, t(2.0F)), 2.0F);
  t.equal(clamp(t(vec3i(-5, 1, 9)), 0, 3), {0, 1, 3});
  t.equal(min(t(vec2f(1, 5)), t(vec2f(3, 2))), {1, 2});
  t.equal(std::max(t(1.0F), t(not_a_number)), 1.0F);
  t.equal(std::min(t(2), t(-3), [](i32 a, i32 b) { return abs(a) < abs(b); }), 2);
  f32 largest = -infinity;
  for (const f32 x : {t(-3e38F), t(-2e38F)}) largest = std::max(largest, x);
  t.equal(largest, -2e38F);
}

CASE(special_floats) {
  const f32 nan = t(not_a_number);
  t.equal(vec3b(std::isnan(nan), std::isinf(t(-infinity)), std::isfinite(t(infinity))), {true, true, false});
  t.equal(nan != nan, true);  // NOLINT(misc-redundant-expression)
  t.equal(nan != t(1.0F), true);
  const f32 huge = t(infinity);
  // NOLINTNEXTLINE(misc-redundant-expression)
  t.equal(isnan(vec4f(huge - huge, nan * 0.0F, 0.0F / t(0.0F), huge / huge)), vec4b(true));
  t.equal(vec2f(0.0F - t(0.0F), t(-2.0F) * 0.0F), {0.0F, -0.0F});
  t.equal(std::signbit(t(-0.0F)), true);
  t.equal(std::fmin(nan, t(2.0F)), 2.0F);
  t.equal(std::fmax(t(2.0F), nan), 2.0F);
  t.equal(std::copysign(t(3.0F), t(-0.0F)), -3.0F);
  t.equal(std::fpclassify(t(1e-40F)), FP_SUBNORMAL);
  t.equal(std::nextafter(t(1.0F), t(2.0F)), 1.00000012F);
  t.equal(std::isless(nan, t(1.0F)), false);
}

CASE(cmath_where_wgsl_differs) {
  t.equal(std::tanh(t(100.0F)), 1.0F);
  t.equal(std::pow(t(-2.0F), t(2.0F)), 4.0F);
  t.near(std::pow(t(-2.0F), t(-3.0F)), -0.125F);
  t.equal(std::pow(t(0.0F), t(0.0F)), 1.0F);
  t.equal(std::pow(t(0.0F), t(2.5F)), 0.0F);
  t.equal(std::isnan(std::pow(t(-2.0F), t(0.5F))), true);
  t.equal(std::round(t(2.5F)), 3.0F);
  t.equal(round(t(vec3f(-2.5F, 0.49999997F, 3.5F))), {-3, 0, 4});
  t.equal(round_even(t(vec2f(2.5F, 3.5F))), {2, 4});
  t.equal(std::fmod(t(1.0F), t(0.1F)), 0.0999999866F);
  t.equal(std::fmod(t(-1e30F), t(7.0F)), -1.0F);
  t.equal(std::remainder(t(7.0F), t(2.0F)), -1.0F);
  t.equal(std::atan2(t(0.0F), t(0.0F)), 0.0F);
  t.near(std::atan2(t(0.0F), t(-1.0F)), 3.14159265F);
  t.near(std::asinh(t(-1000.0F)), -7.60090271F);
  t.near(std::sinh(t(1e-6F)) * 1e6F, 1);
  t.near(std::expm1(t(1e-8F)) * 1e8F, 1);
  t.near(std::log1p(t(1e-8F)) * 1e8F, 1);
  t.near(std::hypot(t(3e30F), t(4e30F)), 5e30F);
}

CASE(cmath) {
  t.near(vec3f(std::sin(t(0.5F)), std::cos(t(0.5F)), std::tan(t(0.5F))), {0.479425539F, 0.877582562F, 0.546302490F});
  t.near(vec3f(std::asin(t(0.5F)), std::acos(t(0.5F)), std::atan(t(0.5F))), {0.523598776F, 1.04719755F, 0.463647609F});
  t.near(std::atan2(t(-1.0F), t(-1.0F)), -2.35619449F);
  t.near(vec3f(std::sinh(t(2.0F)), std::cosh(t(2.0F)), std::tanh(t(-0.5F))), {3.62686041F, 3.76219569F, -0.462117157F});
  t.near(vec2f(std::acosh(t(2.0F)), std::atanh(t(0.5F))), {1.31695790F, 0.549306144F});
  t.near(vec4f(std::exp(t(1.0F)), std::exp2(t(0.5F)), std::log(t(10.0F)), std::log2(t(10.0F))),
         {2.71828183F, 1.41421356F, 2.30258509F, 3.32192809F});
  t.near(vec4f(std::log10(t(2.0F)), sqrtf(t(2.0F)), std::cbrt(t(-27.0F)), std::pow(t(2.0F), t(0.5F))),
         {0.301029996F, 1.41421356F, -3, 1.41421356F});
  t.equal(vec4f(std::floor(t(-1.5F)), std::ceil(t(-1.5F)), std::trunc(t(-1.5F)), std::fabs(t(-1.5F))),
          {-2, -1, -1, 1.5F});
  t.equal(vec4f(std::fma(t(2.0F), t(3.0F), t(4.0F)), std::fdim(t(5.0F), t(3.0F)), std::lerp(t(2.0F), t(4.0F), t(0.5F)),
                std::nearbyint(t(0.5F))),
          {10, 2, 3, 0});
  t.near(vec4f(std::erf(t(0.5F)), std::erf(t(-2.0F)), std::erfc(t(1.0F)), std::erfc(t(3.0F)) * 1e5F),
         {0.520499878F, -0.995322265F, 0.157299207F, 2.20904970F});
  t.near(vec4f(std::tgamma(t(6.0F)), std::tgamma(t(0.5F)), std::tgamma(t(-1.5F)), std::lgamma(t(20.0F))),
         {120, 1.77245385F, 2.36327180F, 39.3398842F});
}

CASE(fast_functions) {
  const f32 bound = 5e-4F;  // WGSL's for the sine and the cosine.
  t.near(vec3f(fast::sin(t(0.5F)), fast::cos(t(0.5F)), fast::tan(t(0.5F))), {0.479425539F, 0.877582562F, 0.546302490F},
         bound);
  t.near(vec4f(fast::asin(t(0.5F)), fast::acos(t(0.5F)), fast::atan(t(0.5F)), fast::atan2(t(-1.0F), t(-1.0F))),
         {0.523598776F, 1.04719755F, 0.463647609F, -2.35619449F}, bound);
  t.near(vec4f(fast::exp(t(1.0F)), fast::exp2(t(0.5F)), fast::log(t(10.0F)), fast::log2(t(10.0F))),
         {2.71828183F, 1.41421356F, 2.30258509F, 3.32192809F});
  t.near(fast::pow(t(vec2f(2, 9)), t(vec2f(3, 0.5F))), {8, 3});
  t.near(fast::sqrt(t(vec2f(2, 9))), {1.41421356F, 3});
  t.equal(fast::fma(t(2.0F), t(3.0F), 4), 10.0F);
}

CASE(vector_forms_of_cmath) {
  t.near(sin(t(vec3f(1e-5F, 1000, 1e30F))) * vec3f(1e5F, 1, 1), {1, 0.826879541F, -0.791163445F}, 1e-6F);
  t.near(log(t(vec2f(1.00000012F, 1e-40F))) * vec2f(1e7F, 1), {1.19209282F, -92.1034091F}, 1e-6F);
  t.near(hypot(t(vec2f(3e30F, 5)), t(vec2f(4e30F, 12))), {5e30F, 13});
  t.equal(floor(t(vec2f(-1e-40F, 2.5F))), {-1, 2});
  t.equal(modf(t(vec2f(-infinity, 1.5F))).fract, {-0.0F, 0.5F});
  t.near(vec2f(exp(vec2h(t(vec2f(0, 1))))), {1, 2.71875F});
}

CASE(float_parts) {
  i32 exponent = 0;
  t.equal(std::frexp(t(12.0F), &exponent), 0.75F);
  t.equal(exponent, 4);
  f32 whole = 0;
  t.equal(std::modf(t(-2.25F), &whole), -0.25F);
  t.equal(whole, -2.0F);
  t.equal(frexp(t(vec2f(1, 10))).exp, {1, 4});
  t.equal(modf(t(vec2f(1.5F, -3.25F))).fract, {0.5F, -0.25F});
  t.equal(ldexp(t(vec2f(1.5F, 1)), t(vec2i(3, -2))), {12, 0.25F});
  t.equal(std::ilogb(t(1000.0F)), 9);
}

CASE(numeric_built_ins) {
  t.equal(abs(t(vec2i(-3, 4))), {3, 4});
  t.equal(sign(t(vec3f(-2, 0, 5))), {-1, 0, 1});
  t.equal(sign(t(-7)), -1);
  t.equal(fract(t(-1.25F)), 0.75F);
  t.equal(saturate(t(vec2f(-1, 3))), {0, 1});
  t.equal(step(1.0F, t(vec2f(0.5F, 1))), {0, 1});
  t.equal(mix(t(vec2f(0, 10)), vec2f(4, 20), t(0.25F)), {1, 12.5F});
  t.near(smoothstep(0, 2, t(0.5F)), 0.15625F);
  t.near(inverse_sqrt(t(4.0F)), 0.5F);
  t.near(degrees(t(3.14159265F)), 180);
  t.near(radians(t(90.0F)), 1.57079633F);
  t.equal(quantize_to_f16(t(1.0001F)), 1.0F);
  t.equal(fma(t(vec2f(2, 3)), vec2f(4), vec2f(1)), {9, 13});
  t.equal(select(vec2i(1, 2), vec2i(3, 4), less_than(t(vec2i(0, 9)), vec2i(5))), {3, 2});
  t.equal(vec2b(all(greater_than(t(vec2i(0, 9)), vec2i(5))), any(not_equal(t(vec2u(1, 2)), vec2u(1)))), {false, true});
}

CASE(vectors) {
  vec3f v = t(vec3f(1, 2, 3));
  t.equal(v.zyx(), {3, 2, 1});
  t.equal(vec4f(v.xx(), 0.5, t(7)), {1, 1, 0.5F, 7});
  t.equal(vec3u(t(2U)), {2, 2, 2});
  v[t(2)] += 1;
  v *= 2;
  t.equal(1 - v / 2, {0.0F, -1, -3});
  t.equal(v == vec3f(2, 4, 8), true);
  t.equal(v != vec3f(2, 4, 9), true);
  t.equal((t(vec2u(1, 2)) << 4 | 1) ^ vec2u(0, 32), {17, 1});
  t.equal(dot(t(vec3i(1, 2, 3)), vec3i(4, -5, 6)), 12);
  t.equal(cross(t(vec3f(1, 2, 3)), vec3f(4, 5, 6)), {-3, 6, -3});
  t.near(distance(t(vec2f(1, 1)), vec2f(4, 5)), 5);
  t.near(normalize(t(vec2f(3, 4))), {0.6F, 0.8F});
  t.equal(reflect(t(vec2f(1, -1)), vec2f(0, 1)), {1, 1});
  t.near(refract(t(vec2f(0.6F, -0.8F)), vec2f(0, 1), 0.5F), {0.3F, -0.953939201F});
  t.equal(face_forward(t(vec2f(1, 2)), vec2f(1, 0), vec2f(1, 0)), {-1, -2});
}

CASE(matrices) {
  mat2x2f m(t(1.0F), 2, 3, 4);
  t.equal(m * t(vec2f(1, 1)), {4, 6});
  t.equal(t(vec2f(1, 1)) * m, {3, 7});
  t.equal((m * m)[1], {15, 22});
  t.equal((-m + 3 * m - mat2x2f::identity())[t(0)], {1, 4});
  t.equal(determinant(m), -2.0F);
  m[t(1)][t(0)] = 9;
  t.equal(transpose(m) == mat2x2f(1, 9, 2, 4), true);
  const mat2x3f tall(t(vec3f(1, 2, 3)), vec3f(4, 5, 6));
  t.equal((transpose(tall) * tall)[1], {32, 77});
  t.near(determinant(mat4x4f(t(2.0F), 0, 0, 1, 0, 3, 0, 0, 0, 0, 4, 0, 1, 0, 0, 5)), 108);
}

CASE(bits) {
  t.equal(count_one_bits(t(vec2u(0xff, 0))), {8, 0});
  t.equal(count_leading_zeros(t(vec2u(1, 0))), {31, 32});
  t.equal(count_trailing_zeros(t(vec2i(8, 0))), {3, 32});
  t.equal(first_leading_bit(t(vec3i(5, -3, -1))), {2, 1, -1});
  t.equal(first_trailing_bit(t(vec2u(12, 0))), {2, 0xffffffffU});
  t.equal(reverse_bits(t(0x12345678U)), 0x1e6a2c48U);
  t.equal(extract_bits(t(0xf0), t(4U), t(4U)), -1);
  t.equal(extract_bits(t(0xabcd0000U), 24, 20), 0xabU);
  t.equal(insert_bits(t(0xffffU), 0x12U, t(4U), t(8U)), 0xf12fU);
  t.equal(vec4i(std::popcount(t(7U)), std::countl_zero(t(1U)), std::countr_one(t(7U)), i32(std::bit_width(t(8U)))),
          {3, 31, 3, 4});
  t.equal(vec3u(std::rotl(t(0x80000001U), 1), std::bit_ceil(t(5U)), std::bit_floor(t(5U))), {3, 8, 4});
}

CASE(packing) {
  t.equal(pack4x8unorm(t(vec4f(0, 1, 0.2F, 7))), 0xff33ff00U);
  t.equal(pack4x8snorm(t(vec4f(-1, 1, 0, -7))), 0x81007f81U);
  t.equal(pack2x16unorm(t(vec2f(1, 0.2F))), 0x3333ffffU);
  t.equal(pack2x16snorm(t(vec2f(-1, 1))), 0x7fff8001U);
  t.equal(pack2x16float(t(vec2f(1, -2.5F))), 0xc1003c00U);
  t.equal(pack4x_i8(t(vec4i(-1, 2, 258, 4))), 0x040202ffU);
  t.equal(pack4x_u8(t(vec4u(1, 2, 3, 260))), 0x04030201U);
  t.equal(pack4x_i8_clamp(t(vec4i(-200, 200, 0, 1))), 0x01007f80U);
  t.equal(pack4x_u8_clamp(t(vec4u(300, 2, 3, 4))), 0x040302ffU);
  t.near(unpack4x8unorm(t(0xff33ff00U)), {0, 1, 0.2F, 1});
  t.near(unpack4x8snorm(t(0x80007f81U)), {-1, 1, 0, -1});
  t.near(unpack2x16unorm(t(0x3333ffffU)), {1, 0.2F});
  t.near(unpack2x16snorm(t(0x7fff8001U)), {-1, 1});
  t.equal(unpack2x16float(t(0xc1003c00U)), {1, -2.5F});
  t.equal(unpack4x_i8(t(0x040280ffU)), {-1, -128, 2, 4});
  t.equal(unpack4x_u8(t(0x040280ffU)), {255, 128, 2, 4});
  t.equal(dot4_i8_packed(t(0x010203ffU), t(0x01010102U)), 4);
  t.equal(dot4_u8_packed(t(0x010203ffU), t(0x01010102U)), 516U);
}

CASE(halves) {
  const f16 a(t(1.5F));
  f16 b = a * a + f16(t(1));
  b /= f16(2);
  t.equal(f32(b), 1.625F);
  t.equal(std::bit_cast<u32>(vec2h(t(vec2f(2049, 2051)))), 0x68026800U);  // Ties go to even.
  t.equal(a < b, true);
  const vec2h v(t(vec2f(3, 4)));
  t.equal(f32(dot(v, v)), 25.0F);
  t.equal(vec2f(max(-v * a, f16(-5))), {-4.5F, -5});
  t.equal(std::bit_cast<u32>(v), 0x44004200U);
}

}  // namespace cases
