// Textures from PNG files, and to them.
#pragma once

#include <filesystem>
#include <weft/texture.hpp>

namespace weft {
namespace detail {

RawTexture read_png_texture(const Device& device, const std::filesystem::path& file, TextureFormat format,
                            TextureOptions options);
void write_png_texture(const std::filesystem::path& file, const RawTexture& texture, TextureFormat format);

}  // namespace detail

/// Makes a 2D texture of a PNG file of any depth, and fills all the levels that `options` ask for. Throws an
/// `InputError` for a bad file.
///
/// `vec4h` and `vec4f` get linear light, as a kernel gets from an sRGB format. All other formats get the file's own
/// numbers, from 0 to 1, which suits heights and normals. Those with fewer channels take the first.
template <class Texel = Rgba8Srgb>
Texture<Texel> read_png(const Device& device, const std::filesystem::path& file, const TextureOptions& options = {}) {
  static_assert(!detail::holds_integers(format_of<Texel>) && !detail::holds_depth(format_of<Texel>),
                "a PNG file is read into a format that kernels see as floats, such as Rgba8Srgb, Rgba8, R8 or f32");
  return detail::Internals::make<Texture<Texel>>(detail::read_png_texture(device, file, format_of<Texel>, options));
}

/// Writes the first level of a 2D texture with 8 bits for each channel, by the same rules. One channel gives a grey
/// picture. It waits for the work that has been submitted, and a failure leaves an earlier file as it was.
template <class Texel>
void write_png(const std::filesystem::path& file, const Texture<Texel>& texture) {
  static_assert(!detail::holds_integers(format_of<Texel>), "integers have no brightness: store them as Rgba8 or R8");
  detail::check_copy_from<Texel>();
  detail::write_png_texture(file, detail::raw(texture), format_of<Texel>);
}

}  // namespace weft
