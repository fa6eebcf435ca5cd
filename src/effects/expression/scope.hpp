#pragma once

#include <weft/effects/expr.hpp>

#include "effects/expression/tokens.hpp"
#include "effects/library/library.hpp"

namespace weft::effects {

/// A value in extended precision, which it has if it comes from `time` or `age`. See extended_terms.hpp.
struct Extended {
  std::vector<ExprRef> parts{};  ///< An extended number for each component, or nothing.
  bool is_of_time = false;
  u32 depth = 0;  ///< The depth of the parts' operations that have not been emitted.
};

/// A surface at which a condition may change: where `offset` is zero, or on a sphere or a box about zero.
struct Boundary {
  enum class Kind { zero, sphere, box };

  Kind kind;
  ExprRef offset;
  ExprRef size{};  ///< A sphere's radius, or a box's edges.
};

/// What an expression can see, and where its code goes.
class Scope {
 public:
  virtual ~Scope() = default;

  /// Returns null if the name is not known. It throws an `ExpressionError` for a known name that may not be used here.
  virtual ExprRef find(const std::string& name) = 0;

  /// Returns the extended form of a name that `find` has just given.
  virtual Extended find_extended(const std::string& name) = 0;

  /// Returns all the names that `find` knows.
  virtual std::vector<std::string> names() const = 0;

  /// Returns four numbers from 0 up to 1, which are the same for the same `site`.
  virtual ExprRef random_numbers(u32 site) = 0;

  /// Computes `value` here, once.
  virtual ExprRef emit_let(ExprRef value) = 0;

  /// Returns a map's value at a `vec2f` or a `vec3f`.
  virtual ExprRef sample(const std::string& /*name*/, const ExprRef& /*point*/) {
    fail_at({}, "only the expressions of particles can sample a map");
  }

  /// An expression tells of its boundaries in the same order each time that it is compiled.
  virtual void note(const Boundary& /*boundary*/) {}
};

/// A formula and what it is for.
struct CompileRequest {
  const Formula& formula;
  std::string owner;  ///< Such as "the effect 'sparks'".
  std::string key;    ///< Such as "init.velocity". Its draws' sites come from this.
  TypeRef type;
  bool is_color = false;         ///< For a colour, three components will do for four.
  bool needs_direction = false;  ///< No scalar but a plain 0 may then fill the vector.
};

struct CompiledExpr {
  ExprRef value;
  Extended extended{};
};

/// Throws an `InputError` that shows the column.
CompiledExpr compile(const CompileRequest& request, Scope& scope);

/// Returns a type of the expression language, or null.
TypeRef type_named(std::string_view name);
std::string name_of(TypeRef type);

/// Returns the 32-bit FNV-1a hash of the text.
u32 hash_of(std::string_view text);

}  // namespace weft::effects
