// Guesses whether a kernel gains by running in lanes. It does not if it mostly gathers, or if its lanes part ways.
#include <algorithm>
#include <map>
#include <utility>

#include "ir/lanes/wide_kernel.hpp"

namespace weft::ir {
namespace {

/// How a value is likely to go from lane to lane.
enum class Pattern { same, consecutive, scattered };

Pattern computed_pattern(const FlatOp& op, Pattern of_operands) {
  if (of_operands != Pattern::consecutive) return of_operands;
  if (op.type->of_floats()) return Pattern::scattered;
  // A test of a run of indices, such as for the end of a buffer, rarely differs within one vector. Nor does its row.
  if (op.type->of_bools() || op.op == Op::divide) return Pattern::same;
  // Clamping and wrapping keep most runs whole.
  constexpr std::array keeping{Op::add, Op::subtract, Op::convert, Op::min, Op::max, Op::select, Op::remainder};
  return std::ranges::count(keeping, op.op) != 0 ? Pattern::consecutive : Pattern::scattered;
}

std::vector<Pattern> find_patterns(const std::vector<FlatOp>& ops) {
  using Kind = FlatOp::Kind;
  std::vector<Pattern> patterns(ops.size());
  std::map<u32, Pattern> slots;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const FlatOp& op = ops[i];
      Pattern pattern = Pattern::same;
      for (const u32 arg : op.args) pattern = std::max(pattern, patterns[arg]);
      if (op.kind == Kind::id && op.word == u32(WideInput::local_index)) pattern = Pattern::consecutive;
      if (op.kind == Kind::locate) pattern = patterns[op.args[0]];
      if (op.kind == Kind::load && pattern != Pattern::same) pattern = Pattern::scattered;
      if (op.kind == Kind::compute) pattern = computed_pattern(op, pattern);
      if (op.kind >= Kind::new_slot && op.kind <= Kind::set)
        pattern = slots[op.word] = std::max(slots[op.word], pattern);
      has_changed = has_changed || pattern > patterns[i];
      patterns[i] = std::max(patterns[i], pattern);
    }
  }
  return patterns;
}

constexpr double lanes = 8;

/// The instructions for one invocation, and for all lanes.
struct Cost {
  double narrow = 0;
  double wide = 0;
};

Cost cost_of(const FlatOp& op, const std::vector<FlatOp>& ops, const std::vector<Pattern>& patterns) {
  switch (op.kind) {
    case FlatOp::Kind::if_any:
    case FlatOp::Kind::break_if_none: return {1, 4};
    case FlatOp::Kind::locate: return {0, 10};
    case FlatOp::Kind::load:
    case FlatOp::Kind::store: return {1, patterns[op.args[0]] == Pattern::scattered ? 3 * lanes : 2};
    case FlatOp::Kind::compute: break;
    default: return {};
  }
  if (is_by_lane(op.op)) return {30, 34 * lanes};
  if (op.op >= Op::count_leading_zeros && op.op <= Op::count_trailing_zeros) return {4, 5 * lanes};
  const bool divides_integers = !op.type->of_floats() && (op.op == Op::divide || op.op == Op::remainder);
  if (divides_integers && ops[op.args[1]].kind != FlatOp::Kind::constant) return {10, 13 * lanes};
  // One invocation often waits for the last result of floats, and all lanes wait no longer.
  if (op.type->of_floats() && op.op != Op::select) return {3, 1.5};
  // Most selects and most logic are those of the masks.
  return {op.op == Op::select || (op.op >= Op::bit_and && op.op <= Op::bit_xor) ? 0.3 : 1, 1};
}

}  // namespace

bool pays_to_widen(const std::vector<FlatOp>& ops) {
  constexpr double rounds_of_a_loop = 16;
  // This share of the lanes is taken to stay active where they may part ways.
  constexpr double staying_share = 0.6;
  // The C++ compiler's time grows faster than the function.
  constexpr std::size_t most_ops = 1000;
  if (ops.size() > most_ops) return false;

  const std::vector<Pattern> patterns = find_patterns(ops);
  std::vector<Cost> times{{1, 1}};  // How often each of the open blocks runs.
  Cost total{0, 50};                // Starting a vector of invocations has its own cost.
  for (const FlatOp& op : ops) {
    const Cost cost = cost_of(op, ops, patterns);
    const Cost now = times.back();
    total = {total.narrow + now.narrow * cost.narrow, total.wide + now.wide * cost.wide};
    if (op.kind == FlatOp::Kind::loop) times.push_back({now.narrow * rounds_of_a_loop, now.wide * rounds_of_a_loop});
    if (op.kind == FlatOp::Kind::if_any) times.push_back(now);
    if (op.kind == FlatOp::Kind::end) times.pop_back();
    const bool narrows = op.kind == FlatOp::Kind::if_any || op.kind == FlatOp::Kind::break_if_none;
    if (narrows && patterns[op.args[0]] == Pattern::scattered) times.back().narrow *= staying_share;
  }
  return 2.3 * total.wide < lanes * total.narrow;
}

}  // namespace weft::ir
