// The rules for a single node, which validate.cpp applies as it walks a module.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

#include "ir/validate/validate.hpp"

namespace weft::ir {

/// Says which rule is broken. `validate` catches it, and adds the stage and the place.
struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void violation(fmt::format_string<Args...> format, Args&&... args) {
  throw Violation(fmt::format(format, std::forward<Args>(args)...));
}

/// Spells any type, for a message.
std::string type_text(TypeRef type);

/// Returns whether the type is the array behind a storage binding, whose length is known only at run time.
inline bool is_runtime_array(TypeRef type) { return type->kind == TypeKind::array && type->count == 0; }

/// Returns whether a value of this type can be loaded, stored and passed to a function.
bool is_value_type(TypeRef type);

/// Returns whether the word has no bit set beyond those that hold a scalar of this type.
bool is_word_of(TypeRef scalar, Word word);

/// Returns whether a GPU computes the operation with one of `Module::implementations`.
bool needs_implementation(Op op);

/// Checks the types of the operands and of the result of one node. Its operands must have been checked.
void check_types(const Module& module, const Expr& expr);

/// Checks that one well-typed node keeps an invariant.
void check_invariant(const Module& module, const Expr& expr, Invariant invariant);

}  // namespace weft::ir
