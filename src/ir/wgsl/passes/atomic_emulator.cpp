#include "ir/wgsl/passes/atomic_emulator.hpp"

#include <algorithm>

#include "ir/atomic_update.hpp"
#include "ir/memory_words.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/passes/arith.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/passes/places.hpp"

namespace weft::ir {
namespace {

/// The lanes of one subgroup that want the same place get it in turn. So waiting helps only after about this many
/// tries.
constexpr u32 tries_without_waiting = 32;

/// The longest wait is 2 to this power of iterations, or some tens of microseconds. In that time a GPU's cache can
/// serve one try from each of its subgroups.
constexpr u32 most_doublings_of_a_wait = 12;

/// On lavapipe a wait cannot be a loop, since it must stretch the kernel's few iterations over the time for which the
/// system may suspend the thread that holds a lock. It is this many atomic operations instead.
constexpr u32 operations_in_a_software_wait = 32;

/// These are the bits of -0, which is the one float that changes nothing in a sum.
constexpr u32 empty_sum = 0x80000000;

/// Returns the kind of an update whose order among others of its kind does not matter, and whose result is not used.
std::optional<Op> blind_update(const Stmt& stmt) {
  const Op op = stmt.value->op == Op::atomic_sub ? Op::atomic_add : stmt.value->op;
  const bool commutes = op == Op::atomic_add || op == Op::atomic_and || op == Op::atomic_or || op == Op::atomic_xor;
  return stmt.kind == StmtKind::evaluate && commutes ? std::optional(op) : std::nullopt;
}

/// Finds the blind updates that meet only updates of their own kind. A plain access cannot meet them without a race,
/// and neither can an access to workgroup memory that is beyond a barrier.
std::unordered_set<ExprRef> find_unobserved(Block& entry) {
  struct Accesses {
    std::vector<ExprRef> updates;
    std::optional<Op> kind;
  };
  std::map<std::tuple<const Variable*, FieldPath, u32>, Accesses> places;
  u32 barriers = 0;
  const std::function<void(Stmt&)> note = [&](Stmt& stmt) {
    for (Block& inner : stmt.blocks) std::ranges::for_each(inner, note);
    if (!stmt.value || info(stmt.value->op).form != Form::atomic) return;
    stmt.value = rebuild(*stmt.value, stmt.value->args);  // Statements may share an expression.
    const Expr& place = *stmt.value->args[0];
    Accesses& accesses = places[{root(place), field_path(place), root(place)->is_buffer() ? 0 : barriers}];
    accesses.kind = accesses.updates.empty() || accesses.kind == blind_update(stmt) ? blind_update(stmt) : std::nullopt;
    accesses.updates.push_back(stmt.value);
  };
  for (Stmt& stmt : entry) {
    note(stmt);
    barriers +=
        u32{stmt.value && info(stmt.value->op).form == Form::barrier && stmt.value->op != Op::subgroup_atomics_barrier};
  }
  std::unordered_set<ExprRef> unobserved;
  for (const auto& [place, accesses] : places) {
    if (accesses.kind) unobserved.insert(accesses.updates.begin(), accesses.updates.end());
  }
  return unobserved;
}

Arith run_atomic(Op op, std::vector<ExprRef> args, Block& out) {
  return add_local(out, "word", make(op, std::move(args)));
}

Arith word_offset(const Expr& place) {
  if (place.variable) return 0U;
  const Arith start = word_offset(*place.args[0]);
  if (place.op == Op::member) return start + place.args[0]->type->part_offset(place.position()) / 4;
  return start + Arith(place.args[1]).as(u32_type()) * (place.type->size / 4);
}

void update_by_words(Op op, std::span<const ExprRef> places, const ExprRef& operand, Block& out) {
  const std::vector<ExprRef> words = memory_words(operand);
  const Arith old = run_atomic(op, {places[0], words[0]}, out);
  Arith high = words[1];
  if (op == Op::atomic_add) high = high + (old > ~Arith(words[0])).as(u32_type());
  if (op == Op::atomic_sub) high = high + (old < words[0]).as(u32_type());
  high = add_local(out, "high", high);
  out.push_back(branch(high != (op == Op::atomic_and ? ~0U : 0U), {evaluate(make(op, {places[1], high}))}));
}

}  // namespace

bool is_looping_atomic(const Expr& expr) {
  if (info(expr.op).form != Form::atomic) return false;
  const TypeRef type = expr.args[0]->type;
  if (has_64_bits(type)) return true;
  if (type->of_floats()) return combining_op(expr.op).has_value();
  // In packed memory, a signed integer is held in a `u32`.
  return type->of_signed() && (expr.op == Op::atomic_min || expr.op == Op::atomic_max) &&
         root(*expr.args[0])->type->contains(is_short_integer);
}

AtomicEmulator::AtomicEmulator(Module& module, const Target& target)
    : module_(module), target_(target), unobserved_(find_unobserved(module.entry.body)) {}

/// Waits ever longer as `tries` grows, so that those who fail do not crowd out the one who can succeed.
void AtomicEmulator::back_off(const ExprRef& tries, Block afterwards, Block& out) {
  Block wait;
  if (!target_.has_loop_limit) {
    const Arith doublings =
        make(Op::min, {(Arith(tries) - tries_without_waiting) >> 1, u32_constant(most_doublings_of_a_wait)});
    const Arith left = add_local(wait, "left", 1 << doublings, Space::var);
    const Arith noise = add_local(wait, "noise", tries, Space::var);
    wait.push_back(
        loop(module_.new_label(), left != 0U, {assign(noise, noise * noise + left)}, {assign(left, left - 1)}));
    wait.push_back(
        assign(tries, tries + (noise & unknown_zero(module_))));  // This keeps a driver from dropping the loop.
  }
  append(wait, std::move(afterwards));
  if (wait.empty()) return;
  out.push_back(assign(tries, Arith(tries) + 1));
  out.push_back(branch(Arith(tries) > tries_without_waiting, std::move(wait)));
}

/// Takes the sum out, adds to it and puts it back. What others have put there meanwhile comes out in turn, and is added
/// in the same way. No work is ever wasted, so the time does not grow with the number of invocations that contend.
void AtomicEmulator::sum_by_exchanges(const Update& update, Block& out) {
  const ExprRef& place = update.words[0];
  const ExprRef given = update.op == Op::atomic_sub ? make(Op::negate, update.operands) : update.operands[0];
  const Arith held = add_local(out, "held", bitcast(u32_type(), given), Space::var);
  Block body;
  const Arith taken = bitcast(f32_type(), run_atomic(Op::atomic_exchange, {place, u32_constant(empty_sum)}, body));
  const ExprRef sum = bitcast(u32_type(), taken + bitcast(f32_type(), held));
  const ExprRef displaced = run_atomic(Op::atomic_exchange, {place, sum}, body);
  body.push_back(assign(held, displaced));
  out.push_back(loop(module_.new_label(), held != empty_sum, std::move(body)));
}

ExprRef AtomicEmulator::swap_until_unchanged(const Update& update, Block& out) {
  const ExprRef& place = update.words[0];
  const Arith seen = add_local(out, "seen", run_atomic(Op::atomic_load, {place}, out), Space::var);
  const ExprRef tries = add_local(out, "tries", u32_constant(0), Space::var);
  const Label label = module_.new_label();
  Block body;
  const Arith next = add_local(
      body, "next", bitcast(u32_type(), atomic_update(update.op, bitcast(update.type, seen), update.operands)));
  body.push_back(branch(next == seen, {make_break(label)}));
  const ExprRef outcome = run_atomic(Op::atomic_compare_exchange, {place, seen, next}, body);
  body.push_back(branch(Arith(member(outcome, 1)) != 0U, {make_break(label)}));
  body.push_back(assign(seen, member(outcome, 0)));
  if (!target_.has_loop_limit) {
    Block look_again;
    const ExprRef fresh = run_atomic(Op::atomic_load, {place}, look_again);
    look_again.push_back(assign(seen, fresh));
    back_off(tries, std::move(look_again), body);
  }
  out.push_back(loop(label, bool_constant(true), std::move(body)));
  return bitcast(update.type, seen);
}

/// Workgroup memory uses the table too. There the workgroup's id keeps the locks of one place apart.
ExprRef AtomicEmulator::lock_for(const ExprRef& place, Block& out) {
  auto table = std::ranges::find(module_.added_bindings, Role::locks, &AddedBinding::role);
  if (table == module_.added_bindings.end()) {
    const TypeRef type = array_type(atomic_type(u32_type()), 0);
    table = module_.added_bindings.insert(table, {make_variable("weft_locks", type, Space::mut_storage), Role::locks});
  }
  Arith key = word_offset(*place);
  if (!root(*place)->is_buffer()) {
    const ExprRef strides = constant(vector_type(u32_type(), 3), {0x4001, 0x1000193, 0x2c1b3c6d});
    key = key + make(Op::dot, {make(Op::workgroup_id), strides});
  }
  const ExprRef locks = use(table->variable);
  return index(locks, add_local(out, "lock", (key * 0x9e3779b9 >> 12) % make(Op::size, {locks})));
}

/// Lanes run in lockstep, so one that has a lock must release it in the same iteration, before the others try again.
/// The loop's exit is hidden from the driver, which could otherwise move that work out of the loop.
///
/// WGSL has no fence between workgroups. So the release takes its value from the accesses under the lock, and cannot
/// start before they are done.
ExprRef AtomicEmulator::under_lock(const Update& update, Block& out) {
  const ExprRef lock = lock_for(update.words[0], out);
  const ExprRef old = add_local(out, "old", zero(update.type), Space::var);
  const Arith tries = add_local(out, "tries", u32_constant(0), Space::var);
  Block body;
  const Arith released = add_local(body, "released", u32_constant(0), Space::var);

  Block locked;
  const Arith low = run_atomic(Op::atomic_load, {update.words[0]}, locked);
  const Arith high = run_atomic(Op::atomic_load, {update.words[1]}, locked);
  const Arith witness = add_local(locked, "witness", low | high, Space::var);
  locked.push_back(assign(old, from_memory_words(update.type, std::array{low.expr, high.expr})));
  if (update.op != Op::atomic_load) {
    const std::vector<ExprRef> next =
        memory_words(add_local(locked, "next", atomic_update(update.op, old, update.operands)));
    Block write;
    const Arith first = run_atomic(Op::atomic_exchange, {update.words[0], next[0]}, write);
    const Arith second = run_atomic(Op::atomic_exchange, {update.words[1], next[1]}, write);
    write.push_back(assign(witness, first | second));
    locked.push_back(branch(low != next[0] || high != next[1], std::move(write)));
  }
  const ExprRef was_held = run_atomic(Op::atomic_exchange, {lock, witness & unknown_zero(module_)}, locked);
  locked.push_back(assign(released, was_held));

  Block attempt;
  const Arith is_taken = run_atomic(Op::atomic_exchange, {lock, u32_constant(1)}, attempt) == 0U;
  attempt.push_back(branch(is_taken, std::move(locked)));
  const Arith looks_free = run_atomic(Op::atomic_load, {lock}, body) == 0U;
  body.push_back(branch(looks_free, std::move(attempt)));
  const Label label = module_.new_label();
  body.push_back(branch(released != (tries & unknown_zero(module_)), {make_break(label)}));
  const Stmt idle = evaluate(make(Op::atomic_or, {lock, unknown_zero(module_)}));
  back_off(tries, Block(target_.has_loop_limit ? operations_in_a_software_wait : 0, idle), body);
  out.push_back(loop(label, bool_constant(true), std::move(body)));
  return old;
}

/// Most candidates for a least or a greatest integer lose by their high word alone, which needs no lock to read.
void AtomicEmulator::extreme_under_lock(const Update& update, Block& out) {
  const TypeRef word = integer_type(update.type->of_signed(), 4);
  const Arith held = run_atomic(Op::atomic_load, {update.words[1]}, out).as(word);
  const Arith given = Arith(memory_words(update.operands[0])[1]).as(word);
  Block contest;
  under_lock(update, contest);
  out.push_back(branch(update.op == Op::atomic_min ? held >= given : given >= held, std::move(contest)));
}

/// Returns the result of the operation.
ExprRef AtomicEmulator::fetch_and_update(const Update& update, Block& out) {
  const auto outcome_of = [&](const ExprRef& old, const ExprRef& is_exchanged) {
    return construct(vector_type(update.type, 2), {old, convert(update.type, is_exchanged)});
  };
  const bool compares = update.op == Op::atomic_compare_exchange;
  if (has_64_bits(update.type)) {
    const ExprRef old = under_lock(update, out);
    return compares ? outcome_of(old, same_bits(old, update.operands[0])) : old;
  }
  const bool is_extreme = update.op == Op::atomic_min || update.op == Op::atomic_max;
  if (update.type->of_floats() ? combining_op(update.op).has_value() : update.type->of_signed() && is_extreme)
    return swap_until_unchanged(update, out);

  std::vector<ExprRef> args{update.words[0]};
  for (const ExprRef& operand : update.operands) args.push_back(bitcast(u32_type(), operand));
  if (update.op == Op::atomic_store) {
    out.push_back(evaluate(make(update.op, std::move(args))));
    return nullptr;
  }
  const ExprRef result = run_atomic(update.op, std::move(args), out);
  return compares ? outcome_of(bitcast(update.type, member(result, 0)), member(result, 1))
                  : bitcast(update.type, result);
}

void AtomicEmulator::lower(Stmt stmt, std::span<const ExprRef> words, std::vector<ExprRef> operands, Block& out) {
  for (ExprRef& operand : operands) operand = repeatable(out, operand);
  const Update update{stmt.value->op, stmt.value->args[0]->type, words, std::move(operands)};
  const bool is_unobserved = unobserved_.contains(stmt.value);
  const bool is_used = stmt.kind == StmtKind::declare;
  if (is_unobserved && update.type == f32_type()) return sum_by_exchanges(update, out);
  if (is_long_integer(update.type)) {
    if (is_unobserved) return update_by_words(update.op, words, update.operands[0], out);
    if (!is_used && (update.op == Op::atomic_min || update.op == Op::atomic_max))
      return extreme_under_lock(update, out);
  }
  stmt.value = fetch_and_update(update, out);
  if (is_used) out.push_back(std::move(stmt));
}

}  // namespace weft::ir
