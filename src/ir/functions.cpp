// The built-in functions on words. Each goes through its host body, so that its meaning is written once.
// Short vectors are padded with zeros to four components, which changes no result.
#include <weft/kernel/matrix.hpp>
#include <weft/kernel/packing.hpp>

#include "ir/arithmetic.hpp"

namespace weft::ir {
namespace {

template <class T>
vec<T, 4> padded(Words value) {
  vec<T, 4> v;
  for (u32 i = 0; i < value.type->words; ++i) v[i] = std::bit_cast<T>(static_cast<u32>(value.data[i]));
  return v;
}

vec4f float_function(Op op, vec4f a, vec4f b, vec4f c) {
  switch (op) {
    case Op::abs: return abs(a);
    case Op::fast_acos:
    case Op::acos: return acos(a);
    case Op::acosh: return acosh(a);
    case Op::fast_asin:
    case Op::asin: return asin(a);
    case Op::fast_atan:
    case Op::atan: return atan(a);
    case Op::fast_atan2:
    case Op::atan2: return atan2(a, b);
    case Op::ceil: return ceil(a);
    case Op::fast_cos:
    case Op::cos: return cos(a);
    case Op::cosh: return cosh(a);
    case Op::cross: return {cross(a.xyz(), b.xyz()), 0};
    case Op::degrees: return degrees(a);
    case Op::distance: return vec4f(distance(a, b));
    case Op::dot: return vec4f(dot(a, b));
    case Op::fast_exp:
    case Op::exp: return exp(a);
    case Op::fast_exp2:
    case Op::exp2: return exp2(a);
    case Op::face_forward: return face_forward(a, b, c);
    case Op::fast_add: return a + b;
    case Op::fast_fma: return fast::fma(a, b, c);
    case Op::floor: return floor(a);
    case Op::fma: return fma(a, b, c);
    case Op::fract: return fract(a);
    case Op::inverse_sqrt: return inverse_sqrt(a);
    case Op::length: return vec4f(length(a));
    case Op::fast_log:
    case Op::log: return log(a);
    case Op::fast_log2:
    case Op::log2: return log2(a);
    case Op::mix: return mix(a, b, c);
    case Op::normalize: return normalize(a);
    case Op::fast_pow:
    case Op::pow: return pow(a, b);
    case Op::quantize_to_f16: return quantize_to_f16(a);
    case Op::radians: return radians(a);
    case Op::reflect: return reflect(a, b);
    case Op::refract: return refract(a, b, c.x);
    case Op::round_even: return round_even(a);
    case Op::saturate: return saturate(a);
    case Op::sign: return sign(a);
    case Op::fast_sin:
    case Op::sin: return sin(a);
    case Op::fast_sqrt:
    case Op::sqrt: return sqrt(a);
    case Op::step: return step(a, b);
    case Op::fast_tan:
    case Op::tan: return tan(a);
    case Op::trunc: return trunc(a);
    default: unexpected_op(op, "a function of floats");
  }
}

f64 double_function(Op op, f64 a, f64 b, f64 c) {
  switch (op) {
    case Op::abs: return std::abs(a);
    case Op::acos: return std::acos(a);
    case Op::acosh: return std::acosh(a);
    case Op::asin: return std::asin(a);
    case Op::atan: return std::atan(a);
    case Op::atan2: return std::atan2(a, b);
    case Op::ceil: return std::ceil(a);
    case Op::cos: return std::cos(a);
    case Op::cosh: return std::cosh(a);
    case Op::exp: return std::exp(a);
    case Op::exp2: return std::exp2(a);
    case Op::floor: return std::floor(a);
    case Op::fast_fma:
    case Op::fma: return std::fma(a, b, c);
    case Op::log: return std::log(a);
    case Op::log2: return std::log2(a);
    case Op::pow: return std::pow(a, b);
    case Op::round_even: return std::nearbyint(a);
    case Op::sin: return std::sin(a);
    case Op::fast_sqrt:
    case Op::sqrt: return std::sqrt(a);
    case Op::tan: return std::tan(a);
    case Op::trunc: return std::trunc(a);
    default: unexpected_op(op, "a function of doubles");
  }
}

template <class T>
u32 bit_function(Op op, std::span<const Words> operands, u32 component) {
  const auto x = static_cast<T>(operands[0].data[component]);
  const auto word = [&](std::size_t i) { return static_cast<u32>(*operands[i].data); };
  switch (op) {
    case Op::sign: return static_cast<u32>(sign(static_cast<i32>(x)));
    case Op::count_leading_zeros: return static_cast<u32>(count_leading_zeros(x));
    case Op::count_one_bits: return static_cast<u32>(count_one_bits(x));
    case Op::count_trailing_zeros: return static_cast<u32>(count_trailing_zeros(x));
    case Op::first_leading_bit: return static_cast<u32>(first_leading_bit(x));
    case Op::first_trailing_bit: return static_cast<u32>(first_trailing_bit(x));
    case Op::reverse_bits: return static_cast<u32>(reverse_bits(x));
    case Op::extract_bits: return static_cast<u32>(extract_bits(x, word(1), word(2)));
    case Op::insert_bits:
      return static_cast<u32>(insert_bits(x, static_cast<T>(operands[1].data[component]), word(2), word(3)));
    default: unexpected_op(op, "a function of integers");
  }
}

Fault integer_function(Op op, std::span<const Words> operands, Word* out) {
  const Words a = operands[0];
  const TypeRef scalar = a.type->scalar();
  Fault fault = Fault::none;
  const auto step = [&](Op plain, Word x, Word y) {
    Word result = 0;
    fault = std::max(fault, compute_scalar(plain, scalar, x, y, result));
    return result;
  };
  for (u32 i = 0; i < a.type->words; ++i) {
    const Word x = a.data[i];
    if (op == Op::dot) {
      *out = step(Op::add, i == 0 ? 0 : *out, step(Op::multiply, x, operands[1].data[i]));
    } else if (op == Op::abs) {
      out[i] = scalar->of_signed() && integer_value(scalar, x) < 0 ? step(Op::negate, x, x) : x;
    } else {
      out[i] = scalar->of_signed() ? bit_function<i32>(op, operands, i) : bit_function<u32>(op, operands, i);
    }
  }
  return fault;
}

vec4u packing_function(Op op, Words a) {
  const vec4f floats = padded<f32>(a);
  const auto word = static_cast<u32>(a.data[0]);
  const auto bits = [](auto v) { return detail::map([](auto x) { return std::bit_cast<u32>(x); }, v); };
  switch (op) {
    case Op::pack2x16float: return vec4u(pack2x16float(floats.xy()));
    case Op::pack2x16snorm: return vec4u(pack2x16snorm(floats.xy()));
    case Op::pack2x16unorm: return vec4u(pack2x16unorm(floats.xy()));
    case Op::pack4x8snorm: return vec4u(pack4x8snorm(floats));
    case Op::pack4x8unorm: return vec4u(pack4x8unorm(floats));
    case Op::pack4x_i8: return vec4u(pack4x_i8(padded<i32>(a)));
    case Op::pack4x_u8: return vec4u(pack4x_u8(padded<u32>(a)));
    case Op::unpack2x16float: return bits(unpack2x16float(word)).xyxy();
    case Op::unpack2x16snorm: return bits(unpack2x16snorm(word)).xyxy();
    case Op::unpack2x16unorm: return bits(unpack2x16unorm(word)).xyxy();
    case Op::unpack4x8snorm: return bits(unpack4x8snorm(word));
    case Op::unpack4x8unorm: return bits(unpack4x8unorm(word));
    case Op::unpack4x_i8: return bits(unpack4x_i8(word));
    case Op::unpack4x_u8: return unpack4x_u8(word);
    default: unexpected_op(op, "a packing function");
  }
}

void matrix_function(Op op, Words m, Word* out) {
  if (op != Op::transpose && op != Op::determinant) unexpected_op(op, "a function of matrices");
  const u32 columns = m.type->count;
  const u32 rows = m.type->element->count;
  mat4x4f square = mat4x4f::identity();
  for (u32 column = 0; column < columns; ++column) {
    for (u32 row = 0; row < rows; ++row) {
      const auto entry = static_cast<u32>(m.data[column * rows + row]);
      square[column][row] = std::bit_cast<f32>(entry);
      if (op == Op::transpose) out[row * columns + column] = entry;
    }
  }
  if (op == Op::determinant) *out = std::bit_cast<u32>(determinant(square));
}

}  // namespace

Fault compute_function(Op op, TypeRef type, std::span<const Words> operands, Word* out) {
  const Words a = operands[0];
  if (op == Op::select) {
    const Words condition = operands[2];
    for (u32 i = 0; i < type->words; ++i)
      out[i] = operands[condition.data[condition.type->is_scalar() ? 0 : i]].data[i];
  } else if (op == Op::opaque) {
    std::copy_n(a.data, type->words, out);
  } else if (op == Op::all || op == Op::any) {
    const auto set = static_cast<u32>(std::count(a.data, a.data + a.type->words, 1U));
    *out = u32{op == Op::all ? set == a.type->words : set > 0};
  } else if (a.type->kind == TypeKind::matrix) {
    matrix_function(op, a, out);
  } else if (op >= Op::pack2x16float && op <= Op::unpack4x_u8) {
    const vec4u result = packing_function(op, a);
    for (u32 i = 0; i < type->words; ++i) out[i] = result[i];
  } else if (a.type->of_integers()) {
    return integer_function(op, operands, out);
  } else if (is_double(type)) {
    const auto operand = [&](std::size_t i) { return i < operands.size() ? std::bit_cast<f64>(*operands[i].data) : 0; };
    *out = std::bit_cast<Word>(double_function(op, operand(0), operand(1), operand(2)));
  } else {
    const auto operand = [&](std::size_t i) { return i < operands.size() ? padded<f32>(operands[i]) : vec4f(); };
    vec4f result = float_function(op, operand(0), operand(1), operand(2));
    if (is_half(type->scalar())) result = quantize_to_f16(result);
    for (u32 i = 0; i < type->words; ++i) out[i] = std::bit_cast<u32>(result[i]);
  }
  return Fault::none;
}

}  // namespace weft::ir
