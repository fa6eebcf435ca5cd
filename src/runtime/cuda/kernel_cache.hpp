#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace weft::detail {

/// Compiled kernels on the disk, which threads and processes share with no lock. A file gets its name only once it is
/// whole, and holds its whole key and a checksum, so a damaged or foreign one is a miss. Nothing here throws for a
/// folder that cannot be read or written: kernels are then compiled each time.
class KernelCache {
 public:
  static constexpr std::uintmax_t default_bytes = 512 << 20;

  /// An empty `folder` turns the cache off.
  explicit KernelCache(std::filesystem::path folder, std::uintmax_t most_bytes = default_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// The folder that the environment chooses.
  static std::filesystem::path default_folder();

  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view image) const;

  /// Removes the kernels that were used longest ago, until the rest fit.
  void evict() const;

 private:
  std::filesystem::path file_for(std::string_view key) const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

}  // namespace weft::detail
