// A checkpoint file is a header of six 64-bit words, and then a state as an `Archive` has it. The words are the text
// "weftckpt", the format's version, the state's bytes, their checksum, a number that rises through a run, and a
// checksum of those five.
//
// A new one is written as NAME.part, and renamed to NAME.next once it is whole. When all ranks have theirs on the disk,
// each renames it to NAME. So whenever a run is killed, there is a number that all ranks have whole. NAME.next gets its
// name before the slow wait for the disk, as a launcher leaves little time between its warning and its kill. After a
// power cut it may so be damaged, and is then passed over.
#pragma once

#include <weft/fdtd/simulation.hpp>

#include "fdtd/solver/communicator.hpp"

namespace weft::fdtd {

class CheckpointStore {
 public:
  using Persist = std::function<void(Archive&)>;

  CheckpointStore(const Checkpoints& checkpoints, Communicator communicator);

  const std::filesystem::path& file() const { return file_; }

  /// Writes a checkpoint, on all ranks together. `number` is above 0, and is the same for the same state. If any rank
  /// cannot write its file, all ranks return the reason and keep the checkpoint that they had.
  std::optional<std::string> save(u64 number, const Persist& persist);

  /// Does the same, and returns a failure as a note, which `checkpoints.on_failure` has been given.
  std::optional<Note> save_or_report(u64 number, const Persist& persist, const Checkpoints& checkpoints);

  /// Loads the newest checkpoint that all ranks have, on all ranks together, and returns false if there is none. Throws
  /// an `InputError` for one that is cut off, altered or too new.
  bool load(const Persist& persist);

  void remove();

 private:
  std::filesystem::path with_ending(const char* ending) const { return std::filesystem::path(file_) += ending; }

  Communicator communicator_;
  std::filesystem::path file_;
  u64 number_ = 0;  ///< The number of the checkpoint that this run last wrote, or started from.
};

}  // namespace weft::fdtd
