// What the public handles point to.
#pragma once

#include "runtime/kernel_logs.hpp"
#include "runtime/pipelines.hpp"
#include "runtime/scratch_pool.hpp"
#include "runtime/timers.hpp"

namespace weft::detail {

class DeviceState {
 public:
  static Device make(std::unique_ptr<Backend> opened, const DeviceOptions& options);

  DeviceState(std::unique_ptr<Backend> opened, const DeviceOptions& options);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState();

  /// Everything below is used under this lock. It throws if the back end is abandoned.
  std::unique_lock<std::recursive_mutex> lock() const {
    if (backend->is_abandoned()) refuse_abandoned();
    return std::unique_lock(backend->mutex);
  }

  /// Hands a list to the back end, with the timed scopes in it. It takes the lock.
  void submit(CommandList& list, std::vector<TimedSpan> spans);

  const std::unique_ptr<Backend> backend;
  KernelLogs logs;
  Pipelines pipelines;
  ScratchPool scratch;
  Timers timers;
  u64 buffer_bytes = 0;

 private:
  [[noreturn]] void refuse_abandoned() const;
};

struct BufferState {
  enum class Owner { user, pool, other };

  BufferState(std::shared_ptr<DeviceState> on, std::shared_ptr<Allocation> allocation, Owner by);
  BufferState(const BufferState&) = delete;
  BufferState& operator=(const BufferState&) = delete;
  ~BufferState();

  std::shared_ptr<DeviceState> device;
  std::shared_ptr<Allocation> memory;
  Owner owner;
};

struct PendingRead {
  std::shared_ptr<DeviceState> device;
  DownloadSlot elements;  ///< It is null if there are no elements.
  DownloadSlot count;     ///< It is null if the host knows the length.
  std::size_t skipped_bytes = 0;
  std::size_t size = 0;
};

}  // namespace weft::detail
