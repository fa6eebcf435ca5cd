#include "ir/lanes/lane_program.hpp"

#include <algorithm>
#include <numeric>
#include <weft/kernel/math.hpp>

#include "base/contract.hpp"
#include "ir/arithmetic.hpp"

namespace weft::ir {
namespace {

/// A hundred registers with this many lanes fit in a core's first-level cache.
constexpr u32 lane_count = 64;
using LaneRegister = std::array<u32, lane_count>;
using Loop = LaneProgram::Loop;

template <class T, class Formula>
void for_lanes(u32* __restrict out, const u32* a, const u32* b, const u32* c) {
  for (u32 i = 0; i < lane_count; ++i) {
    const auto result = Formula()(std::bit_cast<T>(a[i]), std::bit_cast<T>(b[i]), std::bit_cast<T>(c[i]));
    if constexpr (std::same_as<decltype(result), const bool>) {
      out[i] = result;
    } else {
      out[i] = std::bit_cast<u32>(result);
    }
  }
}

template <class T, class Formula>
Loop loop_of(Formula /*formula*/) {
  return for_lanes<T, Formula>;
}

#define WEFT_LOOP(name, formula) \
  case Op::name:                 \
    return loop_of<T>([]([[maybe_unused]] T a, [[maybe_unused]] T b, [[maybe_unused]] T c) { return formula; })

template <class T>
Loop ordering_loop(Op op) {
  switch (op) {
    WEFT_LOOP(equal, a == b);
    WEFT_LOOP(not_equal, a != b);
    WEFT_LOOP(less, a < b);
    WEFT_LOOP(less_equal, a <= b);
    WEFT_LOOP(greater, a > b);
    WEFT_LOOP(greater_equal, a >= b);
    WEFT_LOOP(min, b < a ? b : a);
    WEFT_LOOP(max, a < b ? b : a);
    default: return nullptr;
  }
}

Loop float_loop(Op op) {
  using T = f32;
  switch (op) {
    WEFT_LOOP(negate, -a);
    WEFT_LOOP(add, a + b);
    WEFT_LOOP(subtract, a - b);
    WEFT_LOOP(multiply, (a * b));
    WEFT_LOOP(divide, a / b);
    WEFT_LOOP(abs, abs(a));
    WEFT_LOOP(ceil, ceil(a));
    WEFT_LOOP(cos, cos(a));
    WEFT_LOOP(exp, exp(a));
    WEFT_LOOP(floor, floor(a));
    WEFT_LOOP(fract, fract(a));
    WEFT_LOOP(inverse_sqrt, inverse_sqrt(a));
    WEFT_LOOP(log, log(a));
    WEFT_LOOP(mix, mix(a, b, c));
    WEFT_LOOP(pow, pow(a, b));
    WEFT_LOOP(round_even, round_even(a));
    WEFT_LOOP(saturate, saturate(a));
    WEFT_LOOP(sign, sign(a));
    WEFT_LOOP(sin, sin(a));
    WEFT_LOOP(sqrt, sqrt(a));
    WEFT_LOOP(step, step(a, b));
    default: return ordering_loop<T>(op);
  }
}

Loop word_loop(Op op, bool is_signed) {
  using T = u32;
  if (is_signed && op == Op::shift_right) return nullptr;
  switch (op) {
    WEFT_LOOP(add, a + b);
    WEFT_LOOP(subtract, a - b);
    WEFT_LOOP(multiply, (a * b));
    WEFT_LOOP(bit_and, (a & b));
    WEFT_LOOP(logical_and, (a & b));
    WEFT_LOOP(bit_or, a | b);
    WEFT_LOOP(logical_or, a | b);
    WEFT_LOOP(bit_xor, a ^ b);
    WEFT_LOOP(logical_not, a ^ 1U);
    WEFT_LOOP(shift_left, a << b % 32);
    WEFT_LOOP(shift_right, a >> b % 32);
    WEFT_LOOP(count_one_bits, static_cast<u32>(std::popcount(a)));
    WEFT_LOOP(select, (a & (c - 1)) | (b & -c));
    default: return is_signed ? ordering_loop<i32>(op) : ordering_loop<T>(op);
  }
}

#undef WEFT_LOOP

Loop converting_loop(TypeRef from, TypeRef to) {
  if (to == f32_type() && from == i32_type()) return loop_of<i32>([](i32 a, i32, i32) { return static_cast<f32>(a); });
  if (to == f32_type() && !from->of_floats()) return loop_of<u32>([](u32 a, u32, u32) { return static_cast<f32>(a); });
  if (to->of_integers() && !from->of_floats()) return loop_of<u32>([](u32 a, u32, u32) { return a; });
  // Converting a float that is out of range is undefined, but a lane that is masked off may hold one.
  if (to->of_integers() && from == f32_type())
    return loop_of<f32>(
        [](f32 a, f32, f32) { return abs(a) < 5e9F ? static_cast<u32>(static_cast<std::int64_t>(a)) : 0; });
  return nullptr;
}

Loop loop_for(const FlatOp& op) {
  if (op.kind != FlatOp::Kind::compute || op.args.size() != op.operands.size() || !op.type->is_scalar()) return nullptr;
  const TypeRef operand = op.operands[0];
  if (is_short_integer(operand) || is_short_integer(op.type)) return nullptr;
  if (op.op == Op::convert) return converting_loop(operand, op.type);
  if (operand->of_floats()) return operand == f32_type() ? float_loop(op.op) : nullptr;
  return word_loop(op.op, operand->of_signed());
}

/// Computes an operation that has no loop of its own, one lane at a time.
void compute_lanes(const FlatOp& op, const std::vector<LaneRegister>& registers, LaneRegister& out) {
  std::vector<Word> words(op.args.size());
  std::vector<Word> result(op.type->words);
  std::vector<Words> operands;
  for (const Word* next = words.data(); const TypeRef type : op.operands)
    operands.push_back({type, std::exchange(next, next + type->words)});
  for (u32 lane = 0; lane < lane_count; ++lane) {
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = registers[op.args[i]][lane];
    compute(op.op, op.type, operands, result.data());
    out[lane] = static_cast<u32>(result[op.word]);
  }
}

/// Returns the bits in which any lane differs from `word`.
u32 differences(const LaneRegister& lanes, u32 word) {
  u32 bits = 0;
  for (const u32 lane : lanes) bits |= lane ^ word;
  return bits;
}

void load_lanes(LaneBinding from, const LaneRegister& at, const LaneRegister& is_active, LaneRegister& out) {
  const auto word_at = [&](u32 address) { return address < from.word_count ? from.words[address] : 0; };
  if (is_active[0] == 0 && differences(is_active, 0) == 0) return out.fill(0);
  if (at.front() == at.back() && differences(at, at[0]) == 0) return out.fill(word_at(at[0]));
  for (u32 i = 0; i < lane_count; ++i) out[i] = word_at(at[i]);
}

void store_lanes(LaneBinding to, const LaneRegister& at, const LaneRegister& values, const LaneRegister& is_active,
                 u32 lanes) {
  for (u32 i = 0; i < lanes; ++i) {
    if (is_active[i] != 0 && at[i] < to.word_count) to.words[at[i]] = values[i];
  }
}

/// Whether each operation gives the same in every invocation.
std::vector<bool> find_invariants(const Module& module, const std::vector<FlatOp>& ops) {
  std::vector<bool> is_invariant;
  for (const FlatOp& op : ops) {
    const bool varies = op.kind == FlatOp::Kind::id || op.kind == FlatOp::Kind::store ||
                        (op.kind == FlatOp::Kind::load && module.bindings[op.word]->is_mutable());
    is_invariant.push_back(!varies && std::ranges::all_of(op.args, [&](u32 arg) { return is_invariant[arg]; }));
  }
  return is_invariant;
}

}  // namespace

LaneProgram::LaneProgram(const Module& module) {
  WEFT_EXPECTS(module.workgroup_size[1] == 1 && module.workgroup_size[2] == 1);
  const std::vector<FlatOp> ops = flatten(module);
  std::vector<u32> uses(ops.size());
  for (const FlatOp& op : ops) {
    for (const u32 arg : op.args) ++uses[arg];
  }
  const std::vector<bool> is_invariant = find_invariants(module, ops);
  std::vector<u32> register_of(ops.size());
  std::vector<u32> unused;
  for (const bool are_invariant : {true, false}) {
    invariants_ = instructions_.size();
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (is_invariant[i] != are_invariant) continue;
      if (unused.empty()) unused.push_back(registers_++);
      register_of[i] = unused.back();
      Instruction instruction{ops[i], unused.back(), loop_for(ops[i])};
      if (ops[i].kind != FlatOp::Kind::store) unused.pop_back();
      for (u32& arg : instruction.op.args) {
        // An invariant that the loop reads keeps its register.
        if (--uses[arg] == 0 && is_invariant[arg] == are_invariant) unused.push_back(register_of[arg]);
        arg = register_of[arg];
      }
      instructions_.push_back(std::move(instruction));
    }
  }
}

