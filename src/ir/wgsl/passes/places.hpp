// What the passes that lay out shared memory need to know of places.
#pragma once

#include <functional>

#include "ir/module.hpp"

namespace weft::ir {

/// The fields that lead from a variable to a place. Indices into arrays and vectors do not count.
using FieldPath = std::vector<u32>;

FieldPath field_path(const Expr& place);

/// Computes the indices of a place beforehand, because a store that goes part by part could otherwise change them.
ExprRef with_fixed_indices(const ExprRef& place, Block& before);

/// Passes a value from the first invocation through workgroup memory, so that WGSL counts it as uniform. All
/// invocations must reach it.
ExprRef made_uniform(Module& module, const ExprRef& value, Block& out);

/// Does a `workgroup_uniform_load` of a place that WGSL cannot take one of. `load` gives its value.
ExprRef emulate_uniform_load(Module& module, const std::function<ExprRef()>& load, Block& out);

}  // namespace weft::ir
