#pragma once

#include "ir/shader.hpp"

namespace weft::ir {

/// Runs all passes and prints the WGSL. Copies of a module share their variables, so give it one fresh from its text.
Shader lower_to_wgsl(Module module, const Target& target);

}  // namespace weft::ir
