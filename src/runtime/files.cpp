#include "runtime/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>

#include "ir/fail.hpp"
#include "runtime/machine.hpp"

namespace weft::detail {
namespace {

using Path = std::filesystem::path;

/// Gives `errno`, or 0 once the bytes are on the disk.
int write_new_file(const Path& path, std::string_view bytes) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (error == 0 && ::fsync(file) != 0 && errno != EINVAL) error = errno;
  if (::close(file) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

void require_file(const Path& file, const std::string& place) {
  const std::string name = place == file.string() ? "it" : "'" + file.string() + "'";
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (error) refuse_input(place, "cannot read {}: {}", name, error.message());
  if (!is_regular_file(status))
    refuse_input(place, "cannot read {}: it is {}", name, is_directory(status) ? "a folder" : "not a plain file");
  if (!std::ifstream(file)) refuse_input(place, "cannot read {}: {}", name, std::strerror(errno));
}

std::string read_file(const Path& file, std::uintmax_t most_bytes) {
  require_file(file, file.string());
  const std::uintmax_t size = std::filesystem::file_size(file);
  if (size > most_bytes) {
    refuse_input(file.string(), "the file has {}, and the most is {}", bytes_text(static_cast<double>(size)),
                 bytes_text(static_cast<double>(most_bytes)));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    refuse_input(file.string(), "cannot read the file: {}", std::strerror(errno));
  return bytes;
}

Path write_temporary(const Path& folder, std::string_view bytes, const Path& meant) {
  std::random_device random;
  Path temporary = folder / fmt::format(".weft-{:08x}{:08x}.tmp", random(), random());
  if (const int error = write_new_file(temporary, bytes); error != 0) {
    std::error_code ignored;
    std::filesystem::remove(temporary, ignored);
    fail("cannot write {}: {}. No earlier result has been changed", meant.string(), std::strerror(error));
  }
  return temporary;
}

void replace_file(const Path& file, std::string_view bytes) {
  const Path temporary = write_temporary(file.parent_path(), bytes, file);
  std::error_code error;
  std::filesystem::rename(temporary, file, error);
  if (!error) return;
  std::error_code ignored;
  std::filesystem::remove(temporary, ignored);
  fail("cannot write {}: {}", file.string(), error.message());
}

}  // namespace weft::detail
