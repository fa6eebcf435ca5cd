#include "ir/atomic_update.hpp"

#include <limits>

namespace weft::ir {
namespace {

ExprRef bits_of_scalar(const ExprRef& value) { return bitcast(integer_type(false, value->type->size), value); }

/// It is `atomic_extreme` of arithmetic.hpp. It works on bits, since a driver may assume that no float is a NaN.
ExprRef float_extreme(Op op, const ExprRef& old, const ExprRef& given) {
  const TypeRef word = integer_type(true, old->type->size);
  const u32 last_bit = 8 * word->size - 1;
  const ExprRef magnitude_mask = integer_constant(word, (u64{1} << last_bit) - 1);
  const ExprRef infinite = bitcast(word, float_constant(old->type, std::numeric_limits<f64>::infinity()));
  const auto is_nan = [&](const ExprRef& value) {
    return make(Op::greater, {make(Op::bit_and, {bitcast(word, value), magnitude_mask}), infinite});
  };
  // Floats have the order of their bits as signed integers, once the magnitudes of the negative ones are inverted.
  const auto rank = [&](const ExprRef& value) {
    const ExprRef sign = make(Op::shift_right, {bitcast(word, value), u32_constant(last_bit)});
    return make(Op::bit_xor, {bitcast(word, value), make(Op::bit_and, {sign, magnitude_mask})});
  };
  const ExprRef is_beyond = make(op == Op::atomic_min ? Op::less : Op::greater, {rank(given), rank(old)});
  const ExprRef wins =
      make(Op::logical_and, {make(Op::logical_not, {is_nan(given)}), make(Op::logical_or, {is_nan(old), is_beyond})});
  return make(Op::select, {old, given, wins});
}

}  // namespace

ExprRef same_bits(const ExprRef& a, const ExprRef& b) {
  return a->type->of_floats() ? make(Op::equal, {bits_of_scalar(a), bits_of_scalar(b)}) : make(Op::equal, {a, b});
}

ExprRef atomic_update(Op op, const ExprRef& old, std::span<const ExprRef> operands) {
  if (op == Op::atomic_load) return old;
  if (op == Op::atomic_compare_exchange) return make(Op::select, {old, operands[1], same_bits(old, operands[0])});
  const std::optional<Op> plain = combining_op(op);
  if (!plain) return operands[0];
  const bool is_extreme = *plain == Op::min || *plain == Op::max;
  if (is_extreme && old->type->of_floats()) return float_extreme(op, old, operands[0]);
  // The sums of integers wrap.
  const TypeRef type = is_extreme || old->type->of_floats() ? old->type : integer_type(false, old->type->size);
  return convert(old->type, make(*plain, {convert(type, old), convert(type, operands[0])}));
}

}  // namespace weft::ir
