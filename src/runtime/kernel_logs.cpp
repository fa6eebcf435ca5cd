#include "runtime/kernel_logs.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/contract.hpp"
#include "ir/messages.hpp"

namespace weft::detail {
namespace {

constexpr u64 log_bytes = 1 << 20;

/// A log takes 1 MB on a GPU. So each time that this many more threads have submitted, the logs of those that have
/// ended are freed.
constexpr std::size_t logs_between_sweeps = 16;

/// Notes whose work each buffer and each download holds, and which kernels may have written to the log.
void note_submitted(const CommandList& list, ThreadId thread) {
  // A solver repeats a few calls many times, and this table of recent ones spares most of the repeats.
  std::array<const void*, 61> recent{};
  const auto note_log = [&](const DispatchCommand& call) {
    if (!list.log->memory || std::ranges::count(call.pipeline->resources, ir::Role::log, &ir::Resource::role) == 0)
      return;
    const std::shared_ptr<const KernelMessages>& messages = call.pipeline->kernel->messages;
    list.log->kernels.try_emplace(messages->first, messages);
  };
  for (const Command& command : list.commands) {
    if (const auto* dispatch = std::get_if<DispatchCommand>(&command)) {
      const void* call = dispatch->arguments.get();
      if (std::exchange(recent[std::hash<const void*>()(call) % recent.size()], call) == call) continue;
    }
    if (const auto* read = std::get_if<ReadCommand>(&command)) (*read->download)->writer = read->from.memory->writer;
    for_each_call(command, note_log);
    for_each_access(command, [thread](const Slice& slice, Access access) {
      if (access == Access::write) slice.memory->writer = thread;
    });
  }
}

/// Returns the words of a log if kernels have written to it, and empties it.
std::vector<u32> take_log(Backend& backend, const std::shared_ptr<Allocation>& memory) {
  const auto read_words = [&](u64 count) {
    CommandList list;
    const auto slot = std::make_shared<std::unique_ptr<Download>>();
    list.commands.emplace_back(ReadCommand{{memory, 0, 4 * count}, slot});
    backend.submit(list);
    std::vector<u32> words(count);
    std::memcpy(words.data(), (*slot)->bytes().data(), 4 * count);
    return words;
  };
  std::vector<u32> log = read_words(ir::log_word::records);
  if (log[ir::log_word::used] == 0 && log[ir::log_word::failed] == 0) return {};
  log = read_words(std::min<u64>(memory->bytes / 4, u64{ir::log_word::records} + log[ir::log_word::used]));
  backend.write({memory}, std::array<std::byte, 4 * std::size_t{ir::log_word::records}>{});
  return log;
}

void decode_log(std::span<const u32> words, KernelLog& log) {
  namespace word = ir::log_word;
  WEFT_EXPECTS(words.size() >= word::records);
  const auto message_of = [&](u32 number) {
    const auto after = log.kernels.upper_bound(number - 1);
    if (after == log.kernels.begin()) internal_error("a log names a kernel that did not write to it");
    const KernelMessages& kernel = *std::prev(after)->second;
    return std::pair<const KernelMessages&, const ir::Message&>(kernel, kernel.messages.at(number - 1 - kernel.first));
  };
  if (words[word::failure] != 0) {
    const auto [kernel, message] = message_of(words[word::failure]);
    const std::string place = ir::invocation_place(
        kernel.stage, {words[word::failure_id], words[word::failure_id + 1], words[word::failure_id + 2]});
    log.of_kernel.note(std::make_exception_ptr(Error(ir::assertion_report(message.text, kernel.kernel, place))));
  }
  for (std::span<const u32> rest = words.subspan(word::records); !rest.empty() && rest[0] != 0;) {
    const ir::Message& message = message_of(rest[0]).second;
    WEFT_EXPECTS(rest.size() > ir::value_words(message));
    log.lines.push_back(ir::format_record(message, rest.data() + 1));
    rest = rest.subspan(1 + ir::value_words(message));
  }
  if (words[word::dropped] != 0)
    log.lines.push_back(
        fmt::format("weft: {} more lines did not fit in the log; wait or read more often", words[word::dropped]));
}

/// Throws a failure of another thread's work that no other thread has seen.
void share_failure(KernelLog& log) {
  for (KernelLog::Failure* failure : {&log.of_kernel, &log.of_print}) {
    if (failure->thrown && !std::exchange(failure->is_shared, true)) std::rethrow_exception(failure->thrown);
  }
}

bool is_unseen(const KernelLog::Failure& failure) { return failure.thrown && !failure.is_shared; }

void write_to_standard_error(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft: %s\n", error.what());
  } catch (...) {
    std::fputs("weft: the device's print function threw an exception\n", stderr);
  }
}

}  // namespace

