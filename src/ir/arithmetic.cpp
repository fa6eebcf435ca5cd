#include "ir/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace weft::ir {
namespace {

template <class T>
bool compare(Op op, T a, T b) {
  switch (op) {
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    default: unexpected_op(op, "a comparison");
  }
}

template <class T>
T arithmetic(Op op, T a, T b) {
  switch (op) {
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    default: unexpected_op(op, "arithmetic");
  }
}

Fault unsigned_arithmetic(Op op, TypeRef scalar, u64 a, u64 b, Word& out) {
  out = integer_word(scalar, op == Op::remainder ? a % b : arithmetic(op, a, b));
  return Fault::none;
}

Fault signed_arithmetic(Op op, TypeRef scalar, i64 a, i64 b, Word& out) {
  i64 result = 0;
  bool overflows = false;
  if (op == Op::add) {
    overflows = __builtin_add_overflow(a, b, &result);
  } else if (op == Op::subtract) {
    overflows = __builtin_sub_overflow(a, b, &result);
  } else if (op == Op::multiply) {
    overflows = __builtin_mul_overflow(a, b, &result);
  } else if (op == Op::negate || (b == -1 && (op == Op::divide || op == Op::remainder))) {
    overflows = __builtin_sub_overflow(i64{0}, a, &result);
  } else {
    result = arithmetic(op == Op::remainder ? Op::divide : op, a, b);
  }
  out = integer_word(scalar, static_cast<u64>(result));
  overflows = overflows || integer_value(scalar, out) != result;
  if (op == Op::remainder) out = integer_word(scalar, static_cast<u64>(a) - static_cast<u64>(b) * out);
  return overflows ? Fault::signed_overflow : Fault::none;
}

Fault integer_arithmetic(Op op, TypeRef scalar, Word a, Word b, Word& out) {
  out = 0;
  if ((op == Op::divide || op == Op::remainder) && b == 0) return Fault::division_by_zero;
  const bool is_signed = scalar->kind == TypeKind::sint;
  const i64 x = integer_value(scalar, a);
  const i64 y = integer_value(scalar, b);
  if (!is_comparison(op))
    return is_signed ? signed_arithmetic(op, scalar, x, y, out) : unsigned_arithmetic(op, scalar, a, b, out);
  out = Word{is_signed ? compare(op, x, y) : compare(op, a, b)};
  return Fault::none;
}

Fault shift_scalar(Op op, TypeRef scalar, Word a, Word count, Word& out) {
  const u32 bits = 8 * scalar->size;
  const Word within = count & (bits - 1);
  const Word right = scalar->of_signed() ? static_cast<u64>(integer_value(scalar, a) >> within) : a >> within;
  out = integer_word(scalar, op == Op::shift_left ? a << within : right);
  return count < bits ? Fault::none : Fault::wide_shift;
}

f32 single_in(Word word) { return std::bit_cast<f32>(static_cast<u32>(word)); }

Word float_arithmetic(Op op, TypeRef scalar, Word a, Word b) {
  if (is_double(scalar)) {
    const auto x = std::bit_cast<f64>(a);
    const auto y = std::bit_cast<f64>(b);
    return is_comparison(op) ? Word{compare(op, x, y)} : std::bit_cast<Word>(arithmetic(op, x, y));
  }
  if (is_comparison(op)) return Word{compare(op, single_in(a), single_in(b))};
  const f32 result = arithmetic(op, single_in(a), single_in(b));
  return std::bit_cast<u32>(is_half(scalar) ? f32(f16(result)) : result);
}

Fault convert_float(f64 value, TypeRef to, Word& out) {
  if (!is_integer(to)) {
    out = to->of_bools() ? Word{value != 0} : float_word(to, value);
    return Fault::none;
  }
  out = 0;
  const f64 range = 2 * static_cast<f64>(u64{1} << (8 * to->size - 1));
  const f64 low = to->of_signed() ? -range / 2 : 0;
  if (!(std::trunc(value) >= low && value < low + range)) return Fault::cast_out_of_range;
  out = integer_word(to, to->of_signed() ? static_cast<u64>(static_cast<i64>(value)) : static_cast<u64>(value));
  return Fault::none;
}

/// A long integer goes straight to an `f32`, because by way of an `f64` it would be rounded twice.
template <class Integer>
Word integer_as_float(Integer value, TypeRef to) {
  return float_word(to, is_double(to) ? static_cast<f64>(value) : f64{static_cast<f32>(value)});
}

Fault convert_scalar(TypeRef from, TypeRef to, Word word, Word& out) {
  if (from->of_floats()) return convert_float(float_value(from, word), to, out);
  const i64 value = integer_value(from, word);
  if (to->of_floats()) {
    out = from->of_signed() ? integer_as_float(value, to) : integer_as_float(word, to);
  } else {
    out = to->of_bools() ? Word{word != 0} : integer_word(to, static_cast<u64>(value));
  }
  return Fault::none;
}

void reinterpret(Words from, TypeRef to, Word* out) {
  std::array<Word, 4> bits{};
  const TypeRef source = from.type->scalar();
  for (u32 i = 0; i < from.type->words; ++i) {
    const Word word = is_half(source) ? detail::half_bits_from_float(single_in(from.data[i])) : from.data[i];
    bits[i * source->size / 8] |= word << (i * source->size % 8 * 8);
  }
  const TypeRef scalar = to->scalar();
  for (u32 i = 0; i < to->words; ++i) {
    const Word word = integer_word(scalar, bits[i * scalar->size / 8] >> (i * scalar->size % 8 * 8));
    out[i] = is_half(scalar) ? std::bit_cast<u32>(detail::float_from_half_bits(static_cast<u16>(word))) : word;
  }
}

/// A vector counts as one row on the left, and as one column on the right.
void multiply_matrices(Words a, Words b, Word* out) {
  const u32 inner = a.type->count;
  const u32 rows = a.type->words / inner;
  for (u32 column = 0; column < b.type->words / inner; ++column) {
    for (u32 row = 0; row < rows; ++row) {
      f32 sum = 0;
      for (u32 k = 0; k < inner; ++k) {
        sum += single_in(a.data[k * rows + row]) * single_in(b.data[column * inner + k]);
      }
      out[column * rows + row] = std::bit_cast<u32>(sum);
    }
  }
}

void join_parts(TypeRef type, std::span<const Words> parts, Word* out) {
  if (type->is_vector() && parts.size() == 1 && parts[0].type->is_scalar()) {
    std::fill_n(out, type->words, parts[0].data[0]);
    return;
  }
  for (const Words& part : parts) out = std::copy_n(part.data, part.type->words, out);
}

}  // namespace

