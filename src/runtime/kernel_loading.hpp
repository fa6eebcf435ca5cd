#pragma once

#include <weft/device.hpp>

#include "runtime/command_list.hpp"

namespace weft::detail {

/// Reads a kernel's IR, and works out what the runtime must know of it on such a device. Its messages are
/// numbered from `first_message`. Throws if two headers give the kernel's name, or its layout's, different meanings.
std::shared_ptr<const LoadedKernel> load_kernel(const KernelInfo& info, const DeviceTraits& device, u32 first_message);

}  // namespace weft::detail
