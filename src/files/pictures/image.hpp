#pragma once

#include <array>
#include <cstdint>

#include "files/text.hpp"

namespace weft::formats {

/// Red, green and blue in sRGB.
using Color = std::array<std::uint8_t, 3>;

inline constexpr Color white{255, 255, 255};
inline constexpr Color black{0, 0, 0};

Color mixed(Color from, Color to, double share);

/// Rows from the top.
struct Image {
  Image(int columns, int rows, Color color = white)
      : width(columns), height(rows), pixels(static_cast<size_t>(columns) * static_cast<size_t>(rows), color) {}

  int width;
  int height;
  std::vector<Color> pixels;
  /// If it has transparency, these are for a PNG file, as in `RgbaImage`, and `pixels` shows it on black.
  std::vector<std::uint32_t> with_alpha;

  Color& at(int x, int y) {
    return pixels[static_cast<size_t>(y) * static_cast<size_t>(width) + static_cast<size_t>(x)];
  }

  /// These two leave out what is off the image.
  void blend(int x, int y, Color color, double share);
  void fill(int left, int top, int columns, int rows, Color color);
};

std::string png_bytes(const Image& image);

/// A pixel has 1, 3 or 4 bytes: grey, or red, green and blue, and then alpha.
std::string png_bytes(int width, int height, int channels, const void* pixels);

/// What is transparent comes out as `backdrop`. Throws `InputError`.
Image read_png(const Path& file, Color backdrop = white);

/// Rows from the top. Each pixel is red in the lowest byte, then green, blue and alpha.
struct RgbaImage {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<std::uint32_t> pixels;
};

RgbaImage read_rgba(const Path& file);

/// The same from the bytes of a PNG or a JPEG file. Errors are at `place`.
RgbaImage decode_rgba(std::string_view bytes, const std::string& place);

/// The same with 16 bits for each channel, which holds every PNG file's samples exactly.
struct DeepImage {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<std::array<std::uint16_t, 4>> pixels;
};

DeepImage read_deep_rgba(const Path& file);

/// A rectangle of numbers, row after row.
struct Raster {
  size_t columns = 0;
  std::vector<double> values;
};

/// A PNG file's brightness at its full depth, from 0 for black or transparent to 1 for white. Rows run from the top.
Raster read_gray_levels(const Path& file);

}  // namespace weft::formats
