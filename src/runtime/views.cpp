#include "runtime/views.hpp"

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "base/out_of_memory.hpp"

namespace weft::detail {
namespace {

std::string buffer_name(const RawView& view) {
  return label_of(view).empty() ? "an unlabelled buffer" : fmt::format("buffer \"{}\"", label_of(view));
}

}  // namespace

BufferState::BufferState(std::shared_ptr<DeviceState> on, std::shared_ptr<Allocation> allocation, Owner by)
    : device(std::move(on)), memory(std::move(allocation)), owner(by) {
  if (owner == Owner::user) device->buffer_bytes += memory->bytes;
}

BufferState::~BufferState() {
  if (device->backend->is_abandoned()) return;
  const auto lock = device->lock();
  if (owner == Owner::user) device->buffer_bytes -= memory->bytes;
  if (owner == Owner::pool) device->scratch.give_back(std::move(memory));
}

std::size_t to_size(long long value, std::string_view what) {
  if (value < 0) fail("{} is {}, and cannot be negative", what, value);
  return static_cast<std::size_t>(value);
}

RawView make_buffer(const Device& device, std::size_t size, std::size_t element_bytes, std::string_view label) {
  WEFT_EXPECTS(element_bytes > 0);
  const std::shared_ptr<DeviceState>& state = Internals::state(device);
  const u64 limit = device.info().limits.buffer_bytes;
  if (size > limit / element_bytes) {
    out_of_memory(
        "buffer \"{}\" needs {} elements of {} bytes ({:.0f} bytes), and a buffer on the device ({}) "
        "holds at most {} bytes",
        label, size, element_bytes, static_cast<double>(size) * static_cast<double>(element_bytes),
        device.info().adapter, limit);
  }
  const auto lock = state->lock();
  return {std::make_shared<BufferState>(state, state->backend->allocate(size * element_bytes, label),
                                        BufferState::Owner::user),
          0, size, element_bytes};
}

const BufferState& buffer_of(const RawView& view) {
  if (!view.buffer) fail("a buffer or view was used after it was moved from");
  return *view.buffer;
}

Device device_of(const RawView& view) { return Internals::make<Device>(buffer_of(view).device); }
std::string_view label_of(const RawView& view) { return buffer_of(view).memory->label; }
Slice slice_of(const RawView& view) { return {buffer_of(view).memory, view.offset, view.bytes()}; }
Slice count_slice(const RawView& view) {
  return view.count ? Slice{view.count->memory, view.count_offset, sizeof(u32)} : Slice{};
}

std::string describe(const RawView& view) {
  if (view.bytes() == 0) return fmt::format("{} elements of {}", view.size, buffer_name(view));
  const std::size_t first = view.offset / view.element_bytes;
  return fmt::format("elements {} to {} of {}", first, first + view.size - 1, buffer_name(view));
}

RawView subspan(const RawView& view, std::size_t offset, std::size_t size) {
  if (buffer_of(view); view.count)
    fail("a view of {} whose count is on the device has no parts: take the part first, then the count",
         buffer_name(view));
  if (offset > view.size || size > view.size - offset)
    fail("{} elements from element {} do not fit in the {} elements of {}", size, offset, view.size, buffer_name(view));
  return {view.buffer, view.offset + offset * view.element_bytes, size, view.element_bytes};
}

RawView with_count(const RawView& view, const RawView& count) {
  check_device(*buffer_of(view).device, count, "the count");
  if (view.count) fail("this view of {} has a count on the device already", buffer_name(view));
  if (count.size != 1 || count.count)
    fail("a count on the device is one element, and this is {}: pick one with subspan(i, 1)", describe(count));
  return {view.buffer, view.offset, view.size, view.element_bytes, count.buffer, count.offset};
}

RawView reinterpreted(const RawView& view, std::size_t element_bytes) {
  RawView result = view;
  if (buffer_of(view); element_bytes == view.element_bytes) return result;
  if (view.count) fail("a view of {} whose count is on the device cannot change its element size", buffer_name(view));
  if (view.offset % element_bytes != 0 || view.bytes() % element_bytes != 0) {
    fail("{} are bytes {} up to {}, which are no whole elements of {} bytes", describe(view), view.offset,
         view.offset + view.bytes(), element_bytes);
  }
  result.size = view.bytes() / element_bytes;
  result.element_bytes = element_bytes;
  return result;
}

void check_device(const DeviceState& device, const RawView& view, std::string_view what) {
  if (!view.buffer) fail("{} is a buffer or view that was moved from", what);
  const DeviceState& owner = *view.buffer->device;
  if (&owner == &device) return;
  const auto name = [](const DeviceState& state) {
    return fmt::format("{} ({})", to_string(state.backend->info.kind), state.backend->info.adapter);
  };
  fail("{} is {}, which belongs to another device: {}, opened apart from this {}", what, buffer_name(view), name(owner),
       name(device));
}

bool overlap(const Slice& a, const Slice& b) {
  if (a.bytes == 0 || b.bytes == 0 || a.memory->identity() != b.memory->identity()) return false;
  const u64 start_a = a.memory->origin + a.offset;
  const u64 start_b = b.memory->origin + b.offset;
  return start_a < start_b + b.bytes && start_b < start_a + a.bytes;
}

bool same_elements(const RawView& a, const RawView& b) {
  const Allocation& of_a = *buffer_of(a).memory;
  const Allocation& of_b = *buffer_of(b).memory;
  return of_a.identity() == of_b.identity() && of_a.origin + a.offset == of_b.origin + b.offset &&
         a.bytes() == b.bytes();
}

bool same_count(const RawView& a, const RawView& b) {
  return a.count ? overlap(count_slice(a), count_slice(b)) : !b.count;
}

View<u32> length_of(const RawView& view) {
  return typed<u32>({view.buffer, 0, view.size, 0, view.count, view.count_offset});
}

View<u32> words_of(const RawView& view) {
  const std::size_t first = view.offset / 4;
  return typed<u32>({view.buffer, 4 * first, view.bytes() == 0 ? 0 : (view.offset + view.bytes() + 3) / 4 - first, 4});
}

RawView without_count(RawView view) {
  view.count = nullptr;
  return view;
}

RawView with_length_of(RawView view, const RawView& model) {
  return {std::move(view.buffer), view.offset, model.size, view.element_bytes, model.count, model.count_offset};
}

}  // namespace weft::detail
