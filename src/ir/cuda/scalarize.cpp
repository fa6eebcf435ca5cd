// Each operation on vectors becomes the call of a small function, which is made for its types. Its operands are so
// computed once, and in their place.
#include "ir/cuda/scalarize.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "ir/walk.hpp"

namespace weft::ir {
namespace {

using PartMaker = std::function<ExprRef(u32)>;

ExprRef from_parts(TypeRef type, const PartMaker& part) {
  std::vector<ExprRef> parts;
  for (u32 i = 0; i < type->part_count(); ++i) parts.push_back(part(i));
  return construct(type, std::move(parts));
}

/// A local that is indexed at run time would leave the registers, with all the struct around it.
bool indexes_local_vector(const Expr& expr) {
  if (expr.op != Op::index || !expr.args[0]->type->is_vector()) return false;
  const Variable* variable = root(expr);
  return variable == nullptr || variable->is_local();
}

bool needs_scalarizing(const Expr& expr) {
  const auto is_scalar = [](const ExprRef& arg) { return arg->type->is_scalar(); };
  switch (expr.op) {
    case Op::swizzle: return true;
    case Op::index: return indexes_local_vector(expr);
    case Op::construct: return expr.type->is_vector() && expr.args.size() != expr.type->count;
    case Op::convert: return !expr.type->is_scalar();
    case Op::bitcast: return false;
    case Op::select: return !is_scalar(expr.args[2]);
    default: break;
  }
  const Form form = info(expr.op).form;
  if (form != Form::prefix && form != Form::infix && form != Form::function) return false;
  return !std::ranges::all_of(expr.args, is_scalar) || expand_vector_function(expr) != nullptr;
}

ExprRef is_position(const ExprRef& position, u32 i) {
  return make(Op::equal, {position, constant(position->type, {i})});
}

ExprRef picked(const ExprRef& vector, const ExprRef& position) {
  ExprRef chosen = member(vector, 0);
  for (u32 i = 1; i < vector->type->count; ++i)
    chosen = make(Op::select, {chosen, member(vector, i), is_position(position, i)});
  return chosen;
}

ExprRef joined(TypeRef type, const std::vector<ExprRef>& parts) {
  std::vector<ExprRef> scalars;
  for (const ExprRef& part : parts) {
    for (u32 i = 0; i < part->type->words; ++i) scalars.push_back(part->type->is_scalar() ? part : member(part, i));
  }
  scalars.resize(type->count, ExprRef(scalars.front()));
  return construct(type, std::move(scalars));
}

ExprRef expanded(const Expr& expr) {
  if (expr.op == Op::index) return picked(expr.args[0], expr.args[1]);
  if (expr.op == Op::construct) return joined(expr.type, expr.args);
  if (expr.op == Op::swizzle)
    return from_parts(expr.type, [&](u32 i) { return member(expr.args[0], static_cast<u32>(expr.words[i])); });
  if (ExprRef simpler = expand_vector_function(expr)) return simpler;
  return from_parts(expr.type, [&](u32 i) {
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr.args) args.push_back(arg->type->is_scalar() ? arg : member(arg, i));
    return expr.op == Op::convert ? convert(expr.type->element, args[0]) : make(expr.op, std::move(args));
  });
}

class Scalarizer {
 public:
  void statement(Stmt& stmt, Block& out) {
    if (stmt.target && indexes_local_vector(*stmt.target)) store_whole_vector(stmt, out);
    if (stmt.value && is_subgroup_call(stmt.value->op) && !stmt.value->args.empty() &&
        stmt.value->args[0]->type->is_vector())
      split_subgroup_call(stmt, out);
    if (stmt.value) stmt.value = lower(stmt.value);
    if (stmt.target) stmt.target = lower(stmt.target);
    if (stmt.kind != StmtKind::evaluate || is_effect(stmt.value->op)) out.push_back(std::move(stmt));
  }

 private:
  using Signature = std::tuple<Op, TypeRef, std::vector<TypeRef>, decltype(Expr::words)>;

  ExprRef lower(const ExprRef& expr) {
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr->args) args.push_back(lower(arg));
    if (needs_scalarizing(*expr)) return call(function_for(*expr), std::move(args));
    return args == expr->args ? expr : rebuild(*expr, std::move(args));
  }

  const FunctionRef& function_for(const Expr& expr) {
    std::vector<TypeRef> types;
    for (const ExprRef& arg : expr.args) types.push_back(arg->type);
    FunctionRef& function = functions_[{expr.op, expr.type, types, expr.words}];
    if (function) return function;

    Function made{.name = "op_" + short_name(expr.type), .result = expr.type};
    Expr on_parameters{expr.op, expr.type, {}, expr.words};
    for (const TypeRef type : types) {
      const auto letter = static_cast<char>('a' + made.parameters.size());
      on_parameters.args.push_back(use(made.parameters.emplace_back(make_variable({letter}, type, Space::let))));
    }
    made.body = {make_return(lower(expanded(on_parameters)))};
    return function = std::make_shared<Function>(std::move(made));
  }

  void store_whole_vector(Stmt& stmt, Block& out) {
    const ExprRef vector = stmt.target->args[0];
    const ExprRef value = add_local(out, "component", lower(stmt.value));
    const ExprRef position = add_local(out, "position", lower(stmt.target->args[1]));
    stmt.value = from_parts(
        vector->type, [&](u32 i) { return make(Op::select, {member(vector, i), value, is_position(position, i)}); });
    stmt.target = vector;
  }

  void split_subgroup_call(Stmt& stmt, Block& out) {
    std::vector<ExprRef> args;
    for (const ExprRef& arg : stmt.value->args) args.push_back(add_local(out, "operand", lower(arg)));
    const Op op = stmt.value->op;
    stmt.value = from_parts(args[0]->type, [&](u32 i) {
      std::vector<ExprRef> of_component = args;
      of_component[0] = member(args[0], i);
      return add_local(out, "component", make(op, std::move(of_component)));
    });
  }

  std::map<Signature, FunctionRef> functions_;
};

}  // namespace

void scalarize(Module& module) {
  Scalarizer scalarizer;
  for (Block* body : bodies(module))
    rewrite_stmts(*body, [&](Stmt& stmt, Block& out) { scalarizer.statement(stmt, out); });
}

}  // namespace weft::ir
