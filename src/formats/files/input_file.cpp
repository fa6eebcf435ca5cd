#include "formats/files/input_file.hpp"

#include <cstring>
#include <fstream>

#include "runtime/machine.hpp"

namespace weft::formats {
namespace {

constexpr std::uintmax_t most_text_bytes = 256'000'000;
constexpr std::uintmax_t most_file_bytes = 2'000'000'000;

std::string read_up_to(const Path& file, std::uintmax_t most) {
  require_file(file, file.string());
  const std::uintmax_t size = std::filesystem::file_size(file);
  if (size > most) {
    refuse_input(file.string(), "the file has {}, and the most is {}", detail::bytes_text(static_cast<double>(size)),
                 detail::bytes_text(static_cast<double>(most)));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    refuse_input(file.string(), "cannot read the file: {}", std::strerror(errno));
  return bytes;
}

}  // namespace

std::string ending_of(const Path& file) {
  return file.has_extension() ? lower_case(file.extension().string().substr(1)) : "";
}

void require_file(const Path& file, const std::string& place) {
  const std::string name = place == file.string() ? "it" : "'" + valid_utf8(file.string()) + "'";
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (error) refuse_input(place, "cannot read {}: {}", name, error.message());
  if (!is_regular_file(status))
    refuse_input(place, "cannot read {}: it is {}", name, is_directory(status) ? "a folder" : "not a plain file");
  if (!std::ifstream(file)) refuse_input(place, "cannot read {}: {}", name, std::strerror(errno));
}

std::string read_bytes(const Path& file) { return read_up_to(file, most_file_bytes); }

std::string read_text(const Path& file) {
  std::string text = read_up_to(file, most_text_bytes);
  if (text.find('\0') != std::string::npos)
    refuse_input(place_in(file, 1), "this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  return text;
}

std::string place_in(const Path& file, size_t line) { return fmt::format("{}:{}", file.string(), line); }

}  // namespace weft::formats
