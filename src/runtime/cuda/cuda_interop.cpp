#include <weft/cuda.hpp>

#include "runtime/cuda/cuda_backend.hpp"
#include "runtime/views.hpp"

namespace weft::detail {
namespace {

CudaBackend& cuda_of(const DeviceState& device) {
  auto* backend = dynamic_cast<CudaBackend*>(device.backend.get());
  if (backend == nullptr) fail("the device {} does not use CUDA: open cuda", to_string(device.backend->info.kind));
  return *backend;
}

/// A thread that has not used CUDA yet has no context, and the runtime would then take that of the first card.
cu::Context context_of(cu::Stream stream) {
  const cu::Driver& api = cu::driver();
  cu::Context context = nullptr;
  const bool is_default = std::bit_cast<std::uintptr_t>(stream) <= 1;
  cu::check(is_default ? api.current_context(&context) : api.stream_context(stream, &context), "adopt a stream");
  if (context == nullptr) cu::check(api.retain_primary_context(&context, 0), "open the card");
  return context;
}

void order_streams(const Device& device, cu::Stream other, bool other_is_first) {
  const DeviceState& state = *Internals::state(device);
  const CudaQueue& queue = cuda_of(state).queue;
  const auto lock = state.lock();
  const cu::CurrentContext current(queue.context);
  cu::Event event = nullptr;
  cu::check(queue.api.create_event(&event, cu::EventFlags::untimed), "make an event");
  // CUDA keeps a destroyed event for as long as a stream waits for it.
  const std::unique_ptr<cu::OpaqueEvent, cu::Call<cu::Event>> owner(event, queue.api.destroy_event);
  cu::check(queue.api.record_event(event, other_is_first ? other : queue.stream), "mark a stream's work");
  cu::check(queue.api.stream_waits_for(other_is_first ? queue.stream : other, event, 0), "order two streams");
}

}  // namespace

RawView adopt_pointer(const Device& device, const void* pointer, std::size_t size, std::size_t element_bytes,
                      std::size_t alignment, std::string_view label) {
  const std::shared_ptr<DeviceState>& state = Internals::state(device);
  const CudaQueue& queue = cuda_of(*state).queue;
  if (size == 0) return make_buffer(device, 0, element_bytes, label);
  const auto lock = state->lock();
  const cu::CurrentContext current(queue.context);
  const auto address = std::bit_cast<cu::Address>(pointer);
  int card = 0;
  cu::Address start = 0;
  std::size_t bytes = 0;
  const auto ask = [&](void* answer, cu::PointerAttribute which) {
    if (queue.api.pointer_attribute(answer, which, address) != cu::Status::success)
      fail("cannot adopt {} as \"{}\": it does not point to memory that CUDA has allocated", pointer, label);
  };
  ask(&card, cu::PointerAttribute::device_ordinal);
  ask(&start, cu::PointerAttribute::range_start);
  ask(&bytes, cu::PointerAttribute::range_bytes);
  if (card != queue.ordinal)
    fail("cannot adopt \"{}\": it is on card {}, and the device is card {}", label, card, queue.ordinal);
  if (const u64 room = start + bytes - address; size > room / element_bytes)
    fail("cannot adopt {} elements of {} bytes as \"{}\": its allocation ends after {} bytes", size, element_bytes,
         label, room);
  // Fills and copies work on whole words.
  if (const std::size_t needed = std::max<std::size_t>(alignment, 4); address % needed != 0)
    fail("cannot adopt {} as \"{}\": it must be a multiple of {} bytes", pointer, label, needed);

  auto memory = std::make_shared<CudaAllocation>();
  memory->address = address;
  memory->origin = address - start;
  memory->bytes = size * element_bytes;
  memory->label = label;
  return {std::make_shared<BufferState>(state, std::move(memory), BufferState::Owner::other), 0, size, element_bytes};
}

void* device_pointer(const RawView& view) {
  cuda_of(*buffer_of(view).device);
  return std::bit_cast<void*>(cuda_address(slice_of(view)));
}

}  // namespace weft::detail

namespace weft::cuda {

Device adopt(CUstream stream, const DeviceOptions& options) {
  if (std::bit_cast<std::uintptr_t>(stream) == 2)
    fail(
        "cannot adopt cudaStreamPerThread, which is another stream in each thread: make a stream, or adopt the default "
        "one");
  return detail::DeviceState::make(std::make_unique<detail::CudaBackend>(detail::context_of(stream), stream), options);
}

CUstream stream(const Device& device) { return detail::cuda_of(*detail::Internals::state(device)).queue.stream; }
void wait_for_stream(const Device& device, CUstream other) { detail::order_streams(device, other, true); }
void make_stream_wait(const Device& device, CUstream other) { detail::order_streams(device, other, false); }
int ordinal(const Device& device) { return detail::cuda_of(*detail::Internals::state(device)).queue.ordinal; }

}  // namespace weft::cuda
