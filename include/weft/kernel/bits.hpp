// WGSL's bit functions, for `u32`, `i32` and each component of their vectors.
#pragma once

#include <algorithm>
#include <bit>
#include <weft/kernel/vector.hpp>

namespace weft {

using std::bit_cast;

namespace detail {

/// Applies `f`, a function of `u32`, to the bits of each component.
template <class F, Integers V, class... Rest>
constexpr V each_word(F f, V v, Rest... rest) {
  return each([f](auto... x) { return static_cast<Element<V>>(f(static_cast<u32>(x)...)); }, v, rest...);
}

/// The mask of `count` bits from `offset`, cut off at bit 31.
constexpr u32 bit_field(u32 offset, u32 count) {
  if (offset >= 32 || count == 0) return 0;
  return (~0U >> (32 - std::min(count, 32U))) << offset;
}

}  // namespace detail

template <Integers V>
WEFT_BUILTIN("count_one_bits")
constexpr V count_one_bits(V v) {
  return detail::each_word([](u32 x) { return std::popcount(x); }, v);
}

template <Integers V>
WEFT_BUILTIN("count_leading_zeros")
constexpr V count_leading_zeros(V v) {
  return detail::each_word([](u32 x) { return std::countl_zero(x); }, v);
}

template <Integers V>
WEFT_BUILTIN("count_trailing_zeros")
constexpr V count_trailing_zeros(V v) {
  return detail::each_word([](u32 x) { return std::countr_zero(x); }, v);
}

/// The position of the highest set bit; for a negative number, of the highest clear bit. All ones if there is none.
template <Integers V>
WEFT_BUILTIN("first_leading_bit")
constexpr V first_leading_bit(V v) {
  constexpr bool is_signed = std::is_signed_v<detail::Element<V>>;
  return detail::each_word([](u32 x) { return 31 - std::countl_zero(is_signed && x >> 31 != 0 ? ~x : x); }, v);
}

/// The position of the lowest set bit. All ones if there is none.
template <Integers V>
WEFT_BUILTIN("first_trailing_bit")
constexpr V first_trailing_bit(V v) {
  return detail::each_word([](u32 x) { return x == 0 ? -1 : std::countr_zero(x); }, v);
}

template <Integers V>
WEFT_BUILTIN("reverse_bits")
constexpr V reverse_bits(V v) {
  const auto reverse = [](u32 x) {
    x = ((x & 0x55555555U) << 1) | ((x >> 1) & 0x55555555U);
    x = ((x & 0x33333333U) << 2) | ((x >> 2) & 0x33333333U);
    x = ((x & 0x0f0f0f0fU) << 4) | ((x >> 4) & 0x0f0f0f0fU);
    x = ((x & 0x00ff00ffU) << 8) | ((x >> 8) & 0x00ff00ffU);
    return std::rotl(x, 16);
  };
  return detail::each_word(reverse, v);
}

/// `count` bits from `offset`, moved down, with the sign extended for `i32`. The field is cut off at bit 31.
template <Integers V>
WEFT_BUILTIN("extract_bits")
constexpr V extract_bits(V v, u32 offset, u32 count) {
  const u32 field = detail::bit_field(offset, count);
  if (field == 0) return V{};
  const auto above = static_cast<u32>(std::countl_zero(field));
  return (v << above) >> (above + offset);
}

/// `v` with `count` bits from `offset` replaced by the low bits of `bits`. The field is cut off at bit 31.
template <Integers V>
WEFT_BUILTIN("insert_bits")
constexpr V insert_bits(V v, std::type_identity_t<V> bits, u32 offset, u32 count) {
  const u32 field = detail::bit_field(offset, count);
  if (field == 0) return v;
  return detail::each_word([=](u32 x, u32 y) { return (x & ~field) | ((y << offset) & field); }, v, bits);
}

/// The upper half of the whole product `a * b`, for integers of 32 and 64 bits.
template <AnyInteger T>
  requires(sizeof(T) >= 4)
constexpr T multiply_high(T a, std::type_identity_t<T> b) {
  if constexpr (sizeof(T) == 4) {
    return static_cast<T>(std::conditional_t<std::is_signed_v<T>, i64, u64>{a} * b >> 32);
  } else {
    const auto x = static_cast<u64>(a);
    const auto y = static_cast<u64>(b);
    const auto product = [](u64 p, u64 q) { return u64{static_cast<u32>(p)} * static_cast<u32>(q); };
    const u64 middle = product(x >> 32, y) + (product(x, y) >> 32);
    u64 high = product(x >> 32, y >> 32) + (middle >> 32) + ((product(x, y >> 32) + static_cast<u32>(middle)) >> 32);
    if constexpr (std::is_signed_v<T>) high -= (a < 0 ? y : 0) + (b < 0 ? x : 0);
    return static_cast<T>(high);
  }
}

}  // namespace weft
