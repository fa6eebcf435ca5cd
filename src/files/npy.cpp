#include "files/npy.hpp"

#include <algorithm>
#include <cstring>

namespace weft::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

std::string with_header(std::string_view type, const Sizes& shape, std::string_view data) {
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}", type, fmt::join(shape, ", "));
  constexpr size_t alignment = 64;
  header.append(alignment - 1 - (magic.size() + 4 + header.size()) % alignment, ' ') += '\n';
  const std::array<char, 4> version_and_size{1, 0, static_cast<char>(header.size() % 256),
                                             static_cast<char>(header.size() / 256)};
  return std::string(magic).append(version_and_size.data(), 4).append(header).append(data);
}

/// What follows a key in the header's dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trimmed(header.substr(colon + 1));
}

struct NumberType {
  std::string_view code;
  double (*read)(const char*, bool);

  size_t size() const { return static_cast<size_t>(code[1] - '0'); }
};

constexpr std::array<NumberType, 11> number_types{{{"f4", stored_number<float>},
                                                   {"f8", stored_number<double>},
                                                   {"i1", stored_number<std::int8_t>},
                                                   {"i2", stored_number<std::int16_t>},
                                                   {"i4", stored_number<std::int32_t>},
                                                   {"i8", stored_number<std::int64_t>},
                                                   {"u1", stored_number<std::uint8_t>},
                                                   {"u2", stored_number<std::uint16_t>},
                                                   {"u4", stored_number<std::uint32_t>},
                                                   {"u8", stored_number<std::uint64_t>},
                                                   {"b1", stored_number<std::uint8_t>}}};

Sizes shape_in(std::string_view header, size_t most_axes, const std::string& place) {
  const std::string_view shape = value_of(header, "shape");
  std::string inside(shape.starts_with('(') ? shape.substr(1, shape.find(')') - 1) : "");
  std::ranges::replace(inside, ',', ' ');
  const Words words = split_words(inside);
  if (words.empty() || words.size() > most_axes)
    refuse_input(place, "the array has {} axes, and must have 1 to {}", words.size(), most_axes);
  Sizes size(words.size());
  for (size_t a = 0; a < words.size(); ++a) {
    const double count = parse_number(words[a]).value_or(0);
    if (count < 1 || count > 2e9) refuse_input(place, "the array has {} values on an axis", in_quotes(words[a]));
    size[a] = static_cast<size_t>(count);
  }
  return size;
}

}  // namespace

std::string npy_bytes(std::span<const float> values, const Sizes& shape) {
  return with_header("'<f4'", shape, bytes_of(values));
}

std::string npy_bytes(std::span<const std::complex<float>> values, const Sizes& shape) {
  return with_header("'<c8'", shape, bytes_of(values));
}

std::string npy_bytes(std::span<const double> values) {
  return with_header("'<f8'", {values.size()}, bytes_of(values));
}

std::string npy_bytes(const Table& table) {
  std::string fields;
  for (const Table::Column& column : table.columns) fields += fmt::format("('{}', '<f8'), ", column.name);
  std::vector<double> values;
  for (size_t row = 0; row < table.rows(); ++row) {
    for (const Table::Column& column : table.columns) values.push_back(column.values[row]);
  }
  return with_header("[" + fields + "]", {table.rows()}, bytes_of<double>(values));
}

template <class T>
NumberArray<T> parse_npy(std::string_view bytes, const std::string& place, size_t most_components) {
  if (!bytes.starts_with(magic) || bytes.size() < 12)
    refuse_input(place, "this is not a .npy file; numpy.save writes one");
  const size_t start = bytes[magic.size()] == 1 ? 10 : 12;
  std::uint32_t header_size = 0;
  std::memcpy(&header_size, &bytes[8], start - 8);
  const std::string_view header = bytes.substr(start, header_size);
  const std::string_view data = bytes.substr(start + header.size());

  const std::string_view code = value_of(header, "descr");
  const auto* type = std::ranges::find_if(number_types, [&](const NumberType& each) {
    return code.size() > 4 && code.substr(2, 2) == each.code && code[4] == code[0];
  });
  if (type == number_types.end())
    refuse_input(place, "the array holds {}, and must hold float32, float64 or integers",
                 in_quotes(code.substr(0, code.find(','))));
  Sizes shape = shape_in(header, most_components > 1 ? 4 : 3, place);
  NumberArray<T> array{{1, 1, 1}, {}, shape.size(), shape.size() == 4 ? shape.back() : 1};
  if (array.components > most_components)
    refuse_input(place, "its last axis has {} components, and may have {}", array.components, most_components);
  shape.resize(3, 1);
  std::ranges::copy(shape, array.size.begin());
  const auto [x, y, z] = array.size;
  const size_t each = array.components * type->size();
  if (static_cast<double>(x * y) * static_cast<double>(z * each) != static_cast<double>(data.size()))
    refuse_input(place, "the file is damaged: it has {} bytes for {} x {} x {} values of {} bytes", data.size(), x, y,
                 z, each);

  const bool is_in_order = value_of(header, "fortran_order").starts_with("True");
  for (size_t component = 0; component < (is_in_order ? 1 : array.components); ++component) {
    std::vector<T> values;
    values.reserve(x * y * z);
    for (size_t i = component * type->size(); i < data.size(); i += is_in_order ? type->size() : each)
      values.push_back(static_cast<T>(type->read(&data[i], code[1] == '>')));
    if (is_in_order) {
      array.values = std::move(values);
    } else {
      append_reversed<T>(values, {z, y, x}, array.values);
    }
  }
  return array;
}

template NumberArray<float> parse_npy(std::string_view bytes, const std::string& place, size_t most_components);
template NumberArray<double> parse_npy(std::string_view bytes, const std::string& place, size_t most_components);

}  // namespace weft::formats
