#include "ir/subgroup_runs.hpp"

#include <fmt/format.h>

#include "base/fail.hpp"
#include "ir/optimize.hpp"
#include "ir/text/text.hpp"

namespace weft::ir {

std::vector<Divergence> split_subgroup_calls(std::string_view kernel, Target target, const SubgroupRuns& runs) {
  Module module = from_text(kernel);
  target.subgroup_size = runs.size;
  fold_constants(module, target);
  lower_exits(module);
  return find_divergent_subgroup_calls(module, runs);
}

std::vector<u32> sound_subgroup_sizes(std::string_view kernel, const Target& target) {
  std::vector<u32> sound;
  for (const u32 size : all_subgroup_sizes) {
    if (split_subgroup_calls(kernel, target, {size}).empty()) sound.push_back(size);
  }
  return sound;
}

void check_subgroup_runs(std::string_view kernel, const Target& target, std::span<const u32> sizes) {
  for (const u32 size : sizes) {
    const std::vector<Divergence> found = split_subgroup_calls(kernel, target, {size});
    if (found.empty()) continue;
    const Module module = from_text(kernel);
    const std::vector<u32> sound = sound_subgroup_sizes(kernel, target);
    const std::string problem = fmt::format(
        "kernel '{}' cannot run on this device, whose subgroups {} {} lanes: {} {}. With its workgroup of {} and its "
        "constants, that is sound for {}; compute it from subgroup_id or subgroup_size, and make the workgroup's width "
        "a multiple of that size",
        module.entry.name, sizes.size() == 1 ? "have" : "may have", size, info(found[0].op).name,
        found[0].cause != 0 ? "is under a condition that may differ within one" : "is given a lane that may differ",
        fmt::join(module.workgroup_size, " x "),
        sound.empty() ? "no size of subgroup" : fmt::format("subgroups of {} only", fmt::join(sound, ", ")));
    const std::string cause = describe(call_chain(module, found[0].cause), "note", "the lanes may part here");
    fail("{}{}", describe(call_chain(module, found[0].call), "error", problem),
         found[0].cause != 0 ? '\n' + cause.substr(0, cause.find('\n')) : "");
  }
}

}  // namespace weft::ir
