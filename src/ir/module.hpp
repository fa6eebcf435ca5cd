// One kernel in the IR, with all that it uses.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "ir/stage.hpp"
#include "ir/stmt.hpp"
#include "ir/target.hpp"

namespace weft::ir {

/// Only the entry has effects or reads inputs and bindings. All other functions are pure, because weftc inlines any
/// that is not.
struct Function {
  std::string name;
  std::vector<VariableRef> parameters{};
  TypeRef result = none_type();
  Block body{};
  bool may_fold = true;
};

struct Location {
  std::string file;
  u32 line = 0;
  u32 column = 0;
  std::string function;
  LocationId caller = 0;    ///< The call that `function` was inlined at.
  bool in_library = false;  ///< It is in Weft's headers or the system's, which a user cannot change.

  auto operator<=>(const Location&) const = default;
};

/// A `print` or a failed `WEFT_ASSERT`.
struct Message {
  bool is_failure = false;
  std::string text;  ///< The format, or the assertion's place and condition.
  std::vector<TypeRef> values{};
};

/// A binding that a pass needs beside those of the layout.
struct AddedBinding {
  VariableRef variable;
  Role role;
  u32 member = 0;
};

/// An operation on floats, with the width of the floats that compute it. Halves are computed as `f32`.
struct Overload {
  Op op;
  bool of_doubles = false;

  TypeRef scalar() const { return of_doubles ? f64_type() : f32_type(); }
  auto operator<=>(const Overload&) const = default;
};

inline Overload overload_of(const Expr& expr) { return {expr.op, is_double(expr.type)}; }

struct Module {
  Function entry;
  std::array<u32, 3> workgroup_size{1, 1, 1};
  std::vector<VariableRef> bindings;  ///< The layout's members, in order.
  std::vector<AddedBinding> added_bindings;
  VariableRef workgroup_memory;      ///< It is null if the kernel has none.
  VariableRef added_workgroup_word;  ///< A pass may add this one word of workgroup memory.
  bool zero_workgroup_memory = true;
  bool needs_subgroup_runs = false;  ///< Its subgroup calls are sound only as subgroup_runs.hpp describes.
  /// For each float function of <cmath> that the module uses, a function of scalars that computes it on a GPU.
  std::map<Overload, FunctionRef> implementations;
  bool has_native_cmath = false;  ///< The target has those functions itself, so the module needs none.
  std::vector<u32> table_words;   ///< The contents of the binding for `Role::tables`.
  std::vector<Message> messages;
  std::vector<Location> locations;
  Label last_label = 0;
  Stage stage = Stage::compute;
  std::vector<Port> inputs;  ///< The entry of a stage has no `return`, and assigns each output at its end.
  std::vector<Port> outputs;

  Label new_label() { return ++last_label; }
  u32 invocations() const { return workgroup_size[0] * workgroup_size[1] * workgroup_size[2]; }
};

/// Returns the functions that the entry reaches, the implementations of its operations included. Each comes after those
/// that it calls.
std::vector<FunctionRef> called_functions(const Module& module);

/// Returns the bodies of those functions and of the entry.
std::vector<Block*> bodies(Module& module);

/// Whether invocations ever wait for one another.
bool cooperates(const Module& module);

/// Whether the entry has that operation.
bool uses_op(const Module& module, Op op);
bool takes_derivatives(const Module& module);

/// Returns what `Op::unit_traits` gives for a binding.
u32 unit_traits(const Module& module, std::size_t binding, const Target& target);

/// Whether an expression in those bodies has a type that contains one which passes the test.
bool uses_type(const Module& module, bool (*test)(TypeRef));

/// Returns where the kernel first has a double, from the innermost call outwards, and nothing if it has none.
std::optional<std::vector<Location>> first_double(const Module& module);

/// Formats a note on that place, which says how to do without doubles.
std::string first_double_note(const std::vector<Location>& chain);

/// Returns the tables that those bodies use.
std::vector<VariableRef> used_tables(const Module& module);

/// Returns the locations from `innermost` out through its callers.
std::vector<Location> call_chain(const Module& module, LocationId innermost);

/// Formats a diagnostic as `file:line:column: severity: text`, at the first place in `chain` that is the user's. A note
/// follows for each caller.
std::string describe(const std::vector<Location>& chain, std::string_view severity, std::string_view text);

}  // namespace weft::ir
