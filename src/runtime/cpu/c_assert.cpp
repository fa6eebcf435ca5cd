// `assert` calls the C library's `__assert_fail`. This file defines that function too, so it gets the calls from any
// header, whatever the order of includes, and passes on those that are not a kernel's. The function is `noexcept`, as
// its callers may be, so it leaves by `longjmp`. That skips nothing, because kernels have no destructors.
#include "runtime/cpu/c_assert.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <weft/detail/host_launch.hpp>

#include "ir/messages.hpp"

namespace weft::detail {

struct InvocationExit {
  std::jmp_buf place;
  const char* volatile condition;
  const char* volatile file;
  volatile u32 line;
};

thread_local InvocationExit* invocation_exit = nullptr;

void host_run_asserting(void (*invoke)(void*), void* context) {
  const SuspendedInvocation outer;
  InvocationExit exit;
  if (setjmp(exit.place) != 0)
    throw AssertionFailure(ir::assertion_text(exit.file, exit.line, exit.condition, "assert"));
  invocation_exit = &exit;
  try {
    invoke(context);
  } catch (const std::bad_optional_access&) {
    throw AssertionFailure("std::bad_optional_access was thrown");
  } catch (const std::logic_error& error) {
    throw AssertionFailure(fmt::format("the standard library threw \"{}\"", error.what()));
  }
}

}  // namespace weft::detail

#ifdef __GLIBC__
// NOLINTNEXTLINE(readability-identifier-naming): it is the C library's name
extern "C" [[gnu::weak, gnu::noreturn, gnu::visibility("default")]] void __assert_fail(const char* condition,
                                                                                       const char* file, unsigned line,
                                                                                       const char* function) noexcept {
  if (weft::detail::InvocationExit* const exit = weft::detail::invocation_exit) {
    exit->condition = condition;
    exit->file = file;
    exit->line = line;
    std::longjmp(exit->place, 1);
  }
  using Handler = void (*)(const char*, const char*, unsigned, const char*);
  if (void* const next = dlsym(RTLD_NEXT, "__assert_fail"))
    reinterpret_cast<Handler>(next)(condition, file, line, function);
  std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  std::abort();
}
#endif
