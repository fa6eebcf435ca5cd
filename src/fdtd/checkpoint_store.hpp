// A checkpoint file is a header of six 64-bit words, and then a state as an `Archive` has it. The words are the text
// "weftckpt", the format's version, the state's bytes, their checksum, a number that rises through a run, and a
// checksum of those five.
//
// A new one is written as NAME.part, and renamed to NAME.next once it is on the disk. When all ranks have one, each
// renames it to NAME. So whenever a run is killed, there is a number that all ranks have whole.
#pragma once

#include <weft/fdtd/simulation.hpp>

#include "fdtd/solver/crew.hpp"

namespace weft::fdtd {

class CheckpointStore {
 public:
  using Persist = std::function<void(Archive&)>;

  CheckpointStore(const Checkpoints& checkpoints, Crew crew);

  const std::filesystem::path& file() const { return file_; }

  /// Whether this run has written one, or started from one.
  bool is_in_use() const { return number_ != 0; }

  /// All ranks call these two together. `number` is above 0, and the same for the same state.
  void save(u64 number, const Persist& persist);

  /// False if there is none. Throws an `InputError` for one that is cut off, altered or too new.
  bool load(const Persist& persist);

  void remove();

 private:
  std::filesystem::path with_ending(const char* ending) const { return std::filesystem::path(file_) += ending; }

  Crew crew_;
  std::filesystem::path file_;
  u64 number_ = 0;
};

}  // namespace weft::fdtd
