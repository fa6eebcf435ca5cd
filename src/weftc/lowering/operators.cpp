// The operators that C++ has built in.
#include "ir/walk.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

/// Returns whether an expression is cheap enough for a GPU to compute even where its value is not wanted.
bool is_cheap(const ir::ExprRef& expr) {
  return !ir::any_expr(*expr, [](const ir::Expr& node) {
    return node.function ||
           (node.op != Op::size && !node.args.empty() && node.args[0]->variable && node.args[0]->variable->is_buffer());
  });
}

}  // namespace

ir::ExprRef Lowering::arithmetic(Op op, const ir::ExprRef& left, const ir::ExprRef& right) {
  const bool is_shift = op == Op::shift_left || op == Op::shift_right;
  return ir::make(op, {left, is_shift ? ir::convert(ir::with_scalar(right->type, ir::u32_type()), right) : right});
}

ir::ExprRef Lowering::all_equal(const ir::ExprRef& left, const ir::ExprRef& right) {
  if (left->type->is_scalar_or_vector()) {
    const ir::ExprRef each = ir::make(Op::equal, {left, right});
    return left->type->is_vector() ? ir::make(Op::all, {each}) : each;
  }
  const ir::ExprRef a = emitter_.snapshot(left);
  const ir::ExprRef b = emitter_.snapshot(right);
  ir::ExprRef equal = ir::bool_constant(true);
  for (u32 i = 0; i < a->type->part_count(); ++i)
    equal =
        emitter_.snapshot(ir::make(Op::logical_and, {equal, all_equal(ir::member(a, i), ir::member(b, i))}), "equal");
  return equal;
}

Operand Lowering::unary(const clang::UnaryOperator& expr) {
  const clang::Expr* inner = expr.getSubExpr();
  if (expr.getOpcode() == clang::UO_Plus || expr.getOpcode() == clang::UO_Extension) return lower(inner);
  if (std::optional<Operand> result = pointer_unary(expr)) return *result;
  if (std::optional<Operand> result = complex_unary(expr)) return *result;
  const ir::TypeRef type = types_.value_type(expr.getType());
  if (!expr.isIncrementDecrementOp()) {
    const ir::ExprRef operand = value(inner);
    switch (expr.getOpcode()) {
      case clang::UO_Minus:
        return Operand::value(type->kind == ir::TypeKind::uint ? ir::make(Op::subtract, {ir::zero(type), operand})
                                                               : ir::make(Op::negate, {operand}));
      case clang::UO_Not: return Operand::value(ir::make(Op::complement, {operand}));
      case clang::UO_LNot: return Operand::value(ir::make(Op::logical_not, {operand}));
      default: refuse_expression(expr);
    }
  }
  Operand object = lower(inner);
  if (object.kind == Operand::Kind::choice || !object.expr->variable) object = emitter_.pinned(object);
  const ir::ExprRef before = expr.isPostfix() ? emitter_.snapshot(emitter_.load(object), "old") : nullptr;
  const ir::TypeRef promoted = ir::is_short_integer(type) ? ir::i32_type() : type;
  const ir::ExprRef next =
      ir::make(expr.isIncrementOp() ? Op::add : Op::subtract,
               {ir::convert(promoted, emitter_.load(object)), ir::convert(promoted, ir::u32_constant(1))});
  emitter_.store(object, ir::convert(type, next));
  return before ? Operand::value(before) : object;
}

Operand Lowering::binary(const clang::BinaryOperator& expr) {
  if (expr.isCommaOp()) {
    lower(expr.getLHS());
    return lower(expr.getRHS());
  }
  if (expr.isLogicalOp()) return short_circuit(expr);
  if (expr.getOpcode() == clang::BO_Cmp) return three_way(expr);
  if (std::optional<Operand> result = pointer_binary(expr)) return *result;
  if (std::optional<Operand> result = complex_binary(expr)) return *result;
  if (expr.isAssignmentOp()) return assignment(expr);
  const std::optional<Op> op = ir::find_op(expr.getOpcodeStr());
  if (!op)
    trace_.refuse(fmt::format("kernels have no operator '{}'", expr.getOpcodeStr().str()),
                  "use '<' and '==', or name the member");

  types_.value_type(expr.getLHS()->getType());
  const std::vector<Operand> sides =
      emitter_.sequence(expr.isShiftOp() ? Order::left_to_right : Order::unspecified, 2,
                        [&](std::size_t i) { return lower(i == 0 ? expr.getLHS() : expr.getRHS()); });
  return Operand::value(arithmetic(*op, sides[0].expr, sides[1].expr));
}

