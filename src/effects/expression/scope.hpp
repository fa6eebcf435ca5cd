#pragma once

#include <weft/effects/expr.hpp>

#include "effects/expression/tokens.hpp"
#include "effects/library/library.hpp"

namespace weft::effects {

/// What an expression can see, and where its code goes.
class Scope {
 public:
  virtual ~Scope() = default;

  /// Null if the name is not known. It throws a `Mistake` if it is, and may not be used.
  virtual ExprRef find(const std::string& name) = 0;

  /// All that `find` knows.
  virtual std::vector<std::string> names() const = 0;

  /// Four numbers from 0 up to 1, which are the same for the same `site`.
  virtual ExprRef dice(u32 site) = 0;

  /// Computes `value` here, once.
  virtual ExprRef keep(ExprRef value) = 0;
};

/// A formula and what it is for.
struct Question {
  const Formula& formula;
  std::string owner;  ///< Such as "the effect 'sparks'".
  std::string key;    ///< Such as "init.velocity". Its draws' sites come from this.
  TypeRef type;
  bool is_color = false;  ///< Then three components will do for four.
};

/// Throws an `InputError` that shows the column.
ExprRef compile(const Question& question, Scope& scope);

/// A type of the expression language, or null.
TypeRef type_named(std::string_view name);
std::string name_of(TypeRef type);

/// FNV-1a.
u32 hash_of(std::string_view text);

}  // namespace weft::effects
