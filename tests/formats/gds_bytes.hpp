// Builds GDSII files record by record, apart from the product's own writer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::test::gds {

using Wholes = std::vector<std::int64_t>;

inline std::string record(int type, int data_type = 0, const std::string& data = "") {
  const std::size_t length = data.size() + 4;
  return std::string{char(length >> 8), char(length), char(type), char(data_type)} + data;
}

inline std::string big_endian(const Wholes& values, int bytes) {
  std::string data;
  for (const std::int64_t value : values) {
    for (int i = bytes; i-- > 0;) data += char(value >> (8 * i));
  }
  return data;
}

inline std::string shorts(int type, const Wholes& values) { return record(type, 2, big_endian(values, 2)); }
inline std::string longs(int type, const Wholes& values) { return record(type, 3, big_endian(values, 4)); }
inline std::string xy(const Wholes& values) { return longs(0x10, values); }

inline std::string name(int type, const std::string& text) {
  return record(type, 6, text + std::string(text.size() % 2, '\0'));
}

inline std::string real_bytes(double value) {
  int head = value < 0 ? 128 + 64 : 64;
  double fraction = value < 0 ? -value : value;
  for (; fraction >= 1; ++head) fraction /= 16;
  for (; fraction != 0 && fraction < 1.0 / 16; --head) fraction *= 16;
  return char(head) + big_endian({static_cast<std::int64_t>(fraction * 0x1p56)}, 7);
}

inline std::string element(int type, const std::string& records) { return record(type) + records + record(0x11); }

inline std::string on_layer(int layer = 1, int datatype = 0) {
  return shorts(0x0d, {layer}) + shorts(0x0e, {datatype});
}

inline std::string rectangle(int left, int bottom, int right, int top, const std::string& layer = on_layer()) {
  return element(0x08, layer + xy({left, bottom, right, bottom, right, top, left, top, left, bottom}));
}

inline std::string path(int type, int width, const Wholes& points, const std::string& extensions = "") {
  return element(0x09, on_layer() + shorts(0x21, {type}) + longs(0x0f, {width}) + extensions + xy(points));
}

inline constexpr int reflected = 0x8000, absolute_magnification = 4, absolute_angle = 2;

inline std::string transform(int flags, double magnification = 1, double angle = 0) {
  return record(0x1a, 1, big_endian({flags}, 2)) + record(0x1b, 5, real_bytes(magnification)) +
         record(0x1c, 5, real_bytes(angle));
}

inline std::string sref(const std::string& cell, int x = 0, int y = 0, const std::string& how = "") {
  return element(0x0a, name(0x12, cell) + how + xy({x, y}));
}

inline std::string aref(const std::string& cell, int columns, int rows, const Wholes& points,
                        const std::string& how = "") {
  return element(0x0b, name(0x12, cell) + how + shorts(0x13, {columns, rows}) + xy(points));
}

inline std::string cell(const std::string& own_name, const std::string& elements) {
  return shorts(0x05, Wholes(12)) + name(0x06, own_name) + elements + record(0x07);
}

/// The unit is in metres.
inline std::string library(const std::string& cells, double unit = 1) {
  return shorts(0x00, {600}) + shorts(0x01, Wholes(12)) + name(0x02, "test") +
         record(0x03, 5, real_bytes(1e-3) + real_bytes(unit)) + cells + record(0x04);
}

/// It has each kind of shape and of reference.
inline std::string varied_library(double unit = 1) {
  return library(cell("leaf", rectangle(0, 0, 4, 2) + path(1, 2, {0, 5, 6, 5, 1, 9}) +
                                  path(4, -2, {9, 0, 9, 6}, longs(0x30, {1}) + longs(0x31, {-1}))) +
                     cell("top", sref("leaf", 3, 1, transform(reflected, 1.5, 30)) +
                                     aref("leaf", 2, 2, {0, 0, 24, 0, 0, 24}) + rectangle(0, 0, 1, 1, on_layer(2))),
                 unit);
}

}  // namespace weft::test::gds
