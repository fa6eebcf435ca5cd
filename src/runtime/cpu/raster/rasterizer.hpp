// Runs a draw on the CPU.
#pragma once

#include <functional>

#include "runtime/cpu/raster/stage_runner.hpp"
#include "runtime/graphics/draw.hpp"

namespace weft::detail {

/// Calls a task for ranges that cover 0 up to a count, on any threads.
using ShareOut = std::function<void(u32 count, const std::function<void(u32 first, u32 end)>& task)>;

/// `bindings` are those of the vertex function. The picture does not depend on the number of threads.
void rasterize(const Draw& draw, std::span<const HostBinding> bindings, StageRunner& vertex, StageRunner& fragment,
               const ShareOut& share_out);

}  // namespace weft::detail
