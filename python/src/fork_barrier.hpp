// Keeps `os.fork` from happening while another thread is in the middle of Weft's code.
//
// Such a thread may hold a lock of the whole process, or be initialising a static variable. The child would have the
// lock but not the thread, and would wait for ever. So a fork waits until each of those threads has returned or paused.
#pragma once

namespace weft::python {

/// Counts this thread as one in Weft's code, after waiting for any fork to end. The caller has released the GIL.
void enter_weft();
void leave_weft();

/// While it lives, a fork need not wait for this thread, which must hold no lock that a child could need.
class PausedForForks {
 public:
  PausedForForks();
  PausedForForks(const PausedForForks&) = delete;
  PausedForForks& operator=(const PausedForForks&) = delete;
  ~PausedForForks();

 private:
  bool was_inside_;
};

/// These are the hooks of `os.register_at_fork`. The first is called without the GIL.
void begin_fork();
void end_fork_in_parent();
void end_fork_in_child();

}  // namespace weft::python
