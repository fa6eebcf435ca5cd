// Weft inside a program that uses CUDA itself. It needs none of CUDA's headers or libraries.
// These functions throw for a device other than `cuda`.
#pragma once

#include <weft/buffer.hpp>

// As in cuda.h. A `cudaStream_t` is the same type.
// NOLINTNEXTLINE(readability-identifier-naming)
using CUstream = struct CUstream_st*;

namespace weft::detail {
RawView adopt_pointer(const Device& device, const void* pointer, std::size_t size, std::size_t element_bytes,
                      std::size_t alignment, std::string_view label);
void* device_pointer(const RawView& view);
}  // namespace weft::detail

namespace weft::cuda {

/// A device that puts all its work into the caller's stream, so that it runs in order with the caller's own. The stream
/// must outlive it. A null one is the default stream of the calling thread's current card.
Device adopt(CUstream stream, const DeviceOptions& options = {});

/// `count` elements of the caller's memory on the device's card. The memory stays the caller's, and must outlive the
/// work on it. The pointer must be aligned for `T`, and to 4 bytes.
template <class T>
Buffer<T> adopt(const Device& device, T* pointer, std::size_t count, std::string_view label = {}) {
  return detail::Internals::make<Buffer<T>>(
      detail::adopt_pointer(device, pointer, count, sizeof(T), alignof(T), label));
}

/// The stream that the device's work goes into. What the caller puts there runs in order with that.
CUstream stream(const Device& device);

/// These order the device's stream with another on its card, and do not wait. After the first, the device's later work
/// follows all that is in `other` by now. After the second, the later work in `other` follows all of the device's.
void wait_for_stream(const Device& device, CUstream other);
void make_stream_wait(const Device& device, CUstream other);

/// The number of the device's card, as `cudaSetDevice` takes it.
int ordinal(const Device& device);

/// The device pointer to a view's first element. It stays valid while the buffer lives, and for the work that is in the
/// device's stream by then.
template <class T>
T* data(const View<T>& view) {
  return static_cast<T*>(detail::device_pointer(detail::raw(view)));
}

}  // namespace weft::cuda
