// Reads PNG files of any depth, as textures, masks and heights, and the JPEG images of models.
#include <stb_image.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "files/input_file.hpp"
#include "files/pictures/image.hpp"

namespace weft::formats {
namespace {

/// A picture with 16 bits for each channel, which holds every PNG file's samples exactly.
class DecodedPng {
 public:
  static constexpr double full = 65'535;

  explicit DecodedPng(const Path& file) : DecodedPng(read_bytes(file), file.string(), false) {}

  DecodedPng(std::string_view bytes, const std::string& place, bool may_be_jpeg) {
    constexpr int longest_side = 16'384;
    const bool is_jpeg = may_be_jpeg && bytes.starts_with("\xff\xd8");
    if (!bytes.starts_with("\x89PNG") && !is_jpeg)
      refuse_input(place, "this is not a PNG {}file", may_be_jpeg ? "or JPEG " : "");
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto size = static_cast<int>(bytes.size());
    if (stbi_info_from_memory(data, size, &width, &height, nullptr) != 0 && std::max(width, height) > longest_side)
      refuse_input(place, "the picture has {} x {} pixels, and the most on a side is {}", width, height, longest_side);
    samples_.reset(stbi_load_16_from_memory(data, size, &width, &height, &channels_, 0));
    if (!samples_)
      refuse_input(place, "the {} file is damaged: {}", is_jpeg ? "JPEG" : "PNG", valid_utf8(stbi_failure_reason()));
  }

  size_t pixels() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }

  /// Red, green, blue and alpha, from 0 to `full`.
  std::array<std::uint16_t, 4> at(size_t pixel) const {
    const stbi_us* samples = samples_.get() + pixel * static_cast<size_t>(channels_);
    const std::uint16_t alpha = channels_ % 2 == 0 ? samples[channels_ - 1] : 0xFFFF;
    if (channels_ < 3) return {samples[0], samples[0], samples[0], alpha};
    return {samples[0], samples[1], samples[2], alpha};
  }

  int width = 0;
  int height = 0;

 private:
  int channels_ = 0;
  std::unique_ptr<stbi_us, void (*)(void*)> samples_{nullptr, stbi_image_free};
};

std::uint8_t nearest_byte(std::uint16_t sample) { return static_cast<std::uint8_t>((sample + 128) / 257); }

RgbaImage rgba_of(const DecodedPng& png) {
  RgbaImage image{static_cast<std::uint32_t>(png.width), static_cast<std::uint32_t>(png.height)};
  image.pixels.resize(png.pixels());
  for (size_t i = 0; i < png.pixels(); ++i) {
    std::array<std::uint8_t, 4> bytes{};
    std::ranges::transform(png.at(i), bytes.begin(), nearest_byte);
    image.pixels[i] = std::bit_cast<std::uint32_t>(bytes);
  }
  return image;
}

}  // namespace

RgbaImage read_rgba(const Path& file) { return rgba_of(DecodedPng(file)); }

RgbaImage decode_rgba(std::string_view bytes, const std::string& place) {
  return rgba_of(DecodedPng(bytes, place, true));
}

DeepImage read_deep_rgba(const Path& file) {
  const DecodedPng png(file);
  DeepImage image{static_cast<std::uint32_t>(png.width), static_cast<std::uint32_t>(png.height)};
  image.pixels.resize(png.pixels());
  for (size_t i = 0; i < png.pixels(); ++i) image.pixels[i] = png.at(i);
  return image;
}

Image read_png(const Path& file, Color backdrop) {
  const DecodedPng png(file);
  Image image(png.width, png.height);
  for (size_t i = 0; i < png.pixels(); ++i) {
    const auto [red, green, blue, alpha] = png.at(i);
    image.pixels[i] =
        mixed(backdrop, {nearest_byte(red), nearest_byte(green), nearest_byte(blue)}, alpha / DecodedPng::full);
  }
  return image;
}

Raster read_gray_levels(const Path& file) {
  const DecodedPng png(file);
  Raster levels{static_cast<size_t>(png.width), std::vector<double>(png.pixels())};
  for (size_t i = 0; i < png.pixels(); ++i) {
    const auto [red, green, blue, alpha] = png.at(i);
    levels.values[i] = (red + green + blue) / (3 * DecodedPng::full) * (alpha / DecodedPng::full);
  }
  return levels;
}

}  // namespace weft::formats