Fault compute_scalar(Op op, TypeRef scalar, Word a, Word b, Word& out) {
  switch (op) {
    case Op::complement: out = integer_word(scalar, ~a); return Fault::none;
    case Op::logical_not: out = a ^ 1U; return Fault::none;
    case Op::bit_and:
    case Op::logical_and: out = a & b; return Fault::none;
    case Op::bit_or:
    case Op::logical_or: out = a | b; return Fault::none;
    case Op::bit_xor: out = a ^ b; return Fault::none;
    case Op::shift_left:
    case Op::shift_right: return shift_scalar(op, scalar, a, b, out);
    default: break;
  }
  if (scalar->kind != TypeKind::floating) return integer_arithmetic(op, scalar, a, b, out);
  out = float_arithmetic(op, scalar, a, b);
  return Fault::none;
}

Word atomic_extreme(Op op, TypeRef scalar, Word old, Word operand) {
  const f64 held = float_value(scalar, old);
  const f64 given = float_value(scalar, operand);
  if (std::isnan(given) || std::isnan(held)) return std::isnan(given) ? old : operand;
  const bool is_less = given == held ? std::signbit(given) : given < held;
  return is_less == (op == Op::atomic_min) ? operand : old;
}

Fault compute(Op op, TypeRef type, std::span<const Words> operands, Word* out) {
  const Words& a = operands.front();
  const Words& b = operands.back();
  if (op == Op::construct) {
    join_parts(type, operands, out);
    return Fault::none;
  }
  if (op == Op::bitcast) {
    reinterpret(a, type, out);
    return Fault::none;
  }
  if (info(op).form == Form::function && op != Op::min && op != Op::max)
    return compute_function(op, type, operands, out);
  const bool has_matrix = a.type->kind == TypeKind::matrix || b.type->kind == TypeKind::matrix;
  if (op == Op::multiply && has_matrix && !a.type->is_scalar() && !b.type->is_scalar()) {
    multiply_matrices(a, b, out);
    return Fault::none;
  }

  const TypeRef scalar = a.type->scalar();
  for (u32 i = 0; i < type->words; ++i) {
    const Word x = a.data[a.type->words == 1 ? 0 : i];
    const Word y = b.data[b.type->words == 1 ? 0 : i];
    const Fault fault = op == Op::convert ? convert_scalar(scalar, type->scalar(), x, out[i])
                                          : compute_scalar(op, scalar, x, y, out[i]);
    if (fault != Fault::none) return fault;
  }
  return Fault::none;
}

}  // namespace weft::ir
