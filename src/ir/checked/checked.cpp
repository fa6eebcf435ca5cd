// Chooses the order in which workgroups and invocations run, and brings invocations together where they cooperate.
#include "ir/checked/checked.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "base/contract.hpp"
#include "ir/checked/interpreter.hpp"

namespace weft::ir {
namespace {

/// A lane gets these bits from a lane that does not exist. They are unlikely to pass for a right result.
constexpr Word missing_lane_bits = 0x7b5a5a5a7b5a5a5a;

/// Returns the lane whose value `lane` gets from a shuffle or a broadcast.
u32 source_lane(Op op, u32 lane, u32 operand) {
  switch (op) {
    case Op::subgroup_broadcast_first: return 0;
    case Op::subgroup_shuffle_xor: return lane ^ operand;
    case Op::subgroup_shuffle_up: return lane - operand;
    case Op::subgroup_shuffle_down: return lane + operand;
    case Op::quad_broadcast: return (lane & ~3U) + operand;
    case Op::quad_swap_x: return lane ^ 1U;
    case Op::quad_swap_y: return lane ^ 2U;
    case Op::quad_swap_diagonal: return lane ^ 3U;
    case Op::subgroup_broadcast:
    case Op::subgroup_shuffle: return operand;
    default: unexpected_op(op, "a shuffle or a broadcast");
  }
}

class GroupRunner {
 public:
  GroupRunner(const Program& program, Interpreter& interpreter, const CheckedOptions& options, std::mt19937_64& random)
      : program_(program),
        interpreter_(interpreter),
        width_(options.subgroup_size),
        random_(random),
        threads_(program.module.invocations()),
        frames_(std::size_t{program.frame_words} * (program.cooperates ? threads_.size() : 1)) {}

  void run(std::array<u32, 3> id) {
    interpreter_.start_group(id);
    for (u32 i = 0; i < threads_.size(); ++i) {
      threads_[i] = {.local_index = i,
                     .frame = frames_.data() + (program_.cooperates ? std::size_t{i} * program_.frame_words : 0)};
    }
    if (!program_.cooperates) {
      for (const u32 i : shuffled(threads_.size())) interpreter_.run(threads_[i]);
      return;
    }
    while (true) {
      for (const u32 subgroup : shuffled((threads_.size() + width_ - 1) / width_)) {
        const std::span rest = std::span(threads_).subspan(std::size_t{subgroup} * width_);
        run_subgroup(rest.first(std::min<std::size_t>(width_, rest.size())));
      }
      const Step& step = convergence_point(threads_);
      if (step.kind == Step::Kind::return_) return;
      interpreter_.pass_barrier(step.value.op == Op::workgroup_barrier);
      if (step.value.op == Op::workgroup_uniform_load) uniform_load(step);
      for (Thread& thread : threads_) ++thread.next;
    }
  }

 private:
  using Value = std::array<Word, 4>;

  std::vector<u32> shuffled(std::size_t count) {
    std::vector<u32> order(count);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::shuffle(order, random_);
    return order;
  }

  /// Returns the step that all of `threads` wait at, and reports it if they differ. They may have ended at different
  /// returns.
  const Step& convergence_point(std::span<Thread> threads) {
    const std::vector<Step>& steps = program_.entry.steps;
    const auto waits = [&](const Thread& thread) { return steps[thread.next].kind != Step::Kind::return_; };
    const auto first = std::ranges::find_if(threads, waits);
    if (first == threads.end()) return steps.back();
    for (const Thread& other : threads) {
      if (other.next == first->next) continue;
      const Op op = interpreter_.run(*first).value.op;
      interpreter_.report(fmt::format("divergent {}: local_index {} {} instead of reaching this {}",
                                      is_subgroup_call(op) ? "subgroup call" : "barrier", other.local_index,
                                      waits(other) ? "waits elsewhere" : "has ended", info(op).name));
    }
    return steps[first->next];
  }

  /// Runs the lanes until they reach a barrier of the whole workgroup, or end.
  void run_subgroup(std::span<Thread> lanes) {
    while (true) {
      for (const u32 lane : shuffled(lanes.size())) interpreter_.run(lanes[lane]);
      const Step& step = convergence_point(lanes);
      if (step.value.op == Op::subgroup_barrier) {
        for (Thread& lane : lanes) ++lane.subgroup_epoch;
      } else if (step.kind == Step::Kind::effect && is_subgroup_call(step.value.op)) {
        subgroup_call(step, lanes);
      } else if (step.value.op != Op::subgroup_atomics_barrier) {
        return;
      }
      for (Thread& lane : lanes) ++lane.next;
    }
  }

