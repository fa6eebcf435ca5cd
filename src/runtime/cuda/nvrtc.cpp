#include "runtime/cuda/nvrtc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/contract.hpp"
#include "runtime/cuda/shared_library.hpp"

namespace weft::detail {
namespace {

constexpr int oldest_major_version = 12;

/// Printed kernels use Volta's memory model.
constexpr int oldest_architecture = 70;

/// The folders that may hold NVRTC, in order. An empty one stands for the system's search path.
std::vector<std::filesystem::path> nvrtc_folders() {
  if (const char* chosen = std::getenv("WEFT_NVRTC_DIR"); chosen != nullptr && *chosen != '\0') return {chosen};
  std::vector<std::filesystem::path> folders{""};
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"}) {
    if (const char* prefix = std::getenv(variable); prefix != nullptr && *prefix != '\0') {
      for (const char* folder : {"lib64", "lib"}) folders.push_back(std::filesystem::path(prefix) / folder);
    }
  }
  folders.emplace_back("/usr/local/cuda/lib64");
  return folders;
}

}  // namespace

struct Nvrtc::Api {
  using Program = struct OpaqueProgram*;
  template <class... Parameters>
  using Call = int (*)(Parameters...);

  /// The two calls that give one of a program's results.
  struct Result {
    Call<Program, std::size_t*> size;
    Call<Program, char*> copy;

    std::string of(Program program) const {
      std::size_t bytes = 0;
      size(program, &bytes);
      std::string text(bytes, '\0');
      copy(program, text.data());
      return text;
    }
  };

  SharedLibrary library;
  Call<int*, int*> version = library["nvrtcVersion"];
  Call<int*> architecture_count = library["nvrtcGetNumSupportedArchs"];
  Call<int*> architectures = library["nvrtcGetSupportedArchs"];
  Call<Program*, const char*, const char*, int, const char**, const char**> create = library["nvrtcCreateProgram"];
  Call<Program*> destroy = library["nvrtcDestroyProgram"];
  Call<Program, int, const char* const*> compile = library["nvrtcCompileProgram"];
  Result log{library["nvrtcGetProgramLogSize"], library["nvrtcGetProgramLog"]};
  Result ptx{library["nvrtcGetPTXSize"], library["nvrtcGetPTX"]};
  Result cubin{library["nvrtcGetCUBINSize"], library["nvrtcGetCUBIN"]};
};

Nvrtc::Nvrtc(int architecture, int driver_version) {
  if (architecture < oldest_architecture)
    fail("the card has compute capability {:.1f}, and Weft needs 7.0 or more", architecture / 10.0);
  if (driver_version / 1000 < oldest_major_version)
    fail("NVIDIA's driver is for CUDA {}, and Weft needs {} or later", driver_version / 1000, oldest_major_version);
  for (int major = driver_version / 1000; major >= oldest_major_version; --major) {
    for (const std::filesystem::path& folder : nvrtc_folders()) {
      const SharedLibrary library(folder / fmt::format("libnvrtc.so.{}", major));
      if (!library) continue;
      api_ = std::make_shared<const Api>(Api{library});
      int minor = 0;
      api_->version(&major, &minor);
      // NVRTC looks for its other half only among the loaded libraries and on the system's search path.
      const SharedLibrary builtins(folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
      if (!choose_architecture(architecture)) continue;
      // Its own cache would hold each kernel a second time, and without the assembler's report.
      if (std::pair(major, minor) >= std::pair(12, 9)) options_.emplace_back("--no-cache");
      identity_ = fmt::format("NVRTC {}.{} {}", major, minor, fmt::join(options_, " "));
      return;
    }
  }
  fail(
      "no NVRTC for this card and driver (libnvrtc.so.{} or older, down to {}) was found: install CUDA's toolkit or "
      "the package cuda-nvrtc, or name its folder in WEFT_NVRTC_DIR",
      driver_version / 1000, oldest_major_version);
}

bool Nvrtc::choose_architecture(int architecture) {
  int count = 0;
  api_->architecture_count(&count);
  std::vector<int> known(static_cast<std::size_t>(count));
  api_->architectures(known.data());
  std::erase_if(known, [&](int each) { return each > architecture; });
  if (known.empty()) return false;
  const int nearest = std::ranges::max(known);
  gives_ptx_ = nearest != architecture;
  // Only the first stage of the compiler may fuse a product with a sum, because the assembler cannot see `opaque`.
  options_ = {fmt::format("--gpu-architecture={}_{}", gives_ptx_ ? "compute" : "sm", nearest),
              "--std=c++20",
              "--device-as-default-execution-space",
              "--disable-warnings",
              "--ptxas-options=--fmad=false",
              "--ptxas-options=--verbose"};
  return true;
}

Nvrtc::Compiled Nvrtc::compile(const std::string& source, const std::vector<std::string>& options) const {
  std::vector<const char*> arguments;
  for (const auto* list : {&options_, &options}) {
    for (const std::string& option : *list) arguments.push_back(option.c_str());
  }
  Api::Program program = nullptr;
  if (api_->create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) throw std::bad_alloc();
  const auto destroy = [&](Api::Program* done) { api_->destroy(done); };
  const std::unique_ptr<Api::Program, decltype(destroy)> owner(&program, destroy);
  if (api_->compile(program, static_cast<int>(arguments.size()), arguments.data()) != 0)
    internal_error("NVRTC refuses a kernel, which WEFT_DUMP_CUDA writes out: {}", api_->log.of(program).c_str());
  return {(gives_ptx_ ? api_->ptx : api_->cubin).of(program), api_->log.of(program)};
}

}  // namespace weft::detail
