// Gives buffers and workgroup memory the types that they have in WGSL, and converts what is loaded and stored. Those
// types differ from the types of values in two ways:
//  - A word that is ever accessed atomically is an `atomic`, and all accesses to it are atomic. A float is held
//    there as its bits, and a scalar of 64 bits or a vector as an array of such words.
//  - In buffers, a vector of three is held as one of four. C++ leaves room for that, and whole 16-byte stores are a
//    third faster on an H200.
#include <map>
#include <set>

#include "ir/memory_words.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/atomic_emulator.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/passes/places.hpp"

namespace weft::ir {
namespace {

constexpr u32 most_items_spelled_out = 8;

TypeRef atomic_form(TypeRef type) {
  if (has_64_bits(type)) return array_type(atomic_type(u32_type()), 2);
  if (type->is_scalar()) return atomic_type(type->of_floats() ? u32_type() : type);
  if (type->kind == TypeKind::atomic) return type;
  return array_type(atomic_form(type->element), type->size / type->element->size);
}

TypeRef stored_type(TypeRef type, bool in_buffer, const std::set<FieldPath>& atomics, const FieldPath& path) {
  if (atomics.contains(path)) return atomic_form(type);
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

class StorageRewriter {
 public:
  StorageRewriter(Module& module, const Target& target) : module_(module), emulator_(module, target) {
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
    if (stmt.value && is_effect(stmt.value->op) && takes_place(stmt.value->op)) return effect_on_place(stmt, out);
    lower_own_exprs(stmt, out, [&](const ExprRef& expr, Block& before) { return lower(expr, before); });
    out.push_back(std::move(stmt));
  }

 private:
  bool is_stored(const Expr& expr) const {
    if (expr.op == Op::member || expr.op == Op::index) return is_stored(*expr.args[0]);
    return stored_.contains(expr.variable);
  }

  ExprRef place(const ExprRef& expr, Block& before) {
    if (expr->variable) return use(stored_.at(expr->variable));
    const ExprRef whole = place(expr->args[0], before);
    return expr->op == Op::member ? member(whole, expr->position()) : index(whole, lower(expr->args[1], before));
  }

  void effect_on_place(Stmt& stmt, Block& out) {
    const ExprRef effect = stmt.value;
    const TypeRef type = effect->args[0]->type;
    ExprRef at = place(effect->args[0], out);
    std::vector<ExprRef> operands;
    for (const ExprRef& operand : std::span(effect->args).subspan(1)) operands.push_back(lower(operand, out));
    if (effect->op == Op::workgroup_uniform_load && at->type != type) {
      stmt.value = emulate_uniform_load(module_, [&] { return converted(at, type, out); }, out);
      if (stmt.kind == StmtKind::evaluate) return;
    } else if (at->type != type && at->type->element != type) {
      at = with_fixed_indices(at, out);
      const std::vector words = has_64_bits(type) ? std::vector{member(at, 0), member(at, 1)} : std::vector{at};
      return emulator_.lower(std::move(stmt), words, std::move(operands), out);
    } else {
      operands.insert(operands.begin(), at);
      stmt.value = make(effect->op, std::move(operands));
    }
    out.push_back(std::move(stmt));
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
    if (from->type->kind == TypeKind::atomic)
      return bitcast(to, add_local(before, "word", make(Op::atomic_load, {from})));
    if (has_64_bits(to)) {
      const ExprRef words = converted(from, vector_type(u32_type(), 2), before);
      return from_memory_words(to, words->args);
    }
    if (from->type->is_vector())
      return to->count == 3 ? swizzle(from, {0, 1, 2}) : construct(to, {from, zero(to->element)});
    if (to->kind != TypeKind::array) {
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
      out.push_back(evaluate(make(Op::atomic_store, {to, bitcast(to->type->element, value)})));
      return;
    }
    if (has_64_bits(value->type) && to->type != value->type)
      value = construct(vector_type(u32_type(), 2), memory_words(repeatable(out, value)));
    const bool is_composite = to->type != value->type && !to->type->is_scalar_or_vector();
    if (is_composite && !value->type->contains(TypeKind::atomic)) value = repeatable(out, value);
    if (to->type->contains(TypeKind::atomic)) {
      for_parts(value->type, out, [&](const auto& part, Block& block) { store(part(to), part(value), block); });
    } else {
      const ExprRef whole = converted(value, to->type, out);
      out.push_back(assign(to, whole));
    }
  }

  Module& module_;
  AtomicEmulator emulator_;
  std::map<VariableRef, VariableRef> stored_;
};

}  // namespace

void choose_stored_types(Module& module, const Target& target) {
  StorageRewriter rewriter(module, target);
  rewrite_stmts(module.entry.body, [&](Stmt& stmt, Block& out) { rewriter.statement(stmt, out); });
}

}  // namespace weft::ir
