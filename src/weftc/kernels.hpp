#pragma once

#include <string>
#include <vector>

#include "weftc/clang.hpp"
#include "weftc/diagnostics.hpp"

namespace weft::compiler {

/// A `Compute` object in the source.
struct Kernel {
  QualType type;
  std::string expression;  ///< The C++ that names it from any scope, such as `::demo::step_particles`.
  std::string name;        ///< Its name in messages and in the names of files, such as `step_particles`.
  std::string header{};    ///< The file that declares it.
  std::string ir{};        ///< Its IR as text.
  bool asserts = false;    ///< It may fail an `assert`, or a check of the standard library.
};

/// The `constexpr` objects of type `Compute`, and the members of that type in `constexpr` structs, outside system
/// headers. Of a variable template, these are the instances that the header makes.
std::vector<Kernel> find_kernels(const clang::ASTContext& context);

/// Lowers and checks the kernel, and gives it its IR. That means nothing if anything was reported.
void compile(clang::ASTContext& context, Kernel& kernel, Diagnostics& diagnostics);

/// The function that a `Compute` type runs.
const clang::FunctionDecl& kernel_function(QualType type);

}  // namespace weft::compiler
