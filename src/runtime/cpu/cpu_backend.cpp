#include "runtime/cpu/cpu_backend.hpp"

#include <chrono>
#include <cstdlib>
#include <cstring>

#include "base/out_of_memory.hpp"
#include "ir/grid_record.hpp"
#include "runtime/checked_wgsl.hpp"
#include "runtime/cpu/raster/output_merger.hpp"
#include "runtime/cpu/raster/rasterizer.hpp"
#include "runtime/kernel_logs.hpp"

namespace weft::detail {
namespace {

constexpr std::size_t cache_line_bytes = 64;

template <class T>
T value_at(const Slice& slice) {
  T value;
  std::memcpy(static_cast<void*>(&value), cpu_address(slice), sizeof(T));
  return value;
}

std::vector<HostBinding> host_bindings(const DispatchCommand& call, ValueArena& values) {
  std::vector<HostBinding> bindings;
  bindings.reserve(call.arguments->size());
  for (const BoundArgument& argument : *call.arguments) {
    const ir::Variable& declared = *call.pipeline->kernel->module.bindings[bindings.size()];
    HostBinding& binding =
        bindings.emplace_back(HostBinding{values[call.value(bindings.size())].data(), argument.size});
    const u64 item_bytes = declared.is_buffer() ? declared.type->element->size : declared.type->size;
    if (argument.binding.memory) binding.data = cpu_address(argument.binding) + argument.first * item_bytes;
    if (argument.count.memory) binding.size = std::min(binding.size, value_at<u32>(argument.count));
    binding.bytes = declared.is_buffer() ? binding.size * item_bytes : item_bytes;
  }
  return bindings;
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
                     .workgroup_size = {1024, 1024, 1024},
                     .texture_size = 16384,
                     .texture_layers = 2048},
          .has_f16 = true,
          .has_timestamps = true,
          .has_subgroups = true,
          .subgroup_size = options.subgroup_size,
          .has_f64 = true,
          .can_draw = true};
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
  std::memcpy(cpu_address(to), bytes.data(), bytes.size());
}

void CpuBackend::dispatch(const DispatchCommand& dispatch, ValueArena& values) {
  const vec3u groups = dispatch.grid.memory ? value_at<ir::GridRecord>(dispatch.grid).groups.xyz() : dispatch.groups;
  if (groups.x == 0 || groups.y == 0 || groups.z == 0) return;
  run(dispatch, host_bindings(dispatch, values), groups);
}

void CpuBackend::draw(const Draw& draw, ValueArena& values) {
  const std::vector<HostBinding> of_vertex = host_bindings(draw.vertex, values);
  const std::vector<HostBinding> of_fragment = host_bindings(draw.fragment, values);
  rasterize(draw, of_vertex, *make_runner(draw.vertex, of_vertex), *make_runner(draw.fragment, of_fragment),
            [this](u32 count, const auto& task) { share_out(count, task); });
}

void CpuBackend::submit(CommandList& list) {
  std::vector<u64> ticks;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const Error&) {
      if (!list.runs_past_failures) throw;
      list.log->of_kernel.note(std::current_exception());
    }
  };
  const Overloaded run_command{
      [&](const DispatchCommand& command) { attempt([&] { dispatch(command, list.values); }); },
      [&](const DrawCommand& command) { attempt([&] { draw(*command.draw, list.values); }); },
      [](const TextureCommand& command) { resolve_samples(command.samples, command.texture); },
      [&](const CopyCommand& command) { write(command.to, {cpu_address(command.from), command.from.bytes}); },
      [&](const WriteCommand& command) { write(command.to, list.values[command.from]); },
      [](const ClearCommand& command) { std::memset(cpu_address(command.to), 0, command.to.bytes); },
      [](const ReadCommand& command) {
        *command.download =
            std::make_unique<FinishedDownload>(std::span(cpu_address(command.from), command.from.bytes));
      },
      [&](const TimestampCommand&) {
        ticks.push_back(
            static_cast<u64>(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count()));
      }};
  for (const Command& command : list.commands) std::visit(run_command, command);
  list.ticks = std::make_unique<FinishedDownload>(std::as_bytes(std::span(ticks)));
}

}  // namespace weft::detail
