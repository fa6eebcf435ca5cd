// Holds each integer of 8 or 16 bits in one of 32 that has the same value, since WGSL has no shorter ones. A result
// that may lie outside its type's range is wrapped into it.
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/passes/scalar_retyper.hpp"

namespace weft::ir {
namespace {

bool stays_in_range(const Expr& expr) {
  const TypeRef from = expr.args[0]->type;
  switch (expr.op) {
    case Op::convert:
      return !is_integer(from) || (from->size < expr.type->size && (expr.type->of_signed() || !from->of_signed()));
    case Op::min:
    case Op::max:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return true;
    default: return false;
  }
}

class IntegerWidener : public ScalarRetyper {
  TypeRef replacement(TypeRef scalar) const override {
    return is_short_integer(scalar) ? integer_type(scalar->of_signed(), 4) : scalar;
  }

  void add_words(TypeRef scalar, Word word, std::vector<Word>& words) const override {
    words.push_back(static_cast<u32>(integer_value(scalar, word)));
  }

  ExprRef operation(const Expr& expr, std::vector<ExprRef> args, Block& before) override {
    const TypeRef type = replacement(expr.type);
    const bool converts = expr.op == Op::convert || expr.op == Op::bitcast;
    ExprRef result = converts ? convert(type, args[0]) : make(expr.op, std::move(args));
    if (type == expr.type || stays_in_range(expr)) return result;
    if (is_effect(expr.op)) result = add_local(before, "lanes", result);
    const u32 bits = 8 * expr.type->size;
    return type->of_signed() ? make(Op::extract_bits, {result, u32_constant(0), u32_constant(bits)})
                             : make(Op::bit_and, {result, u32_constant((1U << bits) - 1)});
  }
};

}  // namespace

void widen_short_integers(Module& module) {
  if (uses_type(module, is_short_integer)) IntegerWidener().run(module);
}

}  // namespace weft::ir
