#include "ir/wgsl/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/contract.hpp"
#include "ir/wgsl/textures.hpp"

namespace weft::ir {
namespace {

/// The suffixes of 64-bit numbers are naga's.
std::string integer_literal(TypeRef type, Word word) {
  WEFT_EXPECTS(type->size >= 4);
  const std::string_view width = type->size == 8 ? "l" : "";
  if (!type->of_signed())
    return word < 0x1000000 ? fmt::format("{}{}u", word, width) : fmt::format("{:#x}{}u", word, width);
  // The magnitude of the least integer is no literal of its type.
  if (word == Word{1} << (8 * type->size - 1))
    return type->size == 8 ? "i64(-9223372036854775807 - 1)" : "i32(-2147483648)";
  return fmt::format("{}{}i", integer_value(type, word), width);
}

std::string float_literal(TypeRef type, Word word) {
  const auto single = std::bit_cast<f32>(static_cast<u32>(word));
  std::string digits = is_double(type) ? fmt::format("{}", std::bit_cast<f64>(word)) : fmt::format("{}", single);
  // The shortest digits of the largest float lie above it, which Tint refuses.
  if (!is_double(type) && (word & 0x7fffffff) == 0x7f7fffff) digits = fmt::format("{:a}", single);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return digits + (is_double(type) ? "lf" : is_half(type) ? "h" : "f");
}

std::string scalar_literal(TypeRef type, Word word) {
  if (type->of_bools()) return word != 0 ? "true" : "false";
  return type->of_floats() ? float_literal(type, word) : integer_literal(type, word);
}

/// WGSL gives a precedence only to arithmetic, then comparisons, then one kind of logic. All else needs parentheses.
bool binds_tighter(Op inner, Op outer, bool on_the_left) {
  const auto rank = [](Op op) {
    if (op == Op::logical_and || op == Op::logical_or) return 1;
    if (is_comparison(op)) return 2;
    if (op == Op::add || op == Op::subtract) return 3;
    return op <= Op::remainder ? 4 : 0;
  };
  if (rank(outer) > 0 && rank(inner) > rank(outer)) return true;
  const bool chains = inner == outer && !is_comparison(outer) && outer != Op::shift_left && outer != Op::shift_right;
  return on_the_left && (chains || (rank(inner) == rank(outer) && rank(outer) > 2));
}

}  // namespace

std::string WgslExpressions::literal(TypeRef type, const Word* words) const {
  if (type->is_scalar()) return scalar_literal(type, *words);
  std::vector<std::string> parts;
  const bool all_alike = std::all_of(words, words + type->words, [&](Word word) { return word == *words; });
  const u32 shown = all_alike && *words == 0 ? 0 : all_alike && type->is_vector() ? 1 : type->part_count();
  for (u32 i = 0; i < shown; ++i) parts.push_back(literal(type->part(i), words + type->part_word(i)));
  return fmt::format("{}({})", types_.name(type), fmt::join(parts, ", "));
}

std::string WgslExpressions::operand(const Expr& expr) const {
  const std::string text = (*this)(expr);
  const Form form = info(expr.op).form;
  return form == Form::infix || form == Form::prefix || text.starts_with('-') ? '(' + text + ')' : text;
}

std::string WgslExpressions::infix(const Expr& expr) const {
  const auto side = [&](std::size_t i) {
    const Expr& inner = *expr.args[i];
    return info(inner.op).form != Form::infix || binds_tighter(inner.op, expr.op, i == 0) ? (*this)(inner)
                                                                                          : operand(inner);
  };
  return fmt::format("{} {} {}", side(0), info(expr.op).wgsl, side(1));
}

std::string WgslExpressions::call(std::string_view callee, const Expr& expr) const {
  std::vector<std::string> args;
  for (const ExprRef& arg : expr.args) {
    // `f(a < b, c > d)` would read as a template list.
    const bool may_open_template = arg->op == Op::less && args.size() + 1 < expr.args.size();
    const bool may_end_in_one =
        (arg->op == Op::logical_and || arg->op == Op::logical_or) && args.size() + 1 < expr.args.size();
    args.push_back(may_open_template || may_end_in_one ? operand(*arg) : (*this)(*arg));
  }
  return fmt::format("{}({}{})", callee, takes_place(expr.op) ? "&" : "", fmt::join(args, ", "));
}

std::string WgslExpressions::operator()(const Expr& expr) const {
  const OpInfo& op = info(expr.op);
  switch (expr.op) {
    case Op::constant: return literal(expr.type, expr.words.data());
    case Op::variable: return names_.of(expr.variable.get());
    case Op::index: return fmt::format("{}[{}]", operand(*expr.args[0]), (*this)(*expr.args[1]));
    case Op::construct:
    case Op::convert: return call(types_.name(expr.type), expr);
    case Op::bitcast: return call(fmt::format("bitcast<{}>", types_.name(expr.type)), expr);
    case Op::call: return call(names_.of(expr.function.get()), expr);
    case Op::member:
    case Op::swizzle: {
      const TypeRef whole = expr.args[0]->type;
      std::string text = operand(*expr.args[0]);
      if (whole->kind == TypeKind::structure) return text + '.' + types_.field_name(whole, expr.position());
      if (!whole->is_vector()) return fmt::format("{}[{}]", text, expr.words[0]);
      text += '.';
      for (const Word component : expr.words) text += "xyzw"[component];
      return text;
    }
    default: break;
  }
  if (op.wgsl.empty()) internal_error("`{}` reached the WGSL printer", op.name);
  if (op.operands[0] == OperandRule::texture) return wgsl_texture_call(expr, *this);
  if (expr.op == Op::discard) return std::string(op.wgsl);
  if (op.form == Form::input) return names_.of(&op);
  if (op.form == Form::prefix) return std::string(op.wgsl) + operand(*expr.args[0]);
  return op.form == Form::infix ? infix(expr) : call(op.wgsl, expr);
}

}  // namespace weft::ir
