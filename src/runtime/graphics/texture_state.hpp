// What a `Texture` points to, and the facts of WebGPU's formats that every device keeps to.
#pragma once

#include <weft/detail/texture/texels.hpp>
#include <weft/texture.hpp>

#include "runtime/views.hpp"

namespace weft::detail {

struct TextureDescription {
  TextureFormat format;
  TextureDimension dimension;
  vec3u size;  ///< The third axis has the depth, or the layers.
  u32 levels = 1;
  u32 samples = 1;

  vec3u size_at(u32 level) const { return level_size(dimension, size, level); }

  /// Without texture units, the levels lie one after another, and so do the layers of a level. The samples of a texel
  /// are side by side. These count texels, and each level starts at a whole word.
  u64 layer_texels(u32 level) const;
  u64 first_texel(u32 level) const;
  u64 bytes() const { return first_texel(levels) * texel_bytes(format); }
};

struct TextureState : TextureDescription {
  /// Its memory is the back end's texture if that has texture units, and the view is then empty.
  RawView words;

  Allocation& memory() const { return *words.buffer->memory; }
  DeviceState& device() const { return *words.buffer->device; }
};

/// Wraps a texture that a back end has made or adopted.
RawTexture whole_texture(const TextureDescription& description, RawView words);

/// Returns the bytes of the first level of a texture that is a buffer.
RawView bytes_of_level(const RawTexture& texture);

/// Describes it for an error, as in `level 2 of texture "albedo"`.
std::string describe(const RawTexture& texture);

void check_device(const DeviceState& device, const RawTexture& texture, std::string_view what);

/// Throws if the texture is multisampled.
void check_single_sample(const RawTexture& texture, std::string_view what);

/// Throws, and names the devices that can, if this one cannot draw. `what` completes "cannot ...".
void check_can_draw(const DeviceState& device, std::string_view what);

bool overlap(const RawTexture& a, const RawTexture& b);

constexpr bool can_draw_into(TextureFormat format) { return format != TextureFormat::rgba8_snorm; }

constexpr bool can_blend(TextureFormat format) {
  return can_draw_into(format) && !holds_integers(format) && !holds_depth(format) && channel_bytes(format) < 4;
}

}  // namespace weft::detail
