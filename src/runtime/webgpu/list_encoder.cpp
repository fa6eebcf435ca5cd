#include "runtime/webgpu/list_encoder.hpp"

#include <bit>

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "ir/grid_record.hpp"
#include "runtime/kernel_logs.hpp"

namespace weft::detail {
namespace {

constexpr u64 least_value_bytes = 64 << 10;
constexpr u64 most_kept_value_bytes = 16 << 20;
/// A large GPU runs about as many invocations at once as this holds locks.
constexpr u64 lock_bytes = 1 << 20;
constexpr u32 timestamps_per_query_set = 512;

bool is_host_value(const DispatchCommand& dispatch, const ir::Resource& resource) {
  if (resource.handle != nullptr) return false;
  if (resource.role == ir::Role::member) return dispatch.argument(resource.member).value.bytes != 0;
  return resource.role == ir::Role::views || (resource.role == ir::Role::grid && !dispatch.grid.memory);
}

}  // namespace

ListEncoder::ListEncoder(WebGpuBackend& backend, CommandList& list, bool is_foreign)
    : backend_(backend), list_(list), is_foreign_(is_foreign) {
  backend_.bind_groups_.limit_size();
  check_adopted_buffers();
  lay_out_values();
}

/// The caller may have destroyed or mapped a buffer of theirs, and wgpu-native ends the process if one is submitted.
void ListEncoder::check_adopted_buffers() {
  if (!backend_.has_adopted_buffers || is_foreign_) return;
  std::set<const Allocation*> seen;
  const auto check = [&](const Slice& slice, Access /*access*/) {
    const auto* buffer = dynamic_cast<const GpuAllocation*>(slice.memory.get());
    if (buffer == nullptr || !buffer->adopted || !seen.insert(buffer).second) return;
    // There is no other way to ask for a buffer's state than by the error that unmapping it raises.
    const std::string error = error_from(backend_.device(), [&] { wgpuBufferUnmap(wgpu_buffer(*slice.memory)); });
    if (error.empty())
      fail("buffer \"{}\" was mapped when work on it was submitted; it has been unmapped, and nothing ran",
           slice.memory->label);
    if (error.find("destroyed") != std::string::npos) fail("buffer \"{}\" has been destroyed", slice.memory->label);
  };
  for (const Command& command : list_.commands) for_each_access(command, check);
}

/// A binding of size 0 ends the process, and uniforms are read in blocks of 16 bytes.
void ListEncoder::add_value(std::span<const std::byte> bytes) {
  const ValueRange range{ir::round_up(value_bytes_.size(), backend_.uniform_alignment_),
                         ir::round_up(bytes.size(), 16)};
  value_bytes_.resize(range.offset + range.bytes);
  std::ranges::copy(bytes, &value_bytes_[range.offset]);
  value_ranges_.push_back(range);
}

void ListEncoder::add_view_records(const DispatchCommand& dispatch) {
  std::optional<ValueRange>& views = shared_bindings_[dispatch.arguments.get()].views;
  if (views) return value_ranges_.push_back(*views);
  std::vector<ir::ViewRecord> records;
  records.reserve(dispatch.arguments->size());
  for (std::size_t i = 0; i < dispatch.arguments->size(); ++i) {
    if (const BoundArgument& view = dispatch.argument(i); dispatch.pipeline->kernel->module.bindings[i]->is_buffer())
      records.push_back(
          {view.first, view.size, static_cast<u32>(view.count.offset % backend_.info.limits.binding_alignment / 4)});
  }
  add_value(std::as_bytes(std::span(records)));
  views = value_ranges_.back();
}

void ListEncoder::add_values(const DispatchCommand& dispatch) {
  for (const ir::Resource& resource : dispatch.pipeline->resources) {
    if (!is_host_value(dispatch, resource)) continue;
    switch (resource.role) {
      case ir::Role::member: add_value(list_.values[dispatch.value(resource.member)]); break;
      case ir::Role::views: add_view_records(dispatch); break;
      case ir::Role::grid: {
        const ir::GridRecord record = ir::fold_grid(dispatch.groups);
        add_value(std::as_bytes(std::span(&record, 1)));
        break;
      }
      default: internal_error("the host has no value for the binding '{}'", resource.name);
    }
  }
}

void ListEncoder::lay_out_values() {
  for (const Command& command : list_.commands) {
    for_each_call(command, [this](const DispatchCommand& call) { add_values(call); });
    if (const auto* write = std::get_if<WriteCommand>(&command)) add_value(list_.values[write->from]);
  }
  const u64 bytes = value_bytes_.size();
  if (bytes == 0) return;
  if (bytes > ~0U)
    fail("one list of commands holds {} bytes of values and writes, and the most is {}: submit more often", bytes, ~0U);
  // A queue's write runs after all earlier submissions, so each list can use the same buffer.
  std::shared_ptr<Allocation>& kept = is_foreign_ || bytes > most_kept_value_bytes ? values_ : backend_.values_;
  if (!kept || kept->bytes < bytes)
    kept =
        backend_.allocate(&kept == &values_ ? bytes : std::bit_ceil(std::max(bytes, least_value_bytes)), "weft values");
  values_ = kept;
  backend_.upload({values_}, value_bytes_);
}

Slice ListEncoder::next_value() {
  const ValueRange range = value_ranges_[values_taken_++];
  return {values_, range.offset, range.bytes};
}

Slice ListEncoder::placeholder(bool written, u64 bytes) {
  std::shared_ptr<Allocation>& buffer = backend_.placeholders_[written ? 1 : 0];
  if (!buffer || buffer->bytes < bytes)
    in_use_.push_back(std::exchange(buffer, backend_.allocate(bytes, "weft empty view")));
  return {buffer, 0, buffer->bytes};
}

Slice ListEncoder::resource_range(const DispatchCommand& dispatch, const ir::Resource& resource) {
  if (is_host_value(dispatch, resource)) return next_value();
  switch (resource.role) {
    case ir::Role::member:
      if (const Slice& bound = dispatch.argument(resource.member).binding; bound.memory) return bound;
      return placeholder(resource.space == ir::Space::mut_storage,
                         dispatch.pipeline->kernel->module.bindings[resource.member]->type->element->size);
    case ir::Role::count: {
      const Slice& count = dispatch.argument(resource.member).count;
      const u64 before = count.offset % backend_.info.limits.binding_alignment;
      return {count.memory, count.offset - before, before + sizeof(u32)};
    }
    case ir::Role::grid: return dispatch.grid;
    case ir::Role::tables: {
      const std::shared_ptr<Allocation>& tables = static_cast<const GpuPipeline&>(*dispatch.pipeline).tables;
      return {tables, 0, tables->bytes};
    }
    case ir::Role::log: {
      KernelLog& log = *list_.log;
      const std::shared_ptr<Allocation>& memory = log.buffer(backend_);
      log.is_written = true;
      log.is_in_foreign_encoder = log.is_in_foreign_encoder || is_foreign_;
      return {memory, 0, memory->bytes};
    }
    case ir::Role::locks:
      if (!backend_.locks_) backend_.locks_ = backend_.allocate(lock_bytes, "weft locks");
      return {backend_.locks_, 0, lock_bytes};
    case ir::Role::views: break;
  }
  internal_error("the binding '{}' has no buffer", resource.name);
}

/// Returns the dispatch's bind group, and puts its dynamic offsets in `offsets_`.
WGPUBindGroup ListEncoder::bind_group_for(const DispatchCommand& dispatch) {
  const auto& pipeline = static_cast<const GpuPipeline&>(*dispatch.pipeline);
  offsets_.clear();
  SharedBindings& shared = shared_bindings_[dispatch.arguments.get()];
  if (shared.pipeline == &pipeline && !dispatch.grid.memory) {
    for (std::size_t i = 0; i < shared.values; ++i)
      offsets_.push_back(static_cast<u32>(value_ranges_[values_taken_++].offset));
    return shared.group;
  }

  entries_.clear();
  bool can_share = !dispatch.grid.memory;
  for (const ir::Resource& resource : pipeline.resources) {
    if (resource.handle != nullptr) {
      entries_.push_back(handle_entry(dispatch, resource));
      continue;
    }
    Slice range = resource_range(dispatch, resource);
    const bool is_dynamic = pipeline.has_dynamic_offset[entries_.size()];
    can_share = can_share && is_dynamic == is_host_value(dispatch, resource);
    if (is_dynamic) offsets_.push_back(static_cast<u32>(std::exchange(range.offset, 0)));
    entries_.push_back(
        {.binding = resource.slot, .buffer = wgpu_buffer(*range.memory), .offset = range.offset, .size = range.bytes});
  }
  shared.pipeline = can_share ? &pipeline : nullptr;
  shared.values = offsets_.size();
  return shared.group = backend_.bind_groups_.get(backend_.device(), pipeline.layout.get(), entries_);
}

void ListEncoder::add(const DispatchCommand& dispatch) {
  const auto& pipeline = static_cast<const GpuPipeline&>(*dispatch.pipeline);
  WGPUBindGroup group = bind_group_for(dispatch);
  if (render_pass_) end_pass();
  if (!pass_) begin_pass(false);
  if (std::exchange(bound_pipeline_, &pipeline) != &pipeline)
    wgpuComputePassEncoderSetPipeline(pass_.get(), pipeline.pipeline.get());
  wgpuComputePassEncoderSetBindGroup(pass_.get(), 0, group, offsets_.size(), offsets_.data());
  if (dispatch.grid.memory)
    return wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass_.get(), wgpu_buffer(*dispatch.grid.memory),
                                                            dispatch.grid.offset);
  const vec3u groups = pipeline.folded_grid ? ir::fold_grid(dispatch.groups).launch.xyz() : dispatch.groups;
  wgpuComputePassEncoderDispatchWorkgroups(pass_.get(), groups.x, groups.y, groups.z);
}

