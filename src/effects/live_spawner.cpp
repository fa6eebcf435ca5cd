#include "effects/live_spawner.hpp"

namespace weft::effects {
namespace {

template <class Timed>
double most_cycles(const Timed& spawner) {
  return !spawner.every.formula() && spawner.every == infinity ? 1 : std::floor(spawner.cycles);
}

}  // namespace

LiveSpawner::LiveSpawner(const Rate& rate, const ParticleLayout& layout, const std::string& key)
    : amount_(rate.per_second, layout, key + "rate", 0, highest_rate),
      start_(rate.start, layout, key + "start", 0, infinity),
      every_(rate.every, layout, key + "every", shortest_cycle, infinity),
      duration_(SpawnFunction(rate.duration, layout, key + "duration", 0, infinity)),
      cycles_(most_cycles(rate)),
      pose_(rate.pose) {}

LiveSpawner::LiveSpawner(const Burst& burst, const ParticleLayout& layout, const std::string& key)
    : amount_(burst.count, layout, key + "burst", 0, largest_burst),
      start_(burst.start, layout, key + "start", 0, infinity),
      every_(burst.every, layout, key + "every", shortest_cycle, infinity),
      cycles_(most_cycles(burst)),
      pose_(burst.pose) {}

/// A rate that reads the time is taken at the middle of each whole millisecond, so all step rates see the same values.
void LiveSpawner::add_rate(const SpawnInput& input, double step_start, double from, double to, CycleState& state,
                           std::vector<BirthRun>& runs) const {
  // A birth within a thousandth of an interval of the end belongs to what follows, so rounding does not decide.
  constexpr double rounding = 1e-3;
  constexpr double slice = 1e-3;
  for (double end = from; end < to;) {
    const double start = end;
    const double index = std::floor(start / slice + 1e-3);
    end = amount_.reads_time() ? std::min((index + 1) * slice, to) : to;
    const double rate = amount_(input, (index + 0.5) * slice, state.begun - 1);
    const double due = rate * (end - start) - state.wait;
    const double count = rate > 0 ? std::max(std::ceil(due - rounding), 0.0) : 0;
    if (count > 0) {
      runs.push_back({static_cast<u64>(count), pose_, state.births,
                      start - step_start + std::max(state.wait, 0.0) / rate, 1 / rate});
    }
    state.wait = count - due;
    state.births += static_cast<u64>(count);
  }
}

/// A period and a duration are worked out anew in each step, so a change of a property acts on the present cycle.
void LiveSpawner::add_runs(const SpawnInput& input, double start, double end, CycleState& state,
                           std::vector<BirthRun>& runs) const {
  for (double now = start;;) {
    const double next = static_cast<double>(state.begun) >= cycles_ ? double{infinity}
                        : state.begun == 0                          ? std::max(start_(input, 0, 0), now)
                                           : std::max(state.start + every_(input, state.start, state.begun - 1), now);
    const bool begins = next < just_before(end);
    if (duration_ && state.begun != 0) {
      state.end = state.start + (*duration_)(input, state.start, state.begun - 1);
      add_rate(input, start, now, std::min(begins ? next : end, state.end), state, runs);
    }
    if (!begins) return;
    now = next;
    state = {.begun = state.begun + 1, .start = now};
    if (duration_) continue;
    if (const auto count = static_cast<u64>(amount_(input, now, state.begun - 1)); count != 0)
      runs.push_back({count, pose_, 0, now - start});
  }
}

bool LiveSpawner::has_births_from(const CycleState& state, double time) const {
  return static_cast<double>(state.begun) < cycles_ || (duration_ && time < just_before(state.end));
}

}  // namespace weft::effects
