// The IR's type system. It follows WGSL's, except that it has scalars of more widths, and that a number in shared
// memory takes atomic operations before it has an atomic type.
#include <fmt/format.h>

#include <algorithm>

#include "base/contract.hpp"
#include "ir/texture.hpp"
#include "ir/validate/rules.hpp"

namespace weft::ir {
namespace {

bool is_matrix_type(TypeRef type) { return type->kind == TypeKind::matrix; }
bool is_number_type(TypeRef type) { return type->is_scalar_or_vector() && !type->of_bools(); }

bool is_vector_of(TypeRef type, TypeRef scalar, u32 count) {
  return type->is_vector() && type->element == scalar && type->count == count;
}

bool has_shape_of(TypeRef type, TypeRef shape) { return type->is_scalar_or_vector() && type->count == shape->count; }

bool can_broadcast(TypeRef a, TypeRef b) {
  return a == b || (a->is_vector() && a->element == b) || (b->is_vector() && b->element == a);
}

/// A vector counts as one row on the left, and as one column on the right.
bool can_multiply(TypeRef a, TypeRef b) {
  if (!is_matrix_type(a) && !is_matrix_type(b)) return can_broadcast(a, b);
  if (a->scalar() != b->scalar()) return false;
  return a->is_scalar() || b->is_scalar() || a->count == (is_matrix_type(b) ? b->element->count : b->count);
}

bool is_whole_buffer(const Expr& expr) { return expr.variable && is_runtime_array(expr.type); }

TypeRef without_atomic(TypeRef type) { return type->kind == TypeKind::atomic ? type->element : type; }

bool is_atomic_place(const Expr& expr) {
  const TypeRef held = without_atomic(expr.type);
  return root(expr) != nullptr && root(expr)->is_shared() && held->is_scalar() && held->size >= 4;
}

/// A vector of short or 64-bit scalars is only made and taken apart, as the result of a compare-exchange is.
bool takes_arithmetic(TypeRef type) {
  return !type->is_vector() || !(is_short_integer(type->element) || has_64_bits(type->element));
}

/// `first` is the type of the operation's first operand.
bool obeys(OperandRule rule, const Expr& operand, TypeRef first) {
  const TypeRef type = operand.type;
  switch (rule) {
    case OperandRule::absent: return false;
    case OperandRule::scalars: return type->is_scalar_or_vector();
    case OperandRule::bools: return type->of_bools();
    case OperandRule::integers: return type->of_integers();
    case OperandRule::words: return type->of_integers() && type->scalar()->size == 4;
    case OperandRule::integers_or_bools: return type->of_integers() || type->of_bools();
    case OperandRule::floats: return type->is_scalar_or_vector() && type->of_floats() && !is_double(type->scalar());
    case OperandRule::reals: return type->is_scalar_or_vector() && type->of_floats();
    case OperandRule::singles: return type->is_scalar_or_vector() && type->scalar() == f32_type();
    case OperandRule::numbers: return is_number_type(type);
    case OperandRule::signed_numbers: return is_number_type(type) && type->scalar()->kind != TypeKind::uint;
    case OperandRule::numbers_or_matrix: return is_number_type(type) || is_matrix_type(type);
    case OperandRule::floats_or_matrix: return type->of_floats();
    case OperandRule::number_vector: return type->is_vector() && !type->of_bools();
    case OperandRule::float_vector: return type->is_vector() && type->of_floats();
    case OperandRule::float_vector3: return type->is_vector() && type->of_floats() && type->count == 3;
    case OperandRule::matrix: return is_matrix_type(type);
    case OperandRule::square_matrix: return is_matrix_type(type) && type->count == type->element->count;
    case OperandRule::boolean: return type == bool_type();
    case OperandRule::uint: return type == u32_type();
    case OperandRule::vec2f: return is_vector_of(type, f32_type(), 2);
    case OperandRule::single: return type == f32_type();
    case OperandRule::vec3f: return is_vector_of(type, f32_type(), 3);
    case OperandRule::vec3u: return is_vector_of(type, u32_type(), 3);
    case OperandRule::texel: return is_vector_of(type, channel_type(texture_format(first)), 4);
    case OperandRule::texture: return type->kind == TypeKind::texture;
    case OperandRule::sampler: return type->kind == TypeKind::sampler;
    case OperandRule::handle: return operand.variable && operand.variable->is_handle();
    case OperandRule::vec4f: return is_vector_of(type, f32_type(), 4);
    case OperandRule::vec4i: return is_vector_of(type, i32_type(), 4);
    case OperandRule::vec4u: return is_vector_of(type, u32_type(), 4);
    case OperandRule::same: return type == first;
    case OperandRule::scalar: return type == without_atomic(first)->scalar();
    case OperandRule::broadcast: return can_broadcast(first, type);
    case OperandRule::factor: return can_multiply(first, type);
    case OperandRule::shift: return type->scalar() == u32_type() && has_shape_of(type, first);
    case OperandRule::condition: return type->of_bools() && (type->is_scalar() || has_shape_of(type, first));
    case OperandRule::quad: return type->kind == TypeKind::array && type->count == 4 && type->element == first->element;
    case OperandRule::buffer: return is_whole_buffer(operand);
    case OperandRule::word_buffer:
      return is_whole_buffer(operand) && type->element->is_scalar() && type->element->size == 4;
    case OperandRule::atomic_place: return is_atomic_place(operand);
    case OperandRule::integer_place: return is_atomic_place(operand) && is_integer(without_atomic(type));
    case OperandRule::workgroup_place:
      return root(operand) != nullptr && root(operand)->space == Space::workgroup && is_value_type(type);
    case OperandRule::special: break;
  }
  internal_error("the validator cannot apply the rule {} to one operand", static_cast<int>(rule));
}

bool obeys_table(const Expr& expr) {
  const auto& rules = info(expr.op).operands;
  if (std::ssize(expr.args) != std::ranges::find(rules, OperandRule::absent) - rules.begin()) return false;
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    if (!obeys(rules[i], *expr.args[i], expr.args[0]->type) || !takes_arithmetic(expr.args[i]->type)) return false;
  }
  return true;
}

bool is_valid_constant(const Expr& expr) {
  if (!expr.args.empty() || !is_value_type(expr.type) || expr.words.size() != expr.type->words) return false;
  const TypeRef scalar = expr.type->scalar();
  return !scalar->is_scalar() || std::ranges::all_of(expr.words, [&](Word word) { return is_word_of(scalar, word); });
}

bool is_valid_member(const Expr& expr) {
  if (expr.args.size() != 1 || expr.words.size() != 1) return false;
  const TypeRef whole = expr.args[0]->type;
  return whole->kind != TypeKind::atomic && expr.words[0] < whole->part_count() &&
         expr.type == whole->part(expr.position());
}

bool is_valid_index(const Expr& expr) {
  return expr.args.size() == 2 && expr.args[0]->type->kind != TypeKind::atomic &&
         expr.type == expr.args[0]->type->element && is_integer(expr.args[1]->type);
}

bool is_valid_swizzle(const Expr& expr) {
  if (expr.args.size() != 1 || !expr.args[0]->type->is_vector()) return false;
  const TypeRef vector = expr.args[0]->type;
  return is_vector_of(expr.type, vector->element, static_cast<u32>(expr.words.size())) &&
         std::ranges::max(expr.words) < vector->count;
}

bool is_valid_construct(const Expr& expr) {
  const TypeRef type = expr.type;
  if (type->is_scalar() || !is_value_type(type)) return false;
  if (type->is_vector()) {
    u32 components = 0;
    for (const ExprRef& part : expr.args) {
      if (!part->type->is_scalar_or_vector() || part->type->scalar() != type->element) return false;
      components += part->type->words;
    }
    return components == type->count || components == 1;
  }
  if (expr.args.size() != type->part_count()) return false;
  for (u32 i = 0; i < type->part_count(); ++i) {
    if (expr.args[i]->type != type->part(i)) return false;
  }
  return true;
}

bool is_valid_conversion(const Expr& expr) {
  return expr.args.size() == 1 && expr.type->is_scalar_or_vector() && has_shape_of(expr.args[0]->type, expr.type);
}

bool is_valid_bitcast(const Expr& expr) {
  const auto bytes = [](TypeRef type) { return type->words * type->scalar()->size; };
  return expr.args.size() == 1 && is_number_type(expr.type) && is_number_type(expr.args[0]->type) &&
         bytes(expr.type) == bytes(expr.args[0]->type);
}

bool is_valid_call(const Expr& expr) {
  return expr.type == expr.function->result &&
         std::ranges::equal(expr.args, expr.function->parameters, {}, &Expr::type, &Variable::type);
}

bool is_valid_message(const Module& module, const Expr& expr) {
  if (expr.type != none_type() || expr.args.empty() || expr.args[0]->type != u32_type()) return false;
  const std::optional<Word> number = scalar_value(expr.args[0]);
  return number && *number < module.messages.size() &&
         std::ranges::equal(std::span(expr.args).subspan(1), module.messages[*number].values, {}, &Expr::type);
}

/// These rules cover the type of the result too.
bool obeys_special_rule(const Module& module, const Expr& expr) {
  switch (expr.op) {
    case Op::constant: return is_valid_constant(expr);
    case Op::variable: return expr.args.empty() && expr.type == expr.variable->type;
    case Op::member: return is_valid_member(expr);
    case Op::index: return is_valid_index(expr);
    case Op::swizzle: return is_valid_swizzle(expr);
    case Op::construct: return is_valid_construct(expr);
    case Op::convert: return is_valid_conversion(expr);
    case Op::bitcast: return is_valid_bitcast(expr);
    case Op::call: return is_valid_call(expr);
    case Op::message: return is_valid_message(module, expr);
    default: unexpected_op(expr.op, "an operation with a type rule of its own");
  }
}

/// Spells the node's operation, with the name of its variable or function, and the types of its operands.
std::string signature_text(const Expr& expr) {
  std::vector<std::string> types;
  for (const ExprRef& arg : expr.args) types.push_back(type_text(arg->type));
  const std::string name = expr.variable ? expr.variable->name : expr.function ? expr.function->name : "";
  return fmt::format("`{}{}{}` of ({})", info(expr.op).name, name.empty() ? "" : " ", name, fmt::join(types, ", "));
}

}  // namespace

