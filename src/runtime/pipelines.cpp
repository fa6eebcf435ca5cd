#include "runtime/pipelines.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "ir/cuda/lower.hpp"
#include "ir/subgroup_runs.hpp"
#include "ir/text/text.hpp"
#include "runtime/kernel_loading.hpp"
#include "runtime/owned_kernel.hpp"
#include "runtime/shader_dump.hpp"

namespace weft::detail {
namespace {

/// A pipeline takes about 120 kB on lavapipe. A kernel has one for each combination of its constants and of the shapes
/// of its views, so this is far more than the few modes or sizes that a `Constant` is meant for.
constexpr std::size_t most_pipelines_of_a_kernel = 128;

/// Kernels that were made at run time, and that nobody holds any more, are kept in case they are made again. An effect
/// has about six.
constexpr std::size_t most_abandoned_kernels = 48;

/// So a machine with no CUDA can show a kernel as that, and hand it to NVRTC.
void dump_as_cuda(const LoadedKernel& kernel, const ir::Target& given) {
  const ir::Target target{.subgroup_size = ir::warp_size, .folded_grid = given.folded_grid, .bindings = given.bindings};
  dump_shader_if_asked(ir::lower_to_cuda(ir::from_text(kernel.info->ir), target), cuda_dump);
}

}  // namespace

const std::shared_ptr<const LoadedKernel>& Pipelines::load(const KernelInfo& info) {
  if (const u64 count = kernel_abandonments; std::exchange(seen_abandonments_, count) != count)
    drop_abandoned_kernels();
  auto found = kernels_.find(&info);
  if (found == kernels_.end() || found->second.digest != info.digest) {
    std::shared_ptr<const LoadedKernel> kernel = load_kernel(info, backend_.info.traits, next_message_);
    next_message_ += static_cast<u32>(kernel->messages->messages.size());
    found = kernels_.insert_or_assign(&info, Entry{std::move(kernel), info.digest}).first;
  }
  found->second.last_use = ++uses_;
  return found->second.kernel;
}

void Pipelines::drop_abandoned_kernels() {
  std::vector<std::pair<u64, const KernelInfo*>> abandoned;
  for (const auto& [info, entry] : kernels_) {
    if (entry.kernel->owner && entry.kernel->owner->handles == 0) abandoned.emplace_back(entry.last_use, info);
  }
  std::ranges::sort(abandoned, std::greater());
  for (std::size_t i = most_abandoned_kernels; i < abandoned.size(); ++i) kernels_.erase(abandoned[i].second);
}

ir::Target Pipelines::base_target(const LoadedKernel& kernel) const {
  return {.subgroups = backend_.info.has_subgroups,
          .subgroup_size = backend_.info.subgroup_size,
          .subgroup_atomics_barrier = backend_.has_subgroup_atomics_barrier,
          .fused_multiply_add = backend_.has_fused_multiply_add,
          .has_loop_limit = backend_.info.traits.most_iterations != 0,
          .storage_bindings = backend_.info.limits.storage_bindings,
          .first_message = kernel.messages->first,
          .bindings = std::vector<ir::BindingShape>(kernel.module.bindings.size()),
          .long_integers = backend_.has_long_integers,
          .workgroup_bytes = backend_.info.limits.workgroup_memory_bytes,
          .unrolls_short_loops = backend_.unrolls_short_loops};
}

std::shared_ptr<Pipeline> Pipelines::compile(const std::shared_ptr<const LoadedKernel>& kernel,
                                             const ir::Target& target) {
  if (kernel->module.needs_subgroup_runs && target.subgroups) {
    ir::check_subgroup_runs(kernel->info->ir, target,
                            target.subgroup_size != 0 ? std::vector{target.subgroup_size} : backend_.subgroup_sizes);
  }
  std::shared_ptr<Pipeline> pipeline = backend_.compile(*kernel, ir::from_text(kernel->info->ir), target);
  pipeline->kernel = kernel;
  pipeline->folded_grid = target.folded_grid;
  return pipeline;
}

std::shared_ptr<Pipeline> Pipelines::get(const std::shared_ptr<const LoadedKernel>& kernel, const ir::Target& target) {
  const auto entry = kernels_.find(kernel->info);
  if (entry == kernels_.end()) return compile(kernel, target);  // Preparing the grid has pushed it out of the cache.
  auto& pipelines = entry->second.pipelines;
  auto found = pipelines.find(target);
  if (found == pipelines.end()) {
    if (pipelines.empty() && !backend_.binds_addresses && cuda_dump.is_asked_for()) dump_as_cuda(*kernel, target);
    if (pipelines.size() == most_pipelines_of_a_kernel)
      pipelines.erase(std::ranges::min_element(pipelines, {}, [](const auto& each) { return each.second.last_use; }));
    found = pipelines.emplace(target, CachedPipeline{compile(kernel, target)}).first;
  }
  found->second.last_use = ++uses_;
  return found->second.pipeline;
}

}  // namespace weft::detail
