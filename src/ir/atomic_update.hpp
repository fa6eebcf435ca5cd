#pragma once

#include <span>

#include "ir/expr.hpp"

namespace weft::ir {

/// Returns what an atomic operation leaves in a place that held `old`, in plain operations. `operands` are those after
/// the place. It repeats the expressions that it is given.
ExprRef atomic_update(Op op, const ExprRef& old, std::span<const ExprRef> operands);

/// Whether two scalars of one type have the same bits.
ExprRef same_bits(const ExprRef& a, const ExprRef& b);

}  // namespace weft::ir
