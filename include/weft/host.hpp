// Weft beside a program's own arrays in main memory. These functions throw for a device other than `host`.
#pragma once

#include <weft/buffer.hpp>

namespace weft::detail {
RawView adopt_host_pointer(const Device& device, const void* pointer, std::size_t size, std::size_t element_bytes,
                           std::size_t alignment, std::string_view label);
void* host_pointer(const RawView& view);
}  // namespace weft::detail

namespace weft::host {

/// `count` elements of the caller's memory, with no copy. The memory stays the caller's, and must outlive the work on
/// it. The pointer must be aligned for `T`. The array must start and end at multiples of 4 bytes.
template <class T>
Buffer<T> adopt(const Device& device, T* pointer, std::size_t count, std::string_view label = {}) {
  return detail::Internals::make<Buffer<T>>(
      detail::adopt_host_pointer(device, pointer, count, sizeof(T), alignof(T), label));
}

/// The address of a view's first element. It stays valid while the buffer lives.
template <class T>
T* data(const View<T>& view) {
  return static_cast<T*>(detail::host_pointer(detail::raw(view)));
}

}  // namespace weft::host
