// A kernel for each report of the `checked` device.
#pragma once

#include <weft/kernel.hpp>

namespace faulty {
using namespace weft;

enum class Fault : u32 {
  none,
  index,
  local_index,
  race,
  shared_race,
  unordered_buffer,
  unwritten,
  division,
  shift,
  overflow,
  cast
};

struct Layout {
  Constant<Fault> fault;
  MutStorage<i32> data;  ///< Eight zeros.
};

inline i32 ratio(i32 a, i32 b) { return a / b; }

inline void misbehave(Layout res, Invocation ctx, Workgroup<std::array<i32, 4>, Memory::uninitialized> memory) {
  const u32 i = ctx.global_id.x;
  const u32 lane = ctx.local_index;
  i32& own = res.data[i];
  const std::array<i32, 2> pair{own, own};
  if (res.fault == Fault::shared_race) (*memory)[3 - lane] = own;
  if (res.fault != Fault::unwritten || lane != 1) (*memory)[lane] = own;
  if (res.fault != Fault::shared_race) workgroup_memory_barrier();
  switch (res.fault) {
    case Fault::index: own = res.data[i == 7 ? 8 : i]; break;
    case Fault::local_index: own = pair[i == 5 ? 2 : 0]; break;
    case Fault::race: res.data[lane] = 1; break;
    case Fault::unordered_buffer: res.data[i ^ 1] = 1; break;
    case Fault::division: own = ratio(7, own); break;
    case Fault::shift: own = 1 << (own + 32); break;
    case Fault::overflow: own = (own + 0x7fffffff) + 1; break;
    case Fault::cast: own = i32(f32(own) + 3e9F); break;
    default: own = (*memory)[3 - lane]; break;
  }
}

inline constexpr Compute<misbehave, 4> kernel;

}  // namespace faulty
