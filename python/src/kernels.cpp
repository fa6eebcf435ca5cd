// Kernels from `weft.compile`, and their dispatches.
#include <dlfcn.h>

#include <weft/detail/kernel_library.hpp>

#include "devices.hpp"
#include "interruption.hpp"

namespace weft::python {
namespace {

/// A dispatch of no more workgroups than this takes a GPU less time than its submit takes the host.
constexpr u64 most_groups_of_a_small_dispatch = 1024;

struct KernelHandle {
  std::shared_ptr<const detail::KernelInfo> info;
  bool runs_on_host = false;
};

/// The library is never unloaded, because devices keep its kernels.
nb::tuple load_library(const std::filesystem::path& file) {
  void* const loaded = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = loaded != nullptr ? dlsym(loaded, "weft_kernel_library") : nullptr;
  if (entry == nullptr) throw Error(std::string("cannot load the kernels' library: ") + dlerror());
  detail::KernelLibrary& library = *reinterpret_cast<detail::KernelLibraryEntry>(entry)();
  library.poll = poll_interruption;
  std::vector<KernelHandle> kernels;
  for (const detail::KernelInfo* info : library.kernels) kernels.push_back({{std::shared_ptr<void>(), info}, true});
  const auto copied = [](const auto& all) { return nb::cast(all, nb::rv_policy::copy); };
  return nb::make_tuple(kernels, copied(library.operators), copied(library.predicates), copied(library.comparators));
}

/// Each of `given` is a view, or the bytes of a value.
void dispatch_kernel(const DeviceHandle& device, const KernelHandle& kernel, const nb::list& given,
                     const detail::Extent& extent, bool is_small, bool is_main_thread) {
  detail::ArgumentList arguments;
  arguments.reserve(given.size());
  for (const nb::handle each : given) {
    if (nb::bytes value; nb::try_cast(each, value, false)) {
      arguments.push_back({nullptr, {static_cast<const std::byte*>(value.data()), value.size()}});
    } else {
      arguments.push_back({&nb::cast<const detail::RawView&>(each), {}});
    }
  }
  std::optional<InterruptibleKernel> interruptible;
  if (kernel.runs_on_host && is_main_thread) interruptible.emplace(*kernel.info);
  try {
    device.record(
        [&](Commands& commands) {
          detail::record_dispatch(detail::Internals::state(commands), *kernel.info, arguments, extent);
        },
        is_small);
  } catch (const Error&) {
    interruptible.reset();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    throw;
  }
}

void dispatch_grid(const DeviceHandle& device, const KernelHandle& kernel, const nb::list& given, bool counts_threads,
                   std::array<u32, 3> size, bool is_main_thread) {
  using Unit = detail::Extent::Unit;
  const double groups = static_cast<double>(size[0]) * size[1] * size[2] / (counts_threads ? 64 : 1);
  dispatch_kernel(device, kernel, given, {counts_threads ? Unit::threads : Unit::groups, {size[0], size[1], size[2]}},
                  groups <= most_groups_of_a_small_dispatch, is_main_thread);
}

/// With no items for each workgroup, `view` holds the three numbers of workgroups.
void dispatch_by_view(const DeviceHandle& device, const KernelHandle& kernel, const nb::list& given,
                      const detail::RawView& view, u32 items_per_group, bool is_main_thread) {
  using Unit = detail::Extent::Unit;
  dispatch_kernel(device, kernel, given,
                  {items_per_group == 0 ? Unit::indirect : Unit::items, {items_per_group, 1, 1}, &view}, false,
                  is_main_thread);
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<KernelHandle>(module, "Kernel").def(nb::new_([](std::string ir) {
    return KernelHandle{detail::make_owned_kernel(std::move(ir))};
  }));
  module.def("load_library", &load_library);
  module.def("dispatch", &dispatch_grid);
  module.def("dispatch_by_view", &dispatch_by_view);
}

}  // namespace weft::python
