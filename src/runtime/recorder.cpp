#include "runtime/recorder.hpp"

#include "base/contract.hpp"
#include "base/fail.hpp"
#include "base/out_of_memory.hpp"
#include "runtime/process_exit.hpp"

namespace weft {
namespace detail {

Recorder& recorder_of(const RecorderRef& recorder) {
  if (!recorder) fail("a Commands was used after it was moved from");
  return *recorder;
}

void Recorder::note_write(const Slice& slice) {
  std::erase_if(prepared_grids, [&](const PreparedGrid& grid) { return overlap(grid.count, slice); });
}

void Recorder::add(Command command) {
  if (!prepared_grids.empty()) {
    for_each_access(command, [this](const Slice& slice, Access access) {
      if (access == Access::write) note_write(slice);
    });
  }
  list_.commands.push_back(std::move(command));
}

void Recorder::add_uncompiled(DispatchCommand dispatch, const PipelineRequest& request) {
  const auto& bindings = request.kernel->module.bindings;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    if (bindings[i]->space == ir::Space::mut_storage) note_write(dispatch.argument(i).binding);
  }
  const auto number = static_cast<std::size_t>(std::ranges::find(requests_, request) - requests_.begin());
  if (number == requests_.size()) requests_.push_back(request);
  uncompiled_.push_back({size(), number});
  list_.commands.emplace_back(std::move(dispatch));
}

void Recorder::fill_in_pipelines(CommandList& list) {
  const std::vector<PipelineRequest> requests = std::exchange(requests_, {});
  const std::vector<Uncompiled> uncompiled = std::exchange(uncompiled_, {});
  if (uncompiled.empty()) return;
  const auto lock = device->lock();
  needing_memory("compile the kernels", [&] {
    const std::vector<std::shared_ptr<Pipeline>> pipelines = device->pipelines.get_all(requests);
    for (const auto& [command, request] : uncompiled)
      std::get<DispatchCommand>(list.commands[command]).pipeline = pipelines[request];
  });
}

void Recorder::truncate(std::size_t size) {
  std::erase_if(uncompiled_, [&](const Uncompiled& each) { return each.command >= size; });
  requests_.resize(uncompiled_.empty() ? 0 : std::ranges::max(uncompiled_, {}, &Uncompiled::request).request + 1);
  list_.commands.resize(size, TimestampCommand{});
  prepared_grids.clear();
}

u32 Recorder::add_timestamp() {
  add(TimestampCommand{});
  return list_.timestamps++;
}

std::uint64_t Recorder::open_scope(std::string_view name) {
  const DeviceInfo& info = device->backend->info;
  if (!info.has_timestamps)
    fail("timing \"{}\" needs the feature 'timestamps', which the device ({}) lacks", name, info.adapter);
  open_scopes_[next_scope_] = {std::string(name), add_timestamp(), 0};
  return next_scope_++;
}

void Recorder::close_scope(std::uint64_t id) {
  WEFT_EXPECTS(open_scopes_.contains(id));
  TimedSpan span = std::move(open_scopes_.extract(id).mapped());
  span.end = add_timestamp();
  spans_.push_back(std::move(span));
}

CommandList Recorder::take_list(std::vector<TimedSpan>& spans) {
  for (const auto& [id, span] : open_scopes_) spans_.push_back({span.name, span.begin, add_timestamp()});
  spans = std::exchange(spans_, {});
  prepared_grids.clear();
  calls.clear();
  tagged.clear();
  CommandList list = std::exchange(list_, {});
  for (auto& [id, span] : open_scopes_) span.begin = add_timestamp();
  fill_in_pipelines(list);
  return list;
}

CommandList Recorder::take_list_to_keep(std::vector<TimedSpan>& spans) {
  std::vector<Command> clears;
  for (const auto& [memory, bytes] : tagged) clears.emplace_back(ClearCommand{{memory, 0, ir::round_up(bytes, 4)}});
  CommandList list = take_list(spans);
  list.commands.insert(list.commands.begin(), clears.begin(), clears.end());
  list.is_kept = true;
  return list;
}

bool Recorder::needs_own_submission() const {
  return list_.timestamps != 0 || std::ranges::any_of(list_.commands, [](const Command& command) {
           return std::holds_alternative<ReadCommand>(command);
         });
}

void Recorder::submit(bool runs_past_failures) {
  if (drops_late_work(*device)) return;
  std::vector<TimedSpan> spans;
  const auto lock = device->lock();
  CommandList list = take_list(spans);
  list.runs_past_failures = runs_past_failures;
  device->submit(list, std::move(spans));
}

RawView take_scratch(const RecorderRef& recorder, std::size_t size, std::size_t element_bytes) {
  const std::shared_ptr<DeviceState>& device = recorder_of(recorder).device;
  const u64 limit = device->backend->info.limits.buffer_bytes;
  if (size > limit / element_bytes)
    out_of_memory("{} scratch elements of {} bytes are needed, and a buffer holds at most {} bytes", size,
                  element_bytes, limit);
  const auto lock = device->lock();
  return {std::make_shared<BufferState>(device, device->scratch.take(size * element_bytes), BufferState::Owner::pool),
          0, size, element_bytes};
}

TaggedView take_tagged(const RecorderRef& recorder, std::size_t size, std::size_t element_bytes, u32 most_tags) {
  const std::shared_ptr<DeviceState>& device = recorder_of(recorder).device;
  const auto lock = device->lock();
  const auto [block, tag] = device->scratch.take_tagged(size * element_bytes, most_tags);
  u64& used = recorder->tagged[block];
  used = std::max<u64>(used, size * element_bytes);
  return {{std::make_shared<BufferState>(device, block, BufferState::Owner::other), 0, size, element_bytes}, tag};
}

}  // namespace detail

Commands::Commands(const Device& device, Compiling compiling)
    : state_(std::make_shared<detail::Recorder>(detail::Internals::state(device), compiling)) {}
Device Commands::device() const { return detail::Internals::make<Device>(detail::recorder_of(state_).device); }
void Commands::submit() { detail::recorder_of(state_).submit(); }

void Commands::compile() {
  detail::Recorder& recorder = detail::recorder_of(state_);
  const auto lock = recorder.device->lock();
  std::vector<detail::TimedSpan> spans;
  const detail::CommandList list = recorder.take_list(spans);
  detail::needing_memory("compile the kernels", [&] { recorder.device->backend->load_kernels(list); });
}

TimedScope::TimedScope(detail::RecorderRef recorder, std::string_view name)
    : recorder_(std::move(recorder)), id_(detail::recorder_of(recorder_).open_scope(name)) {}
TimedScope::~TimedScope() { recorder_->close_scope(id_); }

ConditionalScope::ConditionalScope(detail::RecorderRef recorder, const View<u32>& flag)
    : recorder_(std::move(recorder)) {
  const detail::RawView& view = detail::raw(flag);
  check_device(*detail::recorder_of(recorder_).device, view, "the flag of only_if");
  if (view.size != 1 || view.count) fail("only_if takes a flag of one element, and was given {}", describe(view));
  recorder_->conditions.push_back(view);
}
ConditionalScope::~ConditionalScope() { recorder_->conditions.pop_back(); }

}  // namespace weft
