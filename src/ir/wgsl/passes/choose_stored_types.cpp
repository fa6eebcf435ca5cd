// Gives buffers and workgroup memory the types that they have in WGSL, and converts what is loaded and stored. Those
// types differ from the types of values in two ways:
//  - A word that is ever accessed atomically is an `atomic`, and all accesses to it are atomic.
//  - In buffers, a vector of three is held as one of four. C++ leaves room for that, and whole 16-byte stores are a
//    third faster on an H200.
#include <map>
#include <set>

#include "base/contract.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

constexpr u32 most_items_spelled_out = 8;

/// The fields that lead from a variable to a place. Indices into arrays do not count.
using FieldPath = std::vector<u32>;

FieldPath field_path(const Expr& place) {
  WEFT_EXPECTS(root(place) != nullptr);
  if (place.variable) return {};
  FieldPath path = field_path(*place.args[0]);
  if (place.args[0]->type->kind == TypeKind::structure) path.push_back(place.words[0]);
  return path;
}

TypeRef stored_type(TypeRef type, bool in_buffer, const std::set<FieldPath>& atomics, const FieldPath& path) {
  if (type->is_scalar()) return atomics.contains(path) ? atomic_type(type) : type;
  if (type->is_vector() && type->count == 3 && in_buffer) return vector_type(type->element, 4);
  if (type->kind == TypeKind::array)
    return array_type(stored_type(type->element, in_buffer, atomics, path), type->count);
  if (type->kind != TypeKind::structure) return type;
  std::vector<Field> fields = type->fields;
  for (u32 i = 0; i < fields.size(); ++i) {
    FieldPath longer = path;
    longer.push_back(i);
    fields[i].type = stored_type(fields[i].type, in_buffer, atomics, longer);
  }
  return fields == type->fields ? type : struct_type("Stored" + type->name, std::move(fields), type->size);
}

/// Computes the indices of a place beforehand, because a store that goes part by part could otherwise change them.
ExprRef with_fixed_indices(const ExprRef& place, Block& before) {
  if (place->variable) return place;
  const ExprRef whole = with_fixed_indices(place->args[0], before);
  return place->op == Op::member ? member(whole, place->words[0]) : index(whole, repeatable(before, place->args[1]));
}

class StorageRewriter {
 public:
  explicit StorageRewriter(Module& module) : module_(module) {
    std::map<const Variable*, std::set<FieldPath>> atomics;
    visit_exprs(module.entry.body, [&](const Expr& expr) {
      if (info(expr.op).form == Form::atomic) atomics[root(*expr.args[0])].insert(field_path(*expr.args[0]));
    });
    const auto retype = [&](VariableRef& variable) {
      if (!variable || !(variable->is_buffer() || variable->is_shared())) return;
      const VariableRef stored =
          make_variable(variable->name, stored_type(variable->type, variable->is_buffer(), atomics[variable.get()], {}),
                        variable->space);
      stored_[variable] = stored;
      variable = stored;
    };
    for (VariableRef& binding : module.bindings) retype(binding);
    for (AddedBinding& added : module.added_bindings) retype(added.variable);
    retype(module.workgroup_memory);
    retype(module.added_workgroup_word);
  }

  void statement(Stmt& stmt, Block& out) {
    if (stmt.target && is_stored(*stmt.target)) {
      const ExprRef value = lower(stmt.value, out);
      ExprRef to = place(stmt.target, out);
      if (to->type->contains(TypeKind::atomic)) to = with_fixed_indices(to, out);
      store(to, value, out);
      return;
    }
    lower_own_exprs(stmt, out, [&](const ExprRef& expr, Block& before) { return lower(expr, before); });
    if (stmt.kind != StmtKind::evaluate || is_effect(stmt.value->op)) out.push_back(std::move(stmt));
  }

 private:
  bool is_stored(const Expr& expr) const {
    if (expr.op == Op::member || expr.op == Op::index) return is_stored(*expr.args[0]);
    return stored_.contains(expr.variable);
  }

  ExprRef place(const ExprRef& expr, Block& before) {
    if (expr->variable) return use(stored_.at(expr->variable));
    const ExprRef whole = place(expr->args[0], before);
    return expr->op == Op::member ? member(whole, expr->words[0]) : index(whole, lower(expr->args[1], before));
  }

  ExprRef lower(const ExprRef& expr, Block& before) {
    if (is_stored(*expr)) return converted(place(expr, before), expr->type, before);
    if (expr->args.empty()) return expr;
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr->args)
      args.push_back(takes_place(expr->op) && args.empty() ? place(arg, before) : lower(arg, before));
    return rebuild(*expr, std::move(args));
  }

  /// Runs `each` for every part of a composite of that type. A long array gets a loop, and anything else is unrolled.
  void for_parts(TypeRef type, Block& out,
                 const std::function<void(const std::function<ExprRef(const ExprRef&)>&, Block&)>& each) {
    if (type->kind == TypeKind::structure || type->count <= most_items_spelled_out) {
      for (u32 i = 0; i < type->part_count(); ++i) each([i](const ExprRef& whole) { return member(whole, i); }, out);
      return;
    }
    const ExprRef i = add_local(out, "item", u32_constant(0), Space::var);
    Block body;
    each([&](const ExprRef& whole) { return index(whole, i); }, body);
    out.push_back(loop(module_.new_label(), make(Op::less, {i, u32_constant(type->count)}), std::move(body),
                       {assign(i, make(Op::add, {i, u32_constant(1)}))}));
  }

  /// Converts `from` to the type `to`. One of the two types is the stored form of the other.
  ExprRef converted(const ExprRef& from, TypeRef to, Block& before) {
    if (from->type == to) return from;
    if (from->type->kind == TypeKind::atomic) return add_local(before, "word", make(Op::atomic_load, {from}));
    if (to->is_vector()) return to->count == 3 ? swizzle(from, {0, 1, 2}) : construct(to, {from, zero(to->element)});
    if (to->kind == TypeKind::structure) {
      std::vector<ExprRef> parts;
      for (u32 i = 0; i < to->part_count(); ++i) parts.push_back(converted(member(from, i), to->part(i), before));
      return construct(to, std::move(parts));
    }
    const ExprRef items = add_local(before, "items", zero(to), Space::var);
    for_parts(to, before, [&](const auto& part, Block& out) { store(part(items), part(from), out); });
    return items;
  }

  void store(const ExprRef& to, ExprRef value, Block& out) {
    if (to->type->kind == TypeKind::atomic) {
      out.push_back(evaluate(make(Op::atomic_store, {to, value})));
      return;
    }
    const bool is_composite = to->type != value->type && !to->type->is_scalar_or_vector();
    if (is_composite && !value->type->contains(TypeKind::atomic)) value = repeatable(out, value);
    if (to->type->contains(TypeKind::atomic)) {
      for_parts(to->type, out, [&](const auto& part, Block& block) { store(part(to), part(value), block); });
    } else {
      const ExprRef whole = converted(value, to->type, out);
      out.push_back(assign(to, whole));
    }
  }

  Module& module_;
  std::map<VariableRef, VariableRef> stored_;
};

}  // namespace

void choose_stored_types(Module& module) {
  StorageRewriter rewriter(module);
  rewrite_stmts(module.entry.body, [&](Stmt& stmt, Block& out) { rewriter.statement(stmt, out); });
}

}  // namespace weft::ir
