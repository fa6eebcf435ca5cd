// Replaces what WGSL cannot do with scalars of 64 bits, even where it has them. A switch takes only 32 bits, and
// Vulkan's subgroup operations on long integers need a feature that wgpu does not ask for. NVIDIA's driver takes
// the low word of a converted float for a conversion to 32 bits, which saturates.
#include "ir/memory_words.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/arith.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/passes/word_pairs.hpp"

namespace weft::ir {
namespace {

constexpr u32 largest_subgroup = 128;

/// Makes the selector the number of the block to run.
void number_cases(Stmt& stmt, Block& out) {
  const Arith selector = repeatable(out, stmt.value);
  Arith number = static_cast<u32>(stmt.cases.size());
  for (u32 i = 0; i < stmt.cases.size(); ++i) {
    for (const Word value : std::exchange(stmt.cases[i], {i}))
      number = add_local(out, "case_number", (selector == constant(selector.expr->type, {value})).then(i, number));
  }
  stmt.value = number;
}

ExprRef across_lanes(Op op, std::vector<ExprRef> args, Block& out) {
  return add_local(out, "lanes", make(op, std::move(args)));
}

/// For the operations that treat each bit alone. `args[0]` is the value.
ExprRef by_words(Op op, std::vector<ExprRef> args, Block& out) {
  const TypeRef type = args[0]->type;
  args[0] = construct(vector_type(u32_type(), 2), memory_words(args[0]));
  const ExprRef words = across_lanes(op, std::move(args), out);
  return from_memory_words(type, std::array{member(words, 0), member(words, 1)});
}

/// The low word is summed in two halves, so that no carry is lost.
ExprRef sum_of_lanes(Op op, const ExprRef& value, Block& out) {
  const std::vector<ExprRef> words = memory_words(value);
  const Arith low = words[0];
  const ExprRef sums =
      across_lanes(op, {construct(vector_type(u32_type(), 3), {low & 0xffff, low >> 16, words[1]})}, out);
  const auto part = [&](u32 i) { return Arith(member(sums, i)).as(u64_type()) << 16 * i; };
  return (part(0) + part(1) + part(2)).as(value->type);
}

/// The high words decide, and among the lanes that tie there, the low words.
ExprRef extreme_of_lanes(Op op, const ExprRef& value, Block& out) {
  const std::vector<ExprRef> words = memory_words(value);
  const Arith own = convert(integer_type(value->type->of_signed(), 4), words[1]);
  const Arith high = across_lanes(op, {own}, out);
  const ExprRef low = across_lanes(op, {(own == high).then(words[0], op == Op::subgroup_min ? ~0U : 0U)}, out);
  return from_memory_words(value->type, std::array{low, high.as(u32_type()).expr});
}

/// It is Hillis and Steele's scan.
ExprRef product_of_lanes(Op op, const ExprRef& value, const Target& target, Block& out) {
  const Arith lane = make(Op::subgroup_lane);
  const Arith one = integer_constant(value->type, 1);
  const auto earlier = [&](const ExprRef& own, u32 distance) {
    return (lane >= distance).then(by_words(Op::subgroup_shuffle_up, {own, u32_constant(distance)}, out), one);
  };
  ExprRef product = value;
  for (u32 distance = 1; distance < (target.subgroup_size != 0 ? target.subgroup_size : largest_subgroup);
       distance *= 2)
    product = add_local(out, "product", earlier(product, distance) * product);
  if (op == Op::subgroup_inclusive_mul) return product;
  if (op == Op::subgroup_exclusive_mul) return earlier(product, 1);
  return by_words(Op::subgroup_shuffle, {product, across_lanes(Op::subgroup_max, {lane}, out)}, out);
}

ExprRef long_subgroup_call(const Expr& call, const Target& target, Block& out) {
  std::vector<ExprRef> args = call.args;
  args[0] = repeatable(out, args[0]);
  const Op combining = combining_op(call.op).value_or(Op::bit_or);
  if (combining == Op::add) return sum_of_lanes(call.op, args[0], out);
  if (combining == Op::multiply) return product_of_lanes(call.op, args[0], target, out);
  if (combining == Op::min || combining == Op::max) return extreme_of_lanes(call.op, args[0], out);
  return by_words(call.op, std::move(args), out);
}

ExprRef long_from_float(const ExprRef& expr, Block& before) {
  if (expr->op != Op::convert || !is_long_integer(expr->type)) return nullptr;
  if (!expr->args[0]->type->of_floats() || is_double(expr->args[0]->type)) return nullptr;
  const Arith real = repeatable(before, convert(f32_type(), expr->args[0]));
  WordPair words = float_as_pair(make(Op::abs, {real}), before);
  if (expr->type->of_signed()) words = negated_if(real < zero(f32_type()), words, before);
  return from_memory_words(expr->type, std::array{words.low.expr, words.high.expr});
}

}  // namespace

void lower_long_operations(Module& module, const Target& target) {
  if (!uses_type(module, has_64_bits)) return;
  for (Block* body : bodies(module)) {
    rewrite_exprs(*body, long_from_float);
    rewrite_stmts(*body, [&](Stmt& stmt, Block& out) {
      const bool is_long = stmt.value && has_64_bits(stmt.value->type);
      if (is_long && stmt.kind == StmtKind::switch_) {
        number_cases(stmt, out);
      } else if (is_long && is_subgroup_call(stmt.value->op) &&
                 !(is_double(stmt.value->type) && combining_op(stmt.value->op))) {
        if (stmt.kind == StmtKind::evaluate) return;
        stmt.value = long_subgroup_call(*stmt.value, target, out);
      }
      out.push_back(std::move(stmt));
    });
  }
}

}  // namespace weft::ir
