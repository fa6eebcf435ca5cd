#pragma once

#include <filesystem>
#include <string>

namespace weft::rigid {

/// All of a world between two steps, its callbacks and the events that were not taken aside.
class Snapshot {
 public:
  /// Throws an `InputError` at `place` for bytes that are cut off, altered, or from a newer Weft.
  static Snapshot from_bytes(std::string bytes, const std::string& place = "the snapshot");
  static Snapshot load(const std::filesystem::path& file);

  /// What `save` writes. They carry their format's version and a checksum.
  const std::string& bytes() const { return bytes_; }

  /// Writes under a temporary name and renames, so a failure leaves an earlier file whole.
  void save(const std::filesystem::path& file) const;

 private:
  friend class World;
  explicit Snapshot(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

}  // namespace weft::rigid
