// Eliminates dead code: locals that are never read, stores to them, and statements with no effect. It repeats until
// nothing more goes.
#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

std::unordered_set<const Variable*> read_variables(const Block& body) {
  std::unordered_set<const Variable*> read;
  const auto note = [&](const Expr& expr) { read.insert(expr.variable.get()); };
  visit_stmts(body, [&](const Stmt& stmt) {
    if (stmt.value) visit_exprs(*stmt.value, note);
    for (const Expr* place = stmt.target.get(); place != nullptr && !place->variable; place = place->args[0].get()) {
      if (place->op == Op::index) visit_exprs(*place->args[1], note);
    }
  });
  return read;
}

bool matters_when_unused(Op op) {
  return is_effect(op) && !is_subgroup_call(op) && op != Op::atomic_load && op != Op::undefined &&
         op != Op::texel_out_of_range && info(op).form != Form::derivative;
}

bool remove_once(Block& body) {
  const auto read = read_variables(body);
  const auto is_dead = [&](const Variable* variable) { return variable->is_local() && !read.contains(variable); };
  bool removed = false;
  rewrite_stmts(body, [&](Stmt& stmt, Block& out) {
    if (stmt.kind == StmtKind::declare && is_dead(stmt.variable.get())) {
      stmt.kind = StmtKind::evaluate;
      stmt.variable = nullptr;
    }
    const bool is_empty =
        !stmt.blocks.empty() && stmt.kind != StmtKind::loop && std::ranges::all_of(stmt.blocks, &Block::empty);
    if (is_empty || (stmt.kind == StmtKind::evaluate && !matters_when_unused(stmt.value->op)) ||
        (stmt.kind == StmtKind::assign && is_dead(root(*stmt.target)))) {
      removed = true;
    } else {
      out.push_back(std::move(stmt));
    }
  });
  return removed;
}

}  // namespace

void remove_unused(Module& module) {
  for (Block* body : bodies(module)) {
    while (remove_once(*body)) {}
  }
}

}  // namespace weft::ir
