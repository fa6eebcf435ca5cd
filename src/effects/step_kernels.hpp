// The kernels of a step that are the same for every effect.
#pragma once

#include <weft/effects/sprite.hpp>

#include "effects/step_end.hpp"

namespace weft::effects {

inline u32 add_births(u32 a, u32 b) { return min(a + b, max_births); }

struct BirthLimits {
  vec2u wanted;  ///< The births that the host asks for, which add to `StepCounts::wanted`.
  u32 capacity = 0;
  u32 work_capacity = 0;  ///< The most particles that may be present within the step.
  u32 is_continued = 0;
};

struct AdmitLayout {
  Uniform<BirthLimits> birth_limits;
  Storage<Counters> counters;
  MutStorage<StepCounts> counts;
};

inline void admit(AdmitLayout res, Invocation /*ctx*/) {
  const BirthLimits& birth_limits = *res.birth_limits;
  const Counters& counters = res.counters[0];
  StepCounts& counts = res.counts[0];
  counts.asked = sum_of_counts(birth_limits.wanted, {counts.wanted, 0});
  counts.wanted = 0;
  counts.old = counters.alive;
  // After a step's first round, those that are alive will outlast the step.
  const bool is_full = birth_limits.is_continued != 0 && counters.alive == birth_limits.capacity;
  counts.born =
      is_full ? 0 : min(counts.asked.y != 0 ? max_births : counts.asked.x, birth_limits.work_capacity - counters.alive);
  counts.present = counts.old + counts.born;
  counts.words = (counts.present + flags_per_word - 1) / flags_per_word;
  counts.first_id = counters.spawned.x;
}

struct SourcesLayout {
  Uniform<u32> first_birth;
  Storage<u32> firsts;
  MutStorage<u32> sources;
};

inline void find_source(SourcesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.sources.size()) res.sources[i] = last_not_above(res.firsts, res.firsts.size(), *res.first_birth + i);
}

struct SurvivorsLayout {
  Storage<StepCounts> step;
  Storage<f32> ages;  ///< These two are padded to a whole word of flags.
  Storage<f32> lifetimes;
  MutStorage<u32> flags;
  MutStorage<u32> counts;
  MutStorage<Atomic<u32>> fault;
};

inline void flag_word(SurvivorsLayout res, Invocation ctx) {
  const u32 word = ctx.global_id.x;
  if (word >= res.flags.size()) return;
  u32 flags = 0;
  u32 faults = 0;
  WEFT_UNROLL for (u32 quad = 0; quad < flags_per_word / 4; ++quad) {
    const std::array<f32, 4> ages = res.ages.load4(word * (flags_per_word / 4) + quad);
    const std::array<f32, 4> lifetimes = res.lifetimes.load4(word * (flags_per_word / 4) + quad);
    for (u32 i = 0; i < 4; ++i) {
      flags |= ages[i] < lifetimes[i] ? 1U << (4 * quad + i) : 0;
      faults |= ages[i] == faulty_age ? 1U << (4 * quad + i) : 0;
    }
  }
  const u32 present = ~0U >> (flags_per_word - min(res.step[0].present - word * flags_per_word, flags_per_word));
  res.flags[word] = flags & present;
  res.counts[word] = count_one_bits(flags & present);
  if ((faults & present) != 0)
    res.fault[0].fetch_max(static_cast<u32>(res.lifetimes[word * flags_per_word + first_trailing_bit(faults)]));
}

struct EndStepLayout {
  Uniform<StepEnd> step_end;
  Storage<StepCounts> counts;
  Storage<u32> flags;
  Storage<u32> firsts;
  MutStorage<Counters> counters;
};

inline void count_survivors(EndStepLayout res, Invocation /*ctx*/) {
  close_counters(*res.step_end, res.counts[0], res.flags, res.firsts, res.counters[0]);
}

struct LiveInstancesLayout {
  Storage<u32> instances;
  MutStorage<Atomic<u32>> has_particles;
};

inline void mark_live_instance(LiveInstancesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.instances.size() && (i == 0 || res.instances[i - 1] != res.instances[i]))
    res.has_particles[res.instances[i]].store(1);
}

struct SpriteCheckLayout {
  Storage<Sprite> sprites;
  MutStorage<Atomic<u32>> fault;
};

inline void check_sprite(SpriteCheckLayout res, Invocation ctx) {
  if (ctx.global_id.x >= res.sprites.size()) return;
  const Sprite sprite = res.sprites[ctx.global_id.x];
  const std::array<bool, look_faults> is_sound{all(isfinite(sprite.streak)), all(isfinite(sprite.facing)),
                                               all(isfinite(sprite.color)),  all(isfinite(sprite.size)),
                                               isfinite(sprite.angle),       isfinite(sprite.frame)};
  for (u32 k = 0; k < look_faults; ++k) {
    if (!is_sound[k]) res.fault[0].fetch_max(first_look_fault + k);
  }
}

inline constexpr Operator<add_births> birth_sum;
inline constexpr Compute<admit, 1> admit_births;
inline constexpr Compute<find_source, 256> find_sources;
inline constexpr Compute<flag_word, 64> flag_survivors;
inline constexpr Compute<count_survivors, 1> end_step;
inline constexpr Compute<mark_live_instance, 256> mark_live_instances;
inline constexpr Compute<check_sprite, 256> check_sprites;

}  // namespace weft::effects
