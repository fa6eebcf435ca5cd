#include "effects/expression/term.hpp"

#include <cmath>
#include <map>

#include "base/contract.hpp"

namespace weft::effects {
namespace {

bool is_matrix(const Term& term) { return term.type()->kind == ir::TypeKind::matrix; }

ExprRef number_as(const Term& term, TypeRef scalar) {
  WEFT_EXPECTS(term.number.has_value());
  const double number = *term.number;
  if (scalar->of_floats()) return term.value;
  const double least = scalar->of_signed() ? -0x1p31 : 0;
  if (scalar->of_bools() || number != std::floor(number) || number < least || number >= least + 0x1p32)
    fail_at(term.offset, "{} is no {}{}", number, name_of(scalar),
            scalar->of_bools() ? "" : ". To compute with floats, convert the other side with f32()");
  return ir::constant(scalar, {static_cast<u32>(static_cast<std::int64_t>(number))});
}

std::optional<double> folded_numbers(Op op, double a, double b) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::remainder: return std::fmod(a, b);
    default: return std::nullopt;
  }
}

ExprRef with_matrix(Op op, const Term& left, const Term& right) {
  const TypeRef a = left.type();
  const TypeRef b = right.type();
  const u32 rows_of_b = is_matrix(right) ? b->element->count : b->count;
  const bool fits = op == Op::multiply ? a->is_scalar() || b->is_scalar() || a->count == rows_of_b
                                       : (op == Op::add || op == Op::subtract) && a == b;
  if (!fits || !a->of_floats() || !b->of_floats())
    fail_at({}, "{} does not take {} and {}", info(op).name, name_of(a), name_of(b));
  return ir::make(op, {left.value, right.value});
}

/// As in WGSL, an integer divided by 0 is itself, and a shift goes by the last 5 bits.
ExprRef with_same_types(Op op, const ExprRef& a, const ExprRef& b) {
  const TypeRef type = a->type;
  const auto filled = [&](u32 word) { return ir::constant(type, std::vector<ir::Word>(type->words, word)); };
  if (op == Op::remainder && type->of_floats()) {
    const ExprRef whole = ir::make(Op::trunc, {ir::make(Op::divide, {a, b})});
    return ir::make(Op::subtract, {a, ir::make(Op::multiply, {b, whole})});
  }
  if ((op == Op::divide || op == Op::remainder) && type->of_integers())
    return ir::make(op, {a, ir::make(Op::select, {b, filled(1), ir::make(Op::equal, {b, filled(0)})})});
  if (op == Op::shift_left || op == Op::shift_right)
    return ir::make(op,
                    {a, ir::convert(ir::with_scalar(type, ir::u32_type()), ir::make(Op::bit_and, {b, filled(31)}))});
  if (type->of_bools() && op == Op::bit_xor) return ir::make(Op::not_equal, {a, b});
  if (type->is_vector() && op == Op::logical_and) return ir::make(Op::bit_and, {a, b});
  if (type->is_vector() && op == Op::logical_or) return ir::make(Op::bit_or, {a, b});
  return ir::make(op, {a, b});
}

}  // namespace

TypeRef type_named(std::string_view name) {
  static const std::map<std::string, TypeRef, std::less<>> types = [] {
    std::map<std::string, TypeRef, std::less<>> all;
    for (u32 rows = 1; rows <= 4; ++rows) {
      for (const TypeRef scalar : {ir::f32_type(), ir::i32_type(), ir::u32_type(), ir::bool_type()}) {
        const TypeRef type = rows == 1 ? scalar : ir::vector_type(scalar, rows);
        all[name_of(type)] = type;
      }
      for (u32 columns = 2; columns <= 4 && rows > 1; ++columns)
        all[name_of(ir::matrix_type(columns, rows))] = ir::matrix_type(columns, rows);
    }
    return all;
  }();
  const auto found = types.find(name);
  return found == types.end() ? nullptr : found->second;
}

std::string name_of(TypeRef type) {
  if (type->kind == ir::TypeKind::matrix) return detail::type_name('f', type->element->count, type->count);
  return detail::type_name(ir::short_name(type->scalar())[0], type->words, 1);
}

u32 hash_of(std::string_view text) {
  u32 hash = 2'166'136'261;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16'777'619;
  return hash;
}

Term number_term(double number, size_t offset) {
  if (!(std::abs(number) <= std::numeric_limits<f32>::max())) fail_at(offset, "this gives no finite number of 32 bits");
  return {f32_constant(static_cast<f32>(number)), offset, number};
}

