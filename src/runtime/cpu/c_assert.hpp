// Makes a failed `assert` in a kernel on `host` fail the dispatch, where it would end the process.
#pragma once

#include <utility>

namespace weft::detail {

struct InvocationExit;

/// Where a failed `assert` on this thread goes on. It is null outside `host_run_asserting`.
extern thread_local InvocationExit* invocation_exit;

/// The fibers of a workgroup share a thread, so each holds one of these while it lets the others run.
class SuspendedInvocation {
 public:
  SuspendedInvocation() = default;
  SuspendedInvocation(const SuspendedInvocation&) = delete;
  SuspendedInvocation& operator=(const SuspendedInvocation&) = delete;
  ~SuspendedInvocation() { invocation_exit = own_; }

 private:
  InvocationExit* own_ = std::exchange(invocation_exit, nullptr);
};

}  // namespace weft::detail
