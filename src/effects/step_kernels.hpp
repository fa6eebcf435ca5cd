// The kernels of a step that are the same for every effect.
#pragma once

#include "effects/step_data.hpp"

namespace weft::effects {

inline u32 add_births(u32 a, u32 b) { return min(a + b, most_births); }

struct Admission {
  u32 capacity = 0;
  u32 pass = 0;
  vec2u wanted;  ///< By the host, beside `Tally::wanted`.
};

struct AdmitLayout {
  Uniform<Admission> admission;
  MutStorage<Tally> tally;
};

inline vec2u wide_sum(vec2u a, vec2u b) { return a + b + vec2u(0, a.x + b.x < a.x ? 1U : 0U); }

inline void admit(AdmitLayout res, Invocation /*ctx*/) {
  Tally& tally = res.tally[0];
  const vec2u wanted = wide_sum(res.admission->wanted, {tally.wanted, 0});
  tally.old = tally.alive;
  tally.born = min(wanted.y != 0 ? most_births : wanted.x, res.admission->capacity - tally.alive);
  tally.present = tally.old + tally.born;
  tally.words = (tally.present + flags_in_a_word - 1) / flags_in_a_word;
  tally.wanted = 0;
  tally.spawned = wide_sum(tally.spawned, {tally.born, 0});
  tally.dropped = wide_sum(tally.dropped, wanted - vec2u(tally.born, wanted.x < tally.born ? 1U : 0U));
  tally.pass = res.admission->pass;
}

struct SourcesLayout {
  Storage<u32> firsts;
  MutStorage<u32> sources;
};

/// The last source whose first birth is not after this one.
inline void find_source(SourcesLayout res, Invocation ctx) {
  const u32 birth = ctx.global_id.x;
  if (birth >= res.sources.size()) return;
  u32 low = 0;
  for (u32 stride = 1U << first_leading_bit(res.firsts.size()); stride > 0; stride /= 2) {
    if (low + stride < res.firsts.size() && res.firsts[low + stride] <= birth) low += stride;
  }
  res.sources[birth] = low;
}

struct SurvivorsLayout {
  Storage<Tally> tally;
  Storage<f32> ages;  ///< These two go on to a whole word of flags.
  Storage<f32> lifetimes;
  MutStorage<u32> flags;
  MutStorage<u32> counts;
};

inline void flag_word(SurvivorsLayout res, Invocation ctx) {
  const u32 word = ctx.global_id.x;
  if (word >= res.flags.size()) return;
  u32 flags = 0;
  WEFT_UNROLL for (u32 quad = 0; quad < flags_in_a_word / 4; ++quad) {
    const std::array<f32, 4> ages = res.ages.load4(word * (flags_in_a_word / 4) + quad);
    const std::array<f32, 4> lifetimes = res.lifetimes.load4(word * (flags_in_a_word / 4) + quad);
    for (u32 i = 0; i < 4; ++i) flags |= ages[i] < lifetimes[i] ? 1U << (4 * quad + i) : 0;
  }
  flags &= ~0U >> (flags_in_a_word - min(res.tally[0].present - word * flags_in_a_word, flags_in_a_word));
  res.flags[word] = flags;
  res.counts[word] = count_one_bits(flags);
}

struct CensusLayout {
  Storage<u32> instances;
  MutStorage<Atomic<u32>> has_particles;
};

inline void note_instance(CensusLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.instances.size() && (i == 0 || res.instances[i - 1] != res.instances[i]))
    res.has_particles[res.instances[i]].store(1);
}

struct LinkLayout {
  Storage<u32> order;  ///< By instance, then ribbon, then id.
  Storage<u32> instances;
  Storage<u32> ribbons;
  MutStorage<u32> next;
};

inline void link_point(LinkLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.order.size()) return;
  const u32 own = res.order[i];
  const u32 other = res.order[min(i + 1, res.order.size() - 1)];
  const bool joins =
      other != own && res.instances[other] == res.instances[own] && res.ribbons[other] == res.ribbons[own];
  res.next[own] = joins ? other : ~0U;
}

inline constexpr Operator<add_births> birth_sum;
inline constexpr Compute<admit, 1> admit_births;
inline constexpr Compute<find_source, 256> find_sources;
inline constexpr Compute<flag_word, 64> flag_survivors;
inline constexpr Compute<note_instance, 256> note_instances;
inline constexpr Compute<link_point, 256> link_points;

}  // namespace weft::effects
