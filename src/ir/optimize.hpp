// What is done to a kernel for every target.
#pragma once

#include "ir/pass_manager.hpp"

namespace weft::ir {

/// Specialises for `target` and simplifies. It keeps every load and every operation that can fault, as `checked` needs.
void fold_constants(Module& module, const Target& target);

/// Specialises for `target`, then simplifies and unrolls until nothing changes.
void optimize(Module& module, const Target& target);

/// Does the same as the first of a target's passes.
void optimize(PassManager& passes, const Target& target);

/// Tidies up after a target's own passes.
void clean_up(PassManager& passes);

}  // namespace weft::ir
