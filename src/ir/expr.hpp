// Expressions are immutable trees with no effects. A variable, and a `member` or `index` of one, is a place: it can be
// assigned to, and is loaded wherever it is used as a value. The builders fold constants.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/op.hpp"

namespace weft::ir {

struct Expr;
struct Function;
using ExprRef = std::shared_ptr<const Expr>;
using FunctionRef = std::shared_ptr<Function>;

enum class Space {
  temporary,  ///< An immutable local that the user did not write, and that may be folded into its use.
  let,        ///< An immutable local or a parameter.
  var,        ///< A mutable local.
  uniform,
  storage,
  mut_storage,
  constant,  ///< Set when the pipeline is made.
  workgroup,
  table,  ///< A `constexpr` array, or a struct that holds one.
};

struct Variable {
  std::string name;  ///< A wish: whoever prints it makes it unique.
  TypeRef type;
  Space space;
  ExprRef contents{};  ///< Of a table.

  bool is_local() const { return space <= Space::var; }
  bool is_buffer() const { return space == Space::storage || space == Space::mut_storage; }
  bool is_shared() const { return space == Space::mut_storage || space == Space::workgroup; }
  bool is_mutable() const { return space == Space::var || is_shared(); }
};
using VariableRef = std::shared_ptr<Variable>;

VariableRef make_variable(std::string name, TypeRef type, Space space);

struct Expr {
  Op op;
  TypeRef type;
  std::vector<ExprRef> args{};
  std::vector<u32> words{};  ///< A constant's scalars, a member's position, or a swizzle's components.
  VariableRef variable{};
  FunctionRef function{};

  bool is_constant() const { return op == Op::constant; }
};

ExprRef constant(TypeRef type, std::vector<u32> words);
ExprRef zero(TypeRef type);
ExprRef bool_constant(bool value);
ExprRef u32_constant(u32 value);
ExprRef use(VariableRef variable);

/// A struct's field, a vector's component, a matrix's column or an array's item. `position` is in range.
ExprRef member(const ExprRef& whole, u32 position);
ExprRef index(const ExprRef& whole, const ExprRef& position);
ExprRef swizzle(const ExprRef& vector, std::vector<u32> components);

/// From all parts in order. A vector also takes shorter vectors, or one scalar for every component.
ExprRef construct(TypeRef type, std::vector<ExprRef> parts);
ExprRef convert(TypeRef type, const ExprRef& value);
ExprRef bitcast(TypeRef type, const ExprRef& value);
ExprRef call(FunctionRef function, std::vector<ExprRef> args);

/// Any operation whose type follows from its operands.
ExprRef make(Op op, std::vector<ExprRef> args = {});

/// The same operation on other operands.
ExprRef rebuild(const Expr& expr, std::vector<ExprRef> args);

/// The word of a scalar constant.
std::optional<u32> scalar_value(const ExprRef& expr);

/// The variable that a place lies in, or null if `expr` is no place.
Variable* root(const Expr& expr);

/// Whether two expressions are the same tree.
bool same(const Expr& a, const Expr& b);

}  // namespace weft::ir
