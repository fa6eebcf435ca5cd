#include "runtime/webgpu/webgpu_backend.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "ir/grid_record.hpp"
#include "runtime/checked_wgsl.hpp"
#include "runtime/webgpu/adapters.hpp"
#include "runtime/webgpu/list_encoder.hpp"
#include "runtime/webgpu/textures.hpp"

namespace weft::detail {
namespace {

/// A program that never waits would otherwise queue work, and hold its memory, without end.
constexpr std::size_t most_submissions_in_flight = 64;

/// wgpu holds a copy of each write until it has run, so large ones go in pieces.
constexpr std::size_t write_piece_bytes = 32 << 20;

constexpr WGPUBufferUsage own_usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst |
                                      WGPUBufferUsage_Uniform | WGPUBufferUsage_Indirect | WGPUBufferUsage_Vertex |
                                      WGPUBufferUsage_Index | WGPUBufferUsage_QueryResolve;

WGPUBufferBindingType wgpu_binding_type(const ir::Resource& resource) {
  switch (resource.space) {
    case ir::Space::uniform: return WGPUBufferBindingType_Uniform;
    case ir::Space::storage: return WGPUBufferBindingType_ReadOnlyStorage;
    case ir::Space::mut_storage: return WGPUBufferBindingType_Storage;
    default: internal_error("the binding '{}' is not in a buffer", resource.name);
  }
}

/// lavapipe compiles with LLVM, whose static objects are destroyed at exit before those that the program made earlier.
/// Some are made when the driver is loaded, and the rest when it runs its first dispatch.
std::atomic<bool> software_compiler_is_gone = false;

void watch_software_compiler() {
  std::atexit([] { software_compiler_is_gone = true; });
}

}  // namespace

GpuAllocation::~GpuAllocation() {
  if (backend.is_abandoned()) return;
  const std::scoped_lock lock(backend.mutex);
  backend.bind_groups_.forget(buffer.get());
}

GpuPipeline::~GpuPipeline() {
  if (backend.is_abandoned()) return;
  const std::scoped_lock lock(backend.mutex);
  backend.bind_groups_.forget(layout.get());
}

WebGpuBackend::WebGpuBackend(DeviceHandle device, WGPUAdapter adapter, const std::string* lost)
    : lost_(lost), device_(std::move(device)), queue_(wgpuDeviceGetQueue(device_.get())), staging_(device_.get()) {
  note_driver_in_use();
  WGPULimits limits{};
  wgpuDeviceGetLimits(device_.get(), &limits);
  uniform_alignment_ = std::max(limits.minUniformBufferOffsetAlignment, limits.minStorageBufferOffsetAlignment);
  most_dynamic_uniforms_ = limits.maxDynamicUniformBuffersPerPipelineLayout;
  tick_seconds = 1e-9 * static_cast<double>(wgpuQueueGetTimestampPeriod(queue_.get()));
  describe_device(device_.get(), adapter, limits, *this);
  binds_quads = folds_indirect_grids = true;
  unrolls_short_loops = !info.traits.compiles_slowly;
  most_groups = vec3u(ir::most_groups_on_an_axis);
  static std::once_flag first_device;
  if (info.kind == DeviceKind::software) std::call_once(first_device, watch_software_compiler);
}

WebGpuBackend::~WebGpuBackend() {
  // Callbacks for reads that nobody waited for must come while their staging buffers exist.
  if (!is_lost()) wgpuDevicePoll(device(), 1, nullptr);
}

void WebGpuBackend::check_alive() const {
  if (is_lost()) fail("the device ({}) was lost: {}", info.adapter, *lost_);
}

void WebGpuBackend::allocating(const std::function<void()>& create, u64 bytes, std::string_view kind,
                               std::string_view label) {
  const auto doing = [&] {
    return fmt::format("allocate {} bytes for {} \"{}\" on the device ({})", bytes, kind, label, info.adapter);
  };
  try {
    guarded(device(), create, doing);
  } catch (const OutOfMemory&) {
    wait();  // Memory that was let go is freed only once the work that used it has run.
    guarded(device(), create, doing);
  }
}

std::shared_ptr<Allocation> WebGpuBackend::allocate(u64 bytes, std::string_view label) {
  check_alive();
  const std::string wgpu_label = ascii_only(label);
  const WGPUBufferDescriptor descriptor{
      .label = to_wgpu(wgpu_label), .usage = own_usage, .size = ir::round_up(std::max<u64>(bytes, 1), 16)};
  BufferHandle buffer;
  allocating([&] { buffer.reset(wgpuDeviceCreateBuffer(device(), &descriptor)); }, bytes, "buffer", label);
  auto memory = std::make_shared<GpuAllocation>(*this, std::move(buffer), false);
  memory->bytes = descriptor.size;
  memory->label = label;
  return memory;
}

ShaderHandle WebGpuBackend::compile_wgsl(std::string_view wgsl, std::string_view name) const {
  check_alive();
  const WGPUShaderSourceWGSL source{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = to_wgpu(wgsl)};
  const WGPUShaderModuleDescriptor descriptor{.nextInChain = &source.chain, .label = to_wgpu(name)};
  ShaderHandle shader;
  guarded(
      device(), [&] { shader.reset(wgpuDeviceCreateShaderModule(device(), &descriptor)); },
      [&] { return fmt::format("compile the WGSL of '{}'", name); });
  return shader;
}

void WebGpuBackend::check_compiler(std::string_view entry) const {
  if (info.kind == DeviceKind::software && software_compiler_is_gone) {
    fail(
        "cannot make a pipeline for '{}': the program is exiting, and the compiler of the device software has shut "
        "down. Dispatch the kernel once before main returns",
        entry);
  }
}

std::shared_ptr<GpuPipeline> WebGpuBackend::link(WGPUShaderModule shader, std::string_view entry,
                                                 std::span<const ir::Resource> resources, ir::Stage stage,
                                                 std::vector<u32> traits) {
  check_compiler(entry);
  const bool computes = stage == ir::Stage::compute;
  // The two functions of a draw share the limit.
  const u32 most_dynamic = computes ? most_dynamic_uniforms_ : most_dynamic_uniforms_ / 2;
  std::vector<bool> has_dynamic_offset;
  std::vector<WGPUBindGroupLayoutEntry> entries;
  u32 uniforms = 0;
  for (const ir::Resource& resource : resources) {
    const bool is_dynamic = resource.space == ir::Space::uniform && ++uniforms <= most_dynamic;
    WGPUBindGroupLayoutEntry& added = entries.emplace_back(
        resource.handle != nullptr ? handle_layout(resource, traits[resource.member])
                                   : WGPUBindGroupLayoutEntry{.buffer = {.type = wgpu_binding_type(resource),
                                                                         .hasDynamicOffset = WGPUBool{is_dynamic}}});
    added.binding = resource.slot;
    added.visibility = computes                     ? WGPUShaderStage_Compute
                       : stage == ir::Stage::vertex ? WGPUShaderStage_Vertex
                                                    : WGPUShaderStage_Fragment;
    has_dynamic_offset.push_back(is_dynamic);
  }
  GroupLayoutHandle group_layout;
  PipelineHandle handle;
  const auto create = [&] {
    const WGPUBindGroupLayoutDescriptor group{.entryCount = entries.size(), .entries = entries.data()};
    group_layout.reset(wgpuDeviceCreateBindGroupLayout(device(), &group));
    if (!computes) return;
    WGPUBindGroupLayout only_group = group_layout.get();
    const WGPUPipelineLayoutDescriptor groups{.bindGroupLayoutCount = 1, .bindGroupLayouts = &only_group};
    const PipelineLayoutHandle layout(wgpuDeviceCreatePipelineLayout(device(), &groups));
    const WGPUComputePipelineDescriptor pipeline{
        .label = to_wgpu(entry), .layout = layout.get(), .compute = {.module = shader, .entryPoint = to_wgpu(entry)}};
    handle.reset(wgpuDeviceCreateComputePipeline(device(), &pipeline));
  };
  guarded(device(), create, [&] { return fmt::format("make a pipeline for '{}'", entry); });

  // Its destructor takes the lock, which another thread may hold. So it is made only when nothing can fail any more.
  std::vector<ir::Resource> kept(resources.begin(), resources.end());
  auto made = std::make_shared<GpuPipeline>(*this);
  made->resources = std::move(kept);
  made->has_dynamic_offset = std::move(has_dynamic_offset);
  made->traits = std::move(traits);
  made->layout = std::move(group_layout);
  made->pipeline = std::move(handle);
  return made;
}

std::shared_ptr<Pipeline> WebGpuBackend::compile(const LoadedKernel& kernel, ir::Module module,
                                                 const ir::Target& target) {
  ir::Shader shader = checked_wgsl(kernel, std::move(module), target, info);
  std::vector<u32> traits;
  for (const ir::BindingShape& shape : target.bindings) traits.push_back(static_cast<u32>(shape.constant));
  ShaderHandle compiled = compile_wgsl(shader.source, shader.entry);
  const std::shared_ptr<GpuPipeline> pipeline =
      link(compiled.get(), shader.entry, shader.resources, kernel.module.stage, std::move(traits));
  pipeline->table_words = std::move(shader.table_words);
  if (kernel.module.stage != ir::Stage::compute) pipeline->shader = std::move(compiled);
  pipeline->entry = std::move(shader.entry);
  return pipeline;
}

void WebGpuBackend::load_kernels(const CommandList& list) {
  const auto load = [this](const DispatchCommand& call) {
    auto& pipeline = static_cast<GpuPipeline&>(*call.pipeline);
    if (pipeline.table_words.empty()) return;
    const auto bytes = std::as_bytes(std::span(pipeline.table_words));
    write({pipeline.tables = allocate(bytes.size(), "weft tables")}, bytes);
    pipeline.table_words = {};
  };
  for (const Command& command : list.commands) for_each_call(command, load);
}

void WebGpuBackend::upload(const Slice& to, std::span<const std::byte> bytes) {
  WEFT_EXPECTS(to.offset % 4 == 0 && bytes.size() % 4 == 0);
  guarded(
      device(), [&] { wgpuQueueWriteBuffer(queue(), wgpu_buffer(*to.memory), to.offset, bytes.data(), bytes.size()); },
      [&] { return fmt::format("write {} bytes to buffer \"{}\"", bytes.size(), to.memory->label); });
}

void WebGpuBackend::write(const Slice& to, std::span<const std::byte> bytes) {
  if (static_cast<const GpuAllocation&>(*to.memory).adopted) {
    // A list checks that the caller's buffer can be used.
    CommandList list;
    list.commands.emplace_back(WriteCommand{list.values.add(bytes), to});
    return submit(list);
  }
  for (std::size_t done = 0; done < bytes.size(); done += write_piece_bytes) {
    check_alive();
    if (done != 0) wait();
    upload({to.memory, to.offset + done}, bytes.subspan(done, std::min(write_piece_bytes, bytes.size() - done)));
    send(nullptr);
  }
}

WGPUSubmissionIndex WebGpuBackend::send(WGPUCommandBuffer commands) {
  check_alive();
  if (in_flight_.size() == most_submissions_in_flight) {
    wgpuDevicePoll(device(), 1, &in_flight_.front());
    in_flight_.pop_front();
  }
  return in_flight_.emplace_back(wgpuQueueSubmitForIndex(queue(), commands != nullptr ? 1 : 0, &commands));
}

void WebGpuBackend::submit(CommandList& list) {
  check_alive();
  load_kernels(list);
  ListEncoder encoder(*this, list, false);
  CommandBufferHandle commands;
  const auto encode_list = [&] {
    const EncoderHandle own(wgpuDeviceCreateCommandEncoder(device(), nullptr));
    encoder.encode(own.get());
    commands.reset(wgpuCommandEncoderFinish(own.get(), nullptr));
  };
  guarded(device(), encode_list, [] { return "submit the commands"; });
  encoder.start_downloads(send(commands.get()));

  static std::atomic<bool> software_has_dispatched = false;
  if (info.kind != DeviceKind::software || software_has_dispatched) return;
  const auto runs_a_shader = [](const Command& command) {
    return std::holds_alternative<DispatchCommand>(command) || std::holds_alternative<DrawCommand>(command);
  };
  if (std::ranges::none_of(list.commands, runs_a_shader)) return;
  software_has_dispatched = true;
  wait();
  watch_software_compiler();
}

void WebGpuBackend::encode(CommandList& list, WGPUCommandEncoder encoder, std::vector<EncodedDraw>* callers_draws) {
  check_alive();
  load_kernels(list);
  const auto encode_list = [&] {
    ListEncoder list_encoder(*this, list, true);
    list_encoder.callers_draws = callers_draws;
    list_encoder.encode(encoder);
  };
  guarded(device(), encode_list, [] { return "record into the caller's encoder"; });
}

void WebGpuBackend::wait() {
  check_alive();
  wgpuDevicePoll(device(), 1, nullptr);
  in_flight_.clear();
}

void WebGpuBackend::trim() {
  staging_.trim(0);
  values_ = nullptr;
  bind_groups_.clear();
  wait();
}

}  // namespace weft::detail
