#include "runtime/process_exit.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

struct OpenDevices {
  const u32 opened_at_fork_depth = fork_depth();
  std::mutex mutex;
  std::vector<std::weak_ptr<DeviceState>> devices;
  std::set<DeviceKind> watched_drivers;
};

/// It is null until a device is opened, and is never destroyed.
std::atomic<OpenDevices*> open_devices = nullptr;

void finish_all_work() {
  OpenDevices* all = open_devices;
  if (all == nullptr || all->opened_at_fork_depth != fork_depth()) return;
  std::vector<std::weak_ptr<DeviceState>> devices;
  {
    const std::scoped_lock lock(all->mutex);
    devices = all->devices;
  }
  for (const std::weak_ptr<DeviceState>& each : devices) {
    const std::shared_ptr<DeviceState> device = each.lock();
    if (!device || device->backend->is_abandoned()) continue;
    try {
      const auto lock = device->lock();
      device->backend->wait();
      device->logs.collect();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "weft: %s\n", error.what());
    }
  }
}

/// `exit` destroys the objects of the thread that calls it before it runs any handler. So this comes in time even for
/// the handlers that lavapipe's compiler adds as it goes along.
bool finish_work_when_this_thread_ends() {
  struct AtThreadEnd {
    ~AtThreadEnd() { finish_all_work(); }
  };
  thread_local const AtThreadEnd guard;
  return true;
}

[[maybe_unused]] const bool main_thread_finishes_work = finish_work_when_this_thread_ends();

/// NVIDIA's Vulkan driver waits at exit for its own threads, which a child of `fork` does not have. So a child ends
/// just before the driver's handler would run.
void spare_children_the_drivers_exit() {
#ifdef __GLIBC__
  static const u32 opened_at = fork_depth();
  const auto end_child = [](int status, void* /*unused*/) {
    if (fork_depth() == opened_at) return;
    std::fflush(nullptr);
    std::_Exit(status);
  };
  on_exit(end_child, nullptr);
#endif
}

}  // namespace

void finish_work_at_exit(const std::shared_ptr<DeviceState>& device) {
  static OpenDevices& all = *[] {
    std::atexit(finish_all_work);  // This serves when another thread calls `exit`.
    return open_devices = new OpenDevices;
  }();
  const std::scoped_lock lock(all.mutex);
  std::erase_if(all.devices, [](const std::weak_ptr<DeviceState>& each) { return each.expired(); });
  all.devices.push_back(device);
  // Handlers run in the reverse of the order in which they were added, so this one comes just before the driver's.
  if (device->backend->info.traits.has_own_memory && all.watched_drivers.insert(device->backend->info.kind).second) {
    std::atexit([] {
      finish_all_work();
      gpu_driver_is_gone = true;
    });
    if (device->backend->info.kind == DeviceKind::gpu) spare_children_the_drivers_exit();
  }
}

bool drops_late_work(const DeviceState& device) {
  if (!device.backend->has_outlived_driver()) return false;
  if (static std::atomic<bool> has_said = false; !has_said.exchange(true)) {
    std::fprintf(stderr, "weft: work that came after the GPU's driver had shut down was not run. %s\n",
                 std::string(advice_for_work_at_exit).c_str());
  }
  return true;
}

}  // namespace weft::detail
