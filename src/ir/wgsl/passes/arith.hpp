// C++'s operators for expressions, so that a pass can write integer formulas as formulas. A number is a `u32`.
#pragma once

#include "ir/expr.hpp"

namespace weft::ir {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define WEFT_ARITH_OPERATOR(sign, name) \
  friend Arith operator sign(const Arith& a, const Arith& b) { return make(Op::name, {a.expr, b.expr}); }
// NOLINTEND(bugprone-macro-parentheses)

struct Arith {
  ExprRef expr;

  Arith(ExprRef value) : expr(std::move(value)) {}
  Arith(u32 number) : expr(u32_constant(number)) {}
  operator ExprRef() const { return expr; }

  Arith as(TypeRef type) const { return convert(type, expr); }

  /// Gives `if_true` where this condition holds, and else `if_false`.
  Arith then(const Arith& if_true, const Arith& if_false) const {
    return make(Op::select, {if_false.expr, if_true.expr, expr});
  }

  Arith operator~() const { return make(Op::complement, {expr}); }
  Arith operator!() const { return make(Op::logical_not, {expr}); }
  WEFT_ARITH_OPERATOR(+, add)
  WEFT_ARITH_OPERATOR(-, subtract)
  WEFT_ARITH_OPERATOR(*, multiply)
  WEFT_ARITH_OPERATOR(/, divide)
  WEFT_ARITH_OPERATOR(%, remainder)
  WEFT_ARITH_OPERATOR(&, bit_and)
  WEFT_ARITH_OPERATOR(|, bit_or)
  WEFT_ARITH_OPERATOR(^, bit_xor)
  WEFT_ARITH_OPERATOR(<<, shift_left)
  WEFT_ARITH_OPERATOR(>>, shift_right)
  WEFT_ARITH_OPERATOR(==, equal)
  WEFT_ARITH_OPERATOR(!=, not_equal)
  WEFT_ARITH_OPERATOR(<, less)
  WEFT_ARITH_OPERATOR(>, greater)
  WEFT_ARITH_OPERATOR(>=, greater_equal)
  WEFT_ARITH_OPERATOR(&&, logical_and)
  WEFT_ARITH_OPERATOR(||, logical_or)
};

#undef WEFT_ARITH_OPERATOR

}  // namespace weft::ir
