#include "runtime/cuda/cuda_compiler.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/cuda/occupancy.hpp"
#include "runtime/parallel.hpp"

namespace weft::detail {
namespace {

Nvrtc nvrtc_for(const CudaQueue& queue) {
  int driver_version = 0;
  cu::check(queue.api.version(&driver_version), "find the driver's version");
  using enum cu::DeviceAttribute;
  return {10 * queue.attribute(capability_major) + queue.attribute(capability_minor), driver_version};
}

}  // namespace

CudaCompiler::CudaCompiler(CudaQueue& queue) : queue_(queue), nvrtc_(nvrtc_for(queue)) {}

void CudaCompiler::load_new_kernels(const CommandList& list) {
  std::vector<CudaPipeline*> pipelines;
  for (const Command& command : list.commands) {
    const auto* dispatch = std::get_if<DispatchCommand>(&command);
    auto* pipeline = dispatch != nullptr ? static_cast<CudaPipeline*>(dispatch->pipeline.get()) : nullptr;
    if (pipeline != nullptr && pipeline->function == nullptr && std::ranges::count(pipelines, pipeline) == 0)
      pipelines.push_back(pipeline);
  }
  if (pipelines.empty()) return;
  const std::vector<std::string> images = images_of(pipelines);
  for (std::size_t i = 0; i < pipelines.size(); ++i) load(*pipelines[i], images[i]);
}

std::vector<std::string> CudaCompiler::images_of(const std::vector<CudaPipeline*>& pipelines) {
  std::vector<std::string> images(pipelines.size());
  std::atomic<bool> has_stored = false;
  for_each_in_parallel(pipelines.size(), [&](std::size_t i) {
    const CudaPipeline& pipeline = *pipelines[i];
    const std::string key = nvrtc_.identity() + '\n' + pipeline.source;
    std::optional<std::string> image = cache_.find(key);
    if (!image) {
      cache_.store(key, image.emplace(
                            compile_for_occupancy(nvrtc_, pipeline.source, pipeline.threads(), pipeline.has_barriers)));
      has_stored = true;
    }
    images[i] = std::move(*image);
  });
  if (has_stored && !std::exchange(has_evicted_, true)) cache_.evict();
  return images;
}

void CudaCompiler::load(CudaPipeline& pipeline, const std::string& image) {
  const cu::Driver& api = queue_.api;
  const std::string doing = fmt::format("load kernel '{}'", pipeline.kernel->module.entry.name);
  cu::Module module = nullptr;
  cu::check(api.load_module(&module, image.data()), doing);
  pipeline.module = queue_.own([&api, module] { api.unload_module(module); }, image.size());

  cu::Function function = nullptr;
  cu::check(api.module_function(&function, module, pipeline.entry.c_str()), doing);
  if (pipeline.dynamic_shared_bytes != 0) {
    cu::check(api.set_function_attribute(function, cu::FunctionAttribute::most_dynamic_shared_bytes,
                                         static_cast<int>(pipeline.dynamic_shared_bytes)),
              doing);
  }
  int blocks = 0;
  const auto threads = static_cast<int>(pipeline.threads());
  cu::check(api.resident_blocks(&blocks, function, threads, pipeline.dynamic_shared_bytes), doing);
  pipeline.resident_blocks =
      static_cast<u32>(std::max(blocks, 1) * queue_.attribute(cu::DeviceAttribute::multiprocessors));
  pipeline.function = function;
  pipeline.source = std::string();
}

}  // namespace weft::detail
