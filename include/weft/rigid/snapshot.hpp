#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <weft/rigid/body.hpp>

namespace weft::rigid {

/// State outside a world that its snapshots hold too, such as its effects or a game's score.
struct SnapshotPart {
  /// Gives the handle that a body of the snapshot has after the restore, or none if its handle was stale.
  using HandleMap = std::function<BodyId(BodyId)>;

  std::function<std::string()> save;
  /// Reads what `save` gave, changes nothing, and returns the function that puts it in place. If it throws, the world
  /// and all its parts stay as they were. Neither of the two may change the world.
  std::function<std::function<void()>(std::string_view bytes, const HandleMap& handle_of)> open;
};

/// All of a world and its parts between two steps, its callbacks and the events that were not taken aside.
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
