#pragma once

#include "ir/shader.hpp"

namespace weft::ir {

/// Prints a module that has been through the passes of lower.cpp.
Shader print_cuda(const Module& module, const Target& target);

/// The types and functions that printed code uses and CUDA lacks. `workgroup_size` must be declared before it.
extern const std::string_view cuda_prelude;

}  // namespace weft::ir
