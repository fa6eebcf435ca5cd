#include "runtime/cpu/cpu_backend.hpp"

#include <chrono>
#include <cstdlib>
#include <cstring>

#include "base/out_of_memory.hpp"
#include "ir/grid_record.hpp"
#include "runtime/checked_wgsl.hpp"
#include "runtime/kernel_logs.hpp"

namespace weft::detail {
namespace {

constexpr std::size_t cache_line_bytes = 64;

std::byte* address(const Slice& slice) { return static_cast<const CpuAllocation&>(*slice.memory).data + slice.offset; }

template <class T>
T value_at(const Slice& slice) {
  T value;
  std::memcpy(static_cast<void*>(&value), address(slice), sizeof(T));
  return value;
}

class FinishedDownload : public Download {
 public:
  explicit FinishedDownload(std::span<const std::byte> bytes) : bytes_(bytes.begin(), bytes.end()) {}
  bool ready() override { return true; }
  std::span<const std::byte> bytes() override { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace

CpuBackend::CpuBackend(DeviceKind kind, const DeviceOptions& options) : subgroup_size(options.subgroup_size) {
  info = {.kind = kind,
          .limits = {.buffer_bytes = u64{1} << 46,
                     .binding_bytes = u64{1} << 46,
                     .uniform_bytes = 1 << 24,
                     .binding_alignment = 4,
                     .storage_bindings = 1024,
                     .uniform_bindings = 1024,
                     .workgroup_memory_bytes = 1 << 24,
                     .workgroup_invocations = 1024,
                     .workgroup_size = {1024, 1024, 1024}},
          .has_f16 = true,
          .has_timestamps = true,
          .has_subgroups = true,
          .subgroup_size = options.subgroup_size,
          .has_f64 = true};
}

std::shared_ptr<Allocation> CpuBackend::allocate(u64 bytes, std::string_view label) {
  auto memory = std::make_shared<CpuAllocation>();
  memory->bytes = ir::round_up(bytes, 16);
  memory->label = label;
  std::size_t capacity = memory->bytes + cache_line_bytes;
  memory->block.reset(std::calloc(capacity, 1));
  void* start = memory->block.get();
  if (start == nullptr) out_of_memory("the system has no {} bytes for buffer \"{}\"", bytes, label);
  memory->data = static_cast<std::byte*>(std::align(cache_line_bytes, memory->bytes, start, capacity));
  return memory;
}

std::shared_ptr<Pipeline> CpuBackend::compile(const LoadedKernel& kernel, ir::Module module, const ir::Target& target) {
  ir::Shader shader = checked_wgsl(kernel, std::move(module), target, info);
  std::shared_ptr<Pipeline> pipeline = make_pipeline(kernel, target);
  pipeline->resources = std::move(shader.resources);
  return pipeline;
}

void CpuBackend::write(const Slice& to, std::span<const std::byte> bytes) {
  std::memcpy(address(to), bytes.data(), bytes.size());
}

void CpuBackend::dispatch(const DispatchCommand& dispatch, ValueArena& values) {
  const vec3u groups = dispatch.grid.memory ? value_at<ir::GridRecord>(dispatch.grid).groups.xyz() : dispatch.groups;
  if (groups.x == 0 || groups.y == 0 || groups.z == 0) return;
  std::vector<HostBinding> bindings;
  bindings.reserve(dispatch.arguments->size());
  for (const BoundArgument& argument : *dispatch.arguments) {
    const ir::Variable& declared = *dispatch.pipeline->kernel->module.bindings[bindings.size()];
    HostBinding& binding =
        bindings.emplace_back(HostBinding{values[dispatch.value(bindings.size())].data(), argument.size});
    if (argument.binding.memory)
      binding.data = address(argument.binding) + std::size_t{argument.first} * declared.type->element->size;
    if (argument.count.memory) binding.size = std::min(binding.size, value_at<u32>(argument.count));
    binding.bytes = declared.is_buffer() ? u64{binding.size} * declared.type->element->size : declared.type->size;
  }
  run(dispatch, bindings, groups);
}

void CpuBackend::submit(CommandList& list) {
  std::vector<u64> ticks;
  const Overloaded run_command{
      [&](const DispatchCommand& command) {
        try {
          dispatch(command, list.values);
        } catch (const Error&) {
          if (!list.runs_past_failures) throw;
          list.log->of_kernel.note(std::current_exception());
        }
      },
      [&](const CopyCommand& command) { write(command.to, {address(command.from), command.from.bytes}); },
      [&](const WriteCommand& command) { write(command.to, list.values[command.from]); },
      [](const ClearCommand& command) { std::memset(address(command.to), 0, command.to.bytes); },
      [](const ReadCommand& command) {
        *command.download = std::make_unique<FinishedDownload>(std::span(address(command.from), command.from.bytes));
      },
      [&](const TimestampCommand&) {
        ticks.push_back(
            static_cast<u64>(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count()));
      }};
  for (const Command& command : list.commands) std::visit(run_command, command);
  list.ticks = std::make_unique<FinishedDownload>(std::as_bytes(std::span(ticks)));
}

}  // namespace weft::detail
