#include <weft/webgpu.hpp>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "base/out_of_memory.hpp"
#include "ir/grid_record.hpp"
#include "runtime/recorder.hpp"
#include "runtime/webgpu/webgpu_backend.hpp"

namespace weft::detail {

struct WgslModule {
  std::shared_ptr<DeviceState> device;
  ShaderHandle shader;
  std::string entry;
  std::map<std::vector<ir::Space>, std::shared_ptr<Pipeline>> pipelines{};
};

namespace {

ir::Space wgsl_argument_space(WgslArgument::Kind kind) {
  switch (kind) {
    case WgslArgument::Kind::uniform: return ir::Space::uniform;
    case WgslArgument::Kind::storage: return ir::Space::storage;
    case WgslArgument::Kind::mut_storage: return ir::Space::mut_storage;
  }
  internal_error("a WGSL kernel has no binding of kind {}", static_cast<int>(kind));
}

BoundArgument bind_to_wgsl(Recorder& recorder, const WgslArgument& binding, const std::string& name) {
  if (binding.kind == WgslArgument::Kind::uniform) return {.value = recorder.keep(binding.value)};
  const RawView& view = binding.view;
  const Limits& limits = recorder.device->backend->info.limits;
  check_device(*recorder.device, view, name);
  if (view.count || view.size == 0)
    fail("{} is empty or has its count on the device, and WGSL text can see neither", name);
  if (view.offset % limits.binding_alignment != 0)
    fail("{} ({}) starts at byte {}, and WGSL text needs a multiple of {}", name, describe(view), view.offset,
         limits.binding_alignment);
  if (view.bytes() > limits.binding_bytes)
    fail("{} takes {} bytes ({}), and a binding holds at most {}", name, view.bytes(), describe(view),
         limits.binding_bytes);
  return {.binding = slice_of(raw(words_of(view)))};
}

}  // namespace

WebGpuBackend& webgpu_of(const DeviceState& device) {
  auto* backend = dynamic_cast<WebGpuBackend*>(device.backend.get());
  if (backend == nullptr)
    fail("the device {} does not use WebGPU: open gpu or software", to_string(device.backend->info.kind));
  return *backend;
}

void encode_into(Commands& commands, WGPUCommandEncoder encoder,
                 const std::function<void(WebGpuBackend&, CommandList&)>& encode) {
  Recorder& recorder = recorder_of(commands);
  WebGpuBackend& backend = webgpu_of(*recorder.device);
  if (encoder == nullptr) fail("cannot record into a null WGPUCommandEncoder");
  if (recorder.needs_own_submission())
    fail("these commands hold a read or a timed scope, which need Commands::submit and not the caller's encoder");
  const auto lock = recorder.device->lock();
  std::vector<TimedSpan> none;
  CommandList list = recorder.take_list(none);
  needing_memory("record into the caller's encoder",
                 [&] { recorder.device->logs.submit(list, [&] { encode(backend, list); }); });
}

RawView adopt_buffer(const Device& device, WGPUBuffer buffer, std::size_t element_bytes, std::string_view label) {
  const std::shared_ptr<DeviceState>& state = Internals::state(device);
  WebGpuBackend& backend = webgpu_of(*state);
  if (buffer == nullptr) fail("cannot adopt a null WGPUBuffer as \"{}\"", label);
  const auto lock = state->lock();
  backend.has_adopted_buffers = true;
  wgpuBufferAddRef(buffer);
  auto memory = std::make_shared<GpuAllocation>(backend, BufferHandle(buffer), true);
  memory->bytes = wgpuBufferGetSize(buffer);
  memory->label = label;
  const std::size_t size = memory->bytes / element_bytes;
  return {std::make_shared<BufferState>(state, std::move(memory), BufferState::Owner::other), 0, size, element_bytes};
}

WGPUBuffer buffer_handle(const RawView& view) {
  webgpu_of(*buffer_of(view).device);
  return wgpu_buffer(*view.buffer->memory);
}

}  // namespace weft::detail

namespace weft::webgpu {

using detail::Internals;

Device adopt(WGPUDevice device, WGPUAdapter adapter, const DeviceOptions& options) {
  if (device == nullptr) fail("cannot adopt a null WGPUDevice");
  wgpuDeviceAddRef(device);
  auto backend = std::make_unique<detail::WebGpuBackend>(detail::DeviceHandle(device), adapter, nullptr);
  return detail::DeviceState::make(std::move(backend), options);
}

WGPUDevice handle(const Device& device) { return detail::webgpu_of(*Internals::state(device)).device(); }
WGPUQueue queue(const Device& device) { return detail::webgpu_of(*Internals::state(device)).queue(); }

void encode(Commands& commands, WGPUCommandEncoder encoder) {
  detail::encode_into(commands, encoder, [&](detail::WebGpuBackend& backend, detail::CommandList& list) {
    backend.encode(list, encoder);
  });
}

WgslKernel::WgslKernel(const Device& device, std::string_view source, std::string_view entry_point) {
  const std::shared_ptr<detail::DeviceState>& state = Internals::state(device);
  const auto lock = state->lock();
  state_ = std::make_shared<detail::WgslModule>(
      detail::WgslModule{state, detail::webgpu_of(*state).compile_wgsl(source, entry_point), std::string(entry_point)});
}

void dispatch_groups(Commands& commands, const WgslKernel& kernel, std::initializer_list<WgslBinding> bindings,
                     Grid groups) {
  detail::Recorder& recorder = detail::recorder_of(commands);
  const std::shared_ptr<detail::WgslModule>& module = Internals::state(kernel);
  if (!module || module->device != recorder.device)
    fail("this WgslKernel belongs to another device, or was moved from");
  const vec3u size = groups.size;
  if (size.x == 0 || size.y == 0 || size.z == 0) return;
  if (std::max({size.x, size.y, size.z}) > ir::most_groups_on_an_axis) {
    fail("'{}' is dispatched with {} x {} x {} workgroups, and WGSL text can have {} on an axis", module->entry, size.x,
         size.y, size.z, ir::most_groups_on_an_axis);
  }

  const auto arguments = std::make_shared<std::vector<detail::BoundArgument>>();
  detail::DispatchCommand dispatch{.arguments = arguments, .groups = size};
  std::vector<ir::Space> spaces;
  std::vector<ir::Resource> resources;
  for (const WgslBinding& given : bindings) {
    const detail::WgslArgument& binding = Internals::state(given);
    const auto slot = static_cast<u32>(spaces.size());
    arguments->push_back(
        detail::bind_to_wgsl(recorder, binding, fmt::format("binding {} of '{}'", slot, module->entry)));
    spaces.push_back(detail::wgsl_argument_space(binding.kind));
    resources.push_back({"", spaces.back(), ir::Role::member, slot, slot});
    for (u32 other = 0; other < slot; ++other) {
      const bool one_writes = spaces[other] == ir::Space::mut_storage || spaces[slot] == ir::Space::mut_storage;
      if (one_writes && detail::overlap(dispatch.argument(other).binding, dispatch.argument(slot).binding))
        fail("bindings {} and {} of '{}' overlap, and one is written", other, slot, module->entry);
    }
  }
  const auto lock = recorder.device->lock();
  std::shared_ptr<detail::Pipeline>& pipeline = module->pipelines[spaces];
  if (!pipeline) pipeline = detail::webgpu_of(*recorder.device).link(module->shader.get(), module->entry, resources);
  dispatch.pipeline = pipeline;
  recorder.add(std::move(dispatch));
}

}  // namespace weft::webgpu