void ListEncoder::end_pass() {
  if (pass_) wgpuComputePassEncoderEnd(pass_.get());
  if (render_pass_) wgpuRenderPassEncoderEnd(render_pass_.get());
  pass_ = nullptr;
  render_pass_ = nullptr;
  bound_pipeline_ = nullptr;
}

void ListEncoder::add(const CopyCommand& copy) {
  end_pass();
  wgpuCommandEncoderCopyBufferToBuffer(encoder_, wgpu_buffer(*copy.from.memory), copy.from.offset,
                                       wgpu_buffer(*copy.to.memory), copy.to.offset, copy.to.bytes);
}

void ListEncoder::add(const ClearCommand& clear) {
  end_pass();
  wgpuCommandEncoderClearBuffer(encoder_, wgpu_buffer(*clear.to.memory), clear.to.offset, clear.to.bytes);
}

void ListEncoder::add(const WriteCommand& write) { add(CopyCommand{next_value(), write.to}); }
void ListEncoder::add(const ReadCommand& read) { add_download(read.from, *read.download); }

void ListEncoder::add_download(const Slice& from, std::unique_ptr<Download>& slot) {
  end_pass();
  const PendingDownload& download =
      downloads_.emplace_back(PendingDownload{backend_.staging_.take(from.bytes), from.bytes, &slot});
  wgpuCommandEncoderCopyBufferToBuffer(encoder_, wgpu_buffer(*from.memory), from.offset, download.staging->buffer.get(),
                                       0, from.bytes);
}

