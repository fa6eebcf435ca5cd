#pragma once

#include <weft/kernel.hpp>

#include "../examples/particles/particles.hpp"

namespace bench {
using namespace weft;

struct CopyLayout {
  Storage<vec4u> from;
  MutStorage<vec4u> to;
};

inline void copy_kernel(CopyLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.to.size()) res.to[ctx.global_id.x] = res.from[ctx.global_id.x];
}

inline bool is_odd(u32 x) { return x % 2 != 0; }
inline bool is_less(u32 a, u32 b) { return a < b; }

inline constexpr Compute<copy_kernel, 256> copy_quads;
inline constexpr Predicate<is_odd> odd;
inline constexpr Comparator<is_less> ascending;

}  // namespace bench
