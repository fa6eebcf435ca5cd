// Spells textures, samplers and their operations.
#pragma once

#include "ir/wgsl/expressions.hpp"

namespace weft::ir {

/// `is_read` says whether a storage texture is also loaded from.
std::string wgsl_handle_type(const Variable& handle, bool is_read);

/// The IR gives all textures three coordinates, and WGSL has other parameters for each kind.
std::string wgsl_texture_call(const Expr& call, const WgslExpressions& print);

}  // namespace weft::ir
