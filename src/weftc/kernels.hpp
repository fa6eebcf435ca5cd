#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/stage.hpp"
#include "weftc/clang.hpp"
#include "weftc/diagnostics.hpp"

namespace weft::compiler {

/// An `Operator`, a `Predicate` or a `Comparator` in the source, which holds several kernels.
struct PrimitiveObject {
  QualType type;
  std::string expression;
  std::string name;
};

/// A `Compute` object in the source, or one of the two stages of a `Render`.
struct Kernel {
  QualType type;
  std::string expression;  ///< The C++ that names it from any scope, such as `::demo::step_particles`.
  std::string name;        ///< Its name in messages and in the names of files, such as `step_particles`.
  std::string header{};    ///< The file that declares it.
  std::string ir{};        ///< Its IR as text.
  bool asserts = false;    ///< It may fail an `assert`, or a check of the standard library.
  std::optional<PrimitiveObject> part_of{};
  ir::Stage stage = ir::Stage::compute;  ///< A fragment stage always follows its vertex stage.
};

/// The `constexpr` objects of type `Compute` or `Render`, and the members of those types in `constexpr` structs,
/// outside system headers. Of a variable template, these are the instances that the header makes.
std::vector<Kernel> find_kernels(const clang::ASTContext& context);

/// Lowers and checks the kernel, and gives it its IR. That means nothing if anything was reported.
void compile(clang::ASTContext& context, Kernel& kernel, Diagnostics& diagnostics);

/// The function that a `Compute` type runs, or that the type of a `PrimitiveObject` is made of.
const clang::FunctionDecl& kernel_function(QualType type);

}  // namespace weft::compiler
