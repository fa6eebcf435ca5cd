#pragma once

#include <map>
#include <string>

#include "ir/cuda/types.hpp"
#include "ir/target.hpp"

namespace weft::ir {

/// Spells expressions that have been scalarized. An input is a local with its operation's name.
class CudaExpressions {
 public:
  CudaExpressions(const Names& names, CudaTypes& types) : names_(names), types_(types) {}

  std::string operator()(const Expr& expr);

  /// The declarations of the tables and the constant arrays that the expressions so far have read.
  const std::string& tables() const { return tables_; }

  /// The name of the parameter that holds a buffer's size.
  std::string size_of(const Variable& buffer) const { return "_n" + names_.of(&buffer); }

  /// The buffers that start at a multiple of 16 bytes.
  std::set<const Variable*> aligned_for_quads;

 private:
  std::string operand(const Expr& expr);
  std::string arguments(const Expr& expr);
  std::string table(const Expr& contents);
  std::string structural(const Expr& expr);
  std::string effect(const Expr& expr);
  std::string pure(const Expr& expr);

  const Names& names_;
  CudaTypes& types_;
  std::map<std::pair<TypeRef, std::vector<Word>>, std::string> table_names_;
  std::string tables_;
};

}  // namespace weft::ir