const std::shared_ptr<Allocation>& KernelLog::buffer(Backend& backend) {
  if (!memory) memory = backend.allocate(log_bytes, "weft log");
  return memory;
}

void KernelLog::Failure::note(std::exception_ptr failure) {
  if (!is_unseen(*this)) *this = {std::move(failure)};
}

KernelLogs::KernelLogs(Backend& backend, std::function<void(std::string_view)> print)
    : backend_(backend), print_(std::move(print)) {
  if (!print_) print_ = [](std::string_view line) { fmt::print("{}\n", line); };
  backend_.print = [this](std::string_view line) { this->print(*running_, line); };
}

/// What `print_` throws is kept for later, so that it cuts short neither a kernel nor the lines after it.
void KernelLogs::print(KernelLog& log, std::string_view line) {
  try {
    print_(line);
  } catch (...) {
    log.of_print.note(std::current_exception());
  }
}

void KernelLogs::submit(CommandList& list, const std::function<void()>& start) {
  const ThreadId thread = this_thread_id();
  auto found = logs_.find(thread);
  if (found == logs_.end()) {
    if (!logs_.empty() && logs_.size() % logs_between_sweeps == 0) print_lines();
    found = logs_.emplace(thread, KernelLog{this_thread_lifetime()}).first;
  }
  KernelLog& log = found->second;
  const bool print_had_failed = log.of_print.thrown != nullptr;
  list.log = running_ = &log;
  start();
  note_submitted(list, thread);
  if (log.of_print.thrown && !print_had_failed && !list.runs_past_failures)
    std::rethrow_exception(std::exchange(log.of_print, {}).thrown);
}

void KernelLogs::collect() {
  for (auto& [thread, log] : logs_) {
    if (!std::exchange(log.is_written, log.is_in_foreign_encoder)) continue;
    if (const std::vector<u32> words = take_log(backend_, log.memory); !words.empty()) decode_log(words, log);
    if (!log.is_in_foreign_encoder) log.kernels.clear();
  }
}

/// Prints the lines of all logs, and forgets the threads that have ended with nothing left to report.
void KernelLogs::print_lines() {
  collect();
  for (auto each = logs_.begin(); each != logs_.end();) {
    KernelLog& log = each->second;
    for (; !log.lines.empty(); log.lines.pop_front()) print(log, log.lines.front());
    const bool is_over = log.thread.expired() && each->first != this_thread_id() && !log.is_written;
    if (is_over) log.memory = nullptr;
    each = is_over && !is_unseen(log.of_kernel) && !is_unseen(log.of_print) ? logs_.erase(each) : std::next(each);
  }
}

void KernelLogs::throw_own_failure() {
  const auto own = logs_.find(this_thread_id());
  if (own == logs_.end()) return;
  for (KernelLog::Failure* failure : {&own->second.of_kernel, &own->second.of_print}) {
    if (failure->thrown) std::rethrow_exception(std::exchange(*failure, {}).thrown);
  }
}

void KernelLogs::deliver_after_read(ThreadId writer) {
  print_lines();
  throw_own_failure();
  if (const auto found = logs_.find(writer); found != logs_.end()) share_failure(found->second);
}

void KernelLogs::deliver_after_wait() {
  print_lines();
  throw_own_failure();
  for (auto& [thread, log] : logs_) {
    if (log.thread.expired()) share_failure(log);
  }
}

void KernelLogs::deliver_last() noexcept {
  try {
    print_lines();
  } catch (...) {
    write_to_standard_error(std::current_exception());
  }
  for (const auto& [thread, log] : logs_) {
    for (const KernelLog::Failure* failure : {&log.of_kernel, &log.of_print}) {
      if (is_unseen(*failure)) write_to_standard_error(failure->thrown);
    }
  }
}

void KernelLogs::trim() {
  collect();
  for (auto& [thread, log] : logs_) {
    if (!log.is_written) log.memory = nullptr;
  }
}

}  // namespace weft::detail
