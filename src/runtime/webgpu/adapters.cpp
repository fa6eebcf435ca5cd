// Finding an adapter and opening a device on it.
#include "runtime/webgpu/adapters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/fail.hpp"
#include "runtime/webgpu/webgpu_backend.hpp"

namespace weft::detail {
namespace {

constexpr u32 nvidia_vendor_id = 0x10de;
constexpr u32 most_lavapipe_iterations = 65535;
constexpr auto subgroup_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);
constexpr auto subgroup_barrier_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_SubgroupBarrier);
constexpr auto double_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_ShaderF64);
constexpr auto long_integer_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_ShaderInt64);

struct AdapterFacts {
  std::string name = "an adopted device";
  WGPUAdapterType type = WGPUAdapterType_Unknown;
  WGPUBackendType api = WGPUBackendType_Undefined;
  u32 vendor = 0;
};

AdapterFacts facts_of(WGPUAdapter adapter) {
  if (adapter == nullptr) return {};
  WGPUAdapterInfo info{};
  wgpuAdapterGetInfo(adapter, &info);
  AdapterFacts facts{from_wgpu(info.device), info.adapterType, info.backendType, info.vendorID};
  wgpuAdapterInfoFreeMembers(info);
  return facts;
}

WGPUInstance make_instance() {
#ifdef __unix__
  // Without that folder, Mesa's layer for choosing a display's GPU prints errors.
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("NODEVICE_SELECT", "1", 0);
#endif
  // Any flag turns off wgpu's own check of indirect arguments, which costs up to 7 µs a dispatch. Weft makes all of
  // them with fold_grid or limit_draw, so they are in range.
  const WGPUInstanceExtras extras{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                                  .backends = WGPUInstanceBackend_Primary,
                                  .flags = WGPUInstanceFlag_DiscardHalLabels};
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
  return wgpuCreateInstance(&descriptor);
}

AdapterHandle find_adapter(DeviceKind kind, std::string_view name, u32 index) {
  std::vector<WGPUAdapter> found(wgpuInstanceEnumerateAdapters(shared_instance(), nullptr, nullptr));
  if (!found.empty()) wgpuInstanceEnumerateAdapters(shared_instance(), nullptr, found.data());
  std::vector<AdapterHandle> best;
  for (WGPUAdapter each : found) {
    AdapterHandle adapter(each);
    const AdapterFacts facts = facts_of(each);
    const bool fits = (facts.type == WGPUAdapterType_CPU) == (kind == DeviceKind::software) &&
                      facts.name.find(name) != std::string::npos;
    if (!fits) continue;
    // WebGPU numbers the types of adapter from the best to the worst: discrete, integrated, then the rest.
    if (!best.empty() && facts.type < facts_of(best[0].get()).type) best.clear();
    const AdapterFacts first = best.empty() ? facts : facts_of(best[0].get());
    if (facts.type == first.type && facts.api == first.api) best.push_back(std::move(adapter));
  }
  return best.empty() ? AdapterHandle() : std::move(best[index % best.size()]);
}

DeviceHandle request_device(WGPUAdapter adapter, std::string* lost) {
  WGPULimits limits{};
  wgpuAdapterGetLimits(adapter, &limits);
  std::vector<WGPUFeatureName> features{WGPUFeatureName_ShaderF16,
                                        WGPUFeatureName_TimestampQuery,
                                        WGPUFeatureName_Float32Filterable,
                                        WGPUFeatureName_IndirectFirstInstance,
                                        subgroup_feature,
                                        subgroup_barrier_feature,
                                        double_feature,
                                        long_integer_feature};
  std::erase_if(features, [&](WGPUFeatureName feature) { return wgpuAdapterHasFeature(adapter, feature) == 0; });

  const auto on_lost = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* reason, void*) {
    *static_cast<std::string*>(reason) = from_wgpu(message) + '.';
  };
  // Only a caller's own use of the raw handles can get here. Without a callback it would end the process.
  const auto on_error = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void*, void*) {
    std::fprintf(stderr, "weft: uncaptured WebGPU error: %s\n", from_wgpu(message).c_str());
  };
  const WGPUDeviceDescriptor descriptor{
      .label = to_wgpu("weft"),
      .requiredFeatureCount = features.size(),
      .requiredFeatures = features.data(),
      .requiredLimits = &limits,
      .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_lost, .userdata1 = lost},
      .uncapturedErrorCallbackInfo = {.callback = on_error}};
  DeviceHandle device;
  std::string problem;
  const auto on_device = [](WGPURequestDeviceStatus, WGPUDevice made, WGPUStringView message, void* out, void* why) {
    static_cast<DeviceHandle*>(out)->reset(made);
    *static_cast<std::string*>(why) = from_wgpu(message);
  };
  wgpuAdapterRequestDevice(
      adapter, &descriptor,
      {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device, .userdata1 = &device, .userdata2 = &problem});
  if (!device) fail("cannot open the adapter {}: {}", facts_of(adapter).name, problem);
  return device;
}

