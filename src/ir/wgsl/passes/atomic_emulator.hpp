// WGSL's atomics are integers of 32 bits. This makes those of other types from them, by the first method that applies:
//
//  - A load, a store or an exchange of 32 bits moves the bits.
//  - Where nothing can see a place's value until all its updates are done, those need not be indivisible. An `f32` is
//    summed with exchanges, and a long integer is updated word by word, with a carry.
//  - Any other update of 32 bits is a loop of compare-and-swap.
//  - Any other access of 64 bits takes a lock, in a table that is hashed by the place.
#pragma once

#include <unordered_set>

#include "ir/module.hpp"

namespace weft::ir {

/// Whether an operation is an atomic that may become a loop.
bool is_looping_atomic(const Expr& expr);

class AtomicEmulator {
 public:
  AtomicEmulator(Module& module, const Target& target);

  /// Adds the statements for `stmt`, whose value is an atomic operation of the entry, to `out`. `words` are the one or
  /// two places of `u32` that hold its place, with fixed indices. `operands` are those after the place.
  void lower(Stmt stmt, std::span<const ExprRef> words, std::vector<ExprRef> operands, Block& out);

 private:
  struct Update {
    Op op;
    TypeRef type;
    std::span<const ExprRef> words;
    std::vector<ExprRef> operands;
  };

  ExprRef fetch_and_update(const Update& update, Block& out);
  void sum_by_exchanges(const Update& update, Block& out);
  ExprRef swap_until_unchanged(const Update& update, Block& out);
  ExprRef under_lock(const Update& update, Block& out);
  void extreme_under_lock(const Update& update, Block& out);
  ExprRef lock_for(const ExprRef& place, Block& out);
  void back_off(const ExprRef& tries, Block afterwards, Block& out);

  Module& module_;
  const Target& target_;
  std::unordered_set<ExprRef> unobserved_;  ///< The updates of places whose values nothing sees meanwhile.
};

}  // namespace weft::ir
