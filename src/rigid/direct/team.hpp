// The invocations of a workgroup that work on one island. On a GPU they are one warp, and on the CPU a single one.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

inline constexpr u32 gpu_team = 32;

/// Two sums and two maxima, which a team combines at once.
struct Tally {
  vec2f sums;
  vec2f maxima{-large_float, -large_float};

  constexpr Tally operator+(Tally other) const { return {sums + other.sums, max(maxima, other.maxima)}; }
};

template <u32 Lanes>
struct TeamMemory {
  std::array<Tally, Lanes> parts;
  Tally whole;
  Atomic<u32> nodes;  ///< The analysis hands out places with these two.
  Atomic<u32> blocks;
};

template <u32 Lanes>
struct Team {
  static_assert(sizeof(TeamMemory<Lanes>) < 1024, "many islands must fit on one multiprocessor");

  Workgroup<TeamMemory<Lanes>> memory;
  u32 lane;

  void barrier() const {
    if constexpr (Lanes > 1) workgroup_barrier();
  }

  /// Shares out the calls of `work(i)` from `begin` up to `end`, and does not wait.
  template <class Work>
  void share(u32 begin, u32 end, const Work& work) const {
    for (u32 i = begin + lane; i < end; i += Lanes) work(i);
  }

  /// The same, and then it waits for the whole team.
  template <class Work>
  void for_each(u32 begin, u32 end, const Work& work) const {
    share(begin, end, work);
    barrier();
  }

  /// It waits for the whole team, and adds in the same order every time.
  Tally combine(Tally part) const {
    if constexpr (Lanes == 1) {
      return part;
    } else {
      memory->parts[lane] = part;
      workgroup_barrier();
      if (lane == 0) {
        WEFT_UNROLL for (u32 i = 1; i < Lanes; ++i) part = part + memory->parts[i];
        memory->whole = part;
      }
      return workgroup_uniform_load(memory->whole);
    }
  }

  f32 greatest(f32 value) const { return combine({{}, {value, 0}}).maxima.x; }
  bool any(bool holds) const { return greatest(holds ? 1 : 0) > 0; }
};

}  // namespace weft::rigid
