#pragma once

#include <deque>

#include "runtime/backend.hpp"
#include "runtime/webgpu/bind_groups.hpp"
#include "runtime/webgpu/staging.hpp"

namespace weft::detail {

class WebGpuBackend;

struct GpuAllocation : Allocation {
  GpuAllocation(WebGpuBackend& owner, BufferHandle handle, bool is_adopted)
      : backend(owner), buffer(std::move(handle)), adopted(is_adopted) {}
  GpuAllocation(const GpuAllocation&) = delete;
  GpuAllocation& operator=(const GpuAllocation&) = delete;
  ~GpuAllocation() override;

  const void* identity() const override { return buffer.get(); }

  WebGpuBackend& backend;
  BufferHandle buffer;
  bool adopted;
};

inline WGPUBuffer wgpu_buffer(const Allocation& memory) {
  return static_cast<const GpuAllocation&>(memory).buffer.get();
}

struct GpuPipeline : Pipeline {
  explicit GpuPipeline(WebGpuBackend& owner) : backend(owner) {}
  GpuPipeline(const GpuPipeline&) = delete;
  GpuPipeline& operator=(const GpuPipeline&) = delete;
  ~GpuPipeline() override;

  WebGpuBackend& backend;
  GroupLayoutHandle layout;
  PipelineHandle pipeline;
  /// Says for each resource whether its offset is given at the dispatch. Then new uniform values need no new bind
  /// group.
  std::vector<bool> has_dynamic_offset;
  std::shared_ptr<Allocation> tables;  ///< The buffer for `Role::tables`.
  std::vector<u32> table_words;        ///< Its contents, until the pipeline is loaded.
};

/// The devices `gpu` and `software`.
class WebGpuBackend : public Backend {
 public:
  /// `adapter` may be null. `lost` is where the device's callback puts the reason, or null if it is not Weft's.
  WebGpuBackend(DeviceHandle device, WGPUAdapter adapter, const std::string* lost);
  WebGpuBackend(const WebGpuBackend&) = delete;
  WebGpuBackend& operator=(const WebGpuBackend&) = delete;
  ~WebGpuBackend() override;

  std::shared_ptr<Allocation> allocate(u64 bytes, std::string_view label) override;
  std::shared_ptr<Pipeline> compile(const LoadedKernel& kernel, ir::Module module, const ir::Target& target) override;
  void load_kernels(const CommandList& list) override;
  void write(const Slice& to, std::span<const std::byte> bytes) override;
  void submit(CommandList& list) override;
  void wait() override;
  void trim() override;

  ShaderHandle compile_wgsl(std::string_view wgsl, std::string_view name) const;
  std::shared_ptr<Pipeline> link(WGPUShaderModule shader, std::string_view entry,
                                 std::span<const ir::Resource> resources);
  void encode(CommandList& list, WGPUCommandEncoder encoder);

  WGPUDevice device() const { return device_.get(); }
  WGPUQueue queue() const { return queue_.get(); }

  bool has_adopted_buffers = false;

 private:
  friend class ListEncoder;
  friend struct GpuAllocation;
  friend struct GpuPipeline;

  bool is_lost() const { return lost_ != nullptr && !lost_->empty(); }
  void check_alive() const;
  void upload(const Slice& to, std::span<const std::byte> bytes);
  WGPUSubmissionIndex send(WGPUCommandBuffer commands);

  const std::string* lost_;
  DeviceHandle device_;
  QueueHandle queue_;
  u32 uniform_alignment_ = 256;
  u32 most_dynamic_uniforms_ = 8;
  BindGroups bind_groups_;
  StagingPool staging_;
  std::deque<WGPUSubmissionIndex> in_flight_;

  // Each is made when it is first needed.
  std::shared_ptr<Allocation> values_;  ///< Uniforms and small writes of the list being submitted.
  /// These are bound for empty views, one to read and one to write.
  std::array<std::shared_ptr<Allocation>, 2> placeholders_;
  std::shared_ptr<Allocation> ticks_;
  std::shared_ptr<Allocation> locks_;  ///< The buffer for `Role::locks`.
  std::vector<QuerySetHandle> query_sets_;
};

}  // namespace weft::detail
