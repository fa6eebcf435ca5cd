// Hides an operand of the float operations that a driver would fold by rules that hold only for finite numbers:
// x * 0 = 0, 0 / x = 0, 0 - x = -x, x - x = 0 and x / x = 1. C++ gives NaN for some of those, and zeros of the other
// sign.
#include <algorithm>

#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

bool has_constant_zero(const ExprRef& value) {
  if (!value->is_constant()) return false;
  const Word magnitude = is_double(value->type) ? ~Word{0} >> 1 : 0x7fffffff;
  return std::ranges::any_of(value->words, [&](Word word) { return (word & magnitude) == 0; });
}

/// The builder would fold this for a constant.
ExprRef unfolded_opaque(const ExprRef& value) {
  return std::make_shared<const Expr>(Expr{Op::opaque, value->type, {value}});
}

ExprRef with_hidden_operand(const Expr& expr) {
  if (expr.op != Op::subtract && expr.op != Op::multiply && expr.op != Op::divide) return nullptr;
  if (!expr.type->of_floats() || !expr.args[0]->type->is_scalar_or_vector() ||
      !expr.args[1]->type->is_scalar_or_vector())
    return nullptr;
  std::vector<ExprRef> args = expr.args;
  const bool is_product = expr.op == Op::multiply;
  if (has_constant_zero(args[0]) || (!is_product && same(*args[0], *args[1]))) {
    args[0] = unfolded_opaque(args[0]);
  } else if (is_product && has_constant_zero(args[1])) {
    args[1] = unfolded_opaque(args[1]);
  }
  return args == expr.args ? nullptr : rebuild(expr, std::move(args));
}

}  // namespace

void keep_special_values(Module& module) {
  for (Block* body : bodies(module))
    rewrite_exprs(*body, [](const ExprRef& expr, Block&) { return with_hidden_operand(*expr); });
}

}  // namespace weft::ir
