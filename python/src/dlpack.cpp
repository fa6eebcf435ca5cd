// DLPack's capsules, in both directions.
#include "calls.hpp"

namespace weft::python {
namespace {

/// Another library's array, which stays alive for as long as this does.
struct ForeignArray {
  explicit ForeignArray(const nb::capsule& capsule) {
    nb::ndarray<> writable;
    is_read_only = !nb::try_cast(capsule, writable, false);
    if (!is_read_only) array = nb::ndarray<nb::ro>(writable);
    if (is_read_only && !nb::try_cast(capsule, array, false))
      throw WrongCall("the array's DLPack capsule cannot be read");
  }

  std::vector<std::int64_t> shape() const { return {array.shape_ptr(), array.shape_ptr() + array.ndim()}; }
  std::vector<std::int64_t> strides() const { return {array.stride_ptr(), array.stride_ptr() + array.ndim()}; }
  std::array<int, 3> type() const { return {array.dtype().code, array.dtype().bits, array.dtype().lanes}; }

  nb::ndarray<nb::ro> array;
  bool is_read_only = false;
};

/// Returns an object whose `__dlpack__` gives the capsule.
nb::object export_cuda_array(std::uintptr_t address, const std::vector<std::size_t>& shape, std::uint8_t type_code,
                             std::uint8_t bits, int ordinal, nb::handle owner) {
  return nb::ndarray<nb::array_api>(std::bit_cast<void*>(address), shape.size(), shape.data(), owner, nullptr,
                                    {type_code, bits, 1}, nb::device::cuda::value, ordinal)
      .cast();
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  nb::class_<ForeignArray>(module, "ForeignArray")
      .def(nb::init<const nb::capsule&>())
      .def_prop_ro("address",
                   [](const ForeignArray& foreign) { return std::bit_cast<std::uintptr_t>(foreign.array.data()); })
      .def_prop_ro("shape", &ForeignArray::shape)
      .def_prop_ro("strides", &ForeignArray::strides)
      .def_prop_ro("type", &ForeignArray::type)
      .def_ro("is_read_only", &ForeignArray::is_read_only);
  module.def("export_cuda_array", &export_cuda_array);
}

}  // namespace weft::python
