#include "scenes/gltf/accessors.hpp"

#include "files/arrays.hpp"

namespace weft::formats {
namespace {

/// Of an accessor that has no bytes behind it.
constexpr size_t most_zeros = 30'000'000;

struct ComponentType {
  size_t bytes;
  double (*read)(const char*, bool is_big_endian);
  double one;  ///< What a normalised value is a share of.
};

/// The numbers are OpenGL's.
ComponentType component_type_of(const Property& type) {
  switch (type.whole_number()) {
    case 5120: return {1, stored_number<std::int8_t>, 127};
    case 5121: return {1, stored_number<std::uint8_t>, 255};
    case 5122: return {2, stored_number<std::int16_t>, 32767};
    case 5123: return {2, stored_number<std::uint16_t>, 65535};
    case 5125: return {4, stored_number<std::uint32_t>, 1};
    case 5126: return {4, stored_number<float>, 1};
    default: type.refuse("{} is not a component type", type.whole_number());
  }
}

/// Reads `count` elements of `width` numbers from where the `bufferView` and the `byteOffset` of `source` point.
std::vector<double> unpack(const GltfDocument& document, const Property& source, ComponentType component, size_t width,
                           size_t count) {
  const Property view = document.root()["bufferViews"].at(source["bufferView"]);
  const std::span<const unsigned char> bytes = document.buffer(view["buffer"]);
  const size_t start = view["byteOffset"].whole_number(0);
  const size_t length = view["byteLength"].whole_number();
  const size_t offset = source["byteOffset"].whole_number(0);
  const size_t size = width * component.bytes;
  const size_t stride = view["byteStride"].whole_number(0) != 0 ? view["byteStride"].whole_number() : size;
  if (stride < size) view["byteStride"].refuse("this is {}, and an element has {} bytes", stride, size);
  if (count == 0) return {};
  if (start + length > bytes.size() || offset + size > length || count - 1 > (length - offset - size) / stride)
    source.refuse("its values run past the end of their buffer");
  const char* first = reinterpret_cast<const char*>(bytes.data()) + start + offset;
  std::vector<double> values(count * width);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = component.read(first + i / width * stride + i % width * component.bytes, false);
  return values;
}

}  // namespace

u32 index_from(double value, size_t count, const Property& user) {
  if (!(value >= 0 && value < static_cast<double>(count)))
    user.refuse("it has the index {} into a list of {}", value, count);
  return static_cast<u32>(value);
}

std::vector<double> read_accessor(const GltfDocument& document, const Property& index, std::string_view type) {
  static const std::map<std::string_view, size_t> widths{
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const Property accessor = document.root()["accessors"].at(index);
  accessor["type"].choice({type});
  const size_t width = widths.at(type);
  const size_t count = accessor["count"].whole_number();
  const ComponentType component = component_type_of(accessor["componentType"]);
  if (!accessor["bufferView"] && width * count > most_zeros)
    accessor.refuse("it has no buffer view and {} numbers, and the most is {}", width * count, most_zeros);
  std::vector<double> values =
      accessor["bufferView"] ? unpack(document, accessor, component, width, count) : std::vector<double>(width * count);
  if (const Property sparse = accessor["sparse"]) {
    const size_t changed = sparse["count"].whole_number();
    const std::vector<double> places =
        unpack(document, sparse["indices"], component_type_of(sparse["indices"]["componentType"]), 1, changed);
    const std::vector<double> changes = unpack(document, sparse["values"], component, width, changed);
    for (size_t i = 0; i < changes.size(); ++i)
      values[index_from(places[i / width], count, sparse) * width + i % width] = changes[i];
  }
  if (accessor["normalized"].flag()) {
    for (double& value : values) value = std::max(value / component.one, -1.0);
  }
  return values;
}

}  // namespace weft::formats
