#include <weft/detail/host_launch.hpp>

#include "base/fail.hpp"
#include "base/machine.hpp"
#include "base/out_of_memory.hpp"
#include "ir/lanes/lane_program.hpp"
#include "ir/messages.hpp"
#include "ir/optimize.hpp"
#include "ir/text/text.hpp"
#include "runtime/cpu/c_assert.hpp"
#include "runtime/cpu/cpu_backend.hpp"
#include "runtime/cpu/fibers.hpp"
#include "runtime/cpu/host_stage.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace weft::detail {
namespace {

class HostBackend;

/// What the kernel on this thread belongs to. All are null when a user calls a kernel's function directly.
thread_local HostBackend* running_device = nullptr;
thread_local FiberGroup* spare_fibers = nullptr;
thread_local FiberGroup* running_group = nullptr;

/// Any thread's own stack is taken to have room for so many bytes of a kernel's locals.
constexpr u64 most_bytes_on_a_thread_stack = 32 << 10;

/// A fiber's stack needs this much for a kernel's calls and for `print`. Untouched pages cost nothing.
constexpr u64 least_stack_bytes = 256 << 10;

/// A build without optimisation copies values that the IR holds once.
constexpr u64 stack_bytes_for_each_local_byte = 4;

struct HostPipeline : Pipeline {
  std::size_t stack_bytes = least_stack_bytes;  ///< The size of each fiber's stack.
  bool needs_own_stack = false;  ///< It has no barrier, and runs on one fiber only for the size of its locals.
  std::optional<HelperPlan> helpers;
};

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

/// Runs a kernel that was made at run time, and so has no `run_on_host`. Its grid is one row.
class LanePipeline : public HostPipeline {
 public:
  explicit LanePipeline(const ir::Module& optimized) : program_(optimized) {}

  void run(const HostLaunch& launch, u32 first, u32 end) const {
    std::vector<ir::LaneBinding> bindings;
    for (const HostBinding& bound : std::span(launch.bindings, kernel->module.bindings.size()))
      bindings.push_back({static_cast<u32*>(bound.data), static_cast<u32>(bound.bytes / 4), bound.size});
    program_.run(bindings, first * kernel->module.invocations(), end * kernel->module.invocations());
  }

 private:
  ir::LaneProgram program_;
};

class HostBackend : public CpuBackend {
 public:
  explicit HostBackend(const DeviceOptions& options)
      : CpuBackend(DeviceKind::host, options), fibers_(options.threads), pool_(options.threads) {
    info.adapter = fmt::format("CPU, {} thread{}", options.threads, options.threads == 1 ? "" : "s");
    info.threads = options.threads;
    info.traits.has_serial_workgroups = true;
    info.traits.vector_bits = std::min(options.vector_bits, widest_vector_bits());
    moves_any_bytes = true;
  }

  std::shared_ptr<Pipeline> make_pipeline(const LoadedKernel& kernel, const ir::Target& target) override {
    if (kernel.info->run_on_host != nullptr || kernel.info->run_stage != nullptr) {
      const std::shared_ptr<HostPipeline> pipeline = plan_stacks(kernel);
      if (kernel.takes_derivatives) {
        ir::Module module = ir::from_text(kernel.info->ir);
        ir::fold_constants(module, target);
        pipeline->helpers = HelperPlan{ir::CheckedKernel(module), may_crash(module)};
      }
      return pipeline;
    }
    ir::Module module = ir::from_text(kernel.info->ir);
    ir::optimize(module, target);
    return std::make_shared<LanePipeline>(module);
  }

  void print_line(std::string_view line) {
    const std::scoped_lock lock(print_mutex_);
    print(line);
  }

  void submit(CommandList& list) override {
    // The threads start first, so that nothing of the list has run if the system refuses them.
    const auto can_use_threads = [](const Command& command) {
      const auto* dispatch = std::get_if<DispatchCommand>(&command);
      if (std::holds_alternative<DrawCommand>(command)) return true;
      return dispatch != nullptr && (dispatch->grid.memory || dispatch->groups != vec3u(1));
    };
    if (!pool_.is_started() && std::ranges::any_of(list.commands, can_use_threads)) pool_.start();
    CpuBackend::submit(list);
  }

  void trim() override {
    for (ThreadFibers& each : fibers_) each.group.drop_lanes();
  }

  std::size_t stack_bytes() const { return stack_bytes_; }

  using CpuBackend::subgroup_size;

 private:
  /// The alignment keeps two threads from sharing a cache line.
  struct alignas(128) ThreadFibers {
    FiberGroup group;
  };

