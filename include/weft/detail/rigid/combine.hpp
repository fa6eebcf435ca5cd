#pragma once

#include <weft/kernel.hpp>

namespace weft::rigid {

/// Returns the value of a pair of materials. `rule` is the earlier of the two colliders' `Combine` values. Both
/// `mean` and `either` give the mean.
inline f32 combined(f32 a, f32 b, u32 rule) {
  constexpr u32 minimum = 1, maximum = 2, product = 3;
  return rule == minimum ? min(a, b) : rule == maximum ? max(a, b) : rule == product ? a * b : 0.5F * (a + b);
}

}  // namespace weft::rigid
