// A kernel for vectors of invocations, one in each lane, as in Pharr and Mark, "ispc: A SPMD Compiler for
// High-Performance CPU Programming", 2012. Its values are scalars as in a flat kernel, but it keeps its loops, and
// skips a branch that no lane takes. A mask has all bits set in each lane that is active.
#pragma once

#include "ir/lanes/flat_kernel.hpp"

namespace weft::ir {

/// A workgroup is cut into vectors of at most so many invocations.
inline constexpr u32 most_wide_lanes = 16;

enum class WideInput : u32 { local_index, group_x, group_y, group_z, groups_x, groups_y, groups_z };

/// Returns the operations of a kernel that has been optimised. It returns nothing for a kernel that has effects other
/// than plain stores, numbers other than those of 32 bits, or a store to a local at an index that is not constant.
std::optional<std::vector<FlatOp>> widen(const Module& module);

/// Returns whether it is likely to be more than twice as fast as one invocation after another, with eight lanes.
bool pays_to_widen(const std::vector<FlatOp>& ops);

/// Returns whether an operation calls the C library for one lane after another.
bool is_by_lane(Op op);

/// Prints the body of a function of `lanes`, which is one of the classes of <weft/detail/wide_launch.hpp>. It returns
/// nothing if they lack one of the operations.
std::optional<std::string> print_wide(const std::vector<FlatOp>& ops);

}  // namespace weft::ir
