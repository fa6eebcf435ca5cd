// Instantiates the merges and merge sorts of numbers. Their code is in weft/detail/primitives, and merge_plan.hpp there
// describes the method.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

inline constexpr MergeKernels<ByRank<u32>> merge_32_bits;
inline constexpr MergeKernels<ByRank<vec2u>> merge_64_bits;

}  // namespace weft::detail
