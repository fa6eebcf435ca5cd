#include "runtime/cuda/cuda_downloads.hpp"

#include <algorithm>
#include <bit>

namespace weft::detail {
namespace {

constexpr u64 least_pinned_bytes = 4 << 10;
constexpr u64 most_spare_pinned_bytes = 128 << 20;

/// A result that is there once the stream has passed an event.
class AfterEvent : public Download {
 public:
  using Result = std::function<std::span<const std::byte>()>;

  AfterEvent(CudaQueue& queue, CudaDownloads::EventRef event, Result result)
      : queue_(queue), event_(std::move(event)), result_(std::move(result)) {}

  bool ready() override {
    const cu::CurrentContext current(queue_.context);
    return queue_.api.query_event(event_->event) != cu::Status::not_ready;
  }

  std::span<const std::byte> bytes() override {
    const cu::CurrentContext current(queue_.context);
    cu::check(queue_.api.wait_for_event(event_->event), "read from the device");
    queue_.collect();
    return result_();
  }

 private:
  CudaQueue& queue_;
  CudaDownloads::EventRef event_;
  Result result_;
};

}  // namespace

CudaDownloads::EventRef CudaDownloads::new_event(cu::EventFlags flags) {
  cu::Event event = nullptr;
  cu::check(queue_.api.create_event(&event, flags), "make an event");
  return std::make_shared<const Event>(
      Event{event, queue_.own([&api = queue_.api, event] { api.destroy_event(event); }, 0)});
}

std::shared_ptr<const CudaDownloads::Pinned> CudaDownloads::take_pinned(u64 bytes) {
  // A block is a power of two, or at most an eighth too large.
  const u64 size = bytes < 1 << 20 ? std::bit_ceil(std::max(bytes, least_pinned_bytes))
                                   : ir::round_up(bytes, std::bit_floor(bytes) / 8);
  const auto spare = std::ranges::find_if(
      pinned_, [&](const auto& each) { return each.use_count() == 1 && each->bytes.size() == size; });
  if (spare != pinned_.end()) return *spare;

  trim(most_spare_pinned_bytes);
  void* start = nullptr;
  cu::check(queue_.api.allocate_pinned(&start, size), fmt::format("pin {} bytes of main memory for a read", size));
  CudaHandle owner = queue_.own([&api = queue_.api, start] { api.free_pinned(start); }, size);
  return pinned_.emplace_back(std::make_shared<const Pinned>(
      Pinned{{static_cast<std::byte*>(start), size}, std::move(owner), new_event(cu::EventFlags::untimed)}));
}

std::unique_ptr<Download> CudaDownloads::read(cu::Address from, u64 bytes) {
  const std::shared_ptr<const Pinned> to = take_pinned(bytes);
  cu::check(queue_.api.download(to->bytes.data(), from, bytes, queue_.stream), "start a read");
  cu::check(queue_.api.record_event(to->arrival->event, queue_.stream), "start a read");
  return std::make_unique<AfterEvent>(queue_, to->arrival, [to, bytes] { return to->bytes.first(bytes); });
}

/// Timestamps are let go in the order in which they were taken, so the events form a ring.
CudaDownloads::EventRef CudaDownloads::timestamp() {
  if (next_timestamp_ == timestamps_.size()) next_timestamp_ = 0;
  if (timestamps_.empty() || timestamps_[next_timestamp_].use_count() != 1)
    timestamps_.insert(timestamps_.begin() + static_cast<std::ptrdiff_t>(next_timestamp_),
                       new_event(cu::EventFlags::timed));
  const EventRef& taken = timestamps_[next_timestamp_++];
  cu::check(queue_.api.record_event(taken->event, queue_.stream), "take a timestamp");
  return taken;
}

std::unique_ptr<Download> CudaDownloads::ticks(std::vector<EventRef> timestamps) {
  const EventRef last = timestamps.back();
  // CUDA gives a float, so each time is the sum of the short steps before it.
  auto result = [&api = queue_.api, events = std::move(timestamps), ticks = std::vector<u64>{0}]() mutable {
    for (std::size_t i = ticks.size(); i < events.size(); ++i) {
      float milliseconds = 0;
      cu::check(api.milliseconds_between(&milliseconds, events[i - 1]->event, events[i]->event), "read a timestamp");
      ticks.push_back(ticks.back() + static_cast<u64>(std::max(1e6 * static_cast<double>(milliseconds), 0.0)));
    }
    return std::as_bytes(std::span(ticks));
  };
  return std::make_unique<AfterEvent>(queue_, last, std::move(result));
}

void CudaDownloads::trim(u64 bytes) {
  u64 spare = 0;
  std::erase_if(pinned_,
                [&](const auto& each) { return each.use_count() == 1 && (spare += each->bytes.size()) > bytes; });
}

}  // namespace weft::detail
