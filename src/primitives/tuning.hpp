#pragma once

#include <weft/detail/primitives/one_pass.hpp>
#include <weft/device.hpp>

namespace weft::detail {

/// How the primitives shape their work on one device. The figures for GPUs were tuned on an H200.
struct Tuning {
  /// The most quads of four items that each invocation takes of a tile.
  u32 rounds = 4;

  /// A single-pass scan takes as many rounds as its tile can hold, unless it has at most this many items. Then smaller
  /// tiles keep more of the GPU busy. The sort does likewise.
  u32 short_items = 1 << 21;

  u32 most_runs = 4096;
  u32 least_run_items = 1;
  u32 least_long_runs = 512;  ///< About as many workgroups as an H100 runs at once.

  bool one_pass = true;
  LookBack look_back{.window = 16, .spin_limit = 128, .stall_every = 0};

  bool large_sort_tiles = true;
  u32 staged_sort_bytes = 0;  ///< The workgroup memory that a long sort may use to stage its tiles.

  u32 short_sort_rounds = 16;  ///< How many keys each invocation takes in a short sort.
  u32 least_sort_batches = 700;
  u32 most_batch_tiles = 16;

  /// The most keys that each invocation takes of a tile in a merge or a merge sort. It is odd on a GPU.
  u32 merged_items_each = 15;
};

Tuning tuning_for(const Device& device);

/// For tests: while it lives, the primitives that this thread records use these settings.
class ScopedTuning {
 public:
  explicit ScopedTuning(const Tuning& tuning);
  ScopedTuning(const ScopedTuning&) = delete;
  ScopedTuning& operator=(const ScopedTuning&) = delete;
  ~ScopedTuning();

 private:
  Tuning tuning_;
  const Tuning* before_;
};

/// The primitives take at most this many items, so that positions in a tile past the end do not wrap round.
inline constexpr std::uint64_t most_items = std::uint64_t{1} << 31;

}  // namespace weft::detail
