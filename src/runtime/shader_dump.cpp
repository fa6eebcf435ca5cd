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
  const auto path = folder / fmt::format("{}-{:08x}.{}", shader.entry, hash, dump.ending);
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  if (!(std::ofstream(path) << shader.source << std::flush))
    fail("cannot write {}, as {} asks", path.string(), dump.variable);
}

}  // namespace weft::detail
