#include "effects/spawners.hpp"

namespace weft::effects {

Spawners::Spawners(const ParticleLayout& layout) : all_(layout.effect.spawn) {
  for (const Spawner& spawner : all_) {
    const std::string key = all_.size() == 1 ? "spawn." : fmt::format("spawn[{}].", &spawner - all_.data());
    if (const auto* spaced = std::get_if<OverDistance>(&spawner))
      spaced_.push_back({{spaced->per_meter, layout, key + "per_meter", 0, highest_rate}, spaced->pose});
    if (!has_expression(spawner)) continue;
    if (const auto* rate = std::get_if<Rate>(&spawner)) live_.emplace_back(*rate, layout, key);
    if (const auto* burst = std::get_if<Burst>(&spawner)) live_.emplace_back(*burst, layout, key);
  }
}

void Spawners::advance(const SpawnInput& input, double seconds, SpawnProgress& progress,
                       std::vector<BirthRun>& runs) const {
  const double start = progress.clock.now();
  progress.clock.advance(seconds);
  progress.cycles.resize(live_.size());
  size_t live = 0;
  for (const Spawner& spawner : all_) {
    if (has_expression(spawner)) {
      live_[live].add_runs(input, start, progress.clock.now(), progress.cycles[live], runs);
      ++live;
    } else {
      add_runs(spawner, start, progress.clock.now(), runs);
    }
  }
}

bool Spawners::has_more_births(const SpawnProgress& progress) const {
  const double now = progress.clock.now();
  for (size_t i = 0; i < live_.size(); ++i) {
    if (progress.cycles.empty() || live_[i].has_births_from(progress.cycles[i], now)) return true;
  }
  return std::ranges::any_of(all_,
                             [&](const Spawner& each) { return !has_expression(each) && has_births_from(each, now); });
}

}  // namespace weft::effects
