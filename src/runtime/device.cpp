#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cstdlib>
#include <thread>

#include "base/fail.hpp"
#include "base/out_of_memory.hpp"
#include "runtime/device_state.hpp"
#include "runtime/process_exit.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace weft {
namespace {

constexpr u32 most_threads = 1024;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

u32 environment_number(const char* name, u32 fallback) {
  const std::string text = environment(name);
  if (text.empty()) return fallback;
  u32 value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value == 0)
    fail("{} is \"{}\", and must be a whole number above 0", name, text);
  return value;
}

DeviceOptions with_defaults(DeviceOptions options) {
  if (options.name.empty()) options.name = environment("WEFT_DEVICE");
  if (options.name.empty()) options.name = "auto";
  if (options.adapter.empty()) options.adapter = environment("WEFT_ADAPTER");
  if (options.subgroup_size == 0) options.subgroup_size = environment_number("WEFT_SUBGROUP_SIZE", 32);
  if (options.threads == 0)
    options.threads =
        environment_number("WEFT_THREADS", std::clamp(std::thread::hardware_concurrency(), 1U, most_threads));
  if (options.vector_bits == 0) options.vector_bits = environment_number("WEFT_VECTOR_BITS", 512);
  if (options.vector_bits != 128 && options.vector_bits != 256 && options.vector_bits != 512)
    fail("the width of vectors is {} bits, and must be 128, 256 or 512", options.vector_bits);
  if (!std::has_single_bit(options.subgroup_size) || options.subgroup_size < 4 || options.subgroup_size > 128) {
    fail("the subgroup size is {}, and must be 4, 8, 16, 32, 64 or 128", options.subgroup_size);
  }
  if (options.threads > most_threads)
    fail("{} threads were asked for, and the most is {}", options.threads, most_threads);
  return options;
}

/// Returns null if the machine cannot run CUDA, or has no such card.
std::unique_ptr<detail::Backend> try_cuda(const DeviceOptions& options) try {
  return detail::open_cuda(options);
} catch (const Error&) {
  return nullptr;
}

std::unique_ptr<detail::Backend> open_best(const DeviceOptions& options) {
  const bool prefers_cuda = options.name == "fastest";
  std::unique_ptr<detail::Backend> backend = prefers_cuda ? try_cuda(options) : nullptr;
  if (!backend) backend = detail::open_webgpu(DeviceKind::gpu, options);
  if (!backend && !prefers_cuda) backend = try_cuda(options);
  if (!backend && !options.adapter.empty()) fail("no gpu adapter has \"{}\" in its name", options.adapter);
  return backend ? std::move(backend) : detail::open_host(options);
}

std::unique_ptr<detail::Backend> open_named_webgpu(DeviceKind kind, const DeviceOptions& options) {
  if (auto backend = detail::open_webgpu(kind, options)) return backend;
  if (!options.adapter.empty()) fail("no {} adapter has \"{}\" in its name", options.name, options.adapter);
  if (kind == DeviceKind::software)
    fail("the device \"software\" needs a Vulkan driver for the CPU: install Mesa's lavapipe (mesa-vulkan-drivers)");
  fail("the device \"gpu\" was asked for, and no GPU adapter was found: check its driver, or use host or auto");
}

std::unique_ptr<detail::Backend> open_backend(const DeviceOptions& options) {
  if (options.name == "host") return detail::open_host(options);
  if (options.name == "checked") return detail::open_checked(options);
  if (options.name == "gpu") return open_named_webgpu(DeviceKind::gpu, options);
  if (options.name == "software") return open_named_webgpu(DeviceKind::software, options);
  if (options.name == "auto" || options.name == "fastest") return open_best(options);
  if (options.name != "cuda") {
    fail(
        "there is no device \"{}\": WEFT_DEVICE and Device::open take gpu, cuda, software, host, checked, auto or "
        "fastest",
        options.name);
  }
  try {
    return detail::open_cuda(options);
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    fail("the device \"cuda\" cannot be opened: {}", error.what());
  }
}

}  // namespace

