// Carries printed lines and failed assertions from kernels to the threads that they concern.
#pragma once

#include <deque>
#include <exception>
#include <map>

#include "runtime/backend.hpp"

namespace weft::detail {

/// What the work of one thread has to report.
struct KernelLog {
  struct Failure {
    std::exception_ptr thrown;
    bool is_shared = false;  ///< Another thread has been given it.

    /// The first failure is kept until some thread has seen it.
    void note(std::exception_ptr failure);
  };

  std::weak_ptr<const void> thread;

  /// On a GPU, kernels write to this buffer as ir/messages.hpp describes. `buffer` makes it if need be.
  const std::shared_ptr<Allocation>& buffer(Backend& backend);
  std::shared_ptr<Allocation> memory{};
  bool is_written = false;
  bool is_in_foreign_encoder = false;  ///< If so, it may be written at any time, and each wait must read it.
  /// The kernels that may have written to it, by the number of their first message.
  std::map<u32, std::shared_ptr<const KernelMessages>> kernels{};

  std::deque<std::string> lines{};
  Failure of_kernel{};
  Failure of_print{};  ///< What the device's `print` function threw.
};

/// A device's logs. Each thread that submits has its own, so that a failure goes to the thread whose work it was.
class KernelLogs {
 public:
  KernelLogs(Backend& backend, std::function<void(std::string_view)> print);

  /// Gives the list the calling thread's log, and calls `start`, which hands it to the back end.
  void submit(CommandList& list, const std::function<void()>& start);

  /// Moves to the host what kernels have written. It waits for those that may write more.
  void collect();

  /// These print all lines, and then throw one failure: first of the caller's own work, and else of the work of
  /// `writer`, or of any thread that has ended. A failure stays for its own thread as long as that runs.
  void deliver_after_read(ThreadId writer);
  void deliver_after_wait();

  /// For a device that is closing: prints all lines, and writes each failure that no thread has seen to the standard
  /// error.
  void deliver_last() noexcept;

  /// Frees the buffers that hold nothing.
  void trim();

 private:
  void print(KernelLog& log, std::string_view line);
  void print_lines();
  void throw_own_failure();

  Backend& backend_;
  std::function<void(std::string_view)> print_;
  std::map<ThreadId, KernelLog> logs_;
  KernelLog* running_ = nullptr;  ///< The log of the list that a CPU is running.
};

}  // namespace weft::detail
