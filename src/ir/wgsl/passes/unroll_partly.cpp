// Unrolls short loops of the form `for (i = start; i < end; i += step)` that `unroll_loops` has left.
//
// naga gives each loop a 64-bit counter of its own, and an exit when that runs out. It costs a few instructions in each
// iteration, and the driver then neither unrolls the loop nor starts one iteration's loads during the one before. On an
// H200, the inner loop of an n-body kernel takes 4.8 ms as it is, and 2.9 ms when it is unrolled 16 times.
#include <algorithm>
#include <bit>
#include <ranges>

#include "ir/passes/unrolling.hpp"
#include "ir/wgsl/passes/arith.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

constexpr u32 most_copies = 16;

/// A loop whose length is unknown is often short, and would never reach a longer unrolled body.
constexpr u32 copies_for_unknown_length = 4;
constexpr std::size_t most_size_for_unknown_length = 256;

struct StridedLoop {
  ExprRef counter;
  ExprRef end;
  u32 step;
};

std::optional<StridedLoop> as_strided_loop(const Stmt& loop) {
  const Expr& test = *loop.value;
  if (test.op != Op::less || !test.args[0]->variable || loop.blocks[1].size() != 1) return std::nullopt;
  const ExprRef& counter = test.args[0];
  const Stmt& advance = loop.blocks[1][0];
  if (!is_integer(counter->type) || counter->type->size != 4 || !advance.target || !same(*advance.target, *counter) ||
      advance.value->op != Op::add || !same(*advance.value->args[0], *counter))
    return std::nullopt;

  const Word step = scalar_value(advance.value->args[1]).value_or(0);
  std::unordered_set<const Variable*> written = written_variables(loop.blocks[0]);
  const bool body_writes_counter = !written.insert(counter->variable.get()).second;
  const auto changes = [&](const Expr& expr) { return written.contains(expr.variable.get()); };
  if (step == 0 || step > 1 << 24 || body_writes_counter || any_expr(*test.args[1], changes)) return std::nullopt;
  return StridedLoop{counter, test.args[1], static_cast<u32>(step)};
}

/// The fewest and the most iterations that any invocation runs.
struct TripCounts {
  u64 least;
  u64 most;
};

std::optional<TripCounts> trip_counts(const Module& module, const StridedLoop& loop, const Block& before) {
  constexpr Word most_bound = 1 << 30;  // Negative numbers are larger, as words.
  ExprRef start = starting_value(before, loop.counter->variable.get());
  const Word end = scalar_value(loop.end).value_or(most_bound);
  if (!start || end >= most_bound) return std::nullopt;
  if (start->op == Op::convert && is_integer(start->args[0]->type)) start = ExprRef(start->args[0]);
  const auto from = [&](Word first) { return first < end ? (end - first + loop.step - 1) / loop.step : 0; };
  if (const Word first = scalar_value(start).value_or(most_bound); first < most_bound)
    return TripCounts{from(first), from(first)};
  if (start->op == Op::local_index) return TripCounts{from(module.invocations() - 1), from(0)};
  if (start->op == Op::member && start->args[0]->op == Op::local_id)
    return TripCounts{from(module.workgroup_size.at(start->words[0]) - 1), from(0)};
  return std::nullopt;
}

Block copies_of(Module& module, const Stmt& loop, u64 count) {
  Block copies;
  for (u64 i = 0; i < count; ++i) {
    Cloner cloner{module};
    for (const Stmt& stmt : loop.blocks | std::views::join) copies.push_back(cloner.clone(stmt));
  }
  return copies;
}

/// Adds what runs all iterations, or the first ones. It returns whether the loop must still follow.
bool add_unrolled(Module& module, const Stmt& loop, const StridedLoop& strided, std::size_t size, Block& out) {
  const std::optional<TripCounts> trips = trip_counts(module, strided, out);
  if (trips && trips->most * size <= most_unrolled_size) {
    append(out, copies_of(module, loop, trips->least));
    for (u64 i = trips->least; i < trips->most; ++i) out.push_back(branch(loop.value, copies_of(module, loop, 1)));
    return false;
  }
  const std::size_t fit = (trips ? most_unrolled_size : most_size_for_unknown_length) / size;
  const auto count =
      static_cast<u32>(std::bit_floor(std::min<std::size_t>(fit, trips ? most_copies : copies_for_unknown_length)));
  if (count < 2) return true;
  if (trips && trips->least == trips->most && trips->most % count == 0) {
    out.push_back(ir::loop(module.new_label(), loop.value, copies_of(module, loop, count)));
    return false;
  }
  // The difference cannot wrap once the counter is known to be below the end.
  const Arith left = Arith(strided.end).as(u32_type()) - Arith(strided.counter).as(u32_type());
  const Arith has_room = Arith(loop.value) && left > (count - 1) * strided.step;
  out.push_back(ir::loop(module.new_label(), has_room, copies_of(module, loop, count)));
  return true;
}

}  // namespace

void unroll_partly(Module& module) {
  for (Block* body : bodies(module)) {
    // Loops around these must not count as straight once these are gone.
    std::unordered_map<Label, std::size_t> sizes;
    visit_stmts(*body, [&](const Stmt& stmt) {
      if (const auto size = stmt.kind == StmtKind::loop ? straight_iteration_size(stmt) : std::nullopt)
        sizes[stmt.label] = *size;
    });
    rewrite_stmts(*body, [&](Stmt& stmt, Block& out) {
      const bool is_straight = stmt.kind == StmtKind::loop && sizes.contains(stmt.label);
      const std::optional<StridedLoop> strided =
          is_straight && stmt.unroll != Unroll::never ? as_strided_loop(stmt) : std::nullopt;
      if (!strided || add_unrolled(module, stmt, *strided, sizes[stmt.label], out)) out.push_back(std::move(stmt));
    });
  }
}

}  // namespace weft::ir
