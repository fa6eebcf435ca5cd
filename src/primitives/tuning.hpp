#pragma once

#include <weft/detail/primitives/one_pass.hpp>
#include <weft/device.hpp>

namespace weft::detail {

/// How the primitives shape their work on one device. The figures for GPUs were tuned on an H200.
struct Tuning {
  /// The most quads of four items that each invocation takes of a tile.
  u32 rounds = 4;

  /// A single-pass scan takes more rounds as it grows, as far as its tile can hold them. Large tiles look back less
  /// often, and small ones keep more of the GPU busy. A short sort takes smaller tiles too.
  u32 short_items = 1 << 21;
  u32 long_rounds = 12;
  u32 long_items = 1 << 26;
  u32 longest_rounds = 12;

  u32 most_runs = 4096;
  u32 least_run_items = 1;
  u32 least_long_runs = 512;  ///< About as many workgroups as an H100 runs at once.

  bool one_pass = true;
  LookBack look_back{.window = 16, .spin_limit = 128, .stall_every = 0, .small_grid = 512};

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
