#pragma once

#include <vector>

#include "ir/expr.hpp"
#include "weftc/clang.hpp"

namespace weft::compiler {

/// What a C++ expression stands for while it is lowered. References never reach the IR: they are operands that were
/// bound to a name. A pointer is a value, unless it is an alias (see addresses.cpp).
struct Operand {
  enum class Kind {
    value,        ///< It is the value `expr`.
    place,        ///< It is the object `expr`, which has not been loaded.
    choice,       ///< It is the place `parts[expr]`, as for a reference whose object is decided at run time.
    handle,       ///< `expr` is the variable of a binding or of workgroup memory.
    bundle,       ///< It is a struct whose bases and fields are `parts`. With none, it is `void` or an empty struct.
    declaration,  ///< It is the function or the member `named`, or a null alias.
    refused,      ///< It is a variable or a member of the layout that was refused. No expression gives it.
  };

  Kind kind = Kind::bundle;
  ir::ExprRef expr{};
  std::vector<Operand> parts{};
  const clang::ValueDecl* named = nullptr;

  static Operand value(ir::ExprRef expr) { return {Kind::value, std::move(expr)}; }
  static Operand place(ir::ExprRef expr) { return {Kind::place, std::move(expr)}; }
  static Operand handle(ir::ExprRef expr) { return {Kind::handle, std::move(expr)}; }
  static Operand declaration(const clang::ValueDecl* named) { return {.kind = Kind::declaration, .named = named}; }

  bool is_object() const { return kind == Kind::place || kind == Kind::choice; }
  bool is_nothing() const { return kind == Kind::bundle && parts.empty(); }
  ir::TypeRef type() const { return kind == Kind::choice ? parts[0].type() : expr->type; }

  /// Applies `step`, which takes a member or an index, to the object or to each that it may be.
  template <class Step>
  Operand inner(const Step& step) const {
    Operand result = *this;
    if (kind != Kind::choice) result.expr = step(expr);
    for (Operand& part : result.parts) part = part.inner(step);
    return result;
  }
};

}  // namespace weft::compiler
