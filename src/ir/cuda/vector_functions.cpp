// The functions of whole vectors and matrices, by the same formulas as in include/weft/kernel/.
#include <bit>
#include <numbers>

#include "ir/cuda/scalarize.hpp"

namespace weft::ir {
namespace {

/// An expression with arithmetic operators, so that the formulas below can be read.
struct Formula {
  Formula(ExprRef given) : expr(std::move(given)) {}
  operator ExprRef() const { return expr; }

  Formula operator[](u32 i) const { return member(expr, i); }
  Formula operator-() const { return make(Op::negate, {expr}); }
  friend Formula operator+(const Formula& a, const Formula& b) { return make(Op::add, {a, b}); }
  friend Formula operator-(const Formula& a, const Formula& b) { return make(Op::subtract, {a, b}); }
  friend Formula operator*(const Formula& a, const Formula& b) { return make(Op::multiply, {a, b}); }
  friend Formula operator/(const Formula& a, const Formula& b) { return make(Op::divide, {a, b}); }

  TypeRef type() const { return expr->type; }

  /// A constant of this one's type.
  Formula number(f32 value) const {
    const ExprRef scalar = convert(type()->scalar(), constant(f32_type(), {std::bit_cast<u32>(value)}));
    return construct(type(), {scalar});
  }