std::string_view to_string(DeviceKind kind) {
  constexpr std::array<std::string_view, 5> names{"gpu", "software", "host", "checked", "cuda"};
  return names.at(static_cast<std::size_t>(kind));
}

detail::DeviceState::DeviceState(std::unique_ptr<Backend> opened, const DeviceOptions& options)
    : backend(std::move(opened)),
      logs(*backend, options.print),
      pipelines(*backend),
      scratch(*backend),
      timers(backend->tick_seconds) {
  DeviceInfo& info = backend->info;
  info.has_f16 = info.has_f16 && options.f16;
  info.has_f64 = info.has_f64 && options.f64;
  info.has_subgroups = info.has_subgroups && options.subgroups;
  if (!info.has_subgroups) info.subgroup_size = 0;
  if (options.default_limits) {
    // WebGPU gives the counts in one buffer a single binding. A back end that passes addresses would count each.
    const u32 addresses = info.limits.storage_bindings;
    info.limits = {};
    if (backend->binds_addresses) info.limits.storage_bindings = addresses;
  }
  backend->filters_floats = backend->filters_floats && !options.default_limits;
  backend->has_long_integers = backend->has_long_integers && !options.default_limits;
}

detail::DeviceState::~DeviceState() { logs.deliver_last(); }

Device detail::DeviceState::make(std::unique_ptr<Backend> opened, const DeviceOptions& options) {
  const std::shared_ptr<DeviceState> state(new DeviceState(std::move(opened), options), [](DeviceState* unused) {
    if (!unused->backend->is_abandoned()) delete unused;
  });
  if (state->backend->info.traits.runs_in_background) finish_work_at_exit(state);
  return Internals::make<Device>(state);
}

void detail::DeviceState::submit(CommandList& list, std::vector<TimedSpan> spans) {
  const auto held = lock();
  if (list.commands.empty()) return;
  needing_memory("submit the commands", [&] { logs.submit(list, [&] { backend->submit(list); }); });
  if (!spans.empty()) timers.add(std::move(spans), std::move(list.ticks));
}

void detail::DeviceState::refuse_abandoned() const {
  if (backend->has_outlived_driver())
    fail("the program is exiting, and the GPU's driver has shut down. {}", advice_for_work_at_exit);
  fail("the device {} was opened before this process was forked, and belongs to its parent: open one after the fork",
       to_string(backend->info.kind));
}

Device Device::open(const DeviceOptions& options) {
  const DeviceOptions complete = with_defaults(options);
  return detail::DeviceState::make(open_backend(complete), complete);
}

Device Device::open(std::string_view name) { return open(DeviceOptions{.name = std::string(name)}); }

const DeviceInfo& Device::info() const { return state_->backend->info; }

bool Device::supports(Feature feature) const {
  switch (feature) {
    case Feature::f16: return info().has_f16;
    case Feature::f64: return info().has_f64;
    case Feature::subgroups: return info().has_subgroups;
    case Feature::timestamps: return info().has_timestamps;
    case Feature::drawing: return info().can_draw;
  }
  fail("there is no feature number {}", static_cast<int>(feature));
}

void Device::wait() const {
  const auto lock = state_->lock();
  state_->backend->wait();
  state_->logs.deliver_after_wait();
}

std::vector<Timing> Device::timings() const {
  const auto lock = state_->lock();
  wait();
  return state_->timers.take();
}

MemoryUse Device::memory_use() const {
  const auto lock = state_->lock();
  return {state_->buffer_bytes, state_->scratch.bytes()};
}

void Device::trim() const {
  const auto lock = state_->lock();
  state_->logs.trim();
  state_->pipelines.clear();
  state_->scratch.trim();
  state_->backend->trim();
#ifdef __GLIBC__
  malloc_trim(0);  // Otherwise glibc keeps the pages of the small blocks that pipelines are made of.
#endif
}

}  // namespace weft
