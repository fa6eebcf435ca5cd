// The built-in complex types, on which `std::complex` rests. Their functions are in detail/std_on_device/complex.hpp.
//
// A product is the plain (ac - bd, ad + bc). It does not turn a result of two NaNs back into an infinity, as C's Annex
// G would, because that costs more than the product itself.
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

ir::ExprRef real_part(const ir::ExprRef& z) { return z->type->is_scalar() ? z : ir::member(z, 0); }
ir::ExprRef imaginary_part(const ir::ExprRef& z) { return z->type->is_scalar() ? ir::zero(z->type) : ir::member(z, 1); }

/// Converts a real or a complex number to a real or a complex type.
ir::ExprRef complex_cast(ir::TypeRef type, const ir::ExprRef& z) {
  if (type == z->type) return z;
  if (type->is_scalar()) return ir::convert(type, real_part(z));
  return ir::construct(type, {ir::convert(type->part(0), real_part(z)), ir::convert(type->part(0), imaginary_part(z))});
}

}  // namespace

/// One operand may be real. It then takes no part in the other component, whose sign of zero so stays.
ir::ExprRef Lowering::complex_arithmetic(Op op, QualType result, const ir::ExprRef& left, const ir::ExprRef& right) {
  const ir::TypeRef type = types_.value_type(result);
  const auto widened = [&](const ir::ExprRef& z) {
    return emitter_.snapshot(complex_cast(z->type->is_scalar() ? type->part(0) : type, z));
  };
  const ir::ExprRef x = widened(left);
  const ir::ExprRef y = widened(right);
  const auto [a, b, c, d] = std::array{real_part(x), imaginary_part(x), real_part(y), imaginary_part(y)};
  const bool scales = op == Op::multiply || op == Op::divide;
  if (y->type->is_scalar()) return ir::construct(type, {ir::make(op, {a, c}), scales ? ir::make(op, {b, c}) : b});
  if (op == Op::divide) {
    return invoke(device_form_for("cdiv", result), {Operand::value(complex_cast(type, x)), Operand::value(y)}, false)
        .expr;
  }
  if (x->type->is_scalar()) {
    const ir::ExprRef imaginary = scales ? ir::make(op, {a, d}) : op == Op::add ? d : ir::make(Op::negate, {d});
    return ir::construct(type, {ir::make(op, {a, c}), imaginary});
  }
  if (!scales) return ir::construct(type, {ir::make(op, {a, c}), ir::make(op, {b, d})});
  return ir::construct(type, {ir::make(Op::subtract, {ir::make(op, {a, c}), ir::make(op, {b, d})}),
                              ir::make(Op::add, {ir::make(op, {a, d}), ir::make(op, {b, c})})});
}

std::optional<Operand> Lowering::complex_unary(const clang::UnaryOperator& expr) {
  const clang::Expr* inner = expr.getSubExpr();
  if (!inner->getType()->isAnyComplexType() || expr.getOpcode() == clang::UO_Plus) return std::nullopt;
  if (expr.getOpcode() == clang::UO_Real || expr.getOpcode() == clang::UO_Imag) {
    const auto position = u32{expr.getOpcode() == clang::UO_Imag};
    const Operand part = lower(inner).inner([&](const ir::ExprRef& z) { return ir::member(z, position); });
    return expr.isGLValue() ? part : Operand::value(emitter_.load(part));
  }
  if (expr.getOpcode() != clang::UO_Minus && expr.getOpcode() != clang::UO_Not) refuse_expression(expr);
  const ir::ExprRef z = emitter_.snapshot(value(inner));
  const ir::ExprRef real = expr.getOpcode() == clang::UO_Minus ? ir::make(Op::negate, {real_part(z)}) : real_part(z);
  return Operand::value(ir::construct(z->type, {real, ir::make(Op::negate, {imaginary_part(z)})}));
}

std::optional<Operand> Lowering::complex_binary(const clang::BinaryOperator& expr) {
  const bool is_complex = expr.getLHS()->getType()->isAnyComplexType() || expr.getRHS()->getType()->isAnyComplexType();
  if (!is_complex || expr.getOpcode() == clang::BO_Assign) return std::nullopt;
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&expr);
  const std::vector<Operand> sides =
      emitter_.sequence(compound != nullptr ? Order::right_to_left : Order::unspecified, 2,
                        [&](std::size_t i) { return lower(i == 0 ? expr.getLHS() : expr.getRHS()); });
  if (expr.isEqualityOp()) {
    const ir::TypeRef type = sides[sides[0].type()->is_scalar() ? 1 : 0].type();
    const ir::ExprRef equal = all_equal(complex_cast(type, sides[0].expr), complex_cast(type, sides[1].expr));
    return Operand::value(expr.getOpcode() == clang::BO_EQ ? equal : ir::make(Op::logical_not, {equal}));
  }
  const Op op = ir::op_named(expr.getOpcodeStr().take_front(1));
  if (compound == nullptr) return Operand::value(complex_arithmetic(op, expr.getType(), sides[0].expr, sides[1].expr));
  Operand object = emitter_.pinned_against_store(sides[0]);
  const ir::ExprRef result =
      complex_arithmetic(op, compound->getComputationResultType(), emitter_.load(object), sides[1].expr);
  emitter_.store(object, complex_cast(object.type(), result));
  return object;
}

Operand Lowering::complex_conversion(const clang::CastExpr& cast) {
  return Operand::value(complex_cast(types_.value_type(cast.getType()), emitter_.snapshot(value(cast.getSubExpr()))));
}

}  // namespace weft::compiler
