#pragma once

#include <string>

namespace weft::effects {

/// A system's instances and particles between two steps. It holds neither the effects' definitions nor the cameras.
class Snapshot {
 public:
  /// Throws an `InputError` at `place` for bytes that are cut off, altered, or from a newer Weft.
  static Snapshot from_bytes(std::string bytes, const std::string& place = "the snapshot");

  /// They carry their format's version and a checksum.
  const std::string& bytes() const { return bytes_; }

 private:
  friend class System;
  explicit Snapshot(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

}  // namespace weft::effects