/// wgpu-native does not pass on the range that the driver reports. lavapipe has a lane for each 32 bits of the vectors
/// that its name ends with, as in "llvmpipe (LLVM 15.0.6, 256 bits)".
std::vector<u32> possible_subgroup_sizes(const AdapterFacts& facts) {
  constexpr u32 amd = 0x1002;
  constexpr u32 apple = 0x106b;
  constexpr u32 intel = 0x8086;
  for (const u32 lanes : {4U, 8U, 16U}) {
    if (facts.name.starts_with("llvmpipe") && facts.name.ends_with(fmt::format(" {} bits)", 32 * lanes)))
      return {lanes};
  }
  switch (facts.vendor) {
    case amd: return {32, 64};
    case apple: return {32};
    case intel: return {8, 16, 32};
    default: return {4, 8, 16, 32, 64, 128};
  }
}

}  // namespace

WGPUInstance shared_instance() {
  static auto& mutex = *new std::mutex;
  static auto& by_fork_depth = *new std::map<u32, WGPUInstance>;
  const std::scoped_lock lock(mutex);
  WGPUInstance& instance = by_fork_depth[fork_depth()];
  if (instance == nullptr) instance = make_instance();
  return instance;
}

void describe_device(WGPUDevice device, WGPUAdapter adapter, const WGPULimits& limits, Backend& backend) {
  const AdapterFacts facts = facts_of(adapter);
  const auto has = [&](WGPUFeatureName feature) { return wgpuDeviceHasFeature(device, feature) != 0; };
  const bool is_software = facts.type == WGPUAdapterType_CPU;
  backend.info = {.kind = is_software ? DeviceKind::software : DeviceKind::gpu,
                  .adapter = facts.name,
                  .limits = {.buffer_bytes = limits.maxBufferSize / 16 * 16,
                             .binding_bytes = limits.maxStorageBufferBindingSize / 4 * 4,
                             .uniform_bytes = static_cast<u32>(std::min<u64>(limits.maxUniformBufferBindingSize, ~0U)),
                             .binding_alignment = limits.minStorageBufferOffsetAlignment,
                             .storage_bindings = limits.maxStorageBuffersPerShaderStage,
                             .uniform_bindings = limits.maxUniformBuffersPerShaderStage,
                             .workgroup_memory_bytes = limits.maxComputeWorkgroupStorageSize,
                             .workgroup_invocations = limits.maxComputeInvocationsPerWorkgroup,
                             .workgroup_size = {limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY,
                                                limits.maxComputeWorkgroupSizeZ},
                             .texture_size = limits.maxTextureDimension2D,
                             .texture_size_3d = limits.maxTextureDimension3D,
                             .texture_layers = limits.maxTextureArrayLayers},
                  .has_f16 = has(WGPUFeatureName_ShaderF16),
                  .has_timestamps = has(WGPUFeatureName_TimestampQuery),
                  .has_subgroups = has(subgroup_feature),
                  .subgroup_size = facts.vendor == nvidia_vendor_id ? 32U : 0U,
                  // naga reaches the bits of a double only through a 64-bit integer.
                  .has_f64 = has(double_feature) && has(long_integer_feature),
                  .traits = {.has_own_memory = !is_software,
                             .runs_in_background = true,
                             .is_wide = !is_software,
                             .compiles_slowly = is_software,
                             .most_iterations = is_software ? most_lavapipe_iterations : 0},
                  .can_draw = true};
  backend.has_texture_units = true;
  backend.filters_floats = has(WGPUFeatureName_Float32Filterable);
  backend.subgroup_sizes = possible_subgroup_sizes(facts);
  // SPIR-V does not promise this of naga's barrier. NVIDIA's hardware does: a warp's barrier orders the memory accesses
  // of its threads (PTX's bar.warp.sync), and no atomic is held in a register across it.
  backend.has_subgroup_atomics_barrier = has(subgroup_barrier_feature) && facts.vendor == nvidia_vendor_id;
  backend.has_fused_multiply_add = facts.vendor == nvidia_vendor_id;
  backend.has_long_integers = has(long_integer_feature);
  backend.has_component_stores = facts.api == WGPUBackendType_Vulkan;
}

std::unique_ptr<Backend> open_webgpu(DeviceKind kind, const DeviceOptions& options) {
  if (driver_is_inherited()) {
    if (options.name != to_string(kind)) return nullptr;
    fail(
        "this process was forked from one that had opened a gpu or software device, and their drivers do not survive "
        "that: fork before opening one, or use the device host");
  }
  AdapterHandle adapter = find_adapter(kind, options.adapter, options.adapter_index);
  if (!adapter) return nullptr;
  // The reasons are never freed, because a caller with a reference of its own can keep the device, and its callback,
  // after Weft has let go.
  static auto& reasons = *new std::deque<std::string>;
  static auto& mutex = *new std::mutex;
  const std::scoped_lock lock(mutex);
  std::string& lost = reasons.emplace_back();
  auto backend = std::make_unique<WebGpuBackend>(request_device(adapter.get(), &lost), adapter.get(), &lost);
  backend->own_adapter = std::move(adapter);
  return backend;
}

}  // namespace weft::detail
