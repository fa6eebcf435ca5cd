#include "ir/expr.hpp"

#include <algorithm>

#include "base/contract.hpp"
#include "ir/arithmetic.hpp"
#include "ir/module.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

ExprRef node(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

/// An operation with undefined behaviour stays as it is, for the `checked` device to find.
ExprRef folded(Op op, TypeRef type, std::vector<ExprRef> args) {
  const bool foldable = !is_effect(op) && !args.empty();
  if (foldable && std::ranges::all_of(args, &Expr::is_constant)) {
    std::vector<Words> operands;
    operands.reserve(args.size());
    for (const ExprRef& arg : args) operands.push_back({arg->type, arg->words.data()});
    std::vector<Word> words(type->words);
    if (compute(op, type, operands, words.data()) == Fault::none) return constant(type, std::move(words));
  }
  return node({op, type, std::move(args)});
}

ExprRef negated(const Expr& condition) {
  if (condition.op == Op::logical_not) return condition.args[0];
  if (!is_comparison(condition.op) || condition.args[0]->type->of_floats()) return nullptr;
  using enum Op;
  constexpr std::array opposites{not_equal, equal, greater_equal, greater, less_equal, less};
  return make(opposites[static_cast<std::size_t>(condition.op) - static_cast<std::size_t>(equal)], condition.args);
}

/// Returns the operand that is the result, because the other is an identity or it decides the result alone. Otherwise
/// it returns null.
ExprRef surviving_operand(Op op, const ExprRef& a, const ExprRef& b) {
  if (a->type->of_floats()) return nullptr;
  const std::optional<Word> left = scalar_value(a);
  const std::optional<Word> right = scalar_value(b);
  switch (op) {
    case Op::logical_and: return left == 0U || right == 1U ? a : left == 1U ? b : nullptr;
    case Op::logical_or: return left == 1U || right == 0U ? a : left == 0U ? b : nullptr;
    case Op::add:
    case Op::bit_or:
    case Op::bit_xor: return right == 0U ? a : left == 0U ? b : nullptr;
    case Op::multiply: return right == 1U ? a : left == 1U ? b : nullptr;
    case Op::subtract:
    case Op::shift_left:
    case Op::shift_right: return right == 0U ? a : nullptr;
    default: return nullptr;
  }
}

/// Whether converting a scalar straight from `from` to `to` gives what converting it by way of `middle` gives.
bool can_skip_conversion(TypeRef from, TypeRef middle, TypeRef to) {
  if (from->of_bools()) return true;
  if (from == f32_type() && is_double(middle)) return true;
  if (!is_integer(from) || !is_integer(middle)) return false;
  const bool keeps_value = from->size < middle->size && (middle->of_signed() || !from->of_signed());
  return keeps_value || (is_integer(to) && to->size <= middle->size);
}

/// WGSL mixes scalars with vectors only in arithmetic.
void match_shapes(ExprRef& a, ExprRef& b) {
  const auto splat = [](ExprRef& scalar, TypeRef shape) {
    scalar = construct(with_scalar(shape, scalar->type), {scalar});
  };
  if (a->type->is_vector() && b->type->is_scalar()) splat(b, a->type);
  if (b->type->is_vector() && a->type->is_scalar()) splat(a, b->type);
}

}  // namespace

VariableRef make_variable(std::string name, TypeRef type, Space space) {
  return std::make_shared<Variable>(Variable{std::move(name), type, space});
}

ExprRef constant(TypeRef type, std::vector<Word> words) {
  WEFT_EXPECTS(words.size() == type->words);
  return node({Op::constant, type, {}, std::move(words)});
}
ExprRef zero(TypeRef type) { return constant(type, std::vector<Word>(type->words)); }
ExprRef bool_constant(bool value) { return constant(bool_type(), {u32{value}}); }
ExprRef u32_constant(u32 value) { return constant(u32_type(), {value}); }
ExprRef integer_constant(TypeRef type, u64 value) { return constant(type, {integer_word(type, value)}); }
ExprRef float_constant(TypeRef type, f64 value) { return constant(type, {float_word(type, value)}); }
ExprRef use(VariableRef variable) { return node({Op::variable, variable->type, {}, {}, std::move(variable)}); }

ExprRef member(const ExprRef& whole, u32 position) {
  WEFT_EXPECTS(position < whole->type->part_count());
  const TypeRef type = whole->type->part(position);
  const Expr& source = whole->op == Op::variable && whole->variable->contents && type->is_scalar_or_vector()
                           ? *whole->variable->contents
                           : *whole;
  if (source.is_constant()) {
    const auto first = source.words.begin() + source.type->part_word(position);
    return constant(type, {first, first + type->words});
  }
  if (whole->op == Op::construct && whole->args.size() == whole->type->part_count()) return whole->args[position];
  if (whole->op == Op::swizzle) return member(whole->args[0], static_cast<u32>(whole->words[position]));
  return node({Op::member, type, {whole}, {position}});
}

