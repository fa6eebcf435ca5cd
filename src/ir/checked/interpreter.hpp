// Runs the steps of one invocation at a time, and checks each. checked.cpp decides whose turn it is.
#pragma once

#include <optional>
#include <string>

#include "ir/arithmetic.hpp"
#include "ir/checked/checked.hpp"
#include "ir/checked/program.hpp"
#include "ir/checked/shadow.hpp"

namespace weft::ir {

struct Thread {
  u32 local_index = 0;
  u32 next = 0;  ///< The step that it waits at, or will run.
  u32 subgroup_epoch = 0;
  Word* frame = nullptr;
  StageInvocation* stage = nullptr;  ///< It is null in a compute kernel.
};

class Interpreter {
 public:
  Interpreter(const Program& program, std::span<const CheckedBinding> bindings, std::array<u32, 3> groups,
              const CheckedOptions& options);

  void start_group(std::array<u32, 3> id);

  /// Runs `thread` until it stands at a barrier, a subgroup call, a derivative or its end, and returns that step.
  const Step& run(Thread& thread);

  /// These four act on behalf of the thread that ran last.
  const Word* value(const Node& node);
  void store(const Node& place, const Word* words);
  void check(Fault fault, Op op, std::span<const Words> operands) const;
  [[noreturn]] void report(std::string_view problem) const;

  void pass_barrier(bool orders_buffers);

 private:
  /// A binding, or workgroup memory.
  struct Region {
    const Variable* variable;
    CheckedBinding bound;
    u32 cell_bytes;
    std::optional<Shadow> shadow;  ///< Only memory that can be written has one.
  };

  struct Address {
    Region* region;
    std::size_t offset;
  };

  enum class Use { read, write, atomic_read, atomic_write };

  const Step& run_steps(const Routine& routine, u32& next);
  const Word* call(const Node& node);
  const Word* operation(const Node& node);
  void input(Op op, Word* out) const;
  void effect(const Step& step);
  void atomic(const Node& node, Word* out);
  void message(const Node& node);
  void report_texel(const Node& node);
  bool is_helper() const { return thread_->stage != nullptr && thread_->stage->is_helper; }
  std::string place() const;

  u32 checked_index(const Node& node, u32 count);
  Address address(const Node& place);
  Address quad_address(const Node& node);
  void load_cells(Address at, std::span<const Cell> cells, Word* out, Use use = Use::read);
  void store_cells(Address at, std::span<const Cell> cells, const Word* words, Use use = Use::write);
  void record(Address at, Use use);
  std::string region_name(const Region& region) const;
  std::array<u32, 3> local_id() const;
  std::array<u32, 3> global_id() const;

  const Program& program_;
  const CheckedOptions& options_;
  std::array<u32, 3> groups_;
  std::vector<Region> regions_;
  std::vector<Word> workgroup_memory_;
  std::vector<Word> scratch_;
  /// The workgroups in the order in which they ran. The last is the current one.
  std::vector<std::array<u32, 3>> group_ids_;
  u32 workgroup_epoch_ = 0;
  u32 buffer_epoch_ = 0;
  Thread* thread_ = nullptr;
  LocationId location_ = 0;
  std::vector<LocationId> calls_;
};

}  // namespace weft::ir
