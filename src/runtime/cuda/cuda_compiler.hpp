#pragma once

#include "runtime/cuda/cuda_queue.hpp"
#include "runtime/cuda/kernel_cache.hpp"
#include "runtime/cuda/nvrtc.hpp"

namespace weft::detail {

struct CudaPipeline : Pipeline {
  std::string source;  ///< It is dropped once the kernel is loaded.
  std::string entry;
  std::array<u32, 3> block{};
  u32 dynamic_shared_bytes = 0;
  bool has_barriers = false;

  u32 threads() const { return block[0] * block[1] * block[2]; }

  cu::Function function = nullptr;
  CudaHandle module;
  u32 resident_blocks = 0;  ///< How many blocks the card runs at once.
};

/// Turns printed kernels into loaded ones. That waits until a list is submitted, so that all its new kernels are
/// compiled side by side.
class CudaCompiler {
 public:
  explicit CudaCompiler(CudaQueue& queue);

  void load_new_kernels(const CommandList& list);

 private:
  std::vector<std::string> images_of(const std::vector<CudaPipeline*>& pipelines);
  void load(CudaPipeline& pipeline, const std::string& image);

  CudaQueue& queue_;
  Nvrtc nvrtc_;
  KernelCache cache_{KernelCache::default_folder()};
  bool has_evicted_ = false;
};

}  // namespace weft::detail
