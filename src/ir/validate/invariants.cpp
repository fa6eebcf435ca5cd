// What may no longer be in an expression once a pass has run.
#include <algorithm>
#include <cmath>

#include "base/contract.hpp"
#include "ir/validate/rules.hpp"

namespace weft::ir {
namespace {

bool has_only_finite_floats(TypeRef type, const Word* words) {
  if (type->is_scalar()) return !type->of_floats() || std::isfinite(float_value(type, *words));
  for (u32 i = 0; i < type->part_count(); ++i) {
    if (!has_only_finite_floats(type->part(i), words + type->part_word(i))) return false;
  }
  return true;
}

bool is_always_replaced(const Expr& expr) {
  switch (expr.op) {
    case Op::fast_add:
    case Op::subgroup_barrier:
    case Op::subgroup_elect: return true;
    case Op::remainder: return expr.type->of_signed();
    case Op::min:
    case Op::max:
    case Op::not_equal: return expr.args[0]->type->of_floats();
    default: return false;
  }
}

}  // namespace

void check_invariant(const Module& module, const Expr& expr, Invariant invariant) {
  const auto forbid = [&](bool is_there, std::string_view why) {
    if (is_there)
      violation("`{}` is left, although {}", expr.variable ? std::string_view(expr.variable->name) : info(expr.op).name,
                why);
  };
  switch (invariant) {
    case Invariant::subgroups_specialized:
      return forbid(expr.op == Op::has_subgroups, "the target's subgroups have been put in");
    case Invariant::constants_substituted:
      return forbid(expr.variable && expr.variable->space == Space::constant, "constants have been substituted");
    case Invariant::float_functions_lowered:
      return forbid(needs_implementation(expr.op), "the float functions have been lowered");
    case Invariant::messages_lowered: return forbid(expr.op == Op::message, "messages have been lowered");
    case Invariant::view_sizes_lowered:
      return forbid(expr.op == Op::size && std::ranges::count(module.bindings, expr.args[0]->variable) != 0,
                    "views have been lowered");
    case Invariant::quads_lowered:
      return forbid(expr.op == Op::load4 || expr.op == Op::store4, "quads have been lowered");
    case Invariant::grid_unfolded: return forbid(expr.op == Op::global_id, "the grid has been unfolded");
    case Invariant::atomics_typed:
      if (info(expr.op).form == Form::atomic && expr.args[0]->type->kind != TypeKind::atomic)
        violation("`{}` works on a plain number, although atomics have been given their types", info(expr.op).name);
      return;
    case Invariant::short_integers_widened:
      return forbid(expr.type->contains(is_short_integer), "short integers have been widened");
    case Invariant::long_integers_split:
      return forbid(expr.type->contains(is_long_integer), "long integers have been split");
    case Invariant::operations_replaced: return forbid(is_always_replaced(expr), "such operations have been replaced");
    case Invariant::opaque_lowered: return forbid(expr.op == Op::opaque, "it has been lowered");
    case Invariant::exits_lowered: return;  // It concerns statements, so validate.cpp checks it.
    case Invariant::constants_finite:
      if (expr.is_constant() && !has_only_finite_floats(expr.type, expr.words.data()))
        violation("a constant is not finite, although such constants have been hidden");
      return;
  }
  internal_error("the validator has no invariant {}", static_cast<int>(invariant));
}

}  // namespace weft::ir
