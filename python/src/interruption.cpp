#include "interruption.hpp"

#include <atomic>
#include <csignal>

#include "calls.hpp"

namespace weft::python {
namespace {

std::atomic<const detail::KernelInfo*> watched_kernel = nullptr;
std::atomic<bool> is_listening = false;
std::atomic<bool> has_had_interrupt = false;
struct sigaction pythons_action;

void note_interrupt(int signal) {
  has_had_interrupt = true;
  pythons_action.sa_handler(signal);
}

/// Python's own handler still runs, and raises once the call has returned. A program that has none keeps what it has.
void start_listening() {
  sigaction(SIGINT, nullptr, &pythons_action);
  if ((pythons_action.sa_flags & SA_SIGINFO) != 0 || pythons_action.sa_handler == SIG_IGN ||
      pythons_action.sa_handler == SIG_DFL)
    return;
  struct sigaction own = pythons_action;
  own.sa_handler = note_interrupt;
  sigaction(SIGINT, &own, nullptr);
}

}  // namespace

InterruptibleKernel::InterruptibleKernel(const detail::KernelInfo& kernel) { watched_kernel = &kernel; }

InterruptibleKernel::~InterruptibleKernel() {
  watched_kernel = nullptr;
  if (!is_listening) return;
  sigaction(SIGINT, &pythons_action, nullptr);
  has_had_interrupt = false;
  is_listening = false;
}

void poll_interruption(const detail::KernelInfo& kernel) {
  if (is_exiting()) throw Error("the kernel was stopped, as the interpreter is exiting");
  if (&kernel != watched_kernel) return;
  if (!is_listening.exchange(true)) start_listening();
  if (has_had_interrupt) throw Error("the kernel was interrupted, and only some of its workgroups have run");
}

}  // namespace weft::python
