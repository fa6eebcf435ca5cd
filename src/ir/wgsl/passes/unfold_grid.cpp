// Makes a kernel work out its ids from a `GridRecord`, for a grid that is launched as rows of one flat list of
// workgroups (see grid_record.hpp). The spare workgroups at the end of the list return at once.
#include "ir/grid_record.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {

void unfold_grid(Module& module) {
  const TypeRef vec3 = vector_type(u32_type(), 3);
  const TypeRef vec4 = vector_type(u32_type(), 4);
  const TypeRef record_type = struct_type(
      "WeftGrid", {{"launch", vec4, offsetof(GridRecord, launch)}, {"groups", vec4, offsetof(GridRecord, groups)}},
      sizeof(GridRecord));
  const VariableRef record = make_variable("weft_grid", record_type, Space::uniform);
  module.added_bindings.push_back({record, Role::grid});
  const ExprRef groups = member(use(record), 1);
  const ExprRef launched = make(Op::workgroup_id);

  Block start;
  const ExprRef row_start = make(Op::multiply, {member(launched, 1), member(member(use(record), 0), 0)});
  const ExprRef flat = add_local(start, "flat_group", make(Op::add, {row_start, member(launched, 0)}), Space::let);
  start.push_back(branch(make(Op::greater_equal, {flat, member(groups, 3)}), {make_return()}));

  // The first row needs no division, and a grid of one axis has no other.
  ExprRef id = add_local(start, "group_id", construct(vec3, {flat, u32_constant(0), u32_constant(0)}), Space::var);
  Block later_rows;
  const ExprRef row = add_local(later_rows, "row", make(Op::divide, {flat, member(groups, 0)}), Space::let);
  later_rows.push_back(assign(id, construct(vec3, {make(Op::remainder, {flat, member(groups, 0)}),
                                                   make(Op::remainder, {row, member(groups, 1)}),
                                                   make(Op::divide, {row, member(groups, 1)})})));
  start.push_back(branch(make(Op::greater_equal, {flat, member(groups, 0)}), std::move(later_rows)));

  const ExprRef size = constant(vec3, {module.workgroup_size.begin(), module.workgroup_size.end()});
  const ExprRef global =
      add_local(start, "thread_id", make(Op::add, {make(Op::multiply, {id, size}), make(Op::local_id)}), Space::let);

  rewrite_exprs(module.entry.body, [&](const ExprRef& expr, Block&) -> ExprRef {
    if (expr->op == Op::workgroup_id) return id;
    if (expr->op == Op::workgroup_count) return swizzle(groups, {0, 1, 2});
    return expr->op == Op::global_id ? global : nullptr;
  });
  prepend(module.entry.body, std::move(start));
}

}  // namespace weft::ir
