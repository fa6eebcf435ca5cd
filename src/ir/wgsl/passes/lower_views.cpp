// Adds each view's start to its indices, takes its size from a uniform, and replaces `load4` and `store4`.
//
// A binding must start at a multiple of up to 256 bytes, so the runtime binds from a little before a view, and passes a
// `ViewRecord` that says where the view lies.
#include <map>

#include "base/contract.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/passes/places.hpp"

namespace weft::ir {
namespace {

struct BoundView {
  ExprRef binding;  ///< Its elements are vectors of four if `quads` is set.
  ExprRef first;
  ExprRef size;
  bool quads;

  ExprRef element(const ExprRef& i, Block& before) const {
    const ExprRef at = scalar_value(first) == 0U ? i : make(Op::add, {first, convert(u32_type(), i)});
    if (!quads) return index(binding, at);
    const ExprRef word = repeatable(before, at);
    return index(index(binding, make(Op::shift_right, {word, u32_constant(2)})),
                 make(Op::bit_and, {word, u32_constant(3)}));
  }

  ExprRef quad(const ExprRef& number) const {
    return index(binding, make(Op::add, {make(Op::shift_right, {first, u32_constant(2)}), number}));
  }

  std::vector<ExprRef> quad_elements(const ExprRef& number, Block& before) const {
    const ExprRef start = add_local(before, "start", make(Op::multiply, {number, u32_constant(4)}));
    std::vector<ExprRef> elements;
    for (u32 i = 0; i < 4; ++i) elements.push_back(element(make(Op::add, {start, u32_constant(i)}), before));
    return elements;
  }
};

std::vector<ExprRef> four_parts(const ExprRef& whole) {
  return {member(whole, 0), member(whole, 1), member(whole, 2), member(whole, 3)};
}

ExprRef add_view_records(Module& module) {
  std::vector<Field> fields;
  for (const VariableRef& binding : module.bindings) {
    if (!binding->is_buffer()) continue;
    for (const char* part : {"_first", "_size", "_count_at"})
      fields.push_back({binding->name + part, u32_type(), static_cast<u32>(4 * fields.size())});
  }
  if (fields.empty()) return nullptr;
  const auto size = static_cast<u32>(4 * fields.size());
  const VariableRef records =
      make_variable("weft_views", struct_type("WeftViews", std::move(fields), size), Space::uniform);
  module.added_bindings.push_back({records, Role::views});
  return use(records);
}

/// Rebinds the layout's buffers. Sizes that depend on a count are computed once, in `start`.
std::map<VariableRef, BoundView> bind_views(Module& module, const Target& target, Block& start) {
  std::map<VariableRef, BoundView> views;
  std::map<u32, VariableRef> counts;
  const ExprRef records = target.standalone ? nullptr : add_view_records(module);
  for (u32 i = 0; i < module.bindings.size(); ++i) {
    const VariableRef original = module.bindings[i];
    if (!original->is_buffer()) continue;
    if (target.standalone) {
      views[original] = {use(original), u32_constant(0), make(Op::size, {use(original)}), false};
      continue;
    }
    const BindingShape& shape = target.bindings.at(i);
    const TypeRef type = shape.quads ? array_type(vector_type(original->type->element, 4), 0) : original->type;
    module.bindings[i] =
        make_variable(original->name, type, shape.buffer_written ? Space::mut_storage : original->space);
    const auto record = static_cast<u32>(3 * views.size());
    ExprRef size = member(records, record + 1);
    if (shape.count_slot != 0) {
      VariableRef& count = counts[shape.count_slot];
      if (!count) {
        count = make_variable(original->name + "_count", array_type(u32_type(), 0),
                              shape.count_written ? Space::mut_storage : Space::storage);
        module.added_bindings.push_back({count, Role::count, i});
      }
      ExprRef counted = index(use(count), member(records, record + 2));
      // A size may decide who reaches a barrier, and nothing that is read from a writable buffer is uniform.
      if (shape.count_written && cooperates(module)) counted = made_uniform(module, counted, start);
      size = add_local(start, original->name + "_size", make(Op::min, {size, counted}), Space::let);
    }
    views[original] = {use(module.bindings[i]), member(records, record), size, shape.quads};
  }
  return views;
}

}  // namespace

void lower_views(Module& module, const Target& target) {
  WEFT_EXPECTS(target.standalone || target.bindings.size() == module.bindings.size());
  Block start;
  const std::map<VariableRef, BoundView> views = bind_views(module, target, start);

  rewrite_exprs(module.entry.body, [&](const ExprRef& expr, Block& before) -> ExprRef {
    const auto found = expr->args.empty() ? views.end() : views.find(expr->args[0]->variable);
    if (found == views.end() || expr->op == Op::store4) return nullptr;
    const BoundView& view = found->second;
    if (expr->op == Op::size) return view.size;
    if (expr->op == Op::index) return view.element(expr->args[1], before);
    return construct(expr->type, view.quads ? four_parts(add_local(before, "quad", view.quad(expr->args[1])))
                                            : view.quad_elements(expr->args[1], before));
  });

  rewrite_stmts(module.entry.body, [&](Stmt& stmt, Block& out) {
    if (!stmt.value || stmt.value->op != Op::store4) {
      out.push_back(std::move(stmt));
      return;
    }
    const std::vector<ExprRef>& args = stmt.value->args;
    const BoundView& view = views.at(args[0]->variable);
    const std::vector<ExprRef> values = four_parts(repeatable(out, args[2]));
    if (view.quads) {
      out.push_back(assign(view.quad(args[1]), construct(view.binding->type->element, values)));
      return;
    }
    const std::vector<ExprRef> elements = view.quad_elements(args[1], out);
    for (u32 i = 0; i < 4; ++i) out.push_back(assign(elements[i], values[i]));
  });

  prepend(module.entry.body, std::move(start));
}

}  // namespace weft::ir
