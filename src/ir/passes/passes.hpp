// The passes that any target may run, one to a file. optimize.cpp and each target's lower.cpp put them in order.
#pragma once

#include <optional>
#include <string>

#include "ir/module.hpp"

namespace weft::ir {

/// Substitutes the target's constants, and what it knows of subgroups.
void specialize(Module& module, const Target& target);

/// Propagates constants and copies, makes locals that never change immutable, and drops code that cannot run.
void simplify(Module& module);

/// Declares a local where it first gets a value that is used. Branches that fold away leave many to move.
void merge_declarations(Module& module);

/// Drops locals that are never read, and statements with no effect.
void remove_unused(Module& module);

/// Computes long integers with 32 bits where that gives the same result, and gives each index 32 bits.
void narrow_integers(Module& module);

/// Unrolls counted loops that ask for it, and small ones that index a local array, which otherwise stays out of
/// registers. Returns whether it unrolled any; after `simplify` there may be more.
bool unroll_loops(Module& module, const Target& target);

/// Keeps the rounding of each float operation that takes part in a cancellation, as in a compensated sum.
void protect_cancellation(Module& module);

/// Replaces the float functions of <cmath> with calls of the module's implementations.
void use_accurate_functions(Module& module, const Target& target);

/// Drops a barrier's wait for buffers where no data passes across it through a buffer.
void weaken_barriers(Module& module);

/// Zeroes workgroup memory at the start of the kernel. WGSL promises it, but wgpu-native does not do it.
void zero_workgroup_memory(Module& module);

/// Turns `print` and failed assertions into writes to the log.
void lower_messages(Module& module, const Target& target);

/// Rewrites each break so that it is out of the innermost loop, switch or scope, as WGSL's `break` is.
void lower_exits(Module& module);

/// Folds each temporary that is used once, by the next statement, into that use.
void inline_temporaries(Module& module);

struct Divergence {
  LocationId call;   ///< The barrier or subgroup call.
  LocationId cause;  ///< The condition on which invocations diverge before it, or 0 if it is an operand that varies.
  Op op;
};

/// What may be assumed of the way that a workgroup falls into subgroups.
struct SubgroupRuns {
  u32 size = 0;                   ///< Subgroups are runs of so many in the order of `local_index`. 0 assumes nothing.
  bool trusts_constants = false;  ///< Each `Constant` is taken for a multiple of the size, until its value is known.
};

/// These return the calls that some of their invocations may not reach: the first for each condition that is to blame.
/// Run them after `lower_exits`.
std::vector<Divergence> find_divergent_barriers(const Module& module);
std::vector<Divergence> find_divergent_subgroup_calls(const Module& module, const SubgroupRuns& runs = {});

}  // namespace weft::ir
