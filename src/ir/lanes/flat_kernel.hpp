// A kernel as one list of operations on scalars, with no branches and no calls. What a branch would skip is computed
// too, and a mask discards it. In that form many invocations can run side by side.
#pragma once

#include "ir/module.hpp"

namespace weft::ir {

/// One operation. It gives one word, and others refer to it by its position in the list.
struct FlatOp {
  enum class Kind {
    constant,  ///< Gives `word`.
    id,        ///< Gives `global_id.x`.
    size,      ///< Gives the number of elements of the binding `word`.
    load,      ///< Gives the word at `args[0]` of the binding `word`, or 0 outside it. `args[1]` is the mask.
    store,     ///< Writes `args[1]` to such a place, where the mask `args[2]` is set.
    /// Gives the word `word` of the result of `op`. `args` are the words of its operands, whose types are `operands`.
    compute,
  };

  Kind kind;
  u32 word = 0;
  std::vector<u32> args{};
  Op op = Op::constant;
  TypeRef type = nullptr;
  std::vector<TypeRef> operands{};

  auto operator<=>(const FlatOp&) const = default;
};

/// Flattens the kernel, and keeps only what a store depends on. It throws if it meets a loop, an effect, an input other
/// than `global_id.x`, a store to a local at an index that is not constant, a number of 64 bits, or a short integer in
/// a binding.
std::vector<FlatOp> flatten(const Module& module);

}  // namespace weft::ir
