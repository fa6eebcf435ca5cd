#pragma once

#include "runtime/cuda/cuda_queue.hpp"

namespace weft::detail {

/// Brings bytes and times back from a stream. It keeps its events and its pinned memory for reuse, because pinning
/// takes milliseconds.
class CudaDownloads {
 public:
  struct Event {
    cu::Event event = nullptr;
    CudaHandle owner;
  };
  using EventRef = std::shared_ptr<const Event>;

  explicit CudaDownloads(CudaQueue& queue) : queue_(queue) {}

  /// These two put their work at the end of the stream.
  std::unique_ptr<Download> read(cu::Address from, u64 bytes);
  EventRef timestamp();

  /// The nanoseconds from the first of the timestamps to each.
  std::unique_ptr<Download> ticks(std::vector<EventRef> timestamps);

  /// Frees the pinned memory that is not in use, until at most `bytes` of it are left.
  void trim(u64 bytes);

 private:
  struct Pinned {
    std::span<std::byte> bytes;
    CudaHandle owner;
    EventRef arrival;
  };

  EventRef new_event(cu::EventFlags flags);
  std::shared_ptr<const Pinned> take_pinned(u64 bytes);

  CudaQueue& queue_;
  std::vector<std::shared_ptr<const Pinned>> pinned_;
  std::vector<EventRef> timestamps_;
  std::size_t next_timestamp_ = 0;
};

}  // namespace weft::detail
