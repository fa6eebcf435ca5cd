#pragma once

#include <deque>

#include "runtime/backend.hpp"
#include "runtime/graphics/draw.hpp"
#include "runtime/webgpu/bind_groups.hpp"
#include "runtime/webgpu/staging.hpp"

namespace weft::detail {

class WebGpuBackend;
struct EncodedDraw;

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

inline WGPUIndexFormat index_format(std::size_t bytes) {
  return bytes == 2 ? WGPUIndexFormat_Uint16 : WGPUIndexFormat_Uint32;
}

/// All that a render pipeline depends on beside its vertex function.
struct DrawState {
  std::shared_ptr<Pipeline> fragment;
  PrimitiveTopology topology{};
  std::size_t strip_index_bytes = 0;
  Cull cull{};
  Winding front{};
  DepthTest depth;
  StencilTest stencil;
  std::vector<Blending> blends;
  std::vector<TextureFormat> colors;
  std::optional<TextureFormat> depth_format;
  u32 samples = 1;

  friend bool operator==(const DrawState&, const DrawState&) = default;
};

struct GpuDrawPipeline : DrawPipeline {
  DrawState state;
  RenderPipelineHandle pipeline;
};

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
  std::vector<u32> traits;             ///< It has a word for each binding, which counts for a texture or a sampler.

  // A vertex or a fragment function has these in place of `pipeline`.
  ShaderHandle shader;
  std::string entry;
  std::vector<std::shared_ptr<GpuDrawPipeline>> render_pipelines;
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
  std::shared_ptr<Allocation> allocate_texture(const TextureDescription& description, std::string_view label) override;
  std::shared_ptr<DrawPipeline> link_draw(const Draw& draw) override;
  void load_kernels(const CommandList& list) override;
  void write(const Slice& to, std::span<const std::byte> bytes) override;
  void submit(CommandList& list) override;
  void wait() override;
  void trim() override;

  ShaderHandle compile_wgsl(std::string_view wgsl, std::string_view name) const;
  std::shared_ptr<GpuPipeline> link(WGPUShaderModule shader, std::string_view entry,
                                    std::span<const ir::Resource> resources, ir::Stage stage = ir::Stage::compute,
                                    std::vector<u32> traits = {});

  /// The draws into a pass of the caller's go to `callers_draws`, and are refused if that is null.
  void encode(CommandList& list, WGPUCommandEncoder encoder, std::vector<EncodedDraw>* callers_draws = nullptr);

  WGPUDevice device() const { return device_.get(); }
  WGPUQueue queue() const { return queue_.get(); }

  bool has_adopted_buffers = false;
  AdapterHandle own_adapter;  ///< It is null for a device that was adopted.

 private:
  friend class GpuTexture;
  friend class ListEncoder;
  friend struct GpuAllocation;
  friend struct GpuPipeline;

  bool is_lost() const { return lost_ != nullptr && !lost_->empty(); }
  void check_alive() const;
  void check_compiler(std::string_view entry) const;
  /// Runs `create`, and again after a wait if the device was out of memory. `kind` is "buffer" or "texture".
  void allocating(const std::function<void()>& create, u64 bytes, std::string_view kind, std::string_view label);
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
  std::map<std::pair<u32, bool>, SamplerHandle> samplers_;  ///< They go by their modes, and by whether they compare.
};

/// Throws if the device does not use WebGPU.
WebGpuBackend& webgpu_of(const DeviceState& device);

/// Empties `commands`, and hands their list to `encode`, which puts it into the caller's encoder.
void encode_into(Commands& commands, WGPUCommandEncoder encoder,
                 const std::function<void(WebGpuBackend&, CommandList&)>& encode);

}  // namespace weft::detail
