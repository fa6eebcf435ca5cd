// Models what a driver's optimiser can know about a kernel's values: which are equal, by value numbering, and which
// floats are sums of others.
#pragma once

#include <deque>
#include <map>
#include <unordered_set>

#include "ir/expr.hpp"

namespace weft::ir {

/// A float itself, or a summand of it, or a summand of one of those, and so on.
struct Term {
  u32 depth = 0;  ///< How many sums and scalings lie between it and the float.
  u32 origin;     ///< The number of the value.
  bool is_negative = false;
  bool is_scaled = false;  ///< It has been multiplied by a constant.

  auto operator<=>(const Term&) const = default;
};

struct SymbolicValue {
  u32 number = 0;  ///< Values that are computed in the same way from the same values have the same number.

  /// The terms of a float. A phi has the terms of every value that it may be.
  std::vector<Term> terms{};
  /// The operation that made the sum, and the values that its terms came through.
  const Expr* node = nullptr;
  std::vector<SymbolicValue*> sources{};
  bool is_product = false;
  bool is_constant = false;
  /// It is the remainder of a cancellation, or a sum that includes one.
  bool is_compensated = false;
  /// The conversion that rounded it to a narrower float.
  const Expr* narrowing = nullptr;

  /// The parts of a composite, by the value numbers of their positions. A part that is not here comes from `sources`.
  std::map<u32, SymbolicValue*> parts{};
};

/// Makes and owns symbolic values, and collects the operations whose results depend on each being rounded as written.
class SymbolicValues {
 public:
  using Ref = SymbolicValue*;

  /// Makes a value that equals no other.
  Ref unknown();
  Ref scalar_constant(TypeRef type, Word word);
  /// Makes the result of an operation that a driver has no algebra for.
  Ref result_of(const Expr& node, const std::vector<Ref>& operands);

  Ref composite(const std::vector<Ref>& parts);
  Ref position(Word index) { return scalar_constant(u32_type(), index); }
  Ref part(Ref whole, Ref position);
  Ref with_part(Ref whole, Ref position, Ref part);

  /// Makes a value that may be any of these, as where branches meet.
  Ref phi(std::vector<Ref> options);

  /// These do the arithmetic of float scalars. `node` is the expression that does it.
  Ref negated(Ref value);
  Ref sum(const Expr& node, Ref a, Ref b);
  Ref product(const Expr& node, Ref a, Ref b);
  Ref converted(const Expr& node, Ref value);
  void compare(const Expr& node, Ref a, Ref b);

  const std::unordered_set<const Expr*>& sensitive_operations() const { return sensitive_; }

 private:
  Ref add(SymbolicValue value) { return &values_.emplace_back(std::move(value)); }
  u32 number_for(std::vector<u32> key);
  Ref leaf(u32 number, bool is_negative = false);
  bool mark_cancellation(Ref a, Ref b);

  std::deque<SymbolicValue> values_;
  std::map<std::vector<u32>, u32> numbers_;
  u32 last_number_ = 0;
  std::unordered_set<const Expr*> sensitive_;
};

}  // namespace weft::ir
