// Where all lanes add floats to one place and ignore the result, sums them across the subgroup and lets one lane add
// that. An emulated atomic serves such lanes one after another. Drivers do the same for integers.
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

bool may_differ_between_lanes(const Expr& node) {
  if (node.variable) return node.variable->is_local() || node.variable->is_mutable();
  return info(node.op).form == Form::input && node.op != Op::workgroup_id;
}

bool is_one_place(const Expr& place) {
  if (place.variable) return true;
  return is_one_place(*place.args[0]) &&
         (place.op == Op::member || !any_expr(*place.args[1], may_differ_between_lanes));
}

}  // namespace

void sum_across_subgroups(Module& module) {
  rewrite_stmts(module.entry.body, [](Stmt& stmt, Block& out) {
    const ExprRef update = stmt.value;
    const bool is_sum =
        stmt.kind == StmtKind::evaluate && (update->op == Op::atomic_add || update->op == Op::atomic_sub);
    if (!is_sum || !update->type->of_floats() || !is_one_place(*update->args[0])) return out.push_back(std::move(stmt));
    stmt.value = make(update->op, {update->args[0], add_local(out, "sum", make(Op::subgroup_add, {update->args[1]}))});
    const ExprRef is_first = add_local(out, "is_first", make(Op::subgroup_elect));
    out.push_back(branch(is_first, {std::move(stmt)}));
  });
}

}  // namespace weft::ir
