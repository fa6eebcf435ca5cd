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
  volatile std::size_t index;  ///< These two are for an index that is out of range, which has no condition.
  volatile u32 size;
};

thread_local InvocationExit* invocation_exit = nullptr;

void host_run_asserting(void (*invoke)(void*), void* context) {
  const SuspendedInvocation outer;
  InvocationExit exit;
  if (setjmp(exit.place) != 0) {
    if (exit.condition != nullptr)
      throw AssertionFailure(ir::assertion_text(exit.file, exit.line, exit.condition, "assert"));
    throw AssertionFailure(
        fmt::format("the index {} is outside a binding of {} elements (the device checked names the line)",
                    static_cast<std::ptrdiff_t>(exit.index), u32{exit.size}));
  }
  invocation_exit = &exit;
  try {
    invoke(context);
  } catch (const std::bad_optional_access&) {
    throw AssertionFailure("std::bad_optional_access was thrown");
  } catch (const std::logic_error& error) {
    throw AssertionFailure(fmt::format("the standard library threw \"{}\"", error.what()));
  }
}

void host_leave_invocation(const char* condition, const char* file, u32 line) noexcept {
  InvocationExit* const exit = invocation_exit;
  if (exit == nullptr) std::abort();
  exit->condition = condition;
  exit->file = file;
  exit->line = line;
  std::longjmp(exit->place, 1);
}

void host_index_failed(std::size_t index, u32 size) noexcept {
  if (invocation_exit == nullptr) std::abort();
  invocation_exit->index = index;
  invocation_exit->size = size;
  host_leave_invocation(nullptr, nullptr, 0);
}

}  // namespace weft::detail

#ifdef __GLIBC__
// NOLINTNEXTLINE(readability-identifier-naming): it is the C library's name
extern "C" [[gnu::weak, gnu::noreturn, gnu::visibility("default")]] void __assert_fail(const char* condition,
                                                                                       const char* file, unsigned line,
                                                                                       const char* function) noexcept {
  if (weft::detail::invocation_exit != nullptr) weft::detail::host_leave_invocation(condition, file, line);
  using Handler = void (*)(const char*, const char*, unsigned, const char*);
  if (void* const next = dlsym(RTLD_NEXT, "__assert_fail"))
    reinterpret_cast<Handler>(next)(condition, file, line, function);
  std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  std::abort();
}
#endif
