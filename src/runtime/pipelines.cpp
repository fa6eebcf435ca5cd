#include "runtime/pipelines.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "ir/cuda/lower.hpp"
#include "ir/subgroup_runs.hpp"
#include "ir/text/text.hpp"
#include "ir/texture.hpp"
#include "runtime/kernel_loading.hpp"
#include "runtime/owned_kernel.hpp"
#include "runtime/parallel.hpp"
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

std::shared_ptr<Pipeline> Pipelines::find(const LoadedKernel& kernel, const ir::Target& target) {
  const auto entry = kernels_.find(kernel.info);
  if (entry == kernels_.end()) return nullptr;
  const auto found = entry->second.pipelines.find(target);
  if (found == entry->second.pipelines.end()) return nullptr;
  found->second.last_use = ++uses_;
  return found->second.pipeline;
}

void Pipelines::keep(const std::shared_ptr<Pipeline>& pipeline, const ir::Target& target) {
  ++made_;
  const auto entry = kernels_.find(pipeline->kernel->info);
  // Later dispatches may have pushed the kernel out of the cache.
  if (entry == kernels_.end() || entry->second.kernel != pipeline->kernel) return;
  auto& pipelines = entry->second.pipelines;
  // The traits of a texture on WebGPU would ask for its texture units.
  const ir::Module& module = pipeline->kernel->module;
  const bool suits_cuda =
      module.stage == ir::Stage::compute && !(backend_.has_texture_units && ir::has_textures(module));
  if (pipelines.empty() && !backend_.binds_addresses && suits_cuda && cuda_dump.is_asked_for())
    dump_as_cuda(*pipeline->kernel, target);
  if (pipelines.size() == most_pipelines_of_a_kernel)
    pipelines.erase(std::ranges::min_element(pipelines, {}, [](const auto& each) { return each.second.last_use; }));
  pipelines.emplace(target, CachedPipeline{pipeline, ++uses_});
}

std::shared_ptr<Pipeline> Pipelines::get(const std::shared_ptr<const LoadedKernel>& kernel, const ir::Target& target) {
  std::shared_ptr<Pipeline> pipeline = find(*kernel, target);
  if (!pipeline) keep(pipeline = compile(kernel, target), target);
  return pipeline;
}

std::vector<std::shared_ptr<Pipeline>> Pipelines::get_all(std::span<const PipelineRequest> requests) {
  std::vector<std::shared_ptr<Pipeline>> all(requests.size());
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = find(*requests[i].kernel, requests[i].target);
    if (!all[i]) missing.push_back(i);
  }
  // The longest start first, so that none of them is left to run alone at the end.
  std::ranges::stable_sort(missing, std::greater(),
                           [&](std::size_t i) { return std::string_view(requests[i].kernel->info->ir).size(); });
  try {
    for_each_in_parallel(missing.size(), [&](std::size_t job) {
      const PipelineRequest& request = requests[missing[job]];
      all[missing[job]] = compile(request.kernel, request.target);
    });
    for (const std::size_t i : missing) keep(all[i], requests[i].target);
  } catch (const Error&) {
    // Threads share WebGPU's error scopes, so one may have been given another's error. In turn, each gets its own.
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = get(requests[i].kernel, requests[i].target);
  }
  return all;
}

}  // namespace weft::detail
