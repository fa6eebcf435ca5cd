// A pool's part of a snapshot.
#include "effects/pool.hpp"

namespace weft::effects {

std::string Pool::signature() const {
  std::vector<std::string> parts;
  for (const auto& [name, each] : layout.columns) {
    if (each.is_persistent()) parts.push_back(fmt::format("{} {}", name_of(each.type), name));
  }
  for (const auto& [name, slot] : layout.properties)
    parts.push_back(fmt::format("property {} {} at {}", name_of(slot.type), name, slot.first_word));
  return fmt::format("{}", fmt::join(parts, ", "));
}

PoolState Pool::save() const {
  PoolState state{layout.effect.name, signature(), counters_.read()[0]};
  for (const auto& [name, each] : layout.columns) {
    if (!each.is_persistent()) continue;
    const std::vector<u32> words =
        persistent_.column(layout, name).first(size_t{state.counters.alive} * each.type->words).read();
    state.words.insert(state.words.end(), words.begin(), words.end());
  }
  if (pushes) state.loads = pushes->save();
  return state;
}

std::span<const u32> Pool::instances_in(const PoolState& state) const {
  return std::span(state.words)
      .subspan(size_t{state.counters.alive} * layout.first_word("instance"), state.counters.alive);
}

void Pool::restore(const PoolState& state, size_t bodies) const {
  if (pushes) pushes->restore(state.loads, bodies);
  const size_t alive = state.counters.alive;
  if (std::ranges::any_of(instances_in(state), [](u32 slot) { return slot != 0; })) has_several_instances_ = true;
  counters_.write(std::array{state.counters});
  for (const auto& [name, each] : layout.columns) {
    if (!each.is_persistent() || alive == 0) continue;
    const auto words = std::span(state.words).subspan(alive * layout.first_word(name), alive * each.type->words);
    persistent_.column(layout, name).first(words.size()).write(words);
  }
}

}  // namespace weft::effects
