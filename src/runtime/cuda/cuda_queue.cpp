#include "runtime/cuda/cuda_queue.hpp"

#include <utility>

namespace weft::detail {
namespace {

constexpr u64 most_retired_bytes = 256 << 20;

}  // namespace

CudaQueue::CudaQueue(Backend& backend, cu::Context in, std::optional<cu::Stream> given)
    : context(in), stream(given.value_or(nullptr)), backend_(backend), owns_stream_(!given) {
  const cu::CurrentContext current(context);
  cu::check(api.context_device(&ordinal), "find the card of a context");
  if (owns_stream_) cu::check(api.create_stream(&stream, cu::StreamFlags::non_blocking), "make a stream");
}

CudaQueue::~CudaQueue() {
  const cu::CurrentContext current(context);
  api.wait_for_stream(stream);
  destroy_retired();
  if (owns_stream_) api.destroy_stream(stream);
}

CudaHandle CudaQueue::own(std::function<void()> destroy, u64 bytes) {
  return {this, [this, destroy = std::move(destroy), bytes](void* /*queue*/) mutable {
            if (backend_.is_abandoned()) return;
            const std::scoped_lock lock(backend_.mutex);
            retired_.push_back(std::move(destroy));
            retired_bytes_ += bytes;
            const cu::CurrentContext current(context);
            if (api.query_stream(stream) == cu::Status::success) destroy_retired();
          }};
}

void CudaQueue::destroy_retired() {
  retired_bytes_ = 0;
  for (const std::function<void()>& destroy : std::exchange(retired_, {})) destroy();
}

void CudaQueue::wait() {
  cu::check(api.wait_for_stream(stream), "finish the device's work");
  destroy_retired();
}

void CudaQueue::collect() {
  if (retired_.empty()) return;
  if (retired_bytes_ > most_retired_bytes || api.query_stream(stream) == cu::Status::success) wait();
}

int CudaQueue::attribute(cu::DeviceAttribute which) const {
  int value = 0;
  cu::check(api.device_attribute(&value, which, ordinal), "describe the card");
  return value;
}

}  // namespace weft::detail
