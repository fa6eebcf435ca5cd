#pragma once

#include "ir/shader.hpp"

namespace weft::detail {

/// Writes the shader's WGSL into the folder that `WEFT_DUMP_WGSL` names, if that is set.
void dump_shader_if_asked(const ir::Shader& shader);

}  // namespace weft::detail
