// Tidies a kernel that has been lowered with pointers, so that the passes of the IR need not know of them.
#pragma once

#include "ir/module.hpp"

namespace weft::compiler {

/// Moves the declaration of a local to the start of its function if a pointer reaches it from outside its block. Then
/// splits each struct that holds a pointer into its fields. A pointer's target then folds to a constant, and its offset
/// is a plain counter, by which a loop can be unrolled.
void settle_pointers(ir::Module& module);

}  // namespace weft::compiler
