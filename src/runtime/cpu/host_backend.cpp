#include <weft/detail/host_launch.hpp>

#include "ir/fail.hpp"
#include "ir/lanes/lane_program.hpp"
#include "ir/lower.hpp"
#include "ir/messages.hpp"
#include "ir/text/text.hpp"
#include "runtime/cpu/cpu_backend.hpp"
#include "runtime/cpu/fibers.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::detail {
namespace {

class HostBackend;

/// What the kernel on this thread belongs to. Both are null when a user calls a kernel's function directly.
thread_local HostBackend* running_device = nullptr;
thread_local FiberGroup* running_group = nullptr;

/// Sets a variable for as long as it lives.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

/// For a kernel that was made at run time, which has no `run_on_host`. Its grid is one row.
class LanePipeline : public Pipeline {
 public:
  explicit LanePipeline(const ir::Module& optimized) : program_(optimized) {}

  void run(const HostLaunch& launch, u32 first, u32 end) const {
    std::vector<ir::LaneBinding> bindings;
    for (const ir::VariableRef& declared : kernel->module.bindings) {
      const HostBinding& bound = launch.bindings[bindings.size()];
      const u32 words =
          declared->is_buffer() ? bound.size * (declared->type->element->size / 4) : declared->type->size / 4;
      bindings.push_back({static_cast<u32*>(bound.data), words, bound.size});
    }
    program_.run(bindings, first * kernel->module.invocations(), end * kernel->module.invocations());
  }

 private:
  ir::LaneProgram program_;
};

class HostBackend : public CpuBackend {
 public:
  explicit HostBackend(const DeviceOptions& options) : CpuBackend(DeviceKind::host, options), pool_(options.threads) {
    info.adapter = fmt::format("CPU, {} thread{}", options.threads, options.threads == 1 ? "" : "s");
    info.threads = options.threads;
  }

  std::shared_ptr<Pipeline> make_pipeline(const LoadedKernel& kernel, const ir::Target& target,
                                          const ir::Shader& /*shader*/) override {
    if (kernel.info->run_on_host != nullptr) return std::make_shared<Pipeline>();
    ir::Module module = ir::from_text(kernel.info->ir);
    ir::optimize(module, target);
    return std::make_shared<LanePipeline>(module);
  }

  void print_line(std::string_view line) {
    const std::scoped_lock lock(print_mutex_);
    print(line);
  }

  using CpuBackend::subgroup_size;

 private:
  void run(const DispatchCommand& dispatch, std::span<const HostBinding> bindings, vec3u groups) override {
    const LoadedKernel& kernel = *dispatch.pipeline->kernel;
    const HostLaunch launch{bindings.data(), groups, subgroup_size};
    try {
      pool_.run(groups.x * groups.y * groups.z, [&](u32 first, u32 end) {
        const ScopedValue device(running_device, this);
        if (kernel.info->run_on_host != nullptr) return kernel.info->run_on_host(launch, first, end);
        static_cast<const LanePipeline&>(*dispatch.pipeline).run(launch, first, end);
      });
    } catch (const AssertionFailure& failure) {
      throw Error(ir::assertion_report(failure.what(), kernel.module.entry.name, failure.global_id));
    }
  }

  ThreadPool pool_;
  std::mutex print_mutex_;
};

FiberGroup& own_group() {
  if (running_group == nullptr) fail("a barrier or a subgroup function was called outside a dispatch");
  return *running_group;
}

}  // namespace

void host_run_together(u32 invocations, void (*invoke)(void*, u32), void* context) {
  thread_local FiberGroup fibers;
  const ScopedValue group(running_group, &fibers);
  fibers.run(invocations, running_device->subgroup_size, invoke, context);
}

void host_workgroup_barrier() { own_group().barrier(); }
LaneBytes host_subgroup_exchange(const void* value, std::size_t size) { return own_group().exchange(value, size); }
bool host_has_subgroups() { return running_device != nullptr && running_device->info.has_subgroups; }

void host_print(std::string_view format, std::span<const PrintValue> values) {
  const std::string line = ir::format_line(format, values);
  if (running_device != nullptr) return running_device->print_line(line);
  fmt::print("{}\n", line);
}

void host_assertion_failed(const char* condition, const char* file, u32 line) {
  throw AssertionFailure(ir::assertion_text(file, line, condition));
}

std::unique_ptr<Backend> open_host(const DeviceOptions& options) { return std::make_unique<HostBackend>(options); }

}  // namespace weft::detail