ExprRef index(const ExprRef& whole, const ExprRef& position) {
  WEFT_EXPECTS(whole->type->element != nullptr);
  const std::optional<Word> known = scalar_value(position);
  if (known && *known < whole->type->count) return member(whole, static_cast<u32>(*known));
  // A long index that only widens a value picks what that value picks.
  if (is_long_integer(position->type)) {
    if (known && *known <= ~0U) return index(whole, convert(u32_type(), position));
    const ExprRef source = position->op == Op::convert ? position->args[0] : position;
    if (is_integer(source->type) && source->type->size == 4) return index(whole, source);
  }
  return node({Op::index, whole->type->element, {whole, position}});
}

ExprRef swizzle(const ExprRef& vector, std::vector<Word> components) {
  WEFT_EXPECTS(vector->type->is_vector());
  WEFT_EXPECTS(std::ranges::all_of(components, [&](Word each) { return each < vector->type->count; }));
  const TypeRef type = vector_type(vector->type->element, static_cast<u32>(components.size()));
  if (!vector->is_constant()) return node({Op::swizzle, type, {vector}, std::move(components)});
  for (Word& component : components) component = vector->words[component];
  return constant(type, std::move(components));
}

ExprRef construct(TypeRef type, std::vector<ExprRef> parts) {
  if (parts.size() == 1 && parts[0]->type == type) return parts[0];
  return folded(Op::construct, type, std::move(parts));
}

ExprRef convert(TypeRef type, const ExprRef& value) {
  if (value->type == type) return value;
  if (value->op == Op::convert &&
      can_skip_conversion(value->args[0]->type->scalar(), value->type->scalar(), type->scalar()))
    return convert(type, value->args[0]);
  return folded(Op::convert, type, {value});
}

ExprRef bitcast(TypeRef type, const ExprRef& value) {
  return value->type == type ? value : folded(Op::bitcast, type, {value});
}

/// A call of a function that only returns an expression folds too, so that a loop whose bound is a function of a
/// `Constant` can unroll.
ExprRef call(FunctionRef function, std::vector<ExprRef> args) {
  const Block& body = function->body;
  if (function->may_fold && body.size() == 1 && body[0].kind == StmtKind::return_ &&
      std::ranges::all_of(args, &Expr::is_constant)) {
    Substitutions given;
    for (std::size_t i = 0; i < args.size(); ++i) given[function->parameters[i].get()] = args[i];
    if (ExprRef result = substitute(body[0].value, given); result->is_constant()) return result;
  }
  return node({Op::call, function->result, std::move(args), {}, nullptr, std::move(function)});
}

ExprRef make(Op op, std::vector<ExprRef> args) {
  if (op == Op::logical_not) {
    if (ExprRef opposite = negated(*args[0])) return opposite;
  } else if (op == Op::select) {
    if (const std::optional<Word> condition = scalar_value(args[2])) return args[*condition];
  } else if (info(op).form == Form::infix) {
    if (op > Op::remainder) match_shapes(args[0], args[1]);
    if (ExprRef survivor = surviving_operand(op, args[0], args[1])) return survivor;
  }
  const auto operand_type = [&](std::size_t i) { return i < args.size() ? args[i]->type : nullptr; };
  const TypeRef type = result_type(op, operand_type(0), operand_type(1));
  return folded(op, type, std::move(args));
}

ExprRef rebuild(const Expr& expr, std::vector<ExprRef> args) {
  WEFT_EXPECTS(args.size() == expr.args.size());
  switch (expr.op) {
    case Op::constant:
    case Op::variable: return node(expr);
    case Op::member: return member(args[0], expr.position());
    case Op::index: return index(args[0], args[1]);
    case Op::swizzle: return swizzle(args[0], expr.words);
    case Op::construct: return construct(expr.type, std::move(args));
    case Op::convert: return convert(expr.type, args[0]);
    case Op::bitcast: return bitcast(expr.type, args[0]);
    case Op::call: return call(expr.function, std::move(args));
    default: return make(expr.op, std::move(args));
  }
}

std::optional<Word> scalar_value(const ExprRef& expr) {
  if (expr->is_constant() && expr->type->is_scalar()) return expr->words[0];
  return std::nullopt;
}

Variable* root(const Expr& expr) {
  return expr.op == Op::member || expr.op == Op::index ? root(*expr.args[0]) : expr.variable.get();
}

bool same(const Expr& a, const Expr& b) {
  return a.op == b.op && a.type == b.type && a.words == b.words && a.variable == b.variable &&
         a.function == b.function &&
         std::ranges::equal(a.args, b.args, [](const ExprRef& x, const ExprRef& y) { return same(*x, *y); });
}

}  // namespace weft::ir
