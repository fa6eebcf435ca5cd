#include "ir/passes/unrolling.hpp"

#include <ranges>

namespace weft::ir {
namespace {

/// A call stands for its function, which a driver inlines. A function of <cmath> or an emulated operation takes about
/// this many operations.
constexpr std::size_t size_of_a_long_operation = 64;

/// Returns false if the block does not run straight through.
bool add_straight_size(const Block& block, bool may_return, std::size_t& size) {
  bool is_straight = true;
  visit_stmts(block, [&](const Stmt& stmt) {
    const bool exits = stmt.kind == StmtKind::break_ || (stmt.kind == StmtKind::return_ && !may_return);
    is_straight = is_straight && stmt.kind != StmtKind::loop && !exits;
  });
  visit_exprs(block, [&](const Expr& expr) {
    const OpInfo& op = info(expr.op);
    const bool is_long =
        (op.form == Form::function && op.wgsl.empty()) || op.form == Form::atomic || op.form == Form::output;
    size += is_long ? size_of_a_long_operation : 1;
    is_straight = is_straight && op.form != Form::barrier && size <= most_unrolled_size &&
                  (!expr.function || add_straight_size(expr.function->body, true, size));
  });
  return is_straight;
}

}  // namespace

Stmt Cloner::clone(Stmt stmt) {
  if (stmt.value) stmt.value = substitute(stmt.value, substitutions);
  if (stmt.target) stmt.target = substitute(stmt.target, substitutions);
  if (stmt.variable) {
    const VariableRef fresh = std::make_shared<Variable>(*stmt.variable);
    substitutions[stmt.variable.get()] = use(fresh);
    stmt.variable = fresh;
  }
  if (stmt.label != 0 && stmt.kind != StmtKind::break_) labels[stmt.label] = module.new_label();
  if (labels.contains(stmt.label)) stmt.label = labels[stmt.label];
  for (Block& inner : stmt.blocks) {
    for (Stmt& nested : inner) nested = clone(std::move(nested));
  }
  return stmt;
}

ExprRef starting_value(const Block& before, const Variable* counter) {
  for (const Stmt& stmt : before | std::views::reverse) {
    if (stmt.variable.get() == counter || written_variable(stmt) == counter) return stmt.value;
    for (const Block& inner : stmt.blocks) {
      if (written_variables(inner).contains(counter)) return nullptr;
    }
  }
  return nullptr;
}

std::optional<std::size_t> straight_iteration_size(const Stmt& loop) {
  std::size_t size = 1;
  for (const Block& part : loop.blocks) {
    if (!add_straight_size(part, false, size)) return std::nullopt;
  }
  return size;
}

}  // namespace weft::ir
