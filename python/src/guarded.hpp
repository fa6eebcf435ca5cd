#pragma once

#include <mutex>

#include "calls.hpp"
#include "fork_barrier.hpp"

namespace weft::python {

/// An object that one thread at a time may use, and that any of Python's threads may call.
template <class Object>
class Guarded {
 public:
  /// `what` names it in errors. `make` runs without the GIL.
  template <class Make>
  Guarded(std::string_view what, const Make& make)
      : what_(what), object_(without_gil([&] { return std::make_unique<Object>(make()); })) {}
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;

  /// Another thread may have been in the middle of changing it when the process was forked.
  ~Guarded() {
    if (!process_.is_this_one()) std::ignore = object_.release();
  }

  /// Calls `work` with the object, without the GIL.
  template <class Work>
  auto with(const Work& work) {
    process_.require(what_);
    const ReleasedGil released;
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
      const PausedForForks paused;  // The thread that has the object may itself have paused.
      lock.lock();
    }
    return work(*object_);
  }

 private:
  std::string_view what_;
  OwnProcess process_;
  std::mutex mutex_;
  std::unique_ptr<Object> object_;
};

}  // namespace weft::python
