#pragma once

#include "ir/module.hpp"

namespace weft::compiler {

/// Returns the body of the function that runs a kernel in the lanes of a CPU's vectors. It returns nothing if that
/// would not have the bits of the kernel's C++, or, unless it is `always` wanted, if it would not be much faster.
std::optional<std::string> wide_form(ir::Module module, bool always);

}  // namespace weft::compiler
