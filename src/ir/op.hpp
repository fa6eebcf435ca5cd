#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/type.hpp"

namespace weft::ir {

enum class Op {
#define OP(enumerator, name, wgsl, form, result, ...) enumerator,
#include "ir/ops.def"
#undef OP
};

/// From `atomic` on, an operation is an effect: it stands alone as the value of a statement, never inside another.
enum class Form {
  structural,
  prefix,
  infix,
  function,
  texture,
  input,
  atomic,
  reduction,
  exchange,
  derivative,
  barrier,
  output
};

/// How the type of the result follows from the operands.
enum class Result {
  given,    ///< The caller of the builder gives it.
  first,    ///< It is the type of the first operand.
  widest,   ///< It is the type of the vector, if one operand is a scalar.
  product,  ///< It is as for `widest`, with the rules of linear algebra for matrices.
  scalar,   ///< It is the first operand's scalar.
  bools,    ///< It has a `bool` for each component of the first operand.
  pair,     ///< It is a vector of two of the second operand.
  quad,     ///< It is an array of four of a binding's elements.
  texel,    ///< It is a vector of four of a texture's channels.
  transposed,
  none,
  boolean,
  uint,
  single,
  vec2f,
  vec4f,
  vec4i,
  vec3u,
  vec4u,
};

/// What an operation accepts as one operand. A plural, such as `floats`, means a scalar or a vector of those.
enum class OperandRule : std::uint8_t {
  absent,   ///< The operation has no operand in this position.
  special,  ///< The validator has a rule of its own for all operands of this operation.

  // These rules name a class of types.
  scalars,
  bools,
  integers,
  words,  ///< Only integers of 32 bits will do.
  integers_or_bools,
  floats,   ///< These are `f16` and `f32`.
  singles,  ///< Only `f32` will do.
  reals,    ///< These are floats of any width.
  numbers,
  signed_numbers,
  numbers_or_matrix,
  floats_or_matrix,
  number_vector,
  float_vector,
  float_vector3,
  matrix,
  square_matrix,

  // These name one type.
  boolean,
  uint,
  single,
  vec2f,
  vec3f,
  vec4f,
  vec4i,
  vec3u,
  vec4u,

  // These depend on the first operand.
  same,       ///< It has the first operand's type.
  scalar,     ///< It has the type of the first operand's components, or of what an atomic holds.
  broadcast,  ///< It has the first operand's type, or one of the two is a vector and the other is its scalar.
  factor,     ///< As `broadcast`, or the two can be multiplied by the rules of linear algebra.
  shift,      ///< It has a `u32` for each component of the first operand.
  condition,  ///< It is one `bool`, or has one for each component of the first operand.
  quad,       ///< It is an array of four elements of the first operand.
  texel,      ///< It is a vector of four of the first operand's channels.

  // These stand for memory, which is not loaded.
  buffer,           ///< It is a whole storage binding.
  word_buffer,      ///< It is a whole storage binding whose elements are scalars of 32 bits.
  atomic_place,     ///< It is a number of 32 or 64 bits in a writable buffer or in workgroup memory.
  integer_place,    ///< It is such a place that holds an integer.
  workgroup_place,  ///< It is a place in workgroup memory that holds no atomic.
  texture,
  sampler,
  handle,  ///< It is either of those two.
};

struct OpInfo {
  std::string_view name;
  std::string_view wgsl;
  Form form;
  Result result;
  std::array<OperandRule, 5> operands;
};

std::span<const OpInfo> all_ops();
const OpInfo& info(Op op);
std::optional<Op> find_op(std::string_view name);

/// Returns the operation of that name, which the caller knows to exist.
Op op_named(std::string_view name);

/// Ends a switch over operations with an internal error. `expected` completes "`name` is not ...". It is not inline, so
/// that the interpreter's inner loops stay small.
[[noreturn]] void unexpected_op(Op op, const char* expected);

/// `first` and `second` are the types of the first two operands, or null.
TypeRef result_type(Op op, TypeRef first, TypeRef second);

inline bool is_effect(Op op) { return info(op).form >= Form::atomic; }
inline bool is_subgroup_call(Op op) { return info(op).form == Form::reduction || info(op).form == Form::exchange; }
inline bool is_subgroup_input(Op op) { return op >= Op::subgroup_size && op <= Op::subgroup_id; }
inline bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }

/// Whether it tells something of a binding that no invocation can change.
inline bool is_fixed_property(Op op) { return op == Op::size || op == Op::unit_traits || op == Op::texture_size; }

/// Whether the first operand stands for a place, and is not loaded.
inline bool takes_place(Op op) {
  return info(op).form == Form::atomic || op == Op::size || op == Op::workgroup_uniform_load;
}

/// Whether the operation changes the place or the binding that is its first operand.
inline bool writes_first_operand(Op op) {
  return op == Op::store4 || op == Op::texture_store || (info(op).form == Form::atomic && op != Op::atomic_load);
}

/// Returns the plain operation with which an atomic or a subgroup operation combines two values, if it combines any.
std::optional<Op> combining_op(Op op);

}  // namespace weft::ir