/// Begins a compute pass. Standard WebGPU takes a timestamp only at the ends of a pass, and a pass of its own would add
/// microseconds to what is timed. So a timestamp goes on the pass of the dispatches beside it, if there is one.
void ListEncoder::begin_pass(bool starts_with_timestamp) {
  std::size_t end = next_command_;
  while (end < list_.commands.size() && std::holds_alternative<DispatchCommand>(list_.commands[end])) ++end;
  const u32 first = timestamps_ % timestamps_per_query_set;
  pass_ends_with_timestamp_ = end < list_.commands.size() &&
                              std::holds_alternative<TimestampCommand>(list_.commands[end]) &&
                              (!starts_with_timestamp || first + 1 < timestamps_per_query_set);
  if (!starts_with_timestamp && !pass_ends_with_timestamp_)
    return pass_.reset(wgpuCommandEncoderBeginComputePass(encoder_, nullptr));

  std::vector<QuerySetHandle>& sets = backend_.query_sets_;
  if (timestamps_ / timestamps_per_query_set == sets.size()) {
    const WGPUQuerySetDescriptor descriptor{.type = WGPUQueryType_Timestamp, .count = timestamps_per_query_set};
    sets.emplace_back(wgpuDeviceCreateQuerySet(backend_.device(), &descriptor));
  }
  WGPUComputePassTimestampWrites writes{sets[timestamps_ / timestamps_per_query_set].get(),
                                        WGPU_QUERY_SET_INDEX_UNDEFINED, WGPU_QUERY_SET_INDEX_UNDEFINED};
  if (starts_with_timestamp) writes.beginningOfPassWriteIndex = timestamps_++ % timestamps_per_query_set;
  if (pass_ends_with_timestamp_) writes.endOfPassWriteIndex = timestamps_++ % timestamps_per_query_set;
  const WGPUComputePassDescriptor descriptor{.timestampWrites = &writes};
  pass_.reset(wgpuCommandEncoderBeginComputePass(encoder_, &descriptor));
}

void ListEncoder::add(const TimestampCommand& /*timestamp*/) {
  const bool is_taken = pass_ && pass_ends_with_timestamp_;
  end_pass();
  if (!is_taken) begin_pass(true);
}

void ListEncoder::resolve_timestamps() {
  const u64 bytes = u64{timestamps_} * sizeof(u64);
  std::shared_ptr<Allocation>& ticks = backend_.ticks_;
  if (!ticks || ticks->bytes < bytes) ticks = backend_.allocate(std::bit_ceil(bytes), "weft timestamps");
  for (u32 first = 0; first < timestamps_; first += timestamps_per_query_set) {
    wgpuCommandEncoderResolveQuerySet(encoder_, backend_.query_sets_[first / timestamps_per_query_set].get(), 0,
                                      std::min(timestamps_per_query_set, timestamps_ - first), wgpu_buffer(*ticks),
                                      first * sizeof(u64));
  }
  add_download({ticks, 0, bytes}, list_.ticks);
}

void ListEncoder::encode(WGPUCommandEncoder encoder) {
  encoder_ = encoder;
  try {
    while (next_command_ < list_.commands.size())
      std::visit([&](const auto& each) { add(each); }, list_.commands[next_command_++]);
  } catch (...) {
    end_pass();  // An open pass would lock the caller's encoder for good.
    throw;
  }
  end_pass();
  WEFT_EXPECTS(values_taken_ == value_ranges_.size());
  if (timestamps_ != 0) resolve_timestamps();
}

void ListEncoder::start_downloads(WGPUSubmissionIndex submission) {
  for (PendingDownload& download : downloads_)
    *download.slot = backend_.staging_.download(std::move(download.staging), download.bytes, submission);
}

}  // namespace weft::detail
