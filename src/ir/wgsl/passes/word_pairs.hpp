// The arithmetic of 64-bit integers on pairs of `u32`, after Warren, "Hacker's Delight", chapters 2, 8 and 9. None of
// it has a loop, because lavapipe counts iterations.
#pragma once

#include "ir/module.hpp"
#include "ir/wgsl/passes/arith.hpp"

namespace weft::ir {

/// The two words of an integer. The functions here repeat the words that they are given, so those should be cheap.
struct WordPair {
  Arith low;
  Arith high;

  /// These go between a pair and the `vec2u` that holds it.
  static WordPair of(const ExprRef& vector, Block& before);
  ExprRef joined() const;

  Arith is_negative() const { return high >= 0x80000000; }
};

WordPair pair_sum(const WordPair& a, const WordPair& b, Block& before);
WordPair pair_difference(const WordPair& a, const WordPair& b);
WordPair negated_if(const Arith& condition, const WordPair& a, Block& before);
Arith pair_less(const WordPair& a, const WordPair& b, bool is_signed);
WordPair pair_shifted_left(const WordPair& a, const Arith& count, Block& before);
WordPair pair_shifted_right(const WordPair& a, const Arith& count, bool is_signed, Block& before);

/// Rounds an unsigned integer to the nearest `f32`, and cuts an `f32` of 0 or more to an unsigned integer.
Arith pair_as_float(const WordPair& a, Block& before);
WordPair float_as_pair(const Arith& value, Block& before);

/// The operations that are long enough to be functions of the module.
class PairFunctions {
 public:
  WordPair product(const WordPair& a, const WordPair& b);

  /// It is for unsigned integers.
  WordPair quotient(const WordPair& a, const WordPair& b, Block& before);

 private:
  Arith high_product(const Arith& a, const Arith& b);
  Arith short_quotient(const WordPair& a, const Arith& b);
  FunctionRef define_quotient();

  FunctionRef high_product_;
  FunctionRef short_quotient_;
  FunctionRef quotient_;
};

}  // namespace weft::ir
