#pragma once

#include <filesystem>
#include <span>

#include "weftc/kernels.hpp"

namespace weft::compiler {

/// The text of `name.weft.hpp`. include/weft/detail/compiled.hpp declares what it specialises.
std::string generated_header(clang::ASTContext& context, const std::filesystem::path& source,
                             std::span<const Kernel> kernels, bool always_widens);

}  // namespace weft::compiler
