#include "runtime/cuda/cuda_list.hpp"

#include <algorithm>

#include "base/contract.hpp"

namespace weft::detail {
namespace {

/// A folded grid has up to this many blocks for each that the card can run at once. More would even out workgroups of
/// unequal cost, and each costs time even if the count on the device leaves it nothing to do.
constexpr u64 waves_of_a_folded_grid = 4;

bool brings_result(const Command& command) {
  return std::holds_alternative<ReadCommand>(command) || std::holds_alternative<TimestampCommand>(command);
}

bool is_uniform_in_memory(const DispatchCommand& dispatch, const ir::Resource& resource) {
  return resource.role == ir::Role::member && resource.space == ir::Space::storage &&
         dispatch.argument(resource.member).value.bytes != 0;
}

}  // namespace

CudaList::CudaList(CudaBackend& backend, CommandList& list) : backend_(backend), api_(backend.queue.api) {
  bool needs_values = false;
  for (const Command& command : list.commands) {
    needs_values = needs_values || (list.is_kept && std::holds_alternative<WriteCommand>(command));
    const auto* dispatch = std::get_if<DispatchCommand>(&command);
    if (dispatch == nullptr) continue;
    for (const ir::Resource& resource : dispatch->pipeline->resources) {
      needs_values = needs_values || is_uniform_in_memory(*dispatch, resource);
      if (resource.role == ir::Role::log && !log_) log_ = list.log->buffer(backend);
    }
  }
  if (needs_values) upload_values(list);
  if (!list.is_kept) return;
  for (auto first = list.commands.begin(); first != list.commands.end();) {
    const auto end = std::find_if(first, list.commands.end(), brings_result);
    if (end != first)
      capture(list, static_cast<std::size_t>(first - list.commands.begin()),
              static_cast<std::size_t>(end - list.commands.begin()));
    first = std::find_if_not(end, list.commands.end(), brings_result);
  }
}

void CudaList::upload_values(CommandList& list) {
  values_ = backend_.allocate(list.values.size(), "weft values");
  backend_.write({values_}, list.values[{0, list.values.size()}]);
}

/// It captures in a stream of its own, because CUDA's default stream cannot capture, and others may use an adopted one.
void CudaList::capture(CommandList& list, std::size_t first, std::size_t end) {
  constexpr std::string_view doing = "make a CUDA graph";
  cu::Stream stream = nullptr;
  cu::check(api_.create_stream(&stream, cu::StreamFlags::non_blocking), doing);
  const std::unique_ptr<CUstream_st, cu::Call<cu::Stream>> stream_owner(stream, api_.destroy_stream);
  cu::check(api_.begin_capture(stream, cu::CaptureMode::relaxed), doing);
  cu::Graph graph = nullptr;
  try {
    for (std::size_t i = first; i < end; ++i) issue(list, list.commands[i], stream);
  } catch (...) {
    if (api_.end_capture(stream, &graph) == cu::Status::success) api_.destroy_graph(graph);
    throw;
  }
  cu::check(api_.end_capture(stream, &graph), doing);
  const std::unique_ptr<cu::OpaqueGraph, cu::Call<cu::Graph>> graph_owner(graph, api_.destroy_graph);
  cu::GraphExec exec = nullptr;
  cu::check(api_.instantiate(&exec, graph, 0), doing);
  constexpr u64 bytes_of_a_node = 4 << 10;
  graphs_[first] = {
      end, exec,
      backend_.queue.own([&api = api_, exec] { api.destroy_graph_exec(exec); }, (end - first) * bytes_of_a_node)};
}

void CudaList::run(CommandList& list, CudaDownloads& downloads) {
  if (log_) list.log->is_written = true;
  cu::Stream stream = backend_.queue.stream;
  std::vector<CudaDownloads::EventRef> timestamps;
  for (std::size_t i = 0; i < list.commands.size(); ++i) {
    const Command& command = list.commands[i];
    if (const auto* read = std::get_if<ReadCommand>(&command)) {
      *read->download = downloads.read(cuda_address(read->from), read->from.bytes);
    } else if (std::holds_alternative<TimestampCommand>(command)) {
      timestamps.push_back(downloads.timestamp());
    } else if (list.is_kept) {
      const Graph& graph = graphs_.at(i);
      cu::check(api_.launch_graph(graph.exec, stream), "replay the commands");
      i = graph.end - 1;
    } else {
      issue(list, command, stream);
    }
  }
  if (!timestamps.empty()) list.ticks = downloads.ticks(std::move(timestamps));
}

void CudaList::issue(CommandList& list, const Command& command, cu::Stream stream) {
  const auto copy = [&](cu::Address from, const Slice& to) {
    cu::check(api_.copy(cuda_address(to), from, to.bytes, stream), "copy between buffers");
  };
  const Overloaded issue_one{
      [&](const DispatchCommand& dispatch) { launch(list, dispatch, stream); },
      [&](const CopyCommand& each) { copy(cuda_address(each.from), each.to); },
      [&](const ClearCommand& clear) {
        cu::check(api_.fill(cuda_address(clear.to), 0, clear.to.bytes, stream), "clear a buffer");
      },
      [&](const WriteCommand& write) {
        values_ ? copy(cuda_address({values_, write.from.offset}), write.to)
                : backend_.write(write.to, list.values[write.from]);
      },
      [](const auto&) { internal_error("CUDA cannot issue a read, a timestamp, a draw or a command of textures"); }};
  std::visit(issue_one, command);
}

/// ir/cuda/lower.hpp gives the order of the parameters. A `u32` is the low half of its word.
void CudaList::launch(CommandList& list, const DispatchCommand& dispatch, cu::Stream stream) {
  static_assert(std::endian::native == std::endian::little);
  const auto& pipeline = static_cast<const CudaPipeline&>(*dispatch.pipeline);
  parameters_.clear();
  words_.clear();
  words_.reserve(4 * pipeline.resources.size());
  const auto add = [&](std::initializer_list<u64> words) {
    for (const u64 word : words) parameters_.push_back(&words_.emplace_back(word));
  };
  vec3u blocks = dispatch.groups;
  for (const ir::Resource& resource : pipeline.resources) {
    if (resource.role == ir::Role::log) {
      add({cuda_address({log_}), log_->bytes / sizeof(u32)});
    } else if (resource.role == ir::Role::grid) {
      add({cuda_address(dispatch.grid), blocks.x, blocks.y, blocks.z});
      const u64 most = waves_of_a_folded_grid * pipeline.resident_blocks;
      const u64 known = u64{blocks.x} * blocks.y * blocks.z;
      blocks = {known == 0 ? most : std::min(known, most), 1, 1};
    } else if (const BoundArgument& argument = dispatch.argument(resource.member); resource.role == ir::Role::count) {
      add({cuda_address(argument.count)});
    } else if (resource.space == ir::Space::uniform) {
      parameters_.push_back(list.values[dispatch.value(resource.member)].data());
    } else if (is_uniform_in_memory(dispatch, resource)) {
      add({cuda_address({values_, dispatch.value(resource.member).offset})});
    } else if (!pipeline.kernel->module.bindings[resource.member]->is_buffer()) {
      add({cuda_address(argument.binding)});  // It is a uniform that was given as a view.
    } else {
      add({cuda_address(argument.binding), argument.size});
    }
  }
  const cu::Status status =
      api_.launch(pipeline.function, blocks.x, blocks.y, blocks.z, pipeline.block[0], pipeline.block[1],
                  pipeline.block[2], pipeline.dynamic_shared_bytes, stream, parameters_.data(), nullptr);
  if (status != cu::Status::success)
    cu::throw_status(status, fmt::format("start kernel '{}'", pipeline.kernel->module.entry.name));
}

}  // namespace weft::detail
