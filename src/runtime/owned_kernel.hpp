#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <weft/detail/recording.hpp>

namespace weft::detail {

/// The storage of a kernel from `make_owned_kernel`, which devices share with the handles that it has given out.
struct OwnedKernel : std::enable_shared_from_this<OwnedKernel> {
  explicit OwnedKernel(std::string ir);
  OwnedKernel(const OwnedKernel&) = delete;
  OwnedKernel& operator=(const OwnedKernel&) = delete;
  ~OwnedKernel();

  const std::string text;
  const KernelInfo info;
  std::atomic<u32> handles = 0;  ///< With none, the kernel is abandoned.
};

/// How often any kernel has been abandoned, so that a device knows when to look for such kernels.
extern std::atomic<std::uint64_t> kernel_abandonments;

}  // namespace weft::detail
