#include "formats/files/ply_check.hpp"

#include <map>

namespace weft::formats {
namespace {

struct PlyElement {
  std::string_view name;
  double count;
  std::vector<std::pair<size_t, size_t>>
      sizes{};  ///< Of each property's count, or 0 if it is no list; and of its items.
};

size_t size_of_type(const Path& file, std::string_view type) {
  static const std::map<std::string_view, size_t> sizes{{"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},
                                                        {"short", 2}, {"ushort", 2},  {"int16", 2},  {"uint16", 2},
                                                        {"int", 4},   {"uint", 4},    {"int32", 4},  {"uint32", 4},
                                                        {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
  if (!sizes.contains(type)) refuse_input(file.string(), "{} is no type of PLY's", in_quotes(type));
  return sizes.at(type);
}

/// Takes one record off `rest`, if all of it is there.
bool take_record(std::string_view& rest, const PlyElement& element, std::string_view format) {
  if (format == "ascii") {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    const Words words = split_words(line);
    double wanted = 0;
    for (const auto& [count_size, item_size] : element.sizes) {
      if (wanted >= static_cast<double>(words.size())) return false;
      wanted += 1 + (count_size == 0 ? 0 : std::abs(parse_number(words[static_cast<size_t>(wanted)]).value_or(1e9)));
    }
    return wanted <= static_cast<double>(words.size());
  }
  for (const auto& [count_size, item_size] : element.sizes) {
    if (rest.size() < count_size) return false;
    size_t count = count_size == 0 ? 1 : 0;
    for (size_t i = 0; i < count_size; ++i)
      count = count << 8 | static_cast<unsigned char>(rest[format == "binary_big_endian" ? i : count_size - 1 - i]);
    if ((rest.size() - count_size) / item_size < count) return false;
    rest.remove_prefix(count_size + count * item_size);
  }
  return true;
}

}  // namespace

void check_ply(const Path& file, std::string_view bytes) {
  std::vector<PlyElement> elements;
  std::string_view format;
  for (Words words; words != Words{"end_header"};) {
    const size_t end = bytes.find_first_of("\r\n");
    if (end == std::string_view::npos) refuse_input(file.string(), "the file ends within its header");
    words = split_words(bytes.substr(0, end));
    bytes.remove_prefix(end + (bytes.substr(end, 2) == "\r\n" ? 2 : 1));
    if (words.size() >= 2 && words[0] == "format") format = words[1];
    if (words.size() >= 3 && words[0] == "element") elements.push_back({words[1], parse_number(words[2]).value_or(-1)});
    if (words.size() < 3 || words[0] != "property" || elements.empty()) continue;
    const bool is_list = words[1] == "list" && words.size() > 3;
    elements.back().sizes.emplace_back(is_list ? size_of_type(file, words[2]) : 0,
                                       size_of_type(file, words[is_list ? 3 : 1]));
  }
  for (const PlyElement& element : elements) {
    size_t found = 0;
    while (static_cast<double>(found) < element.count && !element.sizes.empty() && take_record(bytes, element, format))
      ++found;
    if (static_cast<double>(found) != element.count)
      refuse_input(file.string(), "its header promises {} of {}, and it has {} whole ones", element.count,
                   in_quotes(element.name), found);
  }
}

}  // namespace weft::formats