ExprRef as_type(const Term& term, TypeRef type) {
  const bool takes_scalar = type->is_scalar_or_vector();
  ExprRef value = term.number && takes_scalar ? number_as(term, type->scalar()) : term.value;
  if (term.is_whole_choice && type->of_integers())
    value = ir::convert(type->scalar(), ir::convert(ir::i32_type(), value));
  if (value->type == type || (takes_scalar && value->type == type->scalar())) return ir::construct(type, {value});
  const bool converts = takes_scalar && value->type->is_scalar_or_vector() && value->type->words == type->words;
  fail_at(term.offset, "this is {}, where {} is needed{}", name_of(value->type), name_of(type),
          converts ? fmt::format(". Convert it with {}()", name_of(type)) : "");
}

TypeRef common_type(const Terms& terms, TypeRef scalar_of_numbers) {
  const auto typed =
      std::ranges::find_if(terms, [](const Term& term) { return !term.number && !term.is_whole_choice; });
  const TypeRef scalar = typed == terms.end() ? scalar_of_numbers : typed->type()->scalar();
  const auto vector = std::ranges::find_if(terms, [](const Term& term) { return term.type()->is_vector(); });
  return vector == terms.end() ? scalar : ir::with_scalar(vector->type(), scalar);
}

std::vector<ExprRef> all_as(const Terms& terms, TypeRef type) {
  std::vector<ExprRef> values;
  for (const Term& term : terms) values.push_back(as_type(term, type));
  return values;
}

ExprRef by_component(std::string_view function, const std::vector<ExprRef>& arguments) {
  WEFT_EXPECTS(!arguments.empty());
  const TypeRef type = arguments[0]->type;
  if (type->is_scalar()) return library_call(function, arguments);
  std::vector<ExprRef> parts;
  for (u32 i = 0; i < type->count; ++i) {
    std::vector<ExprRef> scalars = arguments;
    for (ExprRef& each : scalars) each = ir::member(each, i);
    parts.push_back(library_call(function, std::move(scalars)));
  }
  return ir::construct(ir::with_scalar(type, parts[0]->type), parts);
}

Term apply_prefix(std::string_view sign, const Term& operand) {
  if (sign == "-" && operand.number) return number_term(-*operand.number, operand.offset);
  const TypeRef type = operand.type();
  const bool fits = sign == "!"   ? type->of_bools()
                    : sign == "~" ? type->of_integers()
                                  : type->of_floats() || type->of_signed();
  if (!fits) fail_at({}, "{} does not take {}", sign, name_of(type));
  if (is_matrix(operand)) return {ir::make(Op::multiply, {operand.value, f32_constant(-1)})};
  return {ir::make(sign == "-" ? Op::negate : *ir::find_op(sign), {operand.value})};
}

Term apply_infix(std::string_view sign, const Term& left, const Term& right) {
  const Op op = *ir::find_op(sign);
  if (left.number && right.number) {
    if (const std::optional<double> number = folded_numbers(op, *left.number, *right.number))
      return number_term(*number, left.offset);
  }
  if (is_matrix(left) || is_matrix(right)) return {with_matrix(op, left, right)};
  const bool is_logic = op == Op::logical_and || op == Op::logical_or;
  const bool is_of_bits = op >= Op::bit_and && op <= Op::shift_right;
  const TypeRef type = common_type({left, right}, is_of_bits ? ir::u32_type() : ir::f32_type());
  const bool takes_bools = is_logic || op == Op::equal || op == Op::not_equal || (is_of_bits && op <= Op::bit_xor);
  if (type->of_bools() ? !takes_bools : is_logic || (is_of_bits && type->of_floats()))
    fail_at({}, "{} does not take {}{}", sign, name_of(type), sign == "^" ? ". A power is pow(x, y)" : "");
  const std::vector<ExprRef> values = all_as({left, right}, type);
  return {with_same_types(op, values[0], values[1])};
}

Term choose(const Term& if_false, const Term& if_true, const Term& condition) {
  TypeRef type = common_type({if_false, if_true});
  if (condition.type()->is_vector() && type->is_scalar()) type = ir::with_scalar(condition.type(), type);
  const TypeRef bools = condition.type()->is_vector() ? ir::with_scalar(type, ir::bool_type()) : ir::bool_type();
  std::vector<ExprRef> values = all_as({if_false, if_true}, type);
  values.push_back(as_type(condition, bools));
  const auto is_whole = [](const Term& term) {
    return term.is_whole_choice ||
           (term.number && *term.number == std::floor(*term.number) && std::abs(*term.number) < 0x1p24);
  };
  return {.value = ir::make(Op::select, std::move(values)),
          .is_whole_choice = type->is_scalar() && is_whole(if_false) && is_whole(if_true)};
}

}  // namespace weft::effects
