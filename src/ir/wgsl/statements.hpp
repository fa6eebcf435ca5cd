#pragma once

#include <string>

#include "ir/stmt.hpp"
#include "ir/wgsl/expressions.hpp"

namespace weft::ir {

/// Spells the statements of one function, whose exits have been lowered.
class WgslStatements {
 public:
  WgslStatements(Names& names, const WgslTypes& types) : names_(names), types_(types), print_(names, types) {}

  /// Returns the lines of `body`, indented once.
  std::string operator()(const Block& body);

  bool orders_textures = false;  ///< Whether a barrier must also order a texture that is read and written.

 private:
  void line(std::string_view text);
  void nested(const Block& block);
  void indented(const Block& block);
  void statement(const Stmt& stmt);
  std::string declaration(const Stmt& stmt);
  std::string assignment(const Stmt& stmt) const;
  void effect(const Expr& call);
  void branch(const Stmt& stmt, std::string_view opening);
  void loop(const Stmt& stmt, const Stmt* counter);
  void switch_statement(const Stmt& stmt);

  Names& names_;
  const WgslTypes& types_;
  WgslExpressions print_;
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace weft::ir
