#pragma once

#include "runtime/backend.hpp"
#include "runtime/webgpu/handle.hpp"

namespace weft::detail {

/// Fills in what `backend` says about itself. `adapter` may be null.
void describe_device(WGPUDevice device, WGPUAdapter adapter, const WGPULimits& limits, Backend& backend);

}  // namespace weft::detail
