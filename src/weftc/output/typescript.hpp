// A header's kernels as a typed ES module. docs/web.md describes it.
#pragma once

#include <filesystem>
#include <span>

#include "weftc/kernels.hpp"

namespace weft::compiler {

/// Also writes `weft_runtime.ts`, which the module imports, into the same folder.
void write_typescript(const std::filesystem::path& file, const clang::ASTContext& context,
                      std::span<const Kernel> kernels);

}  // namespace weft::compiler
