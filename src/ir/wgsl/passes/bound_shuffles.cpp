// Gives a lane its own value where `subgroup_shuffle_up` or `subgroup_shuffle_down` would reach past the subgroup. CUDA
// does so, and kernels that come from there rely on it. WGSL leaves the result open.
#include "ir/walk.hpp"
#include "ir/wgsl/passes/arith.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {

void bound_shuffles(Module& module) {
  rewrite_stmts(module.entry.body, [](Stmt& stmt, Block& out) {
    const Op op = stmt.value ? stmt.value->op : Op::constant;
    if (stmt.kind != StmtKind::evaluate && (op == Op::subgroup_shuffle_up || op == Op::subgroup_shuffle_down)) {
      const ExprRef own = repeatable(out, stmt.value->args[0]);
      const Arith delta = repeatable(out, stmt.value->args[1]);
      const Arith lane = make(Op::subgroup_lane);
      const Arith exists =
          op == Op::subgroup_shuffle_up ? lane >= delta : delta < Arith(make(Op::subgroup_size)) - lane;
      stmt.value = exists.then(add_local(out, "other", make(op, {own, delta})), own);
    }
    out.push_back(std::move(stmt));
  });
}

}  // namespace weft::ir
