// Converts between a texel's stored bits and its channels, by the rules of WebGPU's "Texel Formats". The devices that
// have no texture units run this, and so does the rasteriser.
//
// Channels travel as the bits of four `f32`, `u32` or `i32`. A stored texel starts at the lowest bit of four words.
#pragma once

#include <array>
#include <bit>
#include <weft/kernel/fast_math.hpp>
#include <weft/kernel/packing.hpp>
#include <weft/kernel/texel.hpp>

namespace weft::detail {

inline f32 decode_srgb(f32 value) {
  return value <= 0.04045F ? value / 12.92F : fast::pow((value + 0.055F) / 1.055F, 2.4F);
}

/// It holds `decode_srgb` of each byte. The power 2.4 is a square times a fifth root, which Newton's method finds.
inline constexpr std::array<f32, 256> srgb_bytes = [] {
  std::array<f32, 256> table{};
  f64 root = 0.4;
  for (u32 byte = 0; byte < table.size(); ++byte) {
    const f64 value = byte / 255.0;
    const f64 square = (value + 0.055) * (value + 0.055) / (1.055 * 1.055);
    for (int step = 0; step < 4; ++step) root = (4 * root + square / (root * root * root * root)) / 5;
    table[byte] = static_cast<f32>(value <= 0.04045 ? value / 12.92 : square * root);
  }
  return table;
}();

inline f32 encode_srgb(f32 value) {
  return value <= 0.0031308F ? 12.92F * value : 1.055F * fast::pow(value, 1 / 2.4F) - 0.055F;
}

struct ChannelField {
  u32 start;  ///< Both are in bits.
  u32 width;
};

constexpr ChannelField field_of(TextureFormat format, u32 channel) {
  if (encoding_of(format) == Encoding::unorm_10_10_10_2) return {10 * channel, channel == 3 ? 2U : 10U};
  if (encoding_of(format) == Encoding::unorm_24) return {0, 24};
  const u32 width = 8 * channel_bytes(format);
  return {width * (has_blue_first(format) && channel != 3 ? 2 - channel : channel), width};
}

/// `field` has fewer than 32 bits.
inline u32 decode_channel(Encoding encoding, u32 channel, u32 field, u32 width) {
  const i32 with_sign = extract_bits(static_cast<i32>(field), 0, width);
  if (encoding == Encoding::uint) return field;
  if (encoding == Encoding::sint) return static_cast<u32>(with_sign);
  if (encoding == Encoding::floating) return std::bit_cast<u32>(unpack2x16float(field).x);
  if (encoding == Encoding::snorm) return std::bit_cast<u32>(max(static_cast<f32>(with_sign) / 127, -1.0F));
  const f32 share = static_cast<f32>(field) / static_cast<f32>((1U << width) - 1);
  return std::bit_cast<u32>(encoding == Encoding::srgb && channel != 3 ? decode_srgb(share) : share);
}

/// What the field cannot hold is clamped, and a NaN in a normalised format becomes 0.
inline u32 encode_channel(Encoding encoding, u32 channel, u32 bits, u32 width) {
  const u32 largest = (1U << width) - 1;
  const auto half = static_cast<i32>(largest / 2);
  if (encoding == Encoding::uint) return min(bits, largest);
  if (encoding == Encoding::sint) return static_cast<u32>(clamp(static_cast<i32>(bits), -half - 1, half));
  const auto value = std::bit_cast<f32>(bits);
  if (encoding == Encoding::floating) return pack2x16float(vec2f(value, 0));
  const f32 within = (bits & 0x7fffffff) > 0x7f800000 ? 0.0F : clamp(value, -1.0F, 1.0F);
  if (encoding == Encoding::snorm) return static_cast<u32>(static_cast<i32>(round_even(127 * within)));
  const f32 share = encoding == Encoding::srgb && channel != 3 ? encode_srgb(within) : within;
  return static_cast<u32>(round_even(max(share, 0.0F) * static_cast<f32>(largest)));
}

/// Channels that the format lacks are 0, and a missing alpha is 1.
inline vec4u decode_texel(TextureFormat format, vec4u words) {
  // The host learns a format only as it runs, so the commonest take a short way.
  if (format == TextureFormat::rgba8_unorm) return std::bit_cast<vec4u>(unpack4x8unorm(words.x));
  if (format == TextureFormat::rgba16_float)
    return std::bit_cast<vec4u>(vec4f(unpack2x16float(words.x), unpack2x16float(words.y)));
  if (format == TextureFormat::r32_float || format == TextureFormat::depth32)
    return {words.x, 0, 0, std::bit_cast<u32>(1.0F)};
  if (format == TextureFormat::rgba8_srgb) {
    const vec4u bytes = unpack4x_u8(words.x);
    return std::bit_cast<vec4u>(
        vec4f(srgb_bytes[bytes.x], srgb_bytes[bytes.y], srgb_bytes[bytes.z], static_cast<f32>(bytes.w) / 255));
  }
  vec4u channels(0, 0, 0, holds_integers(format) ? 1U : std::bit_cast<u32>(1.0F));
  for (u32 channel = 0; channel < channels_of(format); ++channel) {
    const ChannelField field = field_of(format, channel);
    const u32 bits = extract_bits(words[field.start / 32], field.start % 32, field.width);
    channels[channel] = field.width == 32 ? bits : decode_channel(encoding_of(format), channel, bits, field.width);
  }
  return channels;
}

inline vec4u encode_texel(TextureFormat format, vec4u channels) {
  vec4u words;
  for (u32 channel = 0; channel < channels_of(format); ++channel) {
    const ChannelField field = field_of(format, channel);
    const u32 bits = field.width == 32 ? channels[channel]
                                       : encode_channel(encoding_of(format), channel, channels[channel], field.width);
    words[field.start / 32] = insert_bits(words[field.start / 32], bits, field.start % 32, field.width);
  }
  return words;
}

}  // namespace weft::detail
