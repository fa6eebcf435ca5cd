// Each world numbers its bodies and joints from 1, so that equal calls give equal bits. A snapshot of another world may
// therefore hold a serial number that this world has given to something else, and an old handle would name a stranger.
// Such a body or joint gets a new number when the snapshot is restored.
#pragma once

#include <utility>
#include <vector>

#include "rigid/world/prepare.hpp"
#include "rigid/world/registry.hpp"

namespace weft::rigid {

struct SnapshotData;

/// These return the `creation_hash` of a `BodyEntry` and of a `JointEntry`, which is never 0.
u32 creation_hash_of(const BodyDef& def, const PreparedBody& prepared);
u32 creation_hash_of(const Joint& joint, const Registry& registry);

/// Returns a hash of what every format of snapshot tells about a body, as the body was added. It is never 0.
u32 traits_of(const Registry& registry, u32 body);

/// What a world's serial numbers have meant in the snapshots that it has taken and restored.
class SerialHistory {
 public:
  void note(const Registry& registry);

  /// Changes the serial numbers in `data` that mean something else in the world whose registry is `present`.
  void reconcile(SnapshotData& data, const Registry& present);

 private:
  struct SerialRecord {
    u32 serial = 0;  ///< The serial number in a snapshot.
    u32 traits = 0;  ///< A hash of what every format of snapshot tells about it.
    u32 creation_hash = 0;
    u32 own_serial = 0;  ///< The serial number that this world uses for it.

    auto operator<=>(const SerialRecord&) const = default;
  };

  /// Returns the records of the bodies, and then those of the joints. A free entry has the serial number 0.
  static std::vector<SerialRecord> records_in(const Registry& registry);

  void add(std::vector<SerialRecord> records);
  u32 own_serial_for(const SerialRecord& wanted, u32 last_own, u32& last) const;

  std::vector<SerialRecord> known_;  ///< They are sorted.
  /// The first and last numbers of each range that this world has passed over, because a snapshot had used it.
  std::vector<std::pair<u32, u32>> skipped_;
};

}  // namespace weft::rigid
