#include "fdtd/blocking/block_race.hpp"

#include "ir/type.hpp"

namespace weft::fdtd {
namespace {

/// By this time the card's clock has risen. A shorter run has little to gain.
constexpr double first_race_seconds = 0.3;

/// Anything else that the card does can spoil a race, so there is another when the run is so many times as old.
constexpr double race_spacing = 6;

constexpr double timed_seconds = 0.02;

}  // namespace

bool BlockRace::is_due(Mark now) const {
  if (leg_ != Leg::between_races) return now.steps >= leg_end_;
  return now.steps % depth_ == 0 &&
         now.seconds - start_.seconds >=
             std::max(first_race_seconds, race_spacing * (leg_start_.seconds - start_.seconds));
}

void BlockRace::next_leg(Mark now) {
  const Mark last = std::exchange(leg_start_, now);
  const double seconds = now.seconds - last.seconds;
  switch (leg_) {
    case Leg::between_races:
      timed_steps_ = ir::round_up(static_cast<u64>(timed_seconds * real(now.steps - last.steps) / seconds) + 1, depth_);
      leg_ = Leg::own_way;
      leg_end_ = now.steps + timed_steps_;
      return;
    case Leg::own_way:
      own_seconds_ = seconds;
      in_blocks_ = !in_blocks_;
      leg_ = Leg::changing;
      leg_end_ = now.steps + depth_;
      return;
    case Leg::changing:
      leg_ = Leg::other_way;
      leg_end_ = now.steps + timed_steps_;
      return;
    case Leg::other_way:
      if (own_seconds_ <= seconds) in_blocks_ = !in_blocks_;
      leg_ = Leg::between_races;
      leg_end_ = ~u64{0};
      return;
  }
}

}  // namespace weft::fdtd
