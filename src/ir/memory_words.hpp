// Values as the words of 32 bits that hold them in memory, in the C++ layout and with the low bytes first.
#pragma once

#include <functional>

#include "ir/expr.hpp"

namespace weft::ir {

/// Calls `each` with every scalar of a value, and its offset in bytes.
void for_each_scalar(const ExprRef& value, const std::function<void(const ExprRef&, u32)>& each, u32 offset = 0);

/// Makes a value from its scalars, which `scalar_at` gives by their types and their offsets in bytes.
ExprRef from_scalars(TypeRef type, const std::function<ExprRef(TypeRef, u32)>& scalar_at, u32 offset = 0);

/// Returns the `u32` words of a value, with zeros for its padding. They repeat the expression `value`.
std::vector<ExprRef> memory_words(const ExprRef& value);

/// Makes a value from its words, and ignores the bits that it has no use for.
ExprRef from_memory_words(TypeRef type, std::span<const ExprRef> words);

}  // namespace weft::ir
