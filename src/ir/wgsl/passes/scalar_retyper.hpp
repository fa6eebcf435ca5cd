#pragma once

#include "ir/module.hpp"

namespace weft::ir {

/// Replaces some scalar types throughout a module: in variables, constants, structs, arrays and functions. A derived
/// class says what stands for them, and how that is computed with.
class ScalarRetyper {
 public:
  virtual ~ScalarRetyper() = default;

  void run(Module& module);

 protected:
  /// Returns the type that stands for a scalar, which may be that scalar.
  virtual TypeRef replacement(TypeRef scalar) const = 0;

  /// Appends the words of what stands for a constant of a replaced type.
  virtual void add_words(TypeRef scalar, Word word, std::vector<Word>& words) const = 0;

  /// Lowers an operation that takes or gives a replaced scalar. `args` are its operands, already lowered.
  virtual ExprRef operation(const Expr& expr, std::vector<ExprRef> args, Block& before) = 0;

 private:
  bool is_replaced(TypeRef type) const { return type->is_scalar() && replacement(type) != type; }
  TypeRef retyped(TypeRef type);
  void retype(Variable& variable);
  void add_constant(TypeRef type, const Word* given, std::vector<Word>& words) const;
  ExprRef lower(const ExprRef& expr, Block& before);
  void lower_body(Block& body);

  std::map<TypeRef, TypeRef> types_;
};

}  // namespace weft::ir
