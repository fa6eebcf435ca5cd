#include <weft/host.hpp>

#include "base/fail.hpp"
#include "runtime/cpu/cpu_backend.hpp"
#include "runtime/views.hpp"

namespace weft::detail {
namespace {

/// Two of these may overlap, so all count as parts of one memory.
struct AdoptedAllocation : CpuAllocation {
  const void* identity() const override {
    static constexpr char main_memory = 0;
    return &main_memory;
  }
};

void require_host(const DeviceState& device) {
  if (device.backend->info.kind != DeviceKind::host)
    fail("the device {} shares no memory with the program: open host", to_string(device.backend->info.kind));
}

}  // namespace

RawView adopt_host_pointer(const Device& device, const void* pointer, std::size_t size, std::size_t element_bytes,
                           std::size_t alignment, std::string_view label) {
  const std::shared_ptr<DeviceState>& state = Internals::state(device);
  require_host(*state);
  if (size == 0) return make_buffer(device, 0, element_bytes, label);
  const auto address = std::bit_cast<std::uintptr_t>(pointer);
  // Fills and copies work on whole words.
  if (const std::size_t needed = std::max<std::size_t>(alignment, 4); address == 0 || address % needed != 0)
    fail("cannot adopt {} as \"{}\": it must be a multiple of {} bytes, and not null", pointer, label, needed);
  if (size * element_bytes % 4 != 0)
    fail("cannot adopt {} bytes as \"{}\": they must be a multiple of 4", size * element_bytes, label);

  const auto lock = state->lock();
  auto memory = std::make_shared<AdoptedAllocation>();
  memory->data = static_cast<std::byte*>(const_cast<void*>(pointer));
  memory->origin = address;
  memory->bytes = size * element_bytes;
  memory->label = label;
  return {std::make_shared<BufferState>(state, std::move(memory), BufferState::Owner::other), 0, size, element_bytes};
}

void* host_pointer(const RawView& view) {
  const BufferState& buffer = buffer_of(view);
  require_host(*buffer.device);
  return view.bytes() == 0 ? nullptr : static_cast<const CpuAllocation&>(*buffer.memory).data + view.offset;
}

}  // namespace weft::detail
