#pragma once

#include <set>
#include <string>

#include "ir/cuda/expressions.hpp"
#include "ir/stmt.hpp"

namespace weft::ir {

/// Spells the statements of one function. A break out of anything but the innermost loop or switch is a `goto`.
class CudaStatements {
 public:
  /// `leave` is the statement for a return with no value.
  CudaStatements(Names& names, CudaTypes& types, CudaExpressions& expressions, std::string_view leave = "return;")
      : names_(names), types_(types), print_(expressions), leave_(leave) {}

  /// Returns the lines of `body`, indented `depth` times.
  std::string operator()(const Block& body, std::size_t depth = 1);

 private:
  void line(std::string_view text);
  void indented(const Block& block);
  void nested(const Block& block);
  void statement(const Stmt& stmt);
  void declaration(const Stmt& stmt);
  void branch(const Stmt& stmt);
  void labelled(const Stmt& stmt);
  void switch_cases(const Stmt& stmt);

  Names& names_;
  CudaTypes& types_;
  CudaExpressions& print_;
  std::string_view leave_;
  std::string text_;
  std::size_t depth_ = 0;
  Label innermost_ = 0;  ///< The loop or switch that `break` would leave.
  std::set<Label> jumped_to_;
};

}  // namespace weft::ir
