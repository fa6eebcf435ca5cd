#include "runtime/cuda/driver.hpp"

#include "base/out_of_memory.hpp"
#include "runtime/process.hpp"

namespace weft::detail::cu {
namespace {

std::string status_text(const Driver& api, Status status) {
  const char* text = nullptr;
  api.error_text(status, &text);
  return text != nullptr ? text : fmt::format("error {}", static_cast<int>(status));
}

Driver started_driver() {
  const SharedLibrary library("libcuda.so.1");
  if (!library) fail("NVIDIA's driver (libcuda.so.1) is not installed");
  Driver api{library};
  if (const Status status = api.init(0); status != Status::success)
    fail("NVIDIA's driver does not start: {}", status_text(api, status));
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver& api = *new Driver(started_driver());
  static const u32 started_at_fork_depth = fork_depth();
  if (started_at_fork_depth != known_fork_depth)
    fail("this process was forked from one that had started CUDA, which does not survive that: fork before opening it");
  return api;
}

void throw_status(Status status, std::string_view doing) {
  if (status == Status::out_of_memory) out_of_memory("cannot {}", doing);
  if (status == Status::illegal_address || status == Status::misaligned_address) {
    fail(
        "cannot {}: a kernel has used an index that is out of range, and CUDA runs nothing more in this process. The "
        "device checked finds such an index, and names its line",
        doing);
  }
  fail("cannot {}: CUDA reports: {}", doing, status_text(driver(), status));
}

}  // namespace weft::detail::cu