void LaneProgram::run(std::span<const LaneBinding> bindings, u32 first, u32 end) const {
  std::vector<LaneRegister> registers(registers_);
  std::span<const Instruction> due = instructions_;
  for (u32 lanes = 0; first < end; first += lanes, due = std::span(instructions_).subspan(invariants_)) {
    lanes = std::min(lane_count, end - first);
    for (const auto& [op, to, loop] : due) {
      LaneRegister& out = registers[to];
      const auto arg = [&, &args = op.args](std::size_t i) -> const LaneRegister& {
        return registers[args[std::min(i, args.size() - 1)]];
      };
      switch (op.kind) {
        case FlatOp::Kind::constant: out.fill(op.word); break;
        case FlatOp::Kind::id: std::iota(out.begin(), out.end(), first); break;
        case FlatOp::Kind::size: out.fill(bindings[op.word].size); break;
        case FlatOp::Kind::load: load_lanes(bindings[op.word], arg(0), arg(1), out); break;
        case FlatOp::Kind::store: store_lanes(bindings[op.word], arg(0), arg(1), arg(2), lanes); break;
        case FlatOp::Kind::compute:
          if (loop != nullptr) loop(out.data(), arg(0).data(), arg(1).data(), arg(2).data());
          if (loop == nullptr) compute_lanes(op, registers, out);
          break;
        default: internal_error("a flat kernel has an operation of a wide one");
      }
    }
  }
}

}  // namespace weft::ir
