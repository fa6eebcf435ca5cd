// Makes the workgroup one row, and computes the invocations' ids from their index. Three things need that:
//  - WGSL does not say which invocations form a subgroup. If the kernel relies on runs of `local_index`, the index is
//    computed from the subgroup and the lane, which makes that true.
//  - naga refuses a kernel of another shape that asks for its lane or its subgroup.
//  - lavapipe runs a row in vectors of up to 16 lanes. Mesa 22 lets the spare lanes of the last vector run loops too,
//    on the zeros that their loads give, and one that never ends uses up the iterations of all. So they return at once.
#include <algorithm>

#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

constexpr u32 most_lavapipe_lanes = 16;

bool has_loops(Module& module) {
  bool found = false;
  for (const Block* body : bodies(module))
    visit_stmts(*body, [&](const Stmt& stmt) { found = found || stmt.kind == StmtKind::loop; });
  return found;
}

}  // namespace

void flatten_workgroup(Module& module, const Target& target) {
  const auto [width, height, depth] = module.workgroup_size;
  const u32 invocations = module.invocations();
  const auto is_refused = [](const Expr& expr) { return expr.op == Op::subgroup_lane || expr.op == Op::subgroup_id; };
  const bool naga_refuses = target.for_naga && invocations != width && any_expr(module.entry.body, is_refused);
  const bool has_spare_lanes = target.has_loop_limit && width % most_lavapipe_lanes != 0 && has_loops(module);
  const bool needs_runs = module.needs_subgroup_runs &&
                          any_expr(module.entry.body, [](const Expr& expr) { return is_subgroup_call(expr.op); });
  if (!naga_refuses && !has_spare_lanes && !needs_runs) return;

  Block start;
  ExprRef number = make(Op::local_index);
  if (has_spare_lanes && invocations % most_lavapipe_lanes != 0) {
    const ExprRef is_spare =
        make(Op::greater_equal, {number, make(Op::add, {u32_constant(invocations), unknown_zero(module)})});
    start.push_back(branch(add_local(start, "is_spare_lane", is_spare, Space::let), {make_return()}));
  }
  if (needs_runs) {
    const ExprRef run = target.subgroup_size != 0 ? u32_constant(target.subgroup_size) : make(Op::subgroup_size);
    const ExprRef first = make(Op::multiply, {make(Op::subgroup_id), run});
    number = add_local(start, "index_in_group", make(Op::add, {first, make(Op::subgroup_lane)}), Space::let);
  }
  const TypeRef vec3 = vector_type(u32_type(), 3);
  const ExprRef size = constant(vec3, {width, height, depth});
  const ExprRef strides = constant(vec3, {1, width, Word{width} * height});
  const ExprRef place = invocations == width ? construct(vec3, {number, u32_constant(0), u32_constant(0)})
                                             : make(Op::remainder, {make(Op::divide, {number, strides}), size});
  ExprRef local = add_local(start, "place_in_group", place, Space::let);
  const ExprRef global = make(Op::add, {make(Op::multiply, {make(Op::workgroup_id), size}), local});
  rewrite_exprs(module.entry.body, [&](const ExprRef& expr, Block&) -> ExprRef {
    if (expr->op == Op::local_id) return local;
    if (expr->op == Op::local_index) return number;
    return expr->op == Op::global_id ? global : nullptr;
  });
  prepend(module.entry.body, std::move(start));
  // In a workgroup of one, Mesa assumes that the index is 0, also in the spare lanes. So it gets at least two.
  module.workgroup_size = {std::max(invocations, 2U), 1, 1};
}

}  // namespace weft::ir
