// The formats of textures, each as the C++ type of one stored texel. docs/textures.md has the table.
#pragma once

#include <weft/kernel/vector.hpp>

namespace weft {
namespace detail {

/// How a channel's bits stand for a number.
enum class Encoding : u32 { unorm, snorm, srgb, uint, sint, floating, unorm_10_10_10_2, unorm_24 };

inline constexpr u32 blue_first_flag = 1 << 12;
inline constexpr u32 depth_flag = 1 << 13;
inline constexpr u32 format_bits = (1 << 14) - 1;

constexpr u32 format_code(Encoding encoding, u32 channels, u32 channel_bytes, u32 flags = 0) {
  return static_cast<u32>(encoding) | channels << 4 | channel_bytes << 8 | flags;
}

}  // namespace detail

// X(C++ type, enumerator, WebGPU's name, the scalar that kernels see, encoding, channels, bytes of each, flags)
// clang-format off
#define WEFT_TEXTURE_FORMATS(X) \
  X(R8,              r8_unorm,         "r8unorm",              f32, unorm,            1, 1, 0) \
  X(Rg8,             rg8_unorm,        "rg8unorm",             f32, unorm,            2, 1, 0) \
  X(Rgba8,           rgba8_unorm,      "rgba8unorm",           f32, unorm,            4, 1, 0) \
  X(Rgba8Srgb,       rgba8_srgb,       "rgba8unorm-srgb",      f32, srgb,             4, 1, 0) \
  X(Rgba8Snorm,      rgba8_snorm,      "rgba8snorm",           f32, snorm,            4, 1, 0) \
  X(Bgra8,           bgra8_unorm,      "bgra8unorm",           f32, unorm,            4, 1, detail::blue_first_flag) \
  X(Bgra8Srgb,       bgra8_srgb,       "bgra8unorm-srgb",      f32, srgb,             4, 1, detail::blue_first_flag) \
  X(Rgb10A2,         rgb10a2_unorm,    "rgb10a2unorm",         f32, unorm_10_10_10_2, 4, 1, 0) \
  X(f16,             r16_float,        "r16float",             f32, floating,         1, 2, 0) \
  X(vec2h,           rg16_float,       "rg16float",            f32, floating,         2, 2, 0) \
  X(vec4h,           rgba16_float,     "rgba16float",          f32, floating,         4, 2, 0) \
  X(f32,             r32_float,        "r32float",             f32, floating,         1, 4, 0) \
  X(vec2f,           rg32_float,       "rg32float",            f32, floating,         2, 4, 0) \
  X(vec4f,           rgba32_float,     "rgba32float",          f32, floating,         4, 4, 0) \
  X(u8,              r8_uint,          "r8uint",               u32, uint,             1, 1, 0) \
  X(Rgba8Uint,       rgba8_uint,       "rgba8uint",            u32, uint,             4, 1, 0) \
  X(u16,             r16_uint,         "r16uint",              u32, uint,             1, 2, 0) \
  X(Rgba16Uint,      rgba16_uint,      "rgba16uint",           u32, uint,             4, 2, 0) \
  X(u32,             r32_uint,         "r32uint",              u32, uint,             1, 4, 0) \
  X(vec2u,           rg32_uint,        "rg32uint",             u32, uint,             2, 4, 0) \
  X(vec4u,           rgba32_uint,      "rgba32uint",           u32, uint,             4, 4, 0) \
  X(i8,              r8_sint,          "r8sint",               i32, sint,             1, 1, 0) \
  X(i16,             r16_sint,         "r16sint",              i32, sint,             1, 2, 0) \
  X(i32,             r32_sint,         "r32sint",              i32, sint,             1, 4, 0) \
  X(vec2i,           rg32_sint,        "rg32sint",             i32, sint,             2, 4, 0) \
  X(vec4i,           rgba32_sint,      "rgba32sint",           i32, sint,             4, 4, 0) \
  X(Depth16,         depth16,          "depth16unorm",         f32, unorm,            1, 2, detail::depth_flag) \
  X(Depth32,         depth32,          "depth32float",         f32, floating,         1, 4, detail::depth_flag) \
  X(Depth24Stencil8, depth24_stencil8, "depth24plus-stencil8", f32, unorm_24,         1, 4, detail::depth_flag)

enum class TextureFormat : u32 {
#define WEFT_FORMAT(Type, name, text, Scalar, encoding, channels, bytes, flags) \
  name = detail::format_code(detail::Encoding::encoding, channels, bytes, flags),
  WEFT_TEXTURE_FORMATS(WEFT_FORMAT)
#undef WEFT_FORMAT
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a list of members
#define WEFT_TEXEL(Type, ...) struct Type { __VA_ARGS__; friend bool operator==(Type, Type) = default; };
// NOLINTEND(bugprone-macro-parentheses)

/// Kernels see the bytes of these as numbers from 0 to 1, and those of `Rgba8Snorm` from -1 to 1. The colours of the
/// sRGB formats are turned into linear light when they are read, and back when they are written.
WEFT_TEXEL(R8, u8 r)
WEFT_TEXEL(Rg8, u8 r, g)
WEFT_TEXEL(Rgba8, u8 r, g, b, a)
WEFT_TEXEL(Rgba8Srgb, u8 r, g, b, a)
WEFT_TEXEL(Rgba8Snorm, i8 r, g, b, a)
WEFT_TEXEL(Bgra8, u8 b, g, r, a)
WEFT_TEXEL(Bgra8Srgb, u8 b, g, r, a)
WEFT_TEXEL(Rgb10A2, u32 bits)  ///< Red is in the lowest ten bits.

WEFT_TEXEL(Rgba8Uint, u8 r, g, b, a)
WEFT_TEXEL(Rgba16Uint, u16 r, g, b, a)

WEFT_TEXEL(Depth16, u16 depth)
WEFT_TEXEL(Depth32, f32 depth)
WEFT_TEXEL(Depth24Stencil8, u32 bits)  ///< Only kernels and draws can read it.
#undef WEFT_TEXEL
// clang-format on

enum class TextureDimension : u32 { two, three, array, cube };

namespace detail {

constexpr Encoding encoding_of(TextureFormat format) { return static_cast<Encoding>(static_cast<u32>(format) & 15); }
constexpr u32 channels_of(TextureFormat format) { return static_cast<u32>(format) >> 4 & 7; }
constexpr u32 channel_bytes(TextureFormat format) { return static_cast<u32>(format) >> 8 & 7; }
constexpr u32 texel_bytes(TextureFormat format) { return channels_of(format) * channel_bytes(format); }
constexpr bool has_blue_first(TextureFormat format) { return (static_cast<u32>(format) & blue_first_flag) != 0; }
constexpr bool holds_depth(TextureFormat format) { return (static_cast<u32>(format) & depth_flag) != 0; }
constexpr bool holds_stencil(TextureFormat format) { return format == TextureFormat::depth24_stencil8; }

constexpr bool holds_integers(TextureFormat format) {
  return encoding_of(format) == Encoding::uint || encoding_of(format) == Encoding::sint;
}

/// These are WebGPU's formats for storage textures, and `rgba8_srgb`, which Weft encodes itself.
constexpr bool kernels_can_store(TextureFormat format) {
  return (channels_of(format) == 4 || channel_bytes(format) == 4) && !has_blue_first(format) && !holds_depth(format) &&
         format != TextureFormat::rgb10a2_unorm;
}

template <class T, u32 Channels>
struct ChannelsOf {
  using Type = vec<T, Channels>;
};

template <class T>
struct ChannelsOf<T, 1> {
  using Type = T;
};

template <class T>
struct TexelTraits {
  static_assert(sizeof(T) == 0,
                "a texel is a format such as Rgba8, Rgba8Srgb, vec4h or Depth32, or 1, 2 or 4 of f32, u32 or i32");
};

#define WEFT_FORMAT(Stored, name, text, Channel, encoding, channels, bytes, flags) \
  template <>                                                                      \
  struct TexelTraits<Stored> {                                                     \
    static constexpr TextureFormat format = TextureFormat::name;                   \
    using Scalar = Channel;                                                        \
    using Value = ChannelsOf<Channel, channels>::Type;                             \
  };
WEFT_TEXTURE_FORMATS(WEFT_FORMAT)
#undef WEFT_FORMAT

}  // namespace detail

template <class Texel>
inline constexpr TextureFormat format_of = detail::TexelTraits<Texel>::format;

/// What a kernel reads and writes for a texel of that format: 1, 2 or 4 of `f32`, `u32` or `i32`.
template <class Texel>
using TexelValue = typename detail::TexelTraits<Texel>::Value;

}  // namespace weft
