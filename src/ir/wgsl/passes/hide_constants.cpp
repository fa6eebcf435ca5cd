// Passes the constants that WGSL would refuse through an identity function, so that they count as run-time values.
//
// WGSL has no literal for infinity or NaN. It also refuses a constant index out of range, a constant zero divisor and
// the like, which C++ allows in a branch that never runs.
#include <algorithm>
#include <cmath>
#include <map>

#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

bool is_finite(const ExprRef& value) {
  if (!value->type->contains(TypeKind::floating)) return true;
  if (value->type->is_scalar()) return std::isfinite(float_value(value->type, value->words[0]));
  if (std::ranges::all_of(value->words, [](Word word) { return word == 0; })) return true;
  for (u32 i = 0; i < value->type->part_count(); ++i) {
    if (!is_finite(member(value, i))) return false;
  }
  return true;
}

/// Returns the position of the constant operand that WGSL would refuse, if there is one.
std::optional<std::size_t> refused_operand(const Expr& expr) {
  if (expr.args.empty() || !expr.args.back()->is_constant()) return std::nullopt;
  const std::size_t last = expr.args.size() - 1;
  const std::vector<Word>& words = expr.args[last]->words;
  bool refused = false;
  switch (expr.op) {
    case Op::index: refused = expr.args[0]->type->count != 0 || words[0] > 0x7fffffff; break;
    case Op::divide:
    case Op::remainder: refused = expr.type->of_integers() && std::ranges::count(words, 0U) != 0; break;
    case Op::shift_left:
    case Op::shift_right: refused = std::ranges::max(words) >= Word{8} * expr.type->scalar()->size; break;
    case Op::extract_bits:
    case Op::insert_bits: refused = words[0] + scalar_value(expr.args[last - 1]).value_or(0) > 32; break;
    case Op::subgroup_shuffle:
    case Op::subgroup_shuffle_xor:
    case Op::subgroup_shuffle_up:
    case Op::subgroup_shuffle_down: refused = words[0] >= 128; break;
    default: break;
  }
  // An operation on constants that did not fold has undefined behaviour.
  const bool unfolded = !is_effect(expr.op) && !expr.function && std::ranges::all_of(expr.args, &Expr::is_constant);
  return refused || unfolded ? std::optional(last) : std::nullopt;
}

class ConstantHider {
 public:
  ExprRef lower(const ExprRef& expr) {
    if (expr->is_constant()) return spelled_out(expr);
    if (expr->variable && expr->variable->contents && !is_finite(expr->variable->contents))
      return spelled_out(expr->variable->contents);
    if (expr->args.empty()) return expr;
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr->args) args.push_back(lower(arg));
    if (const std::optional<std::size_t> refused = refused_operand(*expr)) args[*refused] = hidden(args[*refused]);
    return rebuild(*expr, std::move(args));
  }

 private:
  ExprRef hidden(const ExprRef& value) {
    FunctionRef& identity = identities_[value->type];
    if (!identity) {
      const VariableRef parameter = make_variable("value", value->type, Space::let);
      identity = std::make_shared<Function>(
          Function{"at_run_time", {parameter}, value->type, {make_return(use(parameter))}, false});
    }
    return call(identity, {value});
  }

  ExprRef spelled_out(const ExprRef& value) {
    if (is_finite(value)) return value;
    if (is_double(value->type)) return bitcast(f64_type(), hidden(constant(u64_type(), value->words)));
    if (value->type->is_scalar())
      return convert(value->type, bitcast(f32_type(), hidden(constant(u32_type(), value->words))));
    std::vector<ExprRef> parts;
    for (u32 i = 0; i < value->type->part_count(); ++i) parts.push_back(spelled_out(member(value, i)));
    return construct(value->type, std::move(parts));
  }

  std::map<TypeRef, FunctionRef> identities_;
};

}  // namespace

void hide_constants(Module& module) {
  ConstantHider hider;
  for (Block* body : bodies(module)) {
    rewrite_stmts(*body, [&](Stmt& stmt, Block& out) {
      lower_own_exprs(stmt, out, [&](const ExprRef& expr, Block&) { return hider.lower(expr); });
      out.push_back(std::move(stmt));
    });
  }
}

}  // namespace weft::ir
