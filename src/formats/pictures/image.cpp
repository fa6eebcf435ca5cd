#include "formats/pictures/image.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <cmath>
#include <cstring>
#include <memory>
#include <weft/formats/motion_files.hpp>

#include "formats/files/input_file.hpp"

namespace weft::formats {

Color mixed(Color from, Color to, double share) {
  for (size_t i = 0; i < 3; ++i) from[i] = static_cast<std::uint8_t>(std::lrint(from[i] + (to[i] - from[i]) * share));
  return from;
}

void Image::blend(int x, int y, Color color, double share) {
  if (x >= 0 && y >= 0 && x < width && y < height) at(x, y) = mixed(at(x, y), color, share);
}

void Image::fill(int left, int top, int columns, int rows, Color color) {
  for (int y = top; y < top + rows; ++y) {
    for (int x = left; x < left + columns; ++x) blend(x, y, color, 1);
  }
}

std::string png_bytes(const Image& image) {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, image.width, image.height, 3, image.pixels.data(), 3 * image.width) == 0)
    fail("out of memory for a picture of {} x {} pixels", image.width, image.height);
  return bytes;
}

effects::Texture read_texture(const Path& file) {
  constexpr int longest_side = 16'384;
  const std::string bytes = read_bytes(file);
  if (!bytes.starts_with("\x89PNG")) refuse_input(file.string(), "this is not a PNG file");
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(data, size, &width, &height, nullptr) != 0 && std::max(width, height) > longest_side)
    refuse_input(file.string(), "the picture has {} x {} pixels, and the most on a side is {}", width, height,
                 longest_side);
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(stbi_load_from_memory(data, size, &width, &height, nullptr, 4),
                                                         stbi_image_free);
  if (!pixels) refuse_input(file.string(), "the PNG file is damaged: {}", valid_utf8(stbi_failure_reason()));
  effects::Texture texture{static_cast<u32>(width), static_cast<u32>(height)};
  texture.pixels.resize(size_t{texture.width} * texture.height);
  std::memcpy(texture.pixels.data(), pixels.get(), texture.pixels.size() * sizeof(u32));
  return texture;
}

Image read_png(const Path& file, Color backdrop) {
  const effects::Texture texture = read_texture(file);
  Image image(static_cast<int>(texture.width), static_cast<int>(texture.height));
  std::ranges::transform(texture.pixels, image.pixels.begin(), [&](u32 pixel) {
    const auto [red, green, blue, alpha] = std::bit_cast<std::array<std::uint8_t, 4>>(pixel);
    return mixed(backdrop, {red, green, blue}, alpha / 255.0);
  });
  return image;
}

}  // namespace weft::formats
