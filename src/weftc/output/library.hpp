// Kernels for a program that loads them while it runs, as Python does.
#pragma once

#include <filesystem>
#include <span>

#include "weftc/kernels.hpp"

namespace weft::compiler {

/// Writes two files beside the generated header `header_name`. kernels.json has each kernel's IR, and the types of its
/// bindings. library.cpp is the source of a shared library that runs them on `host`. Only the same release reads them.
void write_library(const std::filesystem::path& folder, const std::string& header_name, clang::ASTContext& context,
                   std::span<const Kernel> kernels);

}  // namespace weft::compiler
