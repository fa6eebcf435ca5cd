#pragma once

#include "ir/shader.hpp"

namespace weft::ir {

/// Prints a module that has been through the passes of lower.cpp.
Shader print_wgsl(const Module& module, const Target& target);

}  // namespace weft::ir
