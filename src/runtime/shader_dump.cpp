#include "runtime/shader_dump.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/fail.hpp"

namespace weft::detail {

void dump_shader_if_asked(const ir::Shader& shader) {
  const char* folder = std::getenv("WEFT_DUMP_WGSL");
  if (folder == nullptr || *folder == '\0') return;
  // Only naga has scalars of 64 bits, so such shaders are kept apart from standard WGSL.
  const auto path =
      std::filesystem::path(folder) / (shader.uses_64_bits ? "naga" : "") /
      fmt::format("{}-{:08x}.wgsl", shader.entry, static_cast<u32>(std::hash<std::string>()(shader.source)));
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  if (!(std::ofstream(path) << shader.source << std::flush))
    fail("cannot write {}, as WEFT_DUMP_WGSL asks", path.string());
}

}  // namespace weft::detail