Operand Lowering::assignment(const clang::BinaryOperator& expr) {
  const ir::TypeRef type = types_.value_type(expr.getType());
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&expr);
  std::vector<Operand> sides = emitter_.sequence(
      Order::right_to_left, 2, [&](std::size_t i) { return lower(i == 0 ? expr.getLHS() : expr.getRHS()); });

  Operand object = emitter_.pinned_against_store(sides[0]);

  ir::ExprRef result = sides[1].expr;
  if (compound != nullptr) {
    const clang::BinaryOperatorKind plain = clang::BinaryOperator::getOpForCompoundAssignment(expr.getOpcode());
    const Op op = ir::op_named(clang::BinaryOperator::getOpcodeStr(plain));
    result = ir::convert(
        type, arithmetic(op, ir::convert(types_.value_type(compound->getComputationLHSType()), emitter_.load(object)),
                         result));
  }
  emitter_.store(object, result);
  return object;
}

Operand Lowering::three_way(const clang::BinaryOperator& expr) {
  if (is_alias(expr.getLHS()->getType())) check_movable(expr.getLHS()->getType());
  std::vector<Operand> sides = emitter_.sequence(
      Order::unspecified, 2, [&](std::size_t i) { return lower(i == 0 ? expr.getLHS() : expr.getRHS()); });
  for (Operand& side : sides)
    side.expr = emitter_.snapshot(side.type()->of_bools() ? ir::convert(ir::u32_type(), side.expr) : side.expr);
  const auto holds = [&](Op op) {
    return sides[0].type() == pointer_type() ? pointers_.compare(op, sides[0].expr, sides[1].expr)
                                             : ir::make(op, {sides[0].expr, sides[1].expr});
  };
  const clang::ComparisonCategoryInfo& category = context_.CompCategories.getInfoForType(expr.getType());
  const auto code_of = [&](const clang::ComparisonCategoryInfo::ValueInfo* result) {
    return ir::member(named(*result->VD).expr, 0);
  };
  ir::ExprRef code = code_of(category.getEqualOrEquiv());
  if (category.isPartial()) code = ir::make(Op::select, {code_of(category.getUnordered()), code, holds(Op::equal)});
  code = ir::make(Op::select, {code, code_of(category.getGreater()), holds(Op::greater)});
  code = ir::make(Op::select, {code, code_of(category.getLess()), holds(Op::less)});
  return Operand::value(ir::construct(types_.value_type(expr.getType()), {code}));
}

/// naga runs both sides of `&&` and `||` (wgpu#4394), so a right side that does or costs anything goes in an `if`.
Operand Lowering::short_circuit(const clang::BinaryOperator& expr) {
  const bool is_and = expr.getOpcode() == clang::BO_LAnd;
  const ir::ExprRef left = value(expr.getLHS());
  if (const std::optional<ir::Word> known = ir::scalar_value(left))
    return Operand::value((*known != 0) == is_and ? value(expr.getRHS()) : left);

  ir::ExprRef right;
  ir::Block rest = emitter_.nested([&] { right = value(expr.getRHS()); });
  if (rest.empty() && is_cheap(right))
    return Operand::value(ir::make(is_and ? Op::logical_and : Op::logical_or, {left, right}));
  const ir::ExprRef result = emitter_.variable(is_and ? "both" : "either", left);
  ir::append(rest, emitter_.nested([&] { emitter_.add(ir::assign(result, right)); }));
  emitter_.add(ir::branch(is_and ? result : ir::make(Op::logical_not, {result}), std::move(rest)));
  return Operand::value(result);
}

Operand Lowering::conditional(const clang::ConditionalOperator& expr, bool as_value) {
  const auto side = [&](bool which) {
    const clang::Expr* chosen = which ? expr.getTrueExpr() : expr.getFalseExpr();
    return as_value ? Operand::value(value(chosen)) : lower(chosen);
  };
  const ir::ExprRef condition = value(expr.getCond());
  if (const std::optional<ir::Word> known = ir::scalar_value(condition)) return side(*known != 0);

  Join join(emitter_, trace_);
  std::array<Operand, 2> sides;
  std::array<ir::Block, 2> blocks;
  bool selects = true;
  for (const std::size_t which : {1U, 0U}) {
    blocks[which] = emitter_.nested([&] { sides[which] = side(which == 1); });
    selects = selects && blocks[which].empty() && sides[which].kind == Operand::Kind::value &&
              sides[which].type()->is_scalar_or_vector() && is_cheap(sides[which].expr);
  }
  if (selects) return Operand::value(ir::make(Op::select, {sides[0].expr, sides[1].expr, condition}));
  for (const std::size_t which : {1U, 0U}) ir::append(blocks[which], emitter_.nested([&] { join.add(sides[which]); }));
  Operand result = join.finish();
  emitter_.add(ir::branch(condition, std::move(blocks[1]), std::move(blocks[0])));
  return result;
}

}  // namespace weft::compiler