  static std::shared_ptr<HostPipeline> plan_stacks(const LoadedKernel& kernel) {
    auto pipeline = std::make_shared<HostPipeline>();
    u64 bytes = kernel.local_bytes;
    // C++ may copy a constexpr array that is local to a function onto the stack.
    for (const ir::VariableRef& table : ir::used_tables(kernel.module)) bytes += table->type->size;
    if (bytes <= most_bytes_on_a_thread_stack) return pipeline;

    const bool cooperates = ir::cooperates(kernel.module);
    const u64 at_once = cooperates ? kernel.module.invocations() : 1;
    if (kernel.local_bytes * at_once > main_memory_bytes()) {
      out_of_memory(
          "kernel '{}' needs {} bytes of local variables for each of {} invocations at once, and the machine has {}",
          kernel.module.entry.name, kernel.local_bytes, at_once, bytes_text(static_cast<double>(main_memory_bytes())));
    }
    pipeline->stack_bytes = least_stack_bytes + stack_bytes_for_each_local_byte * bytes;
    pipeline->needs_own_stack = !cooperates;
    return pipeline;
  }

  static void run_range(const HostPipeline& pipeline, const HostLaunch& launch, u32 first, u32 end) {
    const KernelInfo& kernel = *pipeline.kernel->info;
    if (kernel.run_on_host == nullptr) return static_cast<const LanePipeline&>(pipeline).run(launch, first, end);
    if (!pipeline.needs_own_stack) return kernel.run_on_host(launch, first, end);
    auto range = [&] { kernel.run_on_host(launch, first, end); };
    host_run_together(1, [](void* context, u32 /*index*/) { (*static_cast<decltype(range)*>(context))(); }, &range);
  }

  void share_out(u32 count, const std::function<void(u32, u32)>& task) override {
    pool_.run_numbered(count, [&](u32 thread, u32 first, u32 end) {
      const ScopedValue device(running_device, this);
      const ScopedValue fibers(spare_fibers, &fibers_[thread].group);
      task(first, end);
    });
  }

  std::unique_ptr<StageRunner> make_runner(const DispatchCommand& stage,
                                           std::span<const HostBinding> bindings) override {
    const auto& pipeline = static_cast<const HostPipeline&>(*stage.pipeline);
    stack_bytes_ = std::max(stack_bytes_, pipeline.stack_bytes);
    return std::make_unique<HostStage>(*pipeline.kernel, bindings, pipeline.needs_own_stack, pipeline.helpers);
  }

  void run(const DispatchCommand& dispatch, std::span<const HostBinding> bindings, vec3u groups) override {
    const LoadedKernel& kernel = *dispatch.pipeline->kernel;
    // A lane's address is a signed number of words.
    constexpr u64 most_bytes_for_lanes = u64{4} << 31;
    const bool fits_lanes =
        std::ranges::all_of(bindings, [](const HostBinding& each) { return each.bytes <= most_bytes_for_lanes; });
    const HostLaunch launch{bindings.data(), groups, subgroup_size, fits_lanes ? info.traits.vector_bits : 0};
    const auto& pipeline = static_cast<const HostPipeline&>(*dispatch.pipeline);
    stack_bytes_ = pipeline.stack_bytes;
    try {
      share_out(groups.x * groups.y * groups.z, [&](u32 first, u32 end) { run_range(pipeline, launch, first, end); });
    } catch (const std::bad_alloc&) {
      out_of_memory(
          "the host has too little to run kernel '{}', which has {} bytes of local variables for each invocation",
          kernel.module.entry.name, kernel.local_bytes);
    } catch (const AssertionFailure& failure) {
      throw Error(ir::assertion_report(failure.what(), kernel.module.entry.name,
                                       ir::invocation_place(ir::Stage::compute, failure.global_id)));
    }
  }

  std::vector<ThreadFibers> fibers_;  ///< There is one for each thread of the pool.
  std::size_t stack_bytes_ = 0;       ///< The size of the stacks that the running kernel needs.
  ThreadPool pool_;
  std::mutex print_mutex_;
};

FiberGroup& own_group() {
  if (running_group == nullptr) fail("a barrier or a subgroup function was called outside a dispatch");
  return *running_group;
}

}  // namespace

void host_run_together(u32 invocations, void (*invoke)(void*, u32), void* context) {
  const ScopedValue group(running_group, spare_fibers);
  spare_fibers->run(invocations, running_device->subgroup_size, running_device->stack_bytes(), invoke, context);
}

void host_workgroup_barrier() {
  const SuspendedInvocation suspended;
  own_group().barrier();
}

LaneBytes host_subgroup_exchange(const void* value, std::size_t size) {
  const SuspendedInvocation suspended;
  return own_group().exchange(value, size);
}

bool host_has_subgroups() { return running_device != nullptr && running_device->info.has_subgroups; }

void host_print(std::string_view format, std::span<const PrintValue> values) {
  if (host_is_helper()) return;
  const std::string line = ir::format_line(format, values);
  if (running_device != nullptr) return running_device->print_line(line);
  fmt::print("{}\n", line);
}

void host_assertion_failed(const char* condition, const char* file, u32 line) {
  throw AssertionFailure(ir::assertion_text(file, line, condition));
}

void host_lanes_left_binding() {
  fail(
      "a kernel has an index outside one of its bindings (the device checked names the line). Whole workgroups run, "
      "so a kernel must guard its own range");
}

std::unique_ptr<Backend> open_host(const DeviceOptions& options) { return std::make_unique<HostBackend>(options); }

}  // namespace weft::detail
