// Unrolls loops fully, where constant folding can step their counter from its start to its end. It does so if the user
// asks, and for a small loop that indexes a local array, because only constant indices keep an array in registers.
// A target may ask for all short loops.
#include <algorithm>
#include <ranges>

#include "ir/passes/passes.hpp"
#include "ir/passes/unrolling.hpp"

namespace weft::ir {
namespace {

constexpr std::size_t most_iterations_on_request = 1024;
constexpr std::size_t most_iterations_by_default = 32;
constexpr std::size_t most_statements_by_default = 1024;

/// A loop with a known trip count. Its condition reads one local, which one statement of each iteration advances.
struct CountedLoop {
  const Variable* counter;
  std::vector<ExprRef> values;  ///< The counter at the start of each iteration, and after the last.
};

/// Returns the new value in the only assignment to `counter`, if every iteration runs it, and otherwise null.
ExprRef step_value(const Stmt& loop, const Variable* counter) {
  std::size_t writes = 0;
  ExprRef step;
  for (const Block& part : loop.blocks) {
    visit_stmts(part, [&](const Stmt& stmt) { writes += std::size_t{written_variable(stmt) == counter}; });
    for (const Stmt& stmt : part) {
      if (written_variable(stmt) == counter) step = stmt.value;
    }
  }
  return writes == 1 ? step : nullptr;
}

std::optional<CountedLoop> as_counted_loop(const Stmt& loop, const Block& before) {
  const Variable* counter = nullptr;
  visit_exprs(*loop.value, [&](const Expr& expr) { counter = expr.variable ? expr.variable.get() : counter; });
  if (counter == nullptr || counter->space != Space::var || !counter->type->is_scalar()) return std::nullopt;
  const ExprRef step = step_value(loop, counter);
  CountedLoop counted{counter, {starting_value(before, counter)}};
  if (!step || !counted.values[0] || !counted.values[0]->is_constant()) return std::nullopt;

  while (counted.values.size() <= most_iterations_on_request + 1) {
    const Substitutions now{{counter, counted.values.back()}};
    const std::optional<Word> continues = scalar_value(substitute(loop.value, now));
    if (continues == 0U) return counted;
    counted.values.push_back(substitute(step, now));
    if (!continues || !counted.values.back()->is_constant()) break;
  }
  return std::nullopt;
}

bool pays_to_unroll(const Stmt& loop, const CountedLoop& counted) {
  std::unordered_set<const Variable*> depends_on_counter{counted.counter};
  const auto is_dependent = [&](const Expr& expr) { return depends_on_counter.contains(expr.variable.get()); };
  std::size_t statements = 0;
  bool indexes_local = false;
  visit_stmts(loop.blocks[0], [&](const Stmt& stmt) {
    ++statements;
    if (stmt.variable && any_expr(*stmt.value, is_dependent)) depends_on_counter.insert(stmt.variable.get());
    visit_own_exprs(stmt, [&](const Expr& expr) {
      if (expr.op != Op::index || !any_expr(*expr.args[1], is_dependent)) return;
      const Variable* whole = root(expr);
      indexes_local = indexes_local || whole == nullptr || whole->is_local() || whole->space == Space::table;
    });
  });
  const std::size_t iterations = counted.values.size() - 1;
  return indexes_local && iterations <= most_iterations_by_default &&
         iterations * statements <= most_statements_by_default;
}

bool is_short(const Stmt& loop, const CountedLoop& counted) {
  const std::optional<std::size_t> size = straight_iteration_size(loop);
  return size && *size * (counted.values.size() - 1) <= most_unrolled_size;
}

Stmt unrolled(Module& module, const Stmt& loop, const CountedLoop& counted) {
  Block iterations;
  for (std::size_t iteration = 0; iteration + 1 < counted.values.size(); ++iteration) {
    Cloner cloner{module, {{counted.counter, counted.values[iteration]}}, {}};
    for (const Stmt& stmt : loop.blocks | std::views::join) {
      if (written_variable(stmt) == counted.counter) {
        // The counter keeps its value for code after the loop. Usually there is none, and `remove_unused` drops this.
        iterations.push_back(assign(stmt.target, counted.values[iteration + 1]));
        cloner.substitutions[counted.counter] = counted.values[iteration + 1];
      } else {
        iterations.push_back(cloner.clone(stmt));
      }
    }
  }
  return scope(loop.label, std::move(iterations));
}

}  // namespace

bool unroll_loops(Module& module, const Target& target) {
  bool changed = false;
  for (Block* body : bodies(module)) {
    rewrite_stmts(*body, [&](Stmt& stmt, Block& out) {
      const std::optional<CountedLoop> counted =
          stmt.kind == StmtKind::loop && stmt.unroll != Unroll::never ? as_counted_loop(stmt, out) : std::nullopt;
      if (counted && (stmt.unroll == Unroll::always || pays_to_unroll(stmt, *counted) ||
                      (target.unrolls_short_loops && is_short(stmt, *counted)))) {
        stmt = unrolled(module, stmt, *counted);
        changed = true;
      }
      out.push_back(std::move(stmt));
    });
  }
  return changed;
}

}  // namespace weft::ir
