#pragma once

#include <map>
#include <optional>

#include "ir/lanes/flat_kernel.hpp"

namespace weft::ir {

/// A value, as the operation that gives each of its scalars.
using Scalars = std::vector<u32>;

/// Splits expressions into operations on scalars. A class that derives from it deals with the statements.
class ValueSplitter {
 public:
  virtual ~ValueSplitter() = default;

 protected:
  /// `truth` is the word for true, which is also the mask of an active lane.
  ValueSplitter(const Module& module, u32 truth) : module_(module), truth_(truth) {}

  /// Returns the value of a call, a variable, an input or a place in a binding, and of anything else that it chooses.
  virtual std::optional<Scalars> own_value_of(const Expr& expr) = 0;

  Scalars value_of(const Expr& expr);
  std::vector<Scalars> operands_of(const Expr& expr);

  /// Returns the position of the operation. An equal one that it `may_share` is not added again.
  u32 add(FlatOp op, bool may_share = true);
  u32 word(u32 value) { return add({FlatOp::Kind::constant, value}); }
  u32 scalar_op(Op op, TypeRef type, std::vector<u32> args);

  u32 all_lanes() { return word(truth_); }
  u32 mask_and(u32 a, u32 b) { return a == all_lanes() ? b : scalar_op(Op::bit_and, u32_type(), {a, b}); }
  u32 mask_or(u32 a, u32 b) { return scalar_op(Op::bit_or, u32_type(), {a, b}); }
  u32 mask_not(u32 a) { return scalar_op(Op::bit_xor, u32_type(), {a, all_lanes()}); }
  u32 select(u32 otherwise, u32 chosen, u32 condition);

  std::optional<u32> binding_of(const Expr& place) const;

  /// Addresses and offsets count words.
  u32 address_of(const Expr& place);
  u32 offset_by(u32 address, u32 words);
  static std::vector<u32> word_offsets(TypeRef type);

  /// Gives up the operations that are needed, in their order.
  std::vector<FlatOp> kept(const std::vector<bool>& is_needed);

  const Module& module_;
  std::vector<FlatOp> ops_;
  std::map<FlatOp, u32> shared_;

 private:
  u32 dot(const Scalars& a, const Scalars& b, TypeRef scalar = f32_type());
  void add_constant(TypeRef type, const Word* words, Scalars& value);
  Scalars indexed(const Scalars& whole, TypeRef type, u32 position);
  std::optional<Scalars> scalarized(const Expr& expr, const std::vector<Scalars>& args);
  Scalars computed(const Expr& expr, const std::vector<Scalars>& args);

  u32 truth_;
};

}  // namespace weft::ir
