#pragma once

#include <weft/device.hpp>

#include "runtime/command_list.hpp"

namespace weft::detail {

/// Lowers a kernel to WGSL, and throws if that does not fit the device. `host` and `checked` run no WGSL, but they too
/// hold its needs against their limits, so that they can stand in for a lesser GPU.
ir::Shader checked_wgsl(const LoadedKernel& kernel, ir::Module module, const ir::Target& target,
                        const DeviceInfo& device);

}  // namespace weft::detail
