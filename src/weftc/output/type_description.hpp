#pragma once

#include <nlohmann/json.hpp>

#include "ir/names.hpp"
#include "ir/type.hpp"

namespace weft::compiler {

using Json = nlohmann::ordered_json;

/// Describes types in JSON, as docs/export.md gives it. A struct stands by its name, and is listed in `structs`.
class TypeDescriber {
 public:
  Json structs = Json::object();

  /// Sizes and offsets are those of C++, which the WGSL matches.
  Json describe(ir::TypeRef type);

 private:
  std::string struct_name(ir::TypeRef type);

  ir::Names names_{[](std::string_view) { return false; }};
};

}  // namespace weft::compiler
