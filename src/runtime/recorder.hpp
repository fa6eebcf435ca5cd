#pragma once

#include <exception>
#include <optional>
#include <unordered_map>
#include <weft/commands.hpp>

#include "runtime/views.hpp"

namespace weft::detail {

/// A kernel with views and constants that have been checked.
struct BoundCall {
  std::shared_ptr<const LoadedKernel> kernel;
  std::vector<u64> key;
  std::shared_ptr<const std::vector<BoundArgument>> arguments;
  ir::Target target;
  /// The pipelines for a plain grid and for a folded one, once they are known.
  std::array<std::shared_ptr<Pipeline>, 2> pipelines;
};

/// What a `Commands` points to.
class Recorder {
 public:
  explicit Recorder(std::shared_ptr<DeviceState> on, Compiling when = Compiling::at_dispatch)
      : device(std::move(on)), compiling(when) {}

  void add(Command command);

  /// Adds a dispatch that gets its pipeline when the list is taken.
  void add_uncompiled(DispatchCommand dispatch, const PipelineRequest& request);

  ValueRange keep(std::span<const std::byte> bytes) { return list_.values.add(bytes); }

  std::size_t next_value() const { return list_.values.size(); }

  std::uint64_t open_scope(std::string_view name);
  void close_scope(std::uint64_t id);

  /// See `CommandList::runs_past_failures`.
  void submit(bool runs_past_failures = false);
  bool needs_own_submission() const;

  /// Empties the list and gives what it held. Scopes that are open end there, and go on in the next list.
  CommandList take_list(std::vector<TimedSpan>& spans);

  /// The same for a list that is to be replayed. Each replay uses the same tags, so it starts by clearing `tagged`.
  CommandList take_list_to_keep(std::vector<TimedSpan>& spans);

  std::size_t size() const { return list_.commands.size(); }
  void truncate(std::size_t size);

  /// A `GridRecord` that was made from a count or from the flag of an `only_if`, and holds until something writes to
  /// that.
  struct PreparedGrid {
    Slice count;
    std::size_t capacity;
    u32 items_per_group;  ///< It is 0 for a flag.
    RawView record;
    RawView given{};  ///< These two are the grid that a flag lets through.
    vec3u groups{};
  };

  const std::shared_ptr<DeviceState> device;
  const Compiling compiling;
  std::vector<PreparedGrid> prepared_grids;
  std::vector<RawView>
      conditions;  ///< The flags of the open `only_if` scopes. Only a dispatch or a draw can obey them.

  std::map<std::shared_ptr<Allocation>, u64> tagged;  ///< How many bytes of each tagged block the list uses.

  /// The calls in the list, by their keys' hashes. A solver repeats a few calls many times.
  std::unordered_map<u64, std::shared_ptr<BoundCall>> calls;
  std::vector<u64> key;  ///< It is a member so that each dispatch reuses its memory.

 private:
  /// A dispatch with no pipeline yet.
  struct Uncompiled {
    std::size_t command;
    std::size_t request;
  };

  u32 add_timestamp();
  void note_write(const Slice& slice);
  void fill_in_pipelines(CommandList& list);

  CommandList list_;
  std::vector<PipelineRequest> requests_;
  std::vector<Uncompiled> uncompiled_;
  std::vector<TimedSpan> spans_;
  std::map<std::uint64_t, TimedSpan> open_scopes_;
  std::uint64_t next_scope_ = 0;
};

/// Throws for a `Commands` that was moved from.
Recorder& recorder_of(const RecorderRef& recorder);
inline Recorder& recorder_of(const Commands& commands) { return recorder_of(Internals::state(commands)); }

/// See `ScratchPool::take_tagged`.
struct TaggedView {
  RawView view;
  u32 tag;
};
TaggedView take_tagged(const RecorderRef& recorder, std::size_t size, std::size_t element_bytes, u32 most_tags);

/// Lifts a list's conditions while the dispatches that prepare a grid or a draw are recorded, as those must always run.
class LiftedConditions {
 public:
  explicit LiftedConditions(Recorder& list) : list_(list), flags_(std::exchange(list.conditions, {})) {}
  LiftedConditions(const LiftedConditions&) = delete;
  LiftedConditions& operator=(const LiftedConditions&) = delete;
  ~LiftedConditions() { list_.conditions = std::move(flags_); }

  const std::vector<RawView>& flags() const { return flags_; }

 private:
  Recorder& list_;
  std::vector<RawView> flags_;
};

/// Takes back what was recorded in its lifetime if that ends with an exception.
class Transaction {
 public:
  explicit Transaction(Recorder& recorder) : recorder_(recorder), size_(recorder.size()) {}
  explicit Transaction(const Commands& commands) : Transaction(recorder_of(commands)) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (std::uncaught_exceptions() > exceptions_) recorder_.truncate(size_);
  }

 private:
  Recorder& recorder_;
  std::size_t size_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace weft::detail