  void uniform_load(const Step& step) {
    for (Thread& thread : threads_) {
      interpreter_.run(thread);
      const Word* loaded = interpreter_.value(step.value.args[0]);
      if (step.target.expr != nullptr) interpreter_.store(step.target, loaded);
    }
    interpreter_.pass_barrier(false);
  }

  void subgroup_call(const Step& step, std::span<Thread> lanes) {
    const Node& call = step.value;
    std::vector<Value> values(lanes.size());
    std::vector<u32> operands(lanes.size());
    for (std::size_t lane = 0; lane < lanes.size() && !call.args.empty(); ++lane) {
      interpreter_.run(lanes[lane]);
      std::copy_n(interpreter_.value(call.args[0]), call.args[0].expr->type->words, values[lane].begin());
      if (call.args.size() > 1) operands[lane] = static_cast<u32>(*interpreter_.value(call.args[1]));
    }
    const std::optional<Op> combining = combining_op(call.op);
    const std::vector<Value> results = combining ? combine(call, *combining, values) : move(call, values, operands);
    for (std::size_t lane = 0; lane < lanes.size() && step.target.expr != nullptr; ++lane) {
      interpreter_.run(lanes[lane]);
      interpreter_.store(step.target, results[lane].data());
    }
  }

  std::vector<Value> combine(const Node& call, Op op, std::vector<Value> values) const {
    const TypeRef type = call.expr->type;
    for (std::size_t lane = 1; lane < values.size(); ++lane) {
      const Value own = values[lane];
      const std::array operands{Words{type, values[lane - 1].data()}, Words{type, own.data()}};
      const Fault fault = compute(op, type, operands, values[lane].data());
      // C++ promotes short integers, so their sums and products wrap.
      if (!is_short_integer(type)) interpreter_.check(fault, op, operands);
    }
    if (info(call.op).form == Form::reduction) return std::vector(values.size(), values.back());
    if (call.op == Op::subgroup_exclusive_add || call.op == Op::subgroup_exclusive_mul) {
      std::shift_right(values.begin(), values.end(), 1);
      values[0].fill(convert(type->scalar(), bool_constant(op == Op::multiply))->words[0]);
    }
    return values;
  }

  std::vector<Value> move(const Node& call, const std::vector<Value>& values, const std::vector<u32>& operands) const {
    std::vector<Value> results(values.size());
    if (call.op == Op::subgroup_elect) {
      results[0][0] = 1;
    } else if (call.op == Op::subgroup_ballot) {
      Value ballot{};
      for (u32 lane = 0; lane < values.size(); ++lane) ballot[lane / 32] |= values[lane][0] << (lane % 32);
      std::ranges::fill(results, ballot);
    } else {
      const TypeRef scalar = call.expr->type->scalar();
      const Word missing = integer_word(is_half(scalar) ? f32_type() : scalar, missing_lane_bits);
      for (u32 lane = 0; lane < values.size(); ++lane) {
        const bool is_past_edge = (call.op == Op::subgroup_shuffle_up && operands[lane] > lane) ||
                                  (call.op == Op::subgroup_shuffle_down && operands[lane] >= width_ - lane);
        const u32 source = is_past_edge ? lane : source_lane(call.op, lane, operands[lane]);
        results[lane] = source < values.size() ? values[source] : Value{missing, missing, missing, missing};
      }
    }
    return results;
  }

  const Program& program_;
  Interpreter& interpreter_;
  u32 width_;
  std::mt19937_64& random_;
  std::vector<Thread> threads_;
  std::vector<Word> frames_;
};

}  // namespace

CheckedKernel::CheckedKernel(Module module) : program_(std::make_shared<Program>(std::move(module))) {}

void CheckedKernel::run(std::span<const CheckedBinding> bindings, std::array<u32, 3> groups,
                        const CheckedOptions& options) const {
  WEFT_EXPECTS(bindings.size() == program_->module.bindings.size());
  WEFT_EXPECTS(options.subgroup_size > 0 && options.subgroup_size <= 128);
  std::mt19937_64 random(options.seed);
  Interpreter interpreter(*program_, bindings, groups, options);
  GroupRunner runner(*program_, interpreter, options, random);

  std::vector<u32> order(std::size_t{groups[0]} * groups[1] * groups[2]);
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::shuffle(order, random);
  for (const u32 group : order)
    runner.run({group % groups[0], group / groups[0] % groups[1], group / groups[0] / groups[1]});
}

}  // namespace weft::ir
