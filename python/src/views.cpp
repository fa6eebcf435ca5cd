// Memory on a device, with no type.
#include <weft/cuda.hpp>
#include <weft/host.hpp>

#include "devices.hpp"

namespace weft::python {
namespace {

using detail::RawView;
using ConstBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using MutableBytes = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Work>
auto as_wrong_call(const Work& work) try {
  return work();
} catch (const OutOfMemory&) {
  throw;
} catch (const Error& error) {
  throw WrongCall(error.what());
}

RawView allocate_view(const DeviceHandle& handle, std::size_t size, std::size_t element_bytes,
                      const std::string& label) {
  const Device device = handle.device();
  return without_gil([&] { return detail::make_buffer(device, size, element_bytes, label); });
}

RawView adopt_view(const DeviceHandle& handle, std::uintptr_t address, std::size_t size, std::size_t element_bytes,
                   const std::string& label) {
  const Device device = handle.device();
  const auto adopt = device.info().kind == DeviceKind::cuda ? detail::adopt_pointer : detail::adopt_host_pointer;
  return without_gil([&] {
    return as_wrong_call(
        [&] { return adopt(device, std::bit_cast<const void*>(address), size, element_bytes, 1, label); });
  });
}

std::uintptr_t address_of(const RawView& view) {
  const bool is_cuda = detail::device_of(view).info().kind == DeviceKind::cuda;
  return std::bit_cast<std::uintptr_t>(is_cuda ? detail::device_pointer(view) : detail::host_pointer(view));
}

/// The array keeps `owner`, which keeps the memory.
nb::object host_bytes_of(const RawView& view, nb::handle owner) {
  return nb::ndarray<nb::numpy, std::uint8_t>(detail::host_pointer(view), {view.bytes()}, owner).cast();
}

void write_view(const DeviceHandle& handle, const RawView& view, const ConstBytes& bytes) {
  handle.after_submitting([&] { detail::write_now(view, std::as_bytes(std::span(bytes.data(), bytes.size()))); });
}

void read_view(const DeviceHandle& handle, const RawView& view, const MutableBytes& bytes) {
  if (bytes.size() > view.bytes()) throw WrongCall("the array is longer than the view that is read into it");
  handle.wait();
  handle.after_submitting(
      [&] { detail::read_now(view, std::as_writable_bytes(std::span(bytes.data(), bytes.size()))); });
}

std::size_t current_size_of(const DeviceHandle& handle, const RawView& view) {
  std::size_t size = 0;
  handle.wait();
  handle.after_submitting([&] { size = detail::current_size(view); });
  return size;
}

}  // namespace

void bind_views(nb::module_& module) {
  nb::class_<RawView>(module, "View")
      .def_static("allocate", &allocate_view)
      .def_static("adopt", &adopt_view)
      .def("part", [](const RawView& view, std::size_t first,
                      std::size_t size) { return as_wrong_call([&] { return detail::subspan(view, first, size); }); })
      .def("with_count",
           [](const RawView& view, const RawView& count) {
             return as_wrong_call([&] { return detail::with_count(view, count); });
           })
      .def("retyped",
           [](const RawView& view, std::size_t element_bytes) {
             return as_wrong_call([&] { return detail::reinterpreted(view, element_bytes); });
           })
      .def("address", &address_of)
      .def("host_bytes", &host_bytes_of);
  module.def("write", &write_view, nb::arg(), nb::arg(), nb::arg().noconvert());
  module.def("read", &read_view, nb::arg(), nb::arg(), nb::arg().noconvert());
  module.def("current_size", &current_size_of);
}

}  // namespace weft::python
