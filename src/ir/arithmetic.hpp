// The meaning of the IR's pure operations, for constant folding and for the `checked` device.
#pragma once

#include <span>

#include "ir/op.hpp"

namespace weft::ir {

/// A value as one word for each scalar.
struct Words {
  TypeRef type;
  const Word* data;
};

/// The kinds of behaviour that C++ leaves undefined.
enum class Fault { none, division_by_zero, wide_shift, signed_overflow, cast_out_of_range };

/// Computes an operator, a function, `construct`, `convert` or `bitcast`, and writes `type->words` words to `out`.
Fault compute(Op op, TypeRef type, std::span<const Words> operands, Word* out);

/// Computes one operator, `min` or `max` on two scalars of type `scalar`. A signed overflow wraps, and is reported too.
Fault compute_scalar(Op op, TypeRef scalar, Word a, Word b, Word& out);

/// Returns what `atomic_min` or `atomic_max` leaves in a float. As with `fmin`, a NaN loses against a number. -0 counts
/// as less than +0.
Word atomic_extreme(Op op, TypeRef scalar, Word old, Word operand);

/// Computes a built-in function by calling its host body.
Fault compute_function(Op op, TypeRef type, std::span<const Words> operands, Word* out);

}  // namespace weft::ir
