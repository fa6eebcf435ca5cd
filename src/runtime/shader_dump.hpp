#pragma once

#include "ir/shader.hpp"

namespace weft::detail {

struct ShaderDump {
  const char* variable;  ///< The environment's variable that names the folder.
  const char* ending;

  bool is_asked_for() const;
};

inline constexpr ShaderDump wgsl_dump{"WEFT_DUMP_WGSL", "wgsl"};
inline constexpr ShaderDump cuda_dump{"WEFT_DUMP_CUDA", "cu"};

/// Writes the shader's source into the dump's folder, if there is one.
void dump_shader_if_asked(const ir::Shader& shader, const ShaderDump& dump);

}  // namespace weft::detail
