#include <cstring>
#include <weft/detail/texture/codec.hpp>
#include <weft/formats/texture_file.hpp>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "files/pictures/image.hpp"

namespace weft::detail {
namespace {

bool holds_linear_light(TextureFormat format) {
  return encoding_of(format) == Encoding::floating && channels_of(format) == 4;
}

/// An sRGB format stores the file's own numbers.
TextureFormat as_plain_numbers(TextureFormat format) {
  if (format == TextureFormat::rgba8_srgb) return TextureFormat::rgba8_unorm;
  return format == TextureFormat::bgra8_srgb ? TextureFormat::bgra8_unorm : format;
}

}  // namespace

RawTexture read_png_texture(const Device& device, const std::filesystem::path& file, TextureFormat format,
                            TextureOptions options) {
  const formats::DeepImage image = formats::read_deep_rgba(file);
  const u32 each = texel_bytes(format);
  std::vector<std::byte> bytes(image.pixels.size() * each);
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const auto [red, green, blue, alpha] = image.pixels[i];
    vec4f value = vec4f(red, green, blue, alpha) / 65535.0F;
    if (holds_linear_light(format)) value = {decode_srgb(value.x), decode_srgb(value.y), decode_srgb(value.z), value.w};
    const vec4u stored = encode_texel(as_plain_numbers(format), std::bit_cast<vec4u>(value));
    std::memcpy(&bytes[i * each], &stored, each);
  }
  const std::string name = file.filename().string();
  if (options.label.empty()) options.label = name;
  RawTexture texture = make_texture(device, format, {image.width, image.height}, options);
  write_now(texture, bytes, true);
  return texture;
}

void write_png_texture(const std::filesystem::path& file, const RawTexture& texture, TextureFormat format) {
  const vec3u size = size_of(texture);
  if (size.z != 1) fail("cannot write {}: a PNG file holds one layer, and the texture has {}", file.string(), size.z);
  const std::size_t texels = std::size_t{size.x} * size.y;
  const u32 each = texel_bytes(format);
  std::vector<std::byte> bytes(texels * each);
  read_now(texture, bytes);

  const u32 channels = channels_of(format) == 2 ? 3 : channels_of(format);
  std::vector<u8> samples(texels * channels);
  const TextureFormat in_file = holds_linear_light(format) ? TextureFormat::rgba8_srgb : TextureFormat::rgba8_unorm;
  for (std::size_t i = 0; i < texels; ++i) {
    vec4u stored;
    std::memcpy(static_cast<void*>(&stored), &bytes[i * each], each);
    if (as_plain_numbers(format) != in_file)
      stored = encode_texel(in_file, decode_texel(as_plain_numbers(format), stored));
    std::memcpy(&samples[i * channels], &stored, channels);
  }
  replace_file(file, formats::png_bytes(static_cast<int>(size.x), static_cast<int>(size.y), static_cast<int>(channels),
                                        samples.data()));
}

}  // namespace weft::detail
