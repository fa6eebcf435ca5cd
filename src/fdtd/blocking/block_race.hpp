#pragma once

#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {

/// Finds out whether steps are faster in blocks or one at a time. That depends on the card and its compiler, and the
/// two ways give the same bits. So now and then a run takes a few steps in each way, and goes on in the faster.
class BlockRace {
 public:
  /// The steps that a run has taken, and the time that they took.
  struct Mark {
    u64 steps = 0;
    double seconds = 0;
  };

  /// `depth` is that of the blocks. Each leg starts at a multiple of it, where a deep halo cuts no block.
  BlockRace(Mark start, u32 depth) : depth_(depth), start_(start), leg_start_(start) {}

  bool in_blocks() const { return in_blocks_; }

  /// Returns the step at which the present leg ends, which a batch must not pass.
  u64 leg_end() const { return leg_end_; }

  /// Returns whether a new leg is due. If so, wait for the device, and then call `next_leg`.
  bool is_due(Mark now) const;
  void next_leg(Mark now);

 private:
  /// In the third, the other way takes a few steps to compile its kernels.
  enum class Leg { between_races, own_way, changing, other_way };

  u32 depth_;
  Mark start_;
  Mark leg_start_;
  Leg leg_ = Leg::between_races;
  u64 leg_end_ = ~u64{0};
  u64 timed_steps_ = 0;
  double own_seconds_ = 0;
  bool in_blocks_ = true;
};

}  // namespace weft::fdtd
