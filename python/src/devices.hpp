#pragma once

#include <chrono>
#include <mutex>
#include <weft/commands.hpp>

#include "calls.hpp"

namespace weft::python {

/// A device as Python has it. Python has no lists of commands, so each call records into the device's own, and submits.
class DeviceHandle {
 public:
  explicit DeviceHandle(DeviceOptions options);

  /// It throws if the device is closed, or is of another process.
  Device device() const { return open()->device; }
  bool is_usable() const { return open_ && process_.is_this_one(); }

  /// Calls `work` without the GIL, and submits what it has recorded. A submit takes WebGPU far longer than a small
  /// dispatch takes, so there a burst of calls that are `small` is submitted in batches.
  void record(const std::function<void(Commands&)>& work, bool is_small = false) const;

  /// Calls `work` without the GIL, once all has been submitted.
  void after_submitting(const std::function<void()>& work) const;

  /// Waits for all work. It returns to Python for a signal.
  void wait() const;
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  /// The lines that kernels have printed, on their way to Python's standard output.
  struct Printed {
    std::mutex mutex;
    std::string text;
  };

  struct Open {
    Open(const Device& opened, std::shared_ptr<Printed> lines);
    void submit();

    Device device;
    std::shared_ptr<Printed> printed;
    std::mutex mutex;  ///< It guards the rest.
    Commands commands;
    std::size_t unsubmitted = 0;
    Clock::time_point last_call;
    bool may_be_busy = false;
    Buffer<u32> marker;  ///< A read of it arrives after all earlier work.
  };

  std::shared_ptr<Open> open() const;
  void locked(const std::function<void(Open&)>& work) const;

  OwnProcess process_;
  std::shared_ptr<Open> open_;
};

}  // namespace weft::python
