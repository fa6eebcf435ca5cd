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

namespace weft::detail {
namespace {

/// A program that never waits would otherwise queue work, and hold its memory, without end.
constexpr std::size_t most_submissions_in_flight = 64;

/// wgpu holds a copy of each write until it has run, so large ones go in pieces.
constexpr std::size_t write_piece_bytes = 32 << 20;

constexpr WGPUBufferUsage own_usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst |
                                      WGPUBufferUsage_Uniform | WGPUBufferUsage_Indirect | WGPUBufferUsage_Vertex |
                                      WGPUBufferUsage_Index | WGPUBufferUsage_QueryResolve;

/// wgpu-native takes labels for UTF-8 without looking, and hands them to drivers as C strings.
std::string ascii_only(std::string_view label) {
  std::string text(label);
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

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

std::shared_ptr<Allocation> WebGpuBackend::allocate(u64 bytes, std::string_view label) {
  check_alive();
  const std::string wgpu_label = ascii_only(label);
  const WGPUBufferDescriptor descriptor{
      .label = to_wgpu(wgpu_label), .usage = own_usage, .size = ir::round_up(std::max<u64>(bytes, 1), 16)};
  BufferHandle buffer;
  const auto create = [&] {
    guarded(
        device(), [&] { buffer.reset(wgpuDeviceCreateBuffer(device(), &descriptor)); },
        [&] {
          return fmt::format("allocate {} bytes for buffer \"{}\" on the device ({})", bytes, label, info.adapter);
        });
  };
  try {
    create();
  } catch (const OutOfMemory&) {
    wait();  // Memory that was let go is freed only once the work that used it has run.
    create();
  }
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

std::shared_ptr<Pipeline> WebGpuBackend::link(WGPUShaderModule shader, std::string_view entry,
                                              std::span<const ir::Resource> resources) {
  if (info.kind == DeviceKind::software && software_compiler_is_gone) {
    fail(
        "cannot make a pipeline for '{}': the program is exiting, and the compiler of the device software has shut "
        "down. Dispatch the kernel once before main returns",
        entry);
  }
  std::vector<bool> has_dynamic_offset;
  std::vector<WGPUBindGroupLayoutEntry> entries;
  u32 uniforms = 0;
  for (const ir::Resource& resource : resources) {
    const bool is_uniform = resource.space == ir::Space::uniform;
    const bool is_dynamic = is_uniform && ++uniforms <= most_dynamic_uniforms_;
    entries.push_back({.binding = resource.slot,
                       .visibility = WGPUShaderStage_Compute,
                       .buffer = {.type = wgpu_binding_type(resource), .hasDynamicOffset = WGPUBool{is_dynamic}}});
    has_dynamic_offset.push_back(is_dynamic);
  }
  GroupLayoutHandle group_layout;
  PipelineHandle handle;
  const auto create = [&] {
    const WGPUBindGroupLayoutDescriptor group{.entryCount = entries.size(), .entries = entries.data()};
    group_layout.reset(wgpuDeviceCreateBindGroupLayout(device(), &group));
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
  made->layout = std::move(group_layout);
  made->pipeline = std::move(handle);
  return made;
}

std::shared_ptr<Pipeline> WebGpuBackend::compile(const LoadedKernel& kernel, ir::Module module,
                                                 const ir::Target& target) {
  ir::Shader shader = checked_wgsl(kernel, std::move(module), target, info);
  std::shared_ptr<Pipeline> pipeline =
      link(compile_wgsl(shader.source, shader.entry).get(), shader.entry, shader.resources);
  static_cast<GpuPipeline&>(*pipeline).table_words = std::move(shader.table_words);
  return pipeline;
}

void WebGpuBackend::load_kernels(const CommandList& list) {
  for (const Command& command : list.commands) {
    const auto* dispatch = std::get_if<DispatchCommand>(&command);
    auto* pipeline = dispatch != nullptr ? static_cast<GpuPipeline*>(dispatch->pipeline.get()) : nullptr;
    if (pipeline == nullptr || pipeline->table_words.empty()) continue;
    const auto bytes = std::as_bytes(std::span(pipeline->table_words));
    write({pipeline->tables = allocate(bytes.size(), "weft tables")}, bytes);
    pipeline->table_words = {};
  }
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
  const auto is_dispatch = [](const Command& command) { return std::holds_alternative<DispatchCommand>(command); };
  if (std::ranges::none_of(list.commands, is_dispatch)) return;
  software_has_dispatched = true;
  wait();
  watch_software_compiler();
}

void WebGpuBackend::encode(CommandList& list, WGPUCommandEncoder encoder) {
  check_alive();
  load_kernels(list);
  guarded(
      device(), [&] { ListEncoder(*this, list, true).encode(encoder); },
      [] { return "record into the caller's encoder"; });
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
