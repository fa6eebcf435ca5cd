#include "weftc/lowering/pointer_flow.hpp"

#include <algorithm>

#include "base/contract.hpp"

namespace weft::compiler {
namespace {

/// Returns, for each pointer in a type, the fields that lead to its `target`.
std::vector<std::vector<u32>> pointer_fields(ir::TypeRef type) {
  if (type == pointer_type()) return {{pointer_part::target}};
  if (type->kind == ir::TypeKind::array) return pointer_fields(type->element);
  std::vector<std::vector<u32>> found;
  for (u32 i = 0; i < type->fields.size(); ++i) {
    for (std::vector<u32> inner : pointer_fields(type->part(i))) {
      inner.insert(inner.begin(), i);
      found.push_back(std::move(inner));
    }
  }
  return found;
}

/// Returns the variable of a place, and puts the fields that lead to the place before `fields`.
ir::ExprRef walk_to_root(const ir::ExprRef& place, std::vector<u32>& fields) {
  if (place->op != ir::Op::member && place->op != ir::Op::index) return place;
  if (place->args[0]->type->kind == ir::TypeKind::structure) fields.insert(fields.begin(), place->position());
  return walk_to_root(place->args[0], fields);
}

}  // namespace

ir::TypeRef pointer_type() {
  static const ir::TypeRef type = ir::struct_type(
      "WeftPointer", {{"array", ir::u32_type(), 0}, {"outer", ir::u32_type(), 4}, {"offset", ir::u32_type(), 8}}, 12);
  return type;
}

bool holds_pointer(ir::TypeRef type) {
  if (type->kind == ir::TypeKind::array) return holds_pointer(type->element);
  return type == pointer_type() || std::ranges::any_of(type->fields, holds_pointer, &ir::Field::type);
}

u32 PointerFlow::number_of(const PointerTarget& target) {
  const auto position = static_cast<u32>(std::ranges::find(targets_, target) - targets_.begin());
  if (position == targets_.size()) targets_.push_back(target);
  return position + 1;
}

bool PointerFlow::is_pointed_to(const ir::Variable* variable) const {
  return std::ranges::any_of(targets_, [&](const PointerTarget& each) { return each.root.get() == variable; });
}

void PointerFlow::collect(const ir::ExprRef& value, Fields fields, std::set<u32>& found) const {
  const ir::ExprRef& whole = walk_to_root(value, fields);
  if (whole->variable) {
    if (const auto held = held_.find({whole->variable, fields}); held != held_.end())
      found.insert(held->second.begin(), held->second.end());
  } else if (whole->op == ir::Op::select) {
    collect(whole->args[0], fields, found);
    collect(whole->args[1], fields, found);
  } else if (!whole->is_constant() && whole->op != ir::Op::construct) {
    internal_error("a pointer comes from `{}`", ir::info(whole->op).name);
  } else if (fields.empty()) {
    if (whole->words[0] != 0) found.insert(static_cast<u32>(whole->words[0]));
  } else if (whole->type->kind == ir::TypeKind::structure) {
    collect(ir::member(whole, fields[0]), {fields.begin() + 1, fields.end()}, found);
  } else {
    for (u32 i = 0; i < whole->type->count; ++i) collect(ir::member(whole, i), fields, found);
  }
}

std::set<u32> PointerFlow::targets_in(const ir::ExprRef& value) const {
  std::set<u32> found;
  for (const Fields& fields : pointer_fields(value->type)) collect(value, fields, found);
  return found;
}

void PointerFlow::note(const ir::Stmt& stmt) {
  if (!stmt.variable && !stmt.target) return;
  for (Fields fields : pointer_fields(stmt.value->type)) {
    std::set<u32> given;
    collect(stmt.value, fields, given);
    const ir::VariableRef holder = stmt.variable ? stmt.variable : walk_to_root(stmt.target, fields)->variable;
    for (const u32 number : given) {
      if (held_[{holder, fields}].insert(number).second) links_.push_back({holder.get(), target(number).root.get()});
    }
  }
}

}  // namespace weft::compiler
