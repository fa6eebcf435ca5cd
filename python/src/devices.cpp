#include "devices.hpp"

#include <thread>
#include <weft/cuda.hpp>

namespace weft::python {
namespace {

using namespace std::chrono_literals;

/// Calls that come closer together than this are a burst, and share a submit, which costs several times what a call
/// does.
constexpr std::chrono::microseconds burst_gap = 100us;
constexpr std::size_t most_unsubmitted = 64;

/// Returns false if the read has not arrived in the time within which Ctrl-C must be seen.
bool arrives_soon(const Readback<u32>& read) {
  const auto start = std::chrono::steady_clock::now();
  while (!read.ready() && !is_exiting()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 50ms) return false;
    if (waited > 2ms) std::this_thread::sleep_for(100us);
  }
  return true;
}

DeviceHandle open_device(std::string name, std::string adapter, u32 index, u32 threads) try {
  return DeviceHandle({.name = std::move(name),
                       .adapter = std::move(adapter),
                       .adapter_index = index,
                       .threads = threads,
                       .default_stream = true});
} catch (const OutOfMemory&) {
  throw;
} catch (const Error& error) {
  throw WrongCall(error.what());
}

nb::dict describe_device(const DeviceHandle& handle) {
  const Device device = handle.device();
  const DeviceInfo& info = device.info();
  nb::dict facts;
  facts["kind"] = to_string(info.kind);
  facts["adapter"] = text_of(info.adapter);
  facts["ordinal"] = info.kind == DeviceKind::cuda ? cuda::ordinal(device) : 0;
  facts["f16"] = info.has_f16;
  facts["f64"] = info.has_f64;
  facts["subgroups"] = info.has_subgroups;
  return facts;
}

template <void (*Order)(const Device&, CUstream)>
void order_with(const DeviceHandle& handle, std::uintptr_t stream) {
  const Device device = handle.device();
  handle.after_submitting([&] { Order(device, std::bit_cast<CUstream>(stream)); });
}

}  // namespace

DeviceHandle::Open::Open(const Device& opened, std::shared_ptr<Printed> lines)
    : device(opened), printed(std::move(lines)), commands(opened), marker(opened, 1, "a mark in the queue") {}

void DeviceHandle::Open::submit() {
  if (std::exchange(unsubmitted, 0) == 0) return;
  may_be_busy = device.info().traits.runs_in_background;
  commands.submit();
}

DeviceHandle::DeviceHandle(DeviceOptions options) {
  const auto printed = std::make_shared<Printed>();
  options.print = [printed](std::string_view line) {
    const std::scoped_lock lock(printed->mutex);
    printed->text.append(line) += '\n';
  };
  open_ = without_gil([&] { return std::make_shared<Open>(Device::open(options), printed); });
}

std::shared_ptr<DeviceHandle::Open> DeviceHandle::open() const {
  process_.require("device");
  if (!open_) throw Error("the device has been closed");
  return open_;
}

void DeviceHandle::locked(const std::function<void(Open&)>& work) const {
  const std::shared_ptr<Open> held = open();
  std::exception_ptr failure;
  std::string printed;
  without_gil([&] {
    const std::scoped_lock lock(held->mutex);
    try {
      work(*held);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    const std::scoped_lock lines(held->printed->mutex);
    printed.swap(held->printed->text);
  });
  if (!printed.empty()) nb::print(text_of(printed), nb::str(""));
  if (failure) std::rethrow_exception(failure);
}

void DeviceHandle::record(const std::function<void(Commands&)>& work, bool is_small) const {
  locked([&](Open& own) {
    try {
      work(own.commands);
    } catch (const OutOfMemory&) {
      throw;
    } catch (const Error& error) {
      throw WrongCall(error.what());
    }
    ++own.unsubmitted;
    // Other libraries see the memory of `host` and of `cuda`, so nothing may wait there.
    const DeviceKind kind = own.device.info().kind;
    if (!is_small || (kind != DeviceKind::gpu && kind != DeviceKind::software)) return own.submit();
    if (Clock::now() - own.last_call > burst_gap || own.unsubmitted == most_unsubmitted) own.submit();
    own.last_call = Clock::now();
  });
}

void DeviceHandle::after_submitting(const std::function<void()>& work) const {
  locked([&](Open& own) {
    own.submit();
    work();
  });
}

void DeviceHandle::wait() const {
  std::optional<Readback<u32>> mark;
  locked([&](Open& own) {
    own.submit();
    if (own.may_be_busy) mark = own.marker.read_async();
  });
  while (mark && !without_gil([&] { return arrives_soon(*mark); })) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  locked([](Open& own) {
    own.submit();
    own.may_be_busy = false;
    own.device.wait();
  });
}

void DeviceHandle::close() {
  std::shared_ptr<Open> closed = std::exchange(open_, nullptr);
  if (!closed || !process_.is_this_one()) return;
  without_gil([&] {
    const std::shared_ptr<Open> own = std::move(closed);
    const std::scoped_lock lock(own->mutex);
    own->submit();
    own->device.wait();
    own->device.trim();
  });
}

void bind_devices(nb::module_& module) {
  nb::class_<DeviceHandle>(module, "Device")
      .def(nb::new_(&open_device))
      .def("describe", &describe_device)
      .def("is_usable", &DeviceHandle::is_usable)
      .def("require_usable", [](const DeviceHandle& handle) { handle.device(); })
      .def("wait", &DeviceHandle::wait)
      .def("close", &DeviceHandle::close)
      .def("trim",
           [](const DeviceHandle& handle) { handle.after_submitting([device = handle.device()] { device.trim(); }); })
      .def("wait_for_stream", &order_with<cuda::wait_for_stream>)
      .def("make_stream_wait", &order_with<cuda::make_stream_wait>);
}

}  // namespace weft::python