std::string type_text(TypeRef type) {
  if (type->kind == TypeKind::structure) return type->name;
  if (type->kind != TypeKind::array) return short_name(type);
  return fmt::format("array<{}{}>", type_text(type->element), type->count == 0 ? "" : fmt::format(", {}", type->count));
}

bool is_value_type(TypeRef type) {
  if (type->kind == TypeKind::none || type->kind == TypeKind::atomic || is_runtime_array(type)) return false;
  if (type->kind == TypeKind::texture || type->kind == TypeKind::sampler) return false;
  if (type->kind == TypeKind::array) return is_value_type(type->element);
  return std::ranges::all_of(type->fields, is_value_type, &Field::type);
}

bool is_word_of(TypeRef scalar, Word word) {
  return scalar->of_bools() ? word <= 1 : word == integer_word(is_half(scalar) ? f32_type() : scalar, word);
}

bool needs_implementation(Op op) {
  return info(op).form == Form::function && info(op).wgsl.empty() && op != Op::fast_add && op != Op::opaque;
}

void check_types(const Module& module, const Expr& expr) {
  if (info(expr.op).operands[0] == OperandRule::special) {
    if (!obeys_special_rule(module, expr))
      violation("{} is malformed, or cannot give {}", signature_text(expr), type_text(expr.type));
    return;
  }
  if (!obeys_table(expr)) violation("{} has operands that ops.def does not allow", signature_text(expr));
  const auto operand_type = [&](std::size_t i) { return i < expr.args.size() ? expr.args[i]->type : nullptr; };
  const TypeRef result = result_type(expr.op, operand_type(0), operand_type(1));
  if (expr.type != result)
    violation("{} gives {}, and is marked as {}", signature_text(expr), type_text(result), type_text(expr.type));
}

}  // namespace weft::ir
