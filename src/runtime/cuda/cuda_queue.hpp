#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/cuda/driver.hpp"

namespace weft::detail {

/// Shares in owning one of the driver's objects.
using CudaHandle = std::shared_ptr<void>;

/// A stream in its context, and the objects that its work may still be using.
///
/// CUDA does not keep an object alive for the work that needs it, and freeing memory waits for the whole card. So an
/// object that nobody holds any more is only retired, and is destroyed once the stream is idle.
class CudaQueue {
 public:
  CudaQueue(Backend& backend, cu::Context in, std::optional<cu::Stream> given);
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue();

  /// Returns a handle whose last copy retires `destroy`. `bytes` is about how much memory that frees.
  CudaHandle own(std::function<void()> destroy, u64 bytes);

  /// Waits for the stream, and destroys all that has retired.
  void wait();

  /// Does the same if the stream is idle anyway, or if much has retired.
  void collect();

  int attribute(cu::DeviceAttribute which) const;

  const cu::Driver& api = cu::driver();
  cu::Context context;
  int ordinal = 0;
  cu::Stream stream = nullptr;

 private:
  void destroy_retired();

  Backend& backend_;
  bool owns_stream_;
  std::vector<std::function<void()>> retired_;
  u64 retired_bytes_ = 0;
};

}  // namespace weft::detail
