// Holds each 64-bit integer in a `vec2u`, with the low word first, for targets that have no such integers. In memory
// the two types have the same size and alignment.
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/passes/scalar_retyper.hpp"
#include "ir/wgsl/passes/word_pairs.hpp"

namespace weft::ir {
namespace {

/// `lower_long_operations` has replaced the conversions of floats.
ExprRef converted_to_long(const ExprRef& value, Block& before) {
  const Arith word = repeatable(before, value);
  return WordPair{word.as(u32_type()), value->type->of_signed() ? (word >> 31).as(u32_type()) : Arith(0U)}.joined();
}

ExprRef converted_from_long(TypeRef type, const WordPair& a, bool is_signed, Block& before) {
  if (!type->of_floats()) return (type->of_bools() ? a.low | a.high : a.low).as(type);
  if (!is_signed) return pair_as_float(a, before).as(type);
  const Arith magnitude = repeatable(before, pair_as_float(negated_if(a.is_negative(), a, before), before));
  return a.is_negative().then(make(Op::negate, {magnitude}), magnitude).as(type);
}

ExprRef compared(Op op, const WordPair& a, const WordPair& b, bool is_signed) {
  switch (op) {
    case Op::equal: return a.low == b.low && a.high == b.high;
    case Op::not_equal: return a.low != b.low || a.high != b.high;
    case Op::less: return pair_less(a, b, is_signed);
    case Op::greater: return pair_less(b, a, is_signed);
    case Op::less_equal: return !pair_less(b, a, is_signed);
    case Op::greater_equal: return !pair_less(a, b, is_signed);
    case Op::min: return pair_less(b, a, is_signed).then(b.joined(), a.joined());
    case Op::max: return pair_less(a, b, is_signed).then(b.joined(), a.joined());
    default: unexpected_op(op, "an operation on long integers");
  }
}

class IntegerSplitter : public ScalarRetyper {
  TypeRef replacement(TypeRef scalar) const override {
    return is_long_integer(scalar) ? vector_type(u32_type(), 2) : scalar;
  }

  void add_words(TypeRef /*scalar*/, Word word, std::vector<Word>& words) const override {
    words.insert(words.end(), {word & 0xffffffff, word >> 32});
  }

  WordPair quotient(const WordPair& a, const WordPair& b, bool is_signed, Block& before) {
    if (!is_signed) return functions_.quotient(a, b, before);
    const WordPair dividend = negated_if(a.is_negative(), a, before);
    const WordPair divisor = negated_if(b.is_negative(), b, before);
    return negated_if(a.is_negative() != b.is_negative(), functions_.quotient(dividend, divisor, before), before);
  }

  ExprRef binary(Op op, const WordPair& a, const WordPair& b, bool is_signed, Block& before) {
    switch (op) {
      case Op::add: return pair_sum(a, b, before).joined();
      case Op::subtract: return pair_difference(a, b).joined();
      case Op::multiply: return functions_.product(a, b).joined();
      case Op::divide: return quotient(a, b, is_signed, before).joined();
      case Op::remainder: {
        const ExprRef taken = functions_.product(quotient(a, b, is_signed, before), b).joined();
        return pair_difference(a, WordPair::of(taken, before)).joined();
      }
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return WordPair{make(op, {a.low, b.low}), make(op, {a.high, b.high})}.joined();
      default: return compared(op, a, b, is_signed);
    }
  }

  ExprRef operation(const Expr& expr, std::vector<ExprRef> args, Block& before) override {
    const TypeRef from = expr.args[0]->type;
    if (!is_long_integer(from)) return converted_to_long(args[0], before);
    if ((expr.op == Op::convert || expr.op == Op::bitcast) && is_long_integer(expr.type)) return args[0];
    const bool is_signed = from->of_signed();
    const WordPair a = WordPair::of(args[0], before);
    switch (expr.op) {
      case Op::convert: return converted_from_long(expr.type, a, is_signed, before);
      case Op::negate: return pair_difference({0U, 0U}, a).joined();
      case Op::complement: return WordPair{~a.low, ~a.high}.joined();
      case Op::abs: return is_signed ? negated_if(a.is_negative(), a, before).joined() : a.joined();
      case Op::shift_left: return pair_shifted_left(a, repeatable(before, args[1]), before).joined();
      case Op::shift_right: return pair_shifted_right(a, repeatable(before, args[1]), is_signed, before).joined();
      default: return binary(expr.op, a, WordPair::of(args.back(), before), is_signed, before);
    }
  }

  PairFunctions functions_;
};

}  // namespace

void split_long_integers(Module& module) {
  if (uses_type(module, is_long_integer)) IntegerSplitter().run(module);
}

}  // namespace weft::ir
