#include "effects/schedule.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/contract.hpp"
#include "base/overloaded.hpp"

namespace weft::effects {
namespace {

double with_six_digits(double value) { return std::stod(fmt::format("{:.5e}", value)); }

/// Returns the number of cycles that start before `time`.
template <class Timed>
double cycles_before(const Timed& spawner, double time) {
  const double since = just_before(time) - spawner.start;
  return since <= 0 ? 0 : std::min(std::max(std::ceil(since / spawner.every), 1.0), std::floor(spawner.cycles));
}

template <class Timed>
double start_of(const Timed& spawner, double cycle) {
  return spawner.start + (cycle == 0 ? 0 : cycle * spawner.every);
}

double births_before(const Rate& rate, double cycle, double time) {
  const double seconds = std::min(just_before(time) - start_of(rate, cycle), just_before(rate.duration));
  return seconds <= 0 || rate.per_second == 0 ? 0 : std::ceil(seconds * rate.per_second);
}

void add_rate(const Rate& rate, double start, double end, std::vector<BirthRun>& runs) {
  const auto last = static_cast<u64>(cycles_before(rate, end));
  for (auto each = static_cast<u64>(std::max(cycles_before(rate, start) - 1, 0.0)); each < last; ++each) {
    const auto cycle = static_cast<double>(each);
    const double first = births_before(rate, cycle, start);
    const double count = births_before(rate, cycle, end) - first;
    if (count <= 0) continue;
    runs.push_back({static_cast<u64>(count), rate.pose, static_cast<u64>(first),
                    std::max(start_of(rate, cycle) + first / rate.per_second - start, 0.0), 1 / rate.per_second});
  }
}

/// A count such as 0.29 × 100 may be a rounding short of its whole number.
u64 count_of(const Burst& burst) { return static_cast<u64>(burst.count * (1 + 1e-12)); }

void add_bursts(const Burst& burst, double start, double end, std::vector<BirthRun>& runs) {
  const auto last = static_cast<u64>(cycles_before(burst, end));
  for (auto cycle = static_cast<u64>(cycles_before(burst, start)); cycle < last; ++cycle)
    runs.push_back(
        {count_of(burst), burst.pose, 0, std::max(start_of(burst, static_cast<double>(cycle)) - start, 0.0)});
}

template <class Timed>
double all_cycles(const Timed& spawner) {
  return spawner.every == infinity ? 1 : std::floor(spawner.cycles);
}

}  // namespace

double intended_seconds(double seconds) {
  if (seconds == 0 || static_cast<double>(static_cast<f32>(seconds)) != seconds) return seconds;
  for (const double round : {1 / std::round(1 / seconds), with_six_digits(seconds), 1 / with_six_digits(1 / seconds)}) {
    if (static_cast<f32>(round) == static_cast<f32>(seconds)) return round;
  }
  return seconds;
}

void Clock::advance(double seconds) {
  if (seconds != seconds_) {
    base_ = now();
    seconds_ = seconds;
    steps_ = 0;
  }
  ++steps_;
}

bool has_expression(const Spawner& spawner) {
  if (const auto* rate = std::get_if<Rate>(&spawner))
    return rate->per_second.formula() || rate->start.formula() || rate->duration.formula() || rate->every.formula();
  const auto* burst = std::get_if<Burst>(&spawner);
  return burst != nullptr && (burst->count.formula() || burst->start.formula() || burst->every.formula());
}

void add_runs(const Spawner& spawner, double start, double end, std::vector<BirthRun>& runs) {
  WEFT_EXPECTS(start <= end);
  if (const auto* rate = std::get_if<Rate>(&spawner)) add_rate(*rate, start, end, runs);
  if (const auto* burst = std::get_if<Burst>(&spawner)) add_bursts(*burst, start, end, runs);
}

bool has_births_from(const Spawner& spawner, double time) {
  const Overloaded has_more{
      [&](const Rate& rate) {
        const double last = all_cycles(rate) - 1;
        return rate.per_second > 0 && rate.duration > 0 &&
               (last == infinity || births_before(rate, last, time) < births_before(rate, last, infinity));
      },
      [&](const Burst& burst) { return count_of(burst) != 0 && cycles_before(burst, time) < all_cycles(burst); },
      [](const OverDistance&) { return true; },
      [](const OnDeath&) { return true; },
      [](const OnCollision&) { return true; },
      [](const Trail&) { return true; },
      [](const OnContact&) { return true; }};
  return std::visit(has_more, spawner);
}

}  // namespace weft::effects
