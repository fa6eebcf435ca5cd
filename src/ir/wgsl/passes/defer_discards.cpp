// Moves each `discard` to the end of the function, and lets nothing be printed in between.
//
// WGSL lets a discarded fragment run on, so that its neighbours' derivatives stay right. naga ends it at once.
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {

void defer_discards(Module& module) {
  Block& body = module.entry.body;
  if (!uses_op(module, Op::discard) || !takes_derivatives(module)) return;
  Block start;
  const ExprRef is_discarded = add_local(start, "is_discarded", bool_constant(false), Space::var);
  rewrite_stmts(body, [&](Stmt& stmt, Block& out) {
    const Op effect = stmt.kind == StmtKind::evaluate ? stmt.value->op : Op::constant;
    if (effect == Op::discard) {
      out.push_back(assign(is_discarded, bool_constant(true)));
    } else if (effect == Op::message) {
      out.push_back(branch(make(Op::logical_not, {is_discarded}), {std::move(stmt)}));
    } else {
      out.push_back(std::move(stmt));
    }
  });
  prepend(body, std::move(start));
  body.push_back(branch(is_discarded, {evaluate(make(Op::discard))}));
}

}  // namespace weft::ir
