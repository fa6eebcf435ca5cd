// Conversions between IEEE 754 binary32 and binary16, which not every C++20 compiler has as a type.
#pragma once

#include <bit>
#include <cstdint>

namespace weft::detail {

/// Rounds to the nearest half, ties to even.
constexpr std::uint16_t half_bits_from_float(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t sign = (bits >> 16) & 0x8000U;
  const std::uint32_t magnitude = bits & 0x7fffffffU;
  const std::uint32_t exponent = magnitude >> 23;
  if (magnitude > 0x7f800000U) return static_cast<std::uint16_t>(sign | 0x7e00U);
  if (exponent > 142) return static_cast<std::uint16_t>(sign | 0x7c00U);
  if (exponent < 102) return static_cast<std::uint16_t>(sign);

  const bool subnormal = exponent < 113;
  const std::uint32_t wide = subnormal ? (magnitude & 0x7fffffU) | 0x800000U : magnitude - (112U << 23);
  const std::uint32_t dropped = subnormal ? 126 - exponent : 13;
  const std::uint32_t rounding = (1U << (dropped - 1)) - 1 + ((wide >> dropped) & 1U);
  return static_cast<std::uint16_t>(sign | ((wide + rounding) >> dropped));
}

constexpr float float_from_half_bits(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16;
  const std::uint32_t magnitude = half & 0x7fffU;
  if (magnitude >= 0x7c00U) return std::bit_cast<float>(sign | 0x7f800000U | (magnitude << 13));
  if (magnitude >= 0x0400U) return std::bit_cast<float>(sign | ((magnitude << 13) + (112U << 23)));
  return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
}

}  // namespace weft::detail
