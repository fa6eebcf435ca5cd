#pragma once

#include "runtime/backend.hpp"
#include "runtime/webgpu/handle.hpp"

namespace weft::detail {

/// Fills in what `backend` says about itself. `adapter` may be null.
void describe_device(WGPUDevice device, WGPUAdapter adapter, const WGPULimits& limits, Backend& backend);

/// One for the process, and never released: some drivers do not survive being unloaded and loaded again. A forked
/// child makes its own, because lavapipe starts its threads with the instance.
WGPUInstance shared_instance();

}  // namespace weft::detail
