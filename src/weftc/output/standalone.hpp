// A kernel for web pages and other engines. docs/export.md gives the format.
#pragma once

#include <string>
#include <string_view>

#include "ir/target.hpp"
#include "weftc/output/type_description.hpp"

namespace weft::compiler {

struct Standalone {
  std::string wgsl;
  Json description;
};

Standalone standalone_kernel(std::string_view ir_text, ir::Target target);

}  // namespace weft::compiler
