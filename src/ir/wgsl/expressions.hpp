#pragma once

#include <string>

#include "ir/expr.hpp"
#include "ir/wgsl/types.hpp"

namespace weft::ir {

/// Spells expressions. An input is named in `names` under the address of its `OpInfo`.
class WgslExpressions {
 public:
  WgslExpressions(const Names& names, const WgslTypes& types) : names_(names), types_(types) {}

  std::string operator()(const Expr& expr) const;

 private:
  std::string literal(TypeRef type, const Word* words) const;
  std::string operand(const Expr& expr) const;
  std::string infix(const Expr& expr) const;
  std::string call(std::string_view callee, const Expr& expr) const;

  const Names& names_;
  const WgslTypes& types_;
};

}  // namespace weft::ir
