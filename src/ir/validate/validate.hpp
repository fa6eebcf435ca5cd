// The validator checks that a module obeys the rules of the IR, on which all passes, printers and interpreters rely:
//
//   validate.cpp     bindings, functions, statements, scopes and labels
//   type_rules.cpp   the operands and the result of each operation, by ops.def
//   invariants.cpp   what holds only once a certain pass has run
//
// No input of a user's should break a rule, so each failure is an internal error.
#pragma once

#include <span>
#include <string_view>

#include "ir/module.hpp"

namespace weft::ir {

/// A property that one pass establishes, and that all later passes must keep.
enum class Invariant {
  subgroups_specialized,    ///< No `has_subgroups` is left.
  constants_substituted,    ///< No `Constant` binding is read.
  float_functions_lowered,  ///< No operation is left that needs one of `Module::implementations`.
  messages_lowered,         ///< No `message` is left.
  view_sizes_lowered,       ///< No size is taken from a layout's binding, which may be longer than its view.
  quads_lowered,            ///< No `load4` or `store4` is left.
  grid_unfolded,            ///< No `global_id` is left.
  atomics_typed,            ///< Each atomic operation works on a place of atomic type.
  short_integers_widened,   ///< No integer of 8 or 16 bits is left.
  long_integers_split,      ///< No integer of 64 bits is left.
  operations_replaced,      ///< No operation is left that `replace_operations` always replaces.
  opaque_lowered,           ///< No `opaque` is left.
  exits_lowered,            ///< Each break is out of the innermost loop, switch or scope.
  constants_finite,         ///< No constant holds an infinity or a NaN.
};

/// Returns whether modules are to be validated. `WEFT_VALIDATE_IR=1` in the environment turns that on and `0` turns it
/// off. Otherwise it is on in builds without `NDEBUG`.
bool is_validation_on();

/// Throws an internal error that describes the first rule which `module` breaks. `stage` completes "the IR is invalid
/// ...", as "after the pass `simplify`" does.
void validate(const Module& module, std::string_view stage, std::span<const Invariant> invariants = {});

}  // namespace weft::ir
