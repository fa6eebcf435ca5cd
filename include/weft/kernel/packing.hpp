// WGSL's functions that pack small vectors into one word. Component x goes in the lowest bits.
#pragma once

#include <weft/kernel/bits.hpp>
#include <weft/kernel/geometry.hpp>

namespace weft {
namespace detail {

template <Integer T, int N>
constexpr u32 pack_fields(vec<T, N> v) {
  constexpr u32 width = 32 / N;
  u32 word = 0;
  for (u32 i = 0; i < N; ++i) word = insert_bits(word, static_cast<u32>(v[i]), i * width, width);
  return word;
}

template <Integer T, int N>
constexpr vec<T, N> unpack_fields(u32 word) {
  constexpr u32 width = 32 / N;
  vec<T, N> v;
  for (u32 i = 0; i < N; ++i) v[i] = extract_bits(static_cast<T>(word), i * width, width);
  return v;
}

template <int N>
u32 pack_normalized(vec<f32, N> v, f32 lowest, f32 scale) {
  return pack_fields(vec<i32, N>(floor(0.5F + scale * clamp(v, lowest, 1.0F))));
}

}  // namespace detail

// clang-format off
WEFT_BUILTIN("pack4x8snorm") inline u32 pack4x8snorm(vec4f v) { return detail::pack_normalized(v, -1, 127); }
WEFT_BUILTIN("pack4x8unorm") inline u32 pack4x8unorm(vec4f v) { return detail::pack_normalized(v, 0, 255); }
WEFT_BUILTIN("pack2x16snorm") inline u32 pack2x16snorm(vec2f v) { return detail::pack_normalized(v, -1, 32767); }
WEFT_BUILTIN("pack2x16unorm") inline u32 pack2x16unorm(vec2f v) { return detail::pack_normalized(v, 0, 65535); }
WEFT_BUILTIN("pack2x16float") constexpr u32 pack2x16float(vec2f v) {
  return detail::pack_fields(vec2u(detail::half_bits_from_float(v.x), detail::half_bits_from_float(v.y)));
}
WEFT_BUILTIN("pack4x_i8") constexpr u32 pack4x_i8(vec4i v) { return detail::pack_fields(v); }
WEFT_BUILTIN("pack4x_u8") constexpr u32 pack4x_u8(vec4u v) { return detail::pack_fields(v); }
constexpr u32 pack4x_i8_clamp(vec4i v) { return pack4x_i8(clamp(v, -128, 127)); }
constexpr u32 pack4x_u8_clamp(vec4u v) { return pack4x_u8(min(v, 255U)); }

WEFT_BUILTIN("unpack4x8snorm") constexpr vec4f unpack4x8snorm(u32 word) {
  return max(vec4f(detail::unpack_fields<i32, 4>(word)) / 127.0F, -1.0F);
}
WEFT_BUILTIN("unpack4x8unorm") constexpr vec4f unpack4x8unorm(u32 word) {
  return vec4f(detail::unpack_fields<u32, 4>(word)) / 255.0F;
}
WEFT_BUILTIN("unpack2x16snorm") constexpr vec2f unpack2x16snorm(u32 word) {
  return max(vec2f(detail::unpack_fields<i32, 2>(word)) / 32767.0F, -1.0F);
}
WEFT_BUILTIN("unpack2x16unorm") constexpr vec2f unpack2x16unorm(u32 word) {
  return vec2f(detail::unpack_fields<u32, 2>(word)) / 65535.0F;
}
WEFT_BUILTIN("unpack2x16float") constexpr vec2f unpack2x16float(u32 word) {
  return {detail::float_from_half_bits(static_cast<std::uint16_t>(word)),
          detail::float_from_half_bits(static_cast<std::uint16_t>(word >> 16))};
}
WEFT_BUILTIN("unpack4x_i8") constexpr vec4i unpack4x_i8(u32 word) { return detail::unpack_fields<i32, 4>(word); }
WEFT_BUILTIN("unpack4x_u8") constexpr vec4u unpack4x_u8(u32 word) { return detail::unpack_fields<u32, 4>(word); }

/// The dot product of two words, each taken as four bytes.
constexpr i32 dot4_i8_packed(u32 a, u32 b) { return dot(unpack4x_i8(a), unpack4x_i8(b)); }
constexpr u32 dot4_u8_packed(u32 a, u32 b) { return dot(unpack4x_u8(a), unpack4x_u8(b)); }
// clang-format on

}  // namespace weft
