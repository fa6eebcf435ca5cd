// The part of a shared library of kernels that is the same in each. The program that loads it, such as Python, must
// outlive a wrong kernel. So the library is compiled with WEFT_GUARDED_HOST, with the standard library's assertions,
// and with the compiler's checks of indices and divisors, and all of those end here.
#include <algorithm>
#include <chrono>
#include <weft/detail/host_launch.hpp>
#include <weft/detail/kernel_library.hpp>

namespace weft::detail {
namespace {

KernelLibrary weft_library;

/// The start of what the compiler passes to a check's handler.
struct CheckedPlace {
  const char* file;
  u32 line;
};

template <class Kernel>
struct PolledKernel {
  /// Runs the workgroups in pieces that grow until each takes a few milliseconds.
  static void run(const HostLaunch& launch, u32 first, u32 end) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds poll_interval(5);
    Clock::time_point polled = Clock::now();
    for (u32 piece = 1; first < end;) {
      const u32 count = std::min(piece, end - first);
      Compiled<Kernel>::info.run_on_host(launch, first, first + count);
      first += count;
      if (const Clock::time_point now = Clock::now(); now - polled > poll_interval) {
        weft_library.poll(info);
        polled = now;
        piece = std::max(piece / 2, 1U);
      } else {
        piece = std::min(2 * piece, 1U << 20);
      }
    }
  }

  static const KernelInfo info;
};

template <class Kernel>
const KernelInfo PolledKernel<Kernel>::info{Compiled<Kernel>::info.ir, &run, Compiled<Kernel>::info.digest,
                                            Compiled<Kernel>::info.definitions};

template <auto Function, u32 X, u32 Y, u32 Z>
void add_to_library(const Compute<Function, X, Y, Z>& /*kernel*/) {
  weft_library.kernels.push_back(&PolledKernel<Compute<Function, X, Y, Z>>::info);
}

template <auto Combine, auto Identity>
void add_to_library(const Operator<Combine, Identity>& op) {
  const auto identity = op.identity();
  std::vector<u32> words((sizeof(identity) + 3) / 4);
  std::memcpy(words.data(), &identity, sizeof(identity));
  weft_library.operators.push_back({raw_operator(op), words});
}

template <auto Test>
void add_to_library(const Predicate<Test>& predicate) {
  weft_library.predicates.push_back({{}, raw_predicate(predicate)});
}

template <auto Less>
void add_to_library(const Comparator<Less>& comparator) {
  weft_library.comparators.push_back({.comparator = raw_merge_kernels(comparator)});
}

}  // namespace
}  // namespace weft::detail

extern "C" {

[[noreturn]] void __ubsan_handle_out_of_bounds_abort(void* place, void* /*index*/) {
  const auto& at = *static_cast<const weft::detail::CheckedPlace*>(place);
  weft::detail::host_leave_invocation("the index is within its array", at.file, at.line);
}

[[noreturn]] void __ubsan_handle_divrem_overflow_abort(void* place, void* /*dividend*/, void* /*divisor*/) {
  const auto& at = *static_cast<const weft::detail::CheckedPlace*>(place);
  weft::detail::host_leave_invocation("the divisor is not 0", at.file, at.line);
}

// The C library comes first in a program that loads Weft later, so Weft's own function of this name is not called.
void __assert_fail(const char* condition, const char* file, unsigned line, const char* /*function*/) noexcept {
  weft::detail::host_leave_invocation(condition, file, line);
}
}

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 12
void std::__glibcxx_assert_fail(const char* file, int line, const char* /*function*/, const char* condition) noexcept {
  weft::detail::host_leave_invocation(condition != nullptr ? condition : "a precondition of the standard library",
                                      file != nullptr ? file : "", static_cast<weft::u32>(line));
}
#endif
