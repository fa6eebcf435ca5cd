// What the bindings of textures are made of.
//
// WebGPU has texture units. On the other devices a texture is a buffer, and the code here and in footprint.hpp does
// their work. Both ways are in each kernel, and the one that a device does not take folds away with its bindings.
#pragma once

#include <weft/detail/texture/codec.hpp>
#include <weft/detail/texture/footprint.hpp>
#include <weft/kernel/bindings.hpp>

namespace weft::detail {

/// A texture's traits are its format and these flags.
inline constexpr u32 unit_loads_flag = 1 << 16;
inline constexpr u32 unit_filters_flag = 1 << 17;

inline constexpr u32 most_texture_levels = 16;

/// Where a view's texels lie in the buffer of a texture.
struct TextureShape {
  vec4u size;  ///< It holds the first level's width and height, its depth or the layers, and the number of levels.
  std::array<u32, most_texture_levels> first_texels;  ///< There is one for each level.
};

constexpr vec3u level_size(TextureDimension dimension, vec3u size, u32 level) {
  const vec3u halved = max(size >> level, 1U);
  return {halved.xy(), dimension == TextureDimension::three ? halved.z : size.z};
}

template <TextureFormat Format>
using Channels = vec<std::conditional_t<!holds_integers(Format), f32,
                                        std::conditional_t<encoding_of(Format) == Encoding::uint, u32, i32>>,
                     4>;

/// The operations of WGSL. The host has no such unit, so it never reaches their bodies.
template <TextureDimension Dimension, TextureFormat Format, bool IsWritten>
class TextureUnit {
 public:
  explicit TextureUnit(u32 traits) : traits_(traits) {}

  // clang-format off
  WEFT_BUILTIN("unit_traits") u32 traits() const { return traits_; }
  WEFT_BUILTIN("texture_size") vec3u size() const { return {}; }
  WEFT_BUILTIN("texture_levels") u32 levels() const { return 0; }
  WEFT_BUILTIN("texture_load") Channels<Format> load(vec3u /*at*/, u32 /*level*/) const { return {}; }
  WEFT_BUILTIN("texture_store") void store(vec3u /*at*/, Channels<Format> /*channels*/) const {}
  WEFT_BUILTIN("texture_sample") vec4f sample(Sampler /*sampler*/, vec3f /*at*/) const { return {}; }
  WEFT_BUILTIN("texture_sample_level")
  vec4f sample_level(Sampler /*sampler*/, vec3f /*at*/, f32 /*level*/) const { return {}; }
  WEFT_BUILTIN("texture_sample_grad")
  vec4f sample_grad(Sampler /*sampler*/, vec3f /*at*/, vec3f /*step_x*/, vec3f /*step_y*/) const { return {}; }
  WEFT_BUILTIN("texture_compare")
  f32 compare(ComparisonSampler /*sampler*/, vec3f /*at*/, f32 /*depth*/) const { return 0; }

  /// Only `checked` does anything. `at` has the level last, and `size` the number of levels.
  WEFT_BUILTIN("texel_out_of_range") void report(vec4u /*at*/, vec4u /*size*/) const {}
  // clang-format on

 private:
  u32 traits_;
};

/// weftc makes three bindings of this, in the order of its members.
template <TextureDimension Dimension, TextureFormat Format, bool IsWritten>
struct Texels {
  TextureUnit<Dimension, Format, IsWritten> unit;
  std::conditional_t<IsWritten, MutStorage<u32>, Storage<u32>> words;
  Uniform<TextureShape> shape;

  TextureFormat format() const { return static_cast<TextureFormat>(unit.traits() & format_bits); }
  bool unit_loads() const { return (unit.traits() & unit_loads_flag) != 0; }
  bool unit_filters() const { return (unit.traits() & unit_filters_flag) != 0; }

  u32 levels() const {
    if constexpr (IsWritten) {
      return 1;
    } else {
      if (unit_loads()) return unit.levels();
      return shape->size.w;
    }
  }

  /// The unit is asked only for the first level, as Mesa 22's lavapipe gives all lanes the size that one asks for.
  vec3u size(u32 level) const {
    return level_size(Dimension, unit_loads() ? unit.size() : shape->size.xyz(), min(level, 31U));
  }

  bool holds(vec3u at, u32 level) const {
    if (unit_loads()) return true;
    const bool is_inside = level < levels() && all(less_than(at, size(level)));
    if (!is_inside) unit.report(vec4u(at, level), vec4u(size(level), levels()));
    return is_inside;
  }

  u32 position(vec3u at, u32 level) const {
    const vec3u extent = size(level);
    return shape->first_texels[level] + at.x + extent.x * (at.y + extent.y * at.z);
  }

  Channels<Format> load(vec3u at, u32 level) const {
    if (unit_loads()) return unit.load(at, level);
    const u32 bytes = texel_bytes(format());
    const u32 texel = position(at, level);
    vec4u stored;
    const u32 first = bytes < 4 ? texel >> (3 - bytes) : texel * (bytes / 4);
    stored.x = words[first] >> (texel * bytes % 4 * 8);
    if (bytes > 4) stored.y = words[first + 1];
    if (bytes > 8) stored = {stored.xy(), words[first + 2], words[first + 3]};
    return std::bit_cast<Channels<Format>>(decode_texel(format(), stored));
  }

  void store(vec3u at, Channels<Format> channels) const {
    if (unit_loads()) {
      // WebGPU stores to an sRGB texture only through a view that takes it for plain bytes.
      if constexpr (!holds_integers(Format)) {
        if (encoding_of(format()) == Encoding::srgb)
          channels = {encode_srgb(channels.x), encode_srgb(channels.y), encode_srgb(channels.z), channels.w};
      }
      return unit.store(at, channels);
    }
    const u32 count = texel_bytes(format()) / 4;
    const u32 first = position(at, 0) * count;
    const vec4u stored = encode_texel(format(), std::bit_cast<vec4u>(channels));
    for (u32 word = 0; word < count; ++word) words[first + word] = stored[word];
  }

  /// Returns the weighted mean of `value_of(channels)` over the texels of a sample.
  template <class ValueOf>
  vec4f filtered(SamplerModes modes, vec3f at, f32 level, ValueOf value_of) const {
    if constexpr (Dimension == TextureDimension::cube) at = cube_coordinates(at);
    const f32 within = level > 0 ? min(level, static_cast<f32>(levels() - 1)) : 0.0F;
    const f32 finer = modes.blends_levels() ? floor(within) : ceil(within + 0.5F) - 1;
    const f32 coarser_share = modes.blends_levels() ? within - finer : 0.0F;
    vec4f sum;
    for (u32 step = 0; step < (coarser_share > 0 ? 2U : 1U); ++step) {
      const u32 own = static_cast<u32>(finer) + step;
      const Footprint footprint(Dimension, modes, size(own), at);
      for (u32 corner = 0; corner < footprint.corners(); ++corner) {
        const f32 weight = footprint.weight(corner) * (step == 0 ? 1 - coarser_share : coarser_share);
        if (weight > 0) sum += weight * value_of(load(footprint.texel(corner), own));
      }
    }
    return sum;
  }
};

}  // namespace weft::detail
