#include "ir/op.hpp"

#include <algorithm>
#include <array>

#include "base/contract.hpp"
#include "ir/texture.hpp"

namespace weft::ir {
namespace {

constexpr auto make_op_table() {
  using enum OperandRule;
  return std::to_array<OpInfo>({
#define OP(enumerator, name, wgsl, form, result, ...) {name, wgsl, Form::form, Result::result, {__VA_ARGS__}},
#include "ir/ops.def"
#undef OP
  });
}

constexpr auto op_table = make_op_table();

TypeRef product_type(TypeRef a, TypeRef b) {
  const bool a_is_matrix = a->kind == TypeKind::matrix;
  const bool b_is_matrix = b->kind == TypeKind::matrix;
  if (a_is_matrix && b_is_matrix) return matrix_type(b->count, a->element->count);
  if (a_is_matrix && b->is_vector()) return a->element;
  if (a->is_vector() && b_is_matrix) return vector_type(a->element, b->count);
  return a->is_scalar() ? b : a;
}

}  // namespace

std::span<const OpInfo> all_ops() { return op_table; }
const OpInfo& info(Op op) { return op_table[static_cast<std::size_t>(op)]; }

std::optional<Op> find_op(std::string_view name) {
  const auto* found = std::ranges::find(op_table, name, &OpInfo::name);
  if (found == op_table.end()) return std::nullopt;
  return static_cast<Op>(found - op_table.begin());
}

Op op_named(std::string_view name) {
  const std::optional<Op> op = find_op(name);
  if (!op) internal_error("the IR has no operation `{}`", name);
  return *op;
}

void unexpected_op(Op op, const char* expected) { internal_error("`{}` is not {}", info(op).name, expected); }

TypeRef result_type(Op op, TypeRef first, TypeRef second) {
  switch (info(op).result) {
    case Result::first: return first;
    case Result::widest: return first->is_scalar() ? second : first;
    case Result::product: return product_type(first, second);
    case Result::scalar: return first->kind == TypeKind::atomic ? first->element : first->scalar();
    case Result::bools: return with_scalar(first, bool_type());
    case Result::pair: return vector_type(second, 2);
    case Result::quad: return array_type(first->element, 4);
    case Result::texel: return vector_type(channel_type(texture_format(first)), 4);
    case Result::transposed: return matrix_type(first->element->count, first->count);
    case Result::none: return none_type();
    case Result::boolean: return bool_type();
    case Result::uint: return u32_type();
    case Result::single: return f32_type();
    case Result::vec2f: return vector_type(f32_type(), 2);
    case Result::vec4f: return vector_type(f32_type(), 4);
    case Result::vec4i: return vector_type(i32_type(), 4);
    case Result::vec3u: return vector_type(u32_type(), 3);
    case Result::vec4u: return vector_type(u32_type(), 4);
    case Result::given: break;
  }
  internal_error("the IR operation `{}` needs its type given", info(op).name);
}

std::optional<Op> combining_op(Op op) {
  using enum Op;
  switch (op) {
    case atomic_add:
    case subgroup_add:
    case subgroup_inclusive_add:
    case subgroup_exclusive_add: return add;
    case subgroup_mul:
    case subgroup_inclusive_mul:
    case subgroup_exclusive_mul: return multiply;
    case atomic_sub: return subtract;
    case atomic_min:
    case subgroup_min: return min;
    case atomic_max:
    case subgroup_max: return max;
    case atomic_and:
    case subgroup_and:
    case subgroup_all: return bit_and;
    case atomic_or:
    case subgroup_or:
    case subgroup_any: return bit_or;
    case atomic_xor:
    case subgroup_xor: return bit_xor;
    default: return std::nullopt;
  }
}

}  // namespace weft::ir
