#pragma once

#include <string_view>

namespace weft::ir {

/// Whether WGSL keeps this word from being a struct member's name.
bool is_wgsl_keyword(std::string_view word);

/// Whether this word cannot name a variable, function or struct: a keyword, or a predeclared name that it would hide.
bool is_wgsl_name(std::string_view word);

}  // namespace weft::ir
