// An effect's map, from a picture or an array.
#include <weft/srgb.hpp>

#include "files/input_file.hpp"
#include "files/npy.hpp"
#include "files/pictures/image.hpp"
#include "scenes/motion/makers.hpp"

namespace weft::formats {
namespace {

void read_picture_map(const Path& file, bool is_srgb, effects::Map& map) {
  const DeepImage image = read_deep_rgba(file);
  map.size = {image.width, image.height, 1};
  for (const auto& [red, green, blue, alpha] : image.pixels) {
    const vec4f value = vec4f(vec4u(red, green, blue, alpha)) / 65535;
    map.values.emplace_back(is_srgb ? from_srgb(value.xyz()) : value.xyz(), value.w);
  }
}

void read_array_map(const Path& file, effects::Map& map) {
  const FloatArray array = read_npy(file, 4);
  map.size = {static_cast<u32>(array.size[0]), static_cast<u32>(array.size[1]), static_cast<u32>(array.size[2])};
  map.values.resize(array.values.size() / array.components);
  for (size_t i = 0; i < array.values.size(); ++i)
    map.values[i % map.values.size()][static_cast<u32>(i / map.values.size())] = array.values[i];
}

}  // namespace

effects::Map make_map(const Entry& table) {
  effects::Map map{.name = table.key};
  take(table, "low", map.low);
  take(table, "high", map.high);
  take(table, "repeat", map.repeats);
  const Path& file = table["file"].file();
  const bool is_array = extension_of(file) == "npy";
  if (is_array && table.has("srgb")) table["srgb"].refuse("is only for a PNG file");
  at_place(table["file"].place(), [&] {
    if (is_array) return read_array_map(file, map);
    read_picture_map(file, !table.has("srgb") || table["srgb"].flag(), map);
  });
  return map;
}

}  // namespace weft::formats
