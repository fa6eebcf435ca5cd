#pragma once

#include <optional>
#include <unordered_map>

#include "runtime/webgpu/webgpu_backend.hpp"

namespace weft::detail {

/// A draw with its bind groups, ready for a pass.
struct EncodedDraw {
  std::shared_ptr<const Draw> draw;
  std::array<GroupHandle, 2> groups{};
  std::array<std::vector<u32>, 2> offsets{};

  /// `before` is the last draw in the pass, or null.
  void encode(WGPURenderPassEncoder pass, const Draw* before) const;
};

/// Turns one command list into WebGPU commands.
class ListEncoder {
 public:
  /// A foreign encoder is submitted at a time that Weft does not know, so its values get a buffer of their own.
  ListEncoder(WebGpuBackend& backend, CommandList& list, bool is_foreign);

  void encode(WGPUCommandEncoder encoder);
  void start_downloads(WGPUSubmissionIndex submission);

  std::vector<EncodedDraw>* callers_draws = nullptr;  ///< See `WebGpuBackend::encode`.

 private:
  struct PendingDownload {
    std::shared_ptr<Staging> staging;
    u64 bytes;
    std::unique_ptr<Download>* slot;
  };

  /// What dispatches with the same arguments share.
  struct SharedBindings {
    std::optional<ValueRange> views;
    /// It is set if `group` serves them all, each with `values` dynamic offsets.
    const GpuPipeline* pipeline = nullptr;
    WGPUBindGroup group = nullptr;
    std::size_t values = 0;
  };

  void check_adopted_buffers();
  void lay_out_values();
  void add_value(std::span<const std::byte> bytes);
  void add_view_records(const DispatchCommand& dispatch);
  void add_values(const DispatchCommand& dispatch);
  Slice next_value();
  Slice placeholder(bool written, u64 bytes);
  Slice resource_range(const DispatchCommand& dispatch, const ir::Resource& resource);

  WGPUBindGroupEntry handle_entry(const DispatchCommand& dispatch, const ir::Resource& resource);
  WGPUBindGroup bind_group_for(const DispatchCommand& dispatch);

  void add(const DispatchCommand& dispatch);
  void add(const CopyCommand& copy);
  void add(const ClearCommand& clear);
  void add(const WriteCommand& write);
  void add(const ReadCommand& read);
  void add(const TimestampCommand& timestamp);
  void add(const DrawCommand& command);
  void add(const TextureCommand& command);
  void add_download(const Slice& from, std::unique_ptr<Download>& slot);
  void resolve_timestamps();
  void begin_pass(bool starts_with_timestamp);
  void end_pass();

  WebGpuBackend& backend_;
  CommandList& list_;
  bool is_foreign_;
  WGPUCommandEncoder encoder_ = nullptr;
  std::size_t next_command_ = 0;
  PassHandle pass_;
  bool pass_ends_with_timestamp_ = false;
  const GpuPipeline* bound_pipeline_ = nullptr;
  RenderPassHandle render_pass_;
  const Draw* last_draw_ = nullptr;

  /// All values that the list needs on the device, in the order in which its commands take them.
  std::vector<std::byte> value_bytes_;
  std::vector<ValueRange> value_ranges_;
  std::size_t values_taken_ = 0;
  std::shared_ptr<Allocation> values_;

  std::unordered_map<const void*, SharedBindings> shared_bindings_;
  std::vector<WGPUBindGroupEntry> entries_;
  std::vector<u32> offsets_;
  std::vector<PendingDownload> downloads_;
  std::vector<std::shared_ptr<Allocation>> in_use_;  ///< wgpu looks buffers up only when the encoder finishes.
  u32 timestamps_ = 0;
};

}  // namespace weft::detail
