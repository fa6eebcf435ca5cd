// Noise at points that may be far out, such as those that follow the time.
#pragma once

#include <weft/detail/simplex.hpp>

#include "effects/library/extended.hpp"

namespace weft::effects {

using weft::detail::simplex_curl;
using weft::detail::simplex_value;

/// An extended number as a whole number of blocks of some size, and the rest.
struct Blocks {
  u32 count = 0;  ///< A negative count is in two's complement.
  f32 rest = 0;
};

inline Blocks in_blocks(vec2f extended, f32 size) {
  const f32 count = round_even(clamp(extended.x / size, -1e9F, 1e9F));
  return {static_cast<u32>(static_cast<i32>(count)),
          to_float(extended_difference(extended, exact_product(count, size)))};
}

}  // namespace weft::effects
