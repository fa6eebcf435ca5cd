// A subgroup call under a condition such as `local_index / 32 == 0` is sound only if each subgroup is a run of
// `local_index`, and only for some sizes of subgroup. Every target makes the first true of a module that has
// `needs_subgroup_runs`. The second is checked here, with the kernel's IR as text.
#pragma once

#include <span>
#include <string_view>

#include "ir/passes/passes.hpp"

namespace weft::ir {

inline constexpr std::array<u32, 6> all_subgroup_sizes{4, 8, 16, 32, 64, 128};

/// Returns the subgroup calls that only a part of a subgroup may reach.
std::vector<Divergence> split_subgroup_calls(std::string_view kernel, Target target, const SubgroupRuns& runs);

/// Returns the sizes of subgroup at which there are none.
std::vector<u32> sound_subgroup_sizes(std::string_view kernel, const Target& target);

/// Throws, with the call and its condition, if there is one at any of `sizes`.
void check_subgroup_runs(std::string_view kernel, const Target& target, std::span<const u32> sizes);

}  // namespace weft::ir
