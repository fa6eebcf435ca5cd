#include "runtime/cuda/kernel_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <vector>
#include <weft/error.hpp>

#include "base/checksum.hpp"
#include "base/files.hpp"

namespace weft::detail {
namespace {

constexpr std::string_view cached_kernel_ending = ".weft-kernel";

std::string checksum_text(std::string_view bytes) {
  return fmt::format("{:016x}", checksum_of(std::as_bytes(std::span(bytes))));
}

/// All that a file holds before its image.
std::string cached_kernel_head(std::string_view key, std::string_view image) {
  return fmt::format("{} {:016x}\n{}", checksum_text(image), key.size(), key);
}

}  // namespace

std::filesystem::path KernelCache::default_folder() {
  if (const char* chosen = std::getenv("WEFT_CACHE_DIR")) return chosen;
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "weft"}, std::pair{"HOME", ".cache/weft"}}) {
    if (const char* base = std::getenv(variable); base != nullptr && *base == '/')
      return std::filesystem::path(base) / below;
  }
  return {};
}

std::filesystem::path KernelCache::file_for(std::string_view key) const {
  return folder_ / checksum_text(key).append(cached_kernel_ending);
}

std::optional<std::string> KernelCache::find(std::string_view key) const try {
  if (folder_.empty()) return std::nullopt;
  const std::string bytes = read_file(file_for(key), most_bytes_);
  std::string image = bytes.substr(std::min(bytes.size(), cached_kernel_head(key, "").size()));
  if (!bytes.starts_with(cached_kernel_head(key, image))) return std::nullopt;
  std::error_code ignored;
  std::filesystem::last_write_time(file_for(key), std::filesystem::file_time_type::clock::now(), ignored);
  return image;
} catch (const Error&) {
  return std::nullopt;
} catch (const std::filesystem::filesystem_error&) {
  return std::nullopt;  // Another process has just evicted it.
}

void KernelCache::store(std::string_view key, std::string_view image) const try {
  if (folder_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  replace_file(file_for(key), cached_kernel_head(key, image).append(image));
} catch (const Error&) {
  return;
}

void KernelCache::evict() const {
  std::vector<std::tuple<std::filesystem::file_time_type, std::uintmax_t, std::filesystem::path>> files;
  std::error_code error;
  for (std::filesystem::directory_iterator each(folder_, error), end; !error && each != end; each.increment(error)) {
    std::error_code is_gone;
    const std::uintmax_t bytes = each->file_size(is_gone);
    if (!is_gone && each->path().extension() == cached_kernel_ending)
      files.emplace_back(each->last_write_time(is_gone), bytes, each->path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [time, bytes, path] : files) {
    total += bytes;
    if (total > most_bytes_) std::filesystem::remove(path, error);
  }
}

}  // namespace weft::detail
