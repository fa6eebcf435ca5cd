#include <fmt/format.h>

#include <algorithm>

#include "ir/lanes/wide_kernel.hpp"

namespace weft::ir {
namespace {

using WideKind = FlatOp::Kind;

char letter_of(TypeRef scalar) {
  return scalar->of_floats() ? 'f' : scalar->of_signed() ? 'i' : scalar->of_bools() ? 'b' : 'u';
}

std::string by_lane(std::string_view type, std::string_view function, std::size_t operands) {
  return fmt::format("L::template by_lane<{}>([](auto... x) {{{{ return std::{}(x...); }}}}, {{0}}{}{})", type,
                     function, operands > 1 ? ", {1}" : "", operands > 2 ? ", {2}" : "");
}

std::optional<std::string> conversion(char from, char to) {
  if (to == 'b')
    return from == 'b' ? "{0}" : fmt::format("L::not_equal_{}({{0}}, L::word(0))", from == 'f' ? 'f' : 'u');
  if (from == 'b') return fmt::format("L::bit_and({{0}}, L::word({}))", to == 'f' ? "0x3f800000" : "1");
  if ((from == 'f') == (to == 'f')) return "{0}";
  return fmt::format("L::{}_to_{}({{0}})", from, to);
}

std::optional<std::string> float_formula(Op op) {
  switch (op) {
    case Op::negate: return "L::bit_xor({0}, L::word(0x80000000))";
    case Op::abs: return "L::bit_and({0}, L::word(0x7fffffff))";
    case Op::fast_add:
    case Op::add: return "L::add_f({0}, {1})";
    case Op::subtract: return "L::subtract_f({0}, {1})";
    case Op::multiply: return "L::multiply_f({0}, {1})";
    case Op::divide: return "L::divide_f({0}, {1})";
    case Op::fast_fma: return "L::add_f(L::multiply_f({0}, {1}), {2})";
    case Op::fast_sqrt:
    case Op::sqrt: return "L::sqrt({0})";
    case Op::inverse_sqrt: return "L::divide_f(L::word(0x3f800000), L::sqrt({0}))";
    case Op::floor: return "L::template rounded<Rounding::down>({0})";
    case Op::ceil: return "L::template rounded<Rounding::up>({0})";
    case Op::trunc: return "L::template rounded<Rounding::inward>({0})";
    case Op::round_even: return "L::template rounded<Rounding::nearest>({0})";
    case Op::fract: return "L::subtract_f({0}, L::template rounded<Rounding::down>({0}))";
    case Op::saturate: return "L::min_f(L::max_f({0}, L::word(0)), L::word(0x3f800000))";
    case Op::step: return "L::bit_and(L::less_equal_f({0}, {1}), L::word(0x3f800000))";
    case Op::sign: return "L::i_to_f(L::subtract_u(L::less_f({0}, L::word(0)), L::less_f(L::word(0), {0})))";
    case Op::mix:
      return "L::add_f(L::multiply_f({0}, L::subtract_f(L::word(0x3f800000), {2})), L::multiply_f({1}, {2}))";
    default: return std::nullopt;
  }
}

std::optional<std::string> integer_formula(Op op, char letter) {
  switch (op) {
    case Op::negate: return "L::subtract_u(L::word(0), {0})";
    case Op::abs: return letter == 'u' ? "{0}" : "L::max_i({0}, L::subtract_u(L::word(0), {0}))";
    case Op::logical_not:
    case Op::complement: return "L::bit_xor({0}, L::word(~0U))";
    case Op::add: return "L::add_u({0}, {1})";
    case Op::subtract: return "L::subtract_u({0}, {1})";
    case Op::multiply: return "L::multiply_u({0}, {1})";
    case Op::divide: return fmt::format("L::divide_{}({{0}}, {{1}})", letter);
    case Op::remainder:
      return fmt::format("L::subtract_u({{0}}, L::multiply_u(L::divide_{}({{0}}, {{1}}), {{1}}))", letter);
    case Op::bit_and: return "L::bit_and({0}, {1})";
    case Op::bit_or: return "L::bit_or({0}, {1})";
    case Op::bit_xor: return "L::bit_xor({0}, {1})";
    case Op::count_leading_zeros: return by_lane("u32", "countl_zero", 1);
    case Op::count_trailing_zeros: return by_lane("u32", "countr_zero", 1);
    case Op::count_one_bits: return by_lane("u32", "popcount", 1);
    case Op::shift_left: return "L::shift_left({0}, {1})";
    case Op::shift_right: return fmt::format("L::shift_right_{}({{0}}, {{1}})", letter);
    default: return std::nullopt;
  }
}

/// Returns a format for the names of the operands.
std::optional<std::string> formula_of(const FlatOp& op) {
  if (!op.type->is_scalar() || !std::ranges::all_of(op.operands, &Type::is_scalar)) return std::nullopt;
  const char letter = letter_of(op.operands[0]);
  const char ordered = letter == 'b' ? 'u' : letter;
  const char compared = letter == 'f' ? 'f' : 'u';
  switch (op.op) {
    case Op::convert: return conversion(letter, letter_of(op.type));
    case Op::select: return "L::select({0}, {1}, {2})";
    case Op::equal: return fmt::format("L::bit_xor(L::not_equal_{}({{0}}, {{1}}), L::word(~0U))", compared);
    case Op::not_equal: return fmt::format("L::not_equal_{}({{0}}, {{1}})", compared);
    case Op::less: return fmt::format("L::less_{}({{0}}, {{1}})", ordered);
    case Op::greater: return fmt::format("L::less_{}({{1}}, {{0}})", ordered);
    case Op::less_equal: return fmt::format("L::less_equal_{}({{0}}, {{1}})", ordered);
    case Op::greater_equal: return fmt::format("L::less_equal_{}({{1}}, {{0}})", ordered);
    case Op::min: return fmt::format("L::min_{}({{0}}, {{1}})", ordered);
    case Op::max: return fmt::format("L::max_{}({{0}}, {{1}})", ordered);
    default: break;
  }
  if (letter != 'f') return integer_formula(op.op, letter);
  if (!is_by_lane(op.op)) return float_formula(op.op);
  std::string_view name = info(op.op).name;
  if (name.starts_with("fast_")) name.remove_prefix(5);
  return by_lane("f32", name, op.args.size());
}

std::optional<std::string> line_of(const FlatOp& op, std::size_t position) {
  std::array<std::string, 3> args;
  for (std::size_t i = 0; i < std::min(op.args.size(), args.size()); ++i) args[i] = fmt::format("v{}", op.args[i]);
  const auto value = [&](const std::string& text) { return fmt::format("const auto v{} = {};", position, text); };
  switch (op.kind) {
    case WideKind::constant: return value(fmt::format("L::word({:#x})", op.word));
    case WideKind::id: return value(fmt::format("lanes.input({})", op.word));
    case WideKind::size: return value(fmt::format("lanes.size({})", op.word));
    case WideKind::locate: return value(fmt::format("lanes.locate({}, {}, {})", op.word, args[0], args[1]));
    case WideKind::load: return value(fmt::format("L::load({}, {})", args[0], op.word));
    case WideKind::store: return fmt::format("L::store({}, {}, {});", args[0], op.word, args[1]);
    case WideKind::new_slot: return fmt::format("auto s{} = {};", op.word, args[0]);
    case WideKind::get: return value(fmt::format("s{}", op.word));
    case WideKind::set: return fmt::format("s{} = {};", op.word, args[0]);
    case WideKind::if_any: return fmt::format("if (L::any({})) {{", args[0]);
    case WideKind::loop: return "while (true) {";
    case WideKind::break_if_none: return fmt::format("if (!L::any({})) break;", args[0]);
    case WideKind::end: return "}";
    case WideKind::compute: break;
  }
  const std::optional<std::string> formula = formula_of(op);
  if (!formula) return std::nullopt;
  return value(fmt::format(fmt::runtime(*formula), args[0], args[1], args[2]));
}

}  // namespace

bool is_by_lane(Op op) {
  using enum Op;
  constexpr std::array by_vector{ceil, floor, sqrt, fast_add, fast_fma, fast_sqrt};
  return op >= acos && op <= fast_tan && std::ranges::count(by_vector, op) == 0;
}

std::optional<std::string> print_wide(const std::vector<FlatOp>& ops) {
  std::string text;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const std::optional<std::string> line = line_of(ops[i], i);
    if (!line) return std::nullopt;
    text += fmt::format("    {}\n", *line);
  }
  return text;
}

}  // namespace weft::ir
