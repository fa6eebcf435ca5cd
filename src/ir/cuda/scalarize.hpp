#pragma once

#include "ir/module.hpp"

namespace weft::ir {

/// Leaves only operations on scalars, as CUDA has no others. Vectors and matrices are then only built from their parts,
/// taken apart, passed around, and chosen between by one condition.
void scalarize(Module& module);

/// Returns what a function of whole vectors or matrices means, in simpler operations. It returns null for an operation
/// that works on each component alone. The operands of `expr` may be repeated.
ExprRef expand_vector_function(const Expr& expr);

}  // namespace weft::ir
