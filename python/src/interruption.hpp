// Ctrl-C for a kernel that runs on `host`, during which Python cannot look at its signals.
#pragma once

#include <weft/detail/compiled.hpp>

namespace weft::python {

/// While it lives, SIGINT makes `poll_interruption` throw for this kernel. Only the main thread may make one, as only
/// that gets Python's `KeyboardInterrupt`. It costs nothing until the first poll.
class InterruptibleKernel {
 public:
  explicit InterruptibleKernel(const detail::KernelInfo& kernel);
  InterruptibleKernel(const InterruptibleKernel&) = delete;
  InterruptibleKernel& operator=(const InterruptibleKernel&) = delete;
  ~InterruptibleKernel();
};

/// It is for `KernelLibrary::poll`. It also ends any kernel when the interpreter exits.
void poll_interruption(const detail::KernelInfo& kernel);

}  // namespace weft::python
