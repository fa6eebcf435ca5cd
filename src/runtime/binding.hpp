#pragma once

#include "runtime/recorder.hpp"

namespace weft::detail {

/// Checks a dispatch's arguments against each other and the device, and places each view in a binding.
/// Notes in `target` what that means for the kernel's code.
std::vector<BoundArgument> bind_arguments(Recorder& recorder, const LoadedKernel& kernel, const ArgumentList& arguments,
                                          ir::Target& target);

}  // namespace weft::detail
