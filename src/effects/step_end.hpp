// The counting with which every step ends.
#pragma once

#include "effects/step_data.hpp"

namespace weft::effects {

inline vec2u sum_of_counts(vec2u a, vec2u b) { return a + b + vec2u(0, a.x + b.x < a.x ? 1U : 0U); }

/// Returns the position of the last of so many `firsts` that is not above `value`. They rise from 0.
template <class Words>
u32 last_not_above(Words firsts, u32 size, u32 value) {
  u32 low = 0;
  for (u32 stride = 1U << first_leading_bit(size); stride > 0; stride /= 2) {
    if (low + stride < size && firsts[low + stride] <= value) low += stride;
  }
  return low;
}

struct StepEnd {
  u32 capacity = 0;
  u32 pass = 0;
};

/// `Counters::alive` counts all survivors at first. The first one that does not fit is dropped, and all births after
/// it. For each word of flags, `firsts` has the survivors before it.
template <class Words>
void close_counters(StepEnd end, const StepCounts& counts, Storage<u32> all_flags, Words firsts, Counters& counters) {
  const u32 capacity = end.capacity;
  counters.kept = counts.present;
  if (counters.alive > capacity) {
    const u32 word = last_not_above(firsts, counts.words, capacity);
    u32 flags = all_flags[word];
    for (u32 rank = firsts[word]; rank < capacity; ++rank) flags &= flags - 1;
    counters.kept = word * flags_per_word + first_trailing_bit(flags);
    counters.alive = capacity;
  }
  const u32 born = counters.kept - counts.old;
  counters.spawned = sum_of_counts(counters.spawned, {born, 0});
  counters.dropped = sum_of_counts(counters.dropped, counts.asked - vec2u(born, counts.asked.x < born ? 1U : 0U));
  counters.pass = end.pass;
}

}  // namespace weft::effects
