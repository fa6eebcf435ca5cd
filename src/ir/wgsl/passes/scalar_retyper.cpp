#include "ir/wgsl/passes/scalar_retyper.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace weft::ir {

/// A struct keeps its offsets. They count only in a binding, where no replacement has another size.
TypeRef ScalarRetyper::retyped(TypeRef type) {
  if (type->is_scalar()) return replacement(type);
  if (const auto found = types_.find(type); found != types_.end()) return found->second;
  if (type->kind == TypeKind::structure) {
    std::vector<Field> fields = type->fields;
    for (Field& field : fields) field.type = retyped(field.type);
    return types_[type] = struct_type(type->name, std::move(fields), type->size);
  }
  if (type->element == nullptr || retyped(type->element) == type->element) return types_[type] = type;
  const TypeRef element = retyped(type->element);
  const bool stays_a_vector = type->is_vector() && element->is_scalar();
  return types_[type] = stays_a_vector ? vector_type(element, type->count) : array_type(element, type->count);
}

void ScalarRetyper::retype(Variable& variable) {
  variable.type = retyped(variable.type);
  Block nothing;
  if (variable.contents) variable.contents = lower(variable.contents, nothing);
}

void ScalarRetyper::add_constant(TypeRef type, const Word* given, std::vector<Word>& words) const {
  if (is_replaced(type)) return add_words(type, *given, words);
  if (type->is_scalar()) return words.push_back(*given);
  for (u32 i = 0; i < type->part_count(); ++i) add_constant(type->part(i), given + type->part_word(i), words);
}

ExprRef ScalarRetyper::lower(const ExprRef& expr, Block& before) {
  const TypeRef type = retyped(expr->type);
  if (expr->args.empty() && type == expr->type) return expr;
  if (expr->variable) return use(expr->variable);
  if (expr->is_constant()) {
    std::vector<Word> words;
    add_constant(expr->type, expr->words.data(), words);
    return constant(type, std::move(words));
  }
  std::vector<ExprRef> args;
  for (const ExprRef& arg : expr->args) args.push_back(lower(arg, before));
  if (expr->op == Op::construct) return construct(type, std::move(args));
  const bool only_moves = expr->op == Op::member || expr->op == Op::index || expr->op == Op::call ||
                          expr->op == Op::select || takes_place(expr->op);
  const auto has_replaced_type = [&](const ExprRef& each) { return is_replaced(each->type); };
  if (!only_moves && (has_replaced_type(expr) || std::ranges::any_of(expr->args, has_replaced_type)))
    return operation(*expr, std::move(args), before);
  return rebuild(*expr, std::move(args));
}

void ScalarRetyper::lower_body(Block& body) {
  visit_stmts(body, [&](const Stmt& stmt) {
    if (stmt.variable) retype(*stmt.variable);
  });
  rewrite_stmts(body, [&](Stmt& stmt, Block& out) {
    for (std::vector<Word>& values : stmt.cases) {
      for (const Word value : std::exchange(values, {})) add_constant(stmt.value->type, &value, values);
    }
    lower_own_exprs(stmt, out, [&](const ExprRef& expr, Block& before) { return lower(expr, before); });
    if (stmt.kind != StmtKind::evaluate || is_effect(stmt.value->op)) out.push_back(std::move(stmt));
  });
}

void ScalarRetyper::run(Module& module) {
  for (const VariableRef& binding : module.bindings) retype(*binding);
  for (const VariableRef& table : used_tables(module)) retype(*table);
  if (module.workgroup_memory) retype(*module.workgroup_memory);
  for (const FunctionRef& function : called_functions(module)) {
    for (const VariableRef& parameter : function->parameters) retype(*parameter);
    function->result = retyped(function->result);
    lower_body(function->body);
  }
  lower_body(module.entry.body);
}

}  // namespace weft::ir
