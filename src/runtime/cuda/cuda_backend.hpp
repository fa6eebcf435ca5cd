#pragma once

#include <optional>

#include "runtime/backend.hpp"
#include "runtime/cuda/cuda_compiler.hpp"
#include "runtime/cuda/cuda_downloads.hpp"

namespace weft::detail {

struct CudaAllocation : Allocation {
  /// Another adoption of the same memory may start elsewhere in it.
  const void* identity() const override { return std::bit_cast<const void*>(address - origin); }

  cu::Address address = 0;
  CudaHandle owner;  ///< It is null for memory that was adopted.
};

/// It is 0 for a slice of nothing.
inline cu::Address cuda_address(const Slice& slice) {
  return slice.memory ? static_cast<const CudaAllocation&>(*slice.memory).address + slice.offset : 0;
}

/// The device `cuda`. All its work goes into one stream.
class CudaBackend : public Backend {
 public:
  /// It makes a stream of its own unless it is given one.
  CudaBackend(cu::Context context, std::optional<cu::Stream> stream);
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  ~CudaBackend() override;

  std::shared_ptr<Allocation> allocate(u64 bytes, std::string_view label) override;
  std::shared_ptr<Pipeline> compile(const LoadedKernel& kernel, ir::Module module, const ir::Target& target) override;
  void load_kernels(const CommandList& list) override;
  void write(const Slice& to, std::span<const std::byte> bytes) override;
  void submit(CommandList& list) override;
  void wait() override;
  void trim() override;

  CudaQueue queue;

 private:
  CudaCompiler compiler_;
  CudaDownloads downloads_;
};

}  // namespace weft::detail
