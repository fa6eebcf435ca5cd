#include "formats/files/text.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace weft::formats {
namespace {

/// Word processors and spreadsheets put these between a number and its unit.
constexpr std::array<std::string_view, 9> spaces{" ", "\t", "\r", "\n", "\f", "\v", "\u00a0", "\u2009", "\u202f"};

size_t leading_space(std::string_view text) {
  const auto* found = std::ranges::find_if(spaces, [&](std::string_view space) { return text.starts_with(space); });
  return found == spaces.end() ? 0 : found->size();
}

/// Takes the first character off `text`, and gives it with the bytes that stand for it.
std::pair<char32_t, std::string_view> take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto ones = static_cast<size_t>(std::countl_one(lead));
  const size_t size = std::max<size_t>(ones, 1);
  bool is_valid = ones != 1 && ones <= 4 && size <= text.size();
  char32_t code = lead & (0x7FU >> ones);
  for (size_t i = 1; is_valid && i < size; ++i) {
    is_valid = (text[i] & 0xC0) == 0x80;
    code = code << 6 | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0x20, 0xA0, 0x800, 0x10000};
  is_valid = is_valid && (code >= least[size] || code == '\t') && code != 0x7F && code <= 0x10FFFF &&
             (code < 0xD800 || code > 0xDFFF) && code != 0xFFFE && code != 0xFFFF;
  const std::string_view bytes = text.substr(0, is_valid ? size : 1);
  text.remove_prefix(bytes.size());
  return is_valid ? std::pair(code, bytes) : std::pair(U'\uFFFD', std::string_view("\uFFFD"));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (const size_t size = leading_space(text)) text.remove_prefix(size);
  for (size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : spaces) text.remove_suffix(text.ends_with(space) ? space.size() : 0);
  }
  return text;
}

Words split_lines(std::string_view text) {
  Words lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

Words split_words(std::string_view text) {
  Words words;
  while (!(text = trimmed(text)).empty()) {
    size_t end = 0;
    while (end < text.size() && leading_space(text.substr(end)) == 0) ++end;
    words.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return words;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

std::string in_quotes(std::string_view text) {
  constexpr size_t longest = 80;
  return "'" + valid_utf8(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::u32string code_points(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) codes += take_character(text).first;
  return codes;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) valid += take_character(text).second;
  return valid;
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : valid_utf8(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

}  // namespace weft::formats
