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
  constant,  ///< A value that is fixed when the pipeline is made.
  workgroup,
  table,   ///< A `constexpr` array, or a struct that holds one.
  handle,  ///< A texture to read, or a sampler.
  mut_texture,
  input,  ///< These two hold the ports of stage.hpp.
  output,
};

struct Variable {
  std::string name;  ///< The preferred name. A printer changes it if it is taken.
  TypeRef type;
  Space space;
  ExprRef contents{};  ///< Only a table has contents, which are a constant.

  bool is_local() const { return space <= Space::var; }
  bool is_buffer() const { return space == Space::storage || space == Space::mut_storage; }
  bool is_handle() const { return space == Space::handle || space == Space::mut_texture; }
  bool is_port() const { return space == Space::input || space == Space::output; }
  bool is_shared() const { return space == Space::mut_storage || space == Space::workgroup; }
  bool is_mutable() const {
    return space == Space::var || space == Space::mut_texture || space == Space::output || is_shared();
  }
};
using VariableRef = std::shared_ptr<Variable>;

VariableRef make_variable(std::string name, TypeRef type, Space space);

struct Expr {
  Op op;
  TypeRef type;
  std::vector<ExprRef> args{};
  std::vector<Word> words{};  ///< A constant's scalars, a member's position, or a swizzle's components.
  VariableRef variable{};
  FunctionRef function{};

  bool is_constant() const { return op == Op::constant; }

  /// Which part a `member` takes.
  u32 position() const { return static_cast<u32>(words[0]); }
};

ExprRef constant(TypeRef type, std::vector<Word> words);
ExprRef zero(TypeRef type);
ExprRef bool_constant(bool value);
ExprRef u32_constant(u32 value);

/// Makes a constant of a scalar type from a number. An integer wraps.
ExprRef integer_constant(TypeRef type, u64 value);
ExprRef float_constant(TypeRef type, f64 value);

ExprRef use(VariableRef variable);

/// Takes a struct's field, a vector's component, a matrix's column or an array's item. `position` must be in range.
ExprRef member(const ExprRef& whole, u32 position);

/// `position` is an integer of any width.
ExprRef index(const ExprRef& whole, const ExprRef& position);
ExprRef swizzle(const ExprRef& vector, std::vector<Word> components);

/// Makes a composite from all its parts in order. A vector also takes shorter vectors, or one scalar for every
/// component.
ExprRef construct(TypeRef type, std::vector<ExprRef> parts);
ExprRef convert(TypeRef type, const ExprRef& value);
ExprRef bitcast(TypeRef type, const ExprRef& value);
ExprRef call(FunctionRef function, std::vector<ExprRef> args);

/// Makes any operation whose type follows from its operands.
ExprRef make(Op op, std::vector<ExprRef> args = {});

/// Makes the same operation on other operands.
ExprRef rebuild(const Expr& expr, std::vector<ExprRef> args);

/// Returns the word of a scalar constant, and nothing for any other expression.
std::optional<Word> scalar_value(const ExprRef& expr);

/// Returns the variable that a place lies in, or null if `expr` is not a place.
Variable* root(const Expr& expr);

/// Whether two expressions are the same tree.
bool same(const Expr& a, const Expr& b);

}  // namespace weft::ir
