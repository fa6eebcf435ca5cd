#include "files/pictures/image.hpp"

#include <stb_image_write.h>

#include <cmath>

#include "base/out_of_memory.hpp"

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
  if (!image.with_alpha.empty()) return png_bytes(image.width, image.height, 4, image.with_alpha.data());
  return png_bytes(image.width, image.height, 3, image.pixels.data());
}

std::string png_bytes(int width, int height, int channels, const void* pixels) {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, width, height, channels, pixels, channels * width) == 0)
    detail::out_of_memory("cannot encode a picture of {} x {} pixels", width, height);
  return bytes;
}

}  // namespace weft::formats
