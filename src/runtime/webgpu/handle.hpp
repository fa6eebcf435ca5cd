// RAII over wgpu-native's handles, and its errors as exceptions.
//
// wgpu-native ends the process on an error that no scope catches, and on submitting what failed to encode. So every
// call that can fail runs inside `guarded`. None of its unimplemented calls is used, which end the process too:
// SetLabel, WaitAny, GetCompilationInfo, GetMapState, GetLostFuture, DeviceGetAdapterInfo and the async pipelines.
#pragma once

#include <webgpu/webgpu.h>
#include <webgpu/wgpu.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/process.hpp"

namespace weft::detail {

/// A driver's threads and locks do not survive `fork`. So once a process has a device, its children leave WebGPU alone.
void note_driver_in_use();
bool driver_is_inherited();

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const {
    if (!driver_is_inherited() && !gpu_driver_is_gone) Release(handle);
  }
};

using InstanceHandle = std::unique_ptr<WGPUInstanceImpl, Releaser<wgpuInstanceRelease>>;
using AdapterHandle = std::unique_ptr<WGPUAdapterImpl, Releaser<wgpuAdapterRelease>>;
using DeviceHandle = std::unique_ptr<WGPUDeviceImpl, Releaser<wgpuDeviceRelease>>;
using QueueHandle = std::unique_ptr<WGPUQueueImpl, Releaser<wgpuQueueRelease>>;
using BufferHandle = std::unique_ptr<WGPUBufferImpl, Releaser<wgpuBufferRelease>>;
using ShaderHandle = std::unique_ptr<WGPUShaderModuleImpl, Releaser<wgpuShaderModuleRelease>>;
using GroupLayoutHandle = std::unique_ptr<WGPUBindGroupLayoutImpl, Releaser<wgpuBindGroupLayoutRelease>>;
using PipelineLayoutHandle = std::unique_ptr<WGPUPipelineLayoutImpl, Releaser<wgpuPipelineLayoutRelease>>;
using PipelineHandle = std::unique_ptr<WGPUComputePipelineImpl, Releaser<wgpuComputePipelineRelease>>;
using GroupHandle = std::unique_ptr<WGPUBindGroupImpl, Releaser<wgpuBindGroupRelease>>;
using EncoderHandle = std::unique_ptr<WGPUCommandEncoderImpl, Releaser<wgpuCommandEncoderRelease>>;
using PassHandle = std::unique_ptr<WGPUComputePassEncoderImpl, Releaser<wgpuComputePassEncoderRelease>>;
using CommandBufferHandle = std::unique_ptr<WGPUCommandBufferImpl, Releaser<wgpuCommandBufferRelease>>;
using TextureHandle = std::unique_ptr<WGPUTextureImpl, Releaser<wgpuTextureRelease>>;
using TextureViewHandle = std::unique_ptr<WGPUTextureViewImpl, Releaser<wgpuTextureViewRelease>>;
using SamplerHandle = std::unique_ptr<WGPUSamplerImpl, Releaser<wgpuSamplerRelease>>;
using RenderPipelineHandle = std::unique_ptr<WGPURenderPipelineImpl, Releaser<wgpuRenderPipelineRelease>>;
using RenderPassHandle = std::unique_ptr<WGPURenderPassEncoderImpl, Releaser<wgpuRenderPassEncoderRelease>>;
using SurfaceHandle = std::unique_ptr<WGPUSurfaceImpl, Releaser<wgpuSurfaceRelease>>;
using QuerySetHandle = std::unique_ptr<WGPUQuerySetImpl, Releaser<wgpuQuerySetRelease>>;

inline WGPUStringView to_wgpu(std::string_view text) { return {text.data(), text.size()}; }
std::string from_wgpu(WGPUStringView text);

/// wgpu-native takes labels for UTF-8 without looking, and hands them to drivers as C strings.
std::string ascii_only(std::string_view label);

/// Runs `calls`, and throws the first error that WebGPU raised in them. `doing` completes "cannot ...".
void guarded(WGPUDevice device, const std::function<void()>& calls, const std::function<std::string()>& doing);

/// Runs `call`, and gives the reason if WebGPU found it invalid.
std::string error_from(WGPUDevice device, const std::function<void()>& call);

}  // namespace weft::detail
