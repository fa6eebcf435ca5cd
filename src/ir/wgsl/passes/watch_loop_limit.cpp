// Makes a kernel fail if lavapipe has cut one of its loops short.
//
// lavapipe gives each subgroup 65,535 iterations for all its loops together. Once they are used up, every loop ends
// after one iteration, with no error. So a short loop at the end of the kernel shows whether any was cut off.
#include <algorithm>

#include "ir/messages.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/atomic_emulator.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

/// This is more iterations than a driver peels off the front of a loop.
constexpr u32 probe_iterations = 4;

/// Later passes copy arrays with loops. Above this size, those could use up a real share of the iterations.
constexpr u32 most_words_copied_freely = 1024;

bool may_loop(const Stmt& stmt) {
  bool found = stmt.kind == StmtKind::loop;
  visit_own_exprs(stmt, [&](const Expr& expr) {
    found = found || expr.type->words > most_words_copied_freely || is_looping_atomic(expr) ||
            (expr.function && std::ranges::any_of(expr.function->body, may_loop));
  });
  return found ||
         std::ranges::any_of(stmt.blocks, [](const Block& inner) { return std::ranges::any_of(inner, may_loop); });
}

void add_probe(Module& module, u32 message, Block& out) {
  const ExprRef iterations = add_local(out, "probe_rounds", u32_constant(0), Space::var);
  const ExprRef wanted = make(Op::add, {u32_constant(probe_iterations), unknown_zero(module)});
  out.push_back(loop(module.new_label(), make(Op::less, {iterations, wanted}),
                     {assign(iterations, make(Op::add, {iterations, u32_constant(1)}))}));
  out.push_back(branch(make(Op::less, {iterations, u32_constant(probe_iterations)}),
                       {evaluate(make(Op::message, {u32_constant(message)}))}));
}

}  // namespace

void watch_loop_limit(Module& module) {
  Block& body = module.entry.body;
  const auto first = std::ranges::find_if(body, may_loop);
  if (first == body.end()) return;
  const auto message = static_cast<u32>(module.messages.size());
  module.messages.push_back(loop_limit_failure());

  Block watched(std::make_move_iterator(first), std::make_move_iterator(body.end()));
  body.erase(first, body.end());
  rewrite_stmts(watched, [&](Stmt& stmt, Block& out) {
    if (stmt.kind == StmtKind::return_) add_probe(module, message, out);
    out.push_back(std::move(stmt));
  });
  if (!always_exits(watched)) add_probe(module, message, watched);
  append(body, std::move(watched));
}

}  // namespace weft::ir
