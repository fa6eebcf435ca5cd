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

    // Only a wide kernel (wide_kernel.hpp) has the rest. Its `id` gives the `WideInput` in `word`. The `args[0]` of its
    // `load` and `store` is a `locate`, to which `word` is an offset, and they have no mask of their own.
    locate,         ///< Stands for the address `args[0]` in the binding `word`, with the mask `args[1]`.
    new_slot,       ///< Declares the variable of the number `word`, with the value `args[0]`.
    get,            ///< Gives the value of that variable.
    set,            ///< Gives it the value `args[0]`, in all lanes.
    if_any,         ///< What follows runs if the mask `args[0]` has any lane.
    loop,           ///< What follows runs again and again.
    break_if_none,  ///< Leaves the loop if the mask `args[0]` has no lane.
    end,            ///< Ends an `if_any` or a `loop`.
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
