// Replaces `abs` of a float with clearing its sign bit, because NVIDIA's `abs` flushes a subnormal number to zero. An
// `abs` that is an operand of arithmetic stays, since it costs nothing there and the arithmetic would flush it anyway.
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

ExprRef with_exact_magnitudes(const ExprRef& expr, bool is_in_arithmetic) {
  const bool is_arithmetic = info(expr->op).form == Form::infix;
  std::vector<ExprRef> args;
  for (const ExprRef& arg : expr->args) args.push_back(with_exact_magnitudes(arg, is_arithmetic));
  if (expr->op != Op::abs || expr->type->scalar() != f32_type() || is_in_arithmetic)
    return args == expr->args ? expr : rebuild(*expr, std::move(args));
  const ExprRef bits = bitcast(with_scalar(expr->type, u32_type()), args[0]);
  return bitcast(expr->type, make(Op::bit_and, {bits, u32_constant(0x7fffffff)}));
}

}  // namespace

void keep_subnormal_magnitudes(Module& module) {
  for (Block* body : bodies(module)) {
    rewrite_stmts(*body, [](Stmt& stmt, Block& out) {
      lower_own_exprs(stmt, out, [](const ExprRef& expr, Block&) { return with_exact_magnitudes(expr, false); });
      out.push_back(std::move(stmt));
    });
  }
}

}  // namespace weft::ir
