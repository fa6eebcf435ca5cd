#include "fork_barrier.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace weft::python {
namespace {

/// A call that neither returns nor pauses in this time is in a user's long kernel, where it holds no such lock.
constexpr std::chrono::seconds longest_wait{10};

struct Barrier {
  std::mutex mutex;
  std::condition_variable changed;
  int threads_inside = 0;
  int forks_waiting = 0;
};

/// It is never destroyed, and a child makes its own, as its parent's threads may be waiting on the old one.
Barrier* barrier = new Barrier;
thread_local bool is_inside = false;

}  // namespace

void enter_weft() {
  std::unique_lock lock(barrier->mutex);
  barrier->changed.wait(lock, [] { return barrier->forks_waiting == 0; });
  ++barrier->threads_inside;
  is_inside = true;
}

void leave_weft() {
  const std::scoped_lock lock(barrier->mutex);
  is_inside = false;
  if (--barrier->threads_inside == 0 && barrier->forks_waiting != 0) barrier->changed.notify_all();
}

PausedForForks::PausedForForks() : was_inside_(is_inside) {
  if (was_inside_) leave_weft();
}

PausedForForks::~PausedForForks() {
  if (was_inside_) enter_weft();
}

void begin_fork() {
  std::unique_lock lock(barrier->mutex);
  ++barrier->forks_waiting;
  barrier->changed.wait_for(lock, longest_wait, [] { return barrier->threads_inside == 0; });
}

void end_fork_in_parent() {
  const std::scoped_lock lock(barrier->mutex);
  --barrier->forks_waiting;
  barrier->changed.notify_all();
}

void end_fork_in_child() { barrier = new Barrier; }

}  // namespace weft::python
