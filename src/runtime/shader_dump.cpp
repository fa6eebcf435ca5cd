#include "runtime/shader_dump.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/fail.hpp"

namespace weft::detail {

bool ShaderDump::is_asked_for() const {
  const char* folder = std::getenv(variable);
  return folder != nullptr && *folder != '\0';
}

void dump_shader_if_asked(const ir::Shader& shader, const ShaderDump& dump) {
  if (!dump.is_asked_for()) return;
  const std::filesystem::path folder = std::getenv(dump.variable);
  const auto hash = static_cast<u32>(std::hash<std::string>()(shader.source));
  // Only naga has scalars of 64 bits, so such shaders are kept apart from standard WGSL.
  const auto path =
      folder / (shader.uses_64_bits ? "naga" : "") / fmt::format("{}-{:08x}.{}", shader.entry, hash, dump.ending);
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  if (!(std::ofstream(path) << shader.source << std::flush))
    fail("cannot write {}, as {} asks", path.string(), dump.variable);
}

}  // namespace weft::detail
