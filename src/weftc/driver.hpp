#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ir/target.hpp"

namespace weft::compiler {

struct Job {
  std::filesystem::path source;
  std::filesystem::path header;  ///< Each output is left out if its path is empty.
  std::filesystem::path depfile;
  std::filesystem::path stamp;  ///< An empty file that each run writes, and that the depfile names as its target.
  std::filesystem::path wgsl_dir;
  std::filesystem::path library_dir;
  std::filesystem::path typescript;
  ir::Target target{.for_naga = false};
  std::vector<std::string> clang_flags;
  bool always_widens = false;
};

/// Prints diagnostics to the standard error stream, and writes nothing unless all kernels compile.
bool run_job(const Job& job);

}  // namespace weft::compiler
