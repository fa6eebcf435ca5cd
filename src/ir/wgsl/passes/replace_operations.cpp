// Replaces each operation that WGSL or naga lacks, or that some driver gets wrong, with others that give C++'s result.
#include <bit>
#include <limits>

#include "ir/walk.hpp"
#include "ir/wgsl/passes/arith.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

/// NVIDIA's driver takes the operands of a signed `%` as unsigned (wgpu#8191).
ExprRef signed_remainder(const Expr& expr, Block& before) {
  const ExprRef a = repeatable(before, expr.args[0]);
  const ExprRef b = repeatable(before, expr.args[1]);
  return make(Op::subtract, {a, make(Op::multiply, {b, make(Op::divide, {a, b})})});
}

/// C++ keeps the first operand when either is NaN. WGSL does not say.
ExprRef float_min_or_max(const Expr& expr, Block& before) {
  const ExprRef a = repeatable(before, expr.args[0]);
  const ExprRef b = repeatable(before, expr.args[1]);
  return make(Op::select, {a, b, expr.op == Op::min ? make(Op::less, {b, a}) : make(Op::less, {a, b})});
}

/// naga's `!=` is false for NaN, and drivers take `x == x` for true.
ExprRef float_equality(const Expr& expr) {
  const ExprRef& a = expr.args[0];
  if (!same(*a, *expr.args[1]))
    return expr.op == Op::equal ? nullptr : make(Op::logical_not, {make(Op::equal, expr.args)});
  const TypeRef real = is_double(a->type) ? f64_type() : f32_type();
  const TypeRef word = integer_type(false, real->size);
  const ExprRef bits = bitcast(with_scalar(a->type, word), convert(with_scalar(a->type, real), a));
  const ExprRef magnitude = make(Op::bit_and, {bits, constant(word, {integer_word(word, ~u64{0}) >> 1})});
  const ExprRef infinite = bitcast(word, float_constant(real, std::numeric_limits<f64>::infinity()));
  return make(expr.op == Op::equal ? Op::less_equal : Op::greater, {magnitude, infinite});
}

/// naga extends an integer by the sign of the new type, where C++ goes by the old one. The sign therefore changes in a
/// step of its own.
ExprRef extension(const Expr& expr) {
  const TypeRef from = expr.args[0]->type;
  if (!is_long_integer(expr.type) || !is_integer(from) || from->kind == expr.type->kind) return nullptr;
  return bitcast(expr.type, convert(integer_type(from->of_signed(), 8), expr.args[0]));
}

/// Rounds a double to a whole number by its bits. On a CPU with no AVX-512, lavapipe leaves doubles above 2^24 as they
/// are, and loses the sign of a zero.
ExprRef whole_double(const Expr& expr, Block& before) {
  const TypeRef word = integer_type(false, 8);
  const auto number = [&](u64 value) { return Arith(constant(word, {value})); };
  const auto bits_of = [&](f64 value) { return number(std::bit_cast<u64>(value)); };
  const Arith bits = repeatable(before, bitcast(word, expr.args[0]));
  const Arith magnitude = repeatable(before, bits & ~bits_of(-0.0));
  const Arith exponent = (magnitude >> 52).as(u32_type()) - 1023;
  const Arith fraction = repeatable(before, number((u64{1} << 52) - 1) >> (exponent & 63));
  Arith below_one = number(0);
  Arith raised = magnitude;
  if (expr.op == Op::round_even) {
    below_one = (magnitude > bits_of(0.5)).then(bits_of(1), number(0));
    const Arith is_odd = (magnitude & (fraction + number(1))) != number(0);
    raised = magnitude + (fraction >> 1) + is_odd.then(number(1), number(0));
  }
  const Arith from_one = (magnitude < bits_of(0x1p52)).then(raised & ~fraction, magnitude);
  return bitcast(expr.type, (magnitude < bits_of(1)).then(below_one, from_one) | (bits & bits_of(-0.0)));
}

ExprRef replacement(const Expr& expr, const Target& target, Block& before) {
  const bool of_floats = !expr.args.empty() && expr.args[0]->type->of_floats();
  switch (expr.op) {
    case Op::remainder: return expr.type->of_signed() ? signed_remainder(expr, before) : nullptr;
    case Op::convert: return extension(expr);
    case Op::trunc:
    case Op::round_even: return is_double(expr.type) ? whole_double(expr, before) : nullptr;
    case Op::fast_add: return make(Op::add, expr.args);
    case Op::min:
    case Op::max: return of_floats ? float_min_or_max(expr, before) : nullptr;
    case Op::equal:
    case Op::not_equal: return of_floats ? float_equality(expr) : nullptr;
    // naga's `subgroupBarrier` has the semantics 0x88, which leave out workgroup memory.
    case Op::subgroup_barrier: return make(Op::workgroup_memory_barrier);
    case Op::subgroup_atomics_barrier:
      return target.subgroups && target.subgroup_atomics_barrier ? nullptr : make(Op::workgroup_memory_barrier);
    case Op::subgroup_elect: {  // naga does not have it.
      const ExprRef lane = make(Op::subgroup_lane);
      return make(Op::equal, {lane, add_local(before, "first_lane", make(Op::subgroup_broadcast_first, {lane}))});
    }
    // WGSL's broadcasts need a constant lane that exists.
    case Op::subgroup_broadcast:
      return scalar_value(expr.args[1]).value_or(128) < 128 ? nullptr : make(Op::subgroup_shuffle, expr.args);
    case Op::quad_broadcast: {
      if (scalar_value(expr.args[1]).value_or(4) < 4) return nullptr;
      const ExprRef quad_start = make(Op::bit_and, {make(Op::subgroup_lane), u32_constant(~3U)});
      return make(Op::subgroup_shuffle, {expr.args[0], make(Op::add, {quad_start, expr.args[1]})});
    }
    default: return nullptr;
  }
}

}  // namespace

void replace_operations(Module& module, const Target& target) {
  for (Block* body : bodies(module)) {
    rewrite_exprs(*body, [&](const ExprRef& expr, Block& before) { return replacement(*expr, target, before); });
  }
}

}  // namespace weft::ir