  ExprRef expr;
};

template <class Term>
Formula folded_over(Op op, u32 count, const Term& term) {
  Formula total = term(0);
  for (u32 i = 1; i < count; ++i) total = make(op, {total, term(i)});
  return total;
}

template <class Part>
Formula built(TypeRef type, const Part& part) {
  std::vector<ExprRef> parts;
  for (u32 i = 0; i < type->part_count(); ++i) parts.push_back(part(i));
  return construct(type, std::move(parts));
}

Formula dot_of(const Formula& a, const Formula& b) { return make(Op::dot, {a, b}); }
Formula is_negative(const Formula& a) { return make(Op::less, {a, a.number(0)}); }

ExprRef matrix_product(TypeRef type, const Formula& a, const Formula& b) {
  if (a.type()->is_scalar() || b.type()->is_scalar()) return nullptr;
  if (b.type()->kind == TypeKind::matrix)
    return built(type, [&](u32 column) { return type->is_vector() ? dot_of(a, b[column]) : a * b[column]; });
  if (a.type()->kind != TypeKind::matrix) return nullptr;
  return folded_over(Op::add, b.type()->count, [&](u32 column) { return a[column] * b[column]; });
}

/// Expands along `row`, over the columns that are left.
Formula minor_of(const Formula& matrix, u32 row, const std::vector<u32>& columns) {
  if (columns.size() == 1) return matrix[columns[0]][row];
  return folded_over(Op::add, static_cast<u32>(columns.size()), [&](u32 i) {
    std::vector<u32> rest = columns;
    rest.erase(rest.begin() + i);
    const Formula entry = matrix[columns[i]][row];
    return (i % 2 == 0 ? entry : -entry) * minor_of(matrix, row + 1, rest);
  });
}

Formula refracted(const Formula& incident, const Formula& normal, const Formula& eta) {
  const Formula cosine = dot_of(normal, incident);
  const Formula k = eta.number(1) - eta * eta * (eta.number(1) - cosine * cosine);
  const Formula bent = eta * incident - (eta * cosine + make(Op::sqrt, {k})) * normal;
  return make(Op::select, {bent, zero(incident.type()), is_negative(k)});
}

/// Component x goes in the lowest bits.
Formula packed_fields(const Formula& fields) {
  const u32 width = 32 / fields.type()->count;
  return folded_over(Op::bit_or, fields.type()->count, [&](u32 i) -> Formula {
    const ExprRef low = make(Op::bit_and, {convert(u32_type(), fields[i]), u32_constant((1U << width) - 1)});
    return make(Op::shift_left, {low, u32_constant(i * width)});
  });
}

Formula unpacked_fields(const Formula& word, TypeRef scalar, u32 count) {
  return built(vector_type(scalar, count), [&](u32 i) {
    return make(Op::extract_bits, {convert(scalar, word), u32_constant(i * 32 / count), u32_constant(32 / count)});
  });
}

Formula packed_norms(const Formula& v, f32 lowest, f32 scale) {
  const Formula clamped = make(Op::min, {make(Op::max, {v, v.number(lowest)}), v.number(1)});
  const ExprRef rounded = make(Op::floor, {v.number(0.5F) + v.number(scale) * clamped});
  return packed_fields(convert(with_scalar(v.type(), i32_type()), rounded));
}

Formula unpacked_norms(const Formula& word, TypeRef type, TypeRef field, f32 scale) {
  const Formula fields = convert(type, unpacked_fields(word, field, type->count));
  return make(Op::max, {fields / fields.number(scale), fields.number(-1)});
}

ExprRef expand_packing(const Expr& expr, const Formula& a) {
  const TypeRef halves = vector_type(f16_type(), 2);
  switch (expr.op) {
    case Op::pack2x16float: return bitcast(u32_type(), convert(halves, a));
    case Op::pack2x16snorm: return packed_norms(a, -1, 32767);
    case Op::pack2x16unorm: return packed_norms(a, 0, 65535);
    case Op::pack4x8snorm: return packed_norms(a, -1, 127);
    case Op::pack4x8unorm: return packed_norms(a, 0, 255);
    case Op::pack4x_i8:
    case Op::pack4x_u8: return packed_fields(a);
    case Op::unpack2x16float: return convert(expr.type, bitcast(halves, a));
    case Op::unpack2x16snorm: return unpacked_norms(a, expr.type, i32_type(), 32767);
    case Op::unpack2x16unorm: return unpacked_norms(a, expr.type, u32_type(), 65535);
    case Op::unpack4x8snorm: return unpacked_norms(a, expr.type, i32_type(), 127);
    case Op::unpack4x8unorm: return unpacked_norms(a, expr.type, u32_type(), 255);
    case Op::unpack4x_i8:
    case Op::unpack4x_u8: return unpacked_fields(a, expr.type->element, 4);
    default: return nullptr;
  }
}

/// These have scalar forms too, which CUDA lacks.
ExprRef expand_shading_function(const Expr& expr, const Formula& a, const Formula& last) {
  switch (expr.op) {
    case Op::degrees: return a * a.number(180 / std::numbers::pi_v<f32>);
    case Op::radians: return a * a.number(std::numbers::pi_v<f32> / 180);
    case Op::fract: return a - make(Op::floor, {a});
    case Op::mix: return a * (a.number(1) - last) + expr.args[1] * last;
    case Op::saturate: return make(Op::min, {make(Op::max, {a, a.number(0)}), a.number(1)});
    case Op::step: return convert(expr.type, make(Op::less_equal, {a, last}));
    case Op::sign:
      return Formula(convert(expr.type, make(Op::greater, {a, a.number(0)}))) - convert(expr.type, is_negative(a));
    case Op::quantize_to_f16: return convert(expr.type, convert(with_scalar(expr.type, f16_type()), a));
    default: return expand_packing(expr, a);
  }
}

}  // namespace

ExprRef expand_vector_function(const Expr& expr) {
  const Formula a = expr.args.front();
  const Formula last = expr.args.back();
  const bool is_scalar = a.type()->is_scalar();
  const u32 count = a.type()->count;
  switch (expr.op) {
    case Op::multiply: return matrix_product(expr.type, a, last);
    case Op::transpose:
      return built(expr.type, [&](u32 row) { return built(expr.type->element, [&](u32 i) { return a[i][row]; }); });
    case Op::determinant: {
      std::vector<u32> columns{0, 1, 2, 3};
      columns.resize(count);
      return minor_of(a, 0, columns);
    }
    case Op::all:
    case Op::any:
      return is_scalar ? a
                       : folded_over(expr.op == Op::all ? Op::bit_and : Op::bit_or, count, [&](u32 i) { return a[i]; });
    case Op::dot: return folded_over(Op::add, count, [&](u32 i) { return a[i] * last[i]; });
    case Op::cross:
      return built(expr.type,
                   [&](u32 i) { return a[(i + 1) % 3] * last[(i + 2) % 3] - a[(i + 2) % 3] * last[(i + 1) % 3]; });
    case Op::length: return is_scalar ? make(Op::abs, {a}) : make(Op::sqrt, {dot_of(a, a)});
    case Op::distance: return make(Op::length, {a - last});
    case Op::normalize: return a * make(Op::inverse_sqrt, {dot_of(a, a)});
    case Op::face_forward: return make(Op::select, {-a, a, is_negative(dot_of(expr.args[1], last))});
    case Op::reflect: return a - a[0].number(2) * dot_of(last, a) * last;
    case Op::refract: return refracted(a, expr.args[1], last);
    default: return expand_shading_function(expr, a, last);
  }
}

}  // namespace weft::ir
