// Computes long integers with 32 bits where that gives the same result. C++ uses `size_t` and `ptrdiff_t` for sizes and
// indices, and a GPU takes two or more instructions for each operation on them.
//
// Two facts allow it. An integer may be only an extension of one with 32 bits, and the extension then moves outwards,
// towards its uses. Or only its low word may be demanded, as of an index, and the truncation then moves inwards. Both
// pass through locals, parameters and the results of functions, which are called slots here.
#include <algorithm>
#include <map>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

/// A `Variable`, or a `Function` for its result.
using Slot = const void*;

/// The slots that get 32 bits, with their new types.
using NarrowedSlots = std::map<Slot, TypeRef>;

/// Returns the slot that an expression reads, if it is a long integer in one, and otherwise null.
Slot slot_read_by(const Expr& expr) {
  if (!is_long_integer(expr.type)) return nullptr;
  if (expr.function) return expr.function.get();
  return expr.variable && expr.variable->is_local() ? expr.variable.get() : nullptr;
}

/// Returns the slot that a statement of `function` itself gives a long integer, and otherwise null.
Slot slot_written_by(const Stmt& stmt, const Function& function) {
  if (!stmt.value || !is_long_integer(stmt.value->type)) return nullptr;
  if (stmt.kind == StmtKind::return_) return &function;
  return stmt.target ? slot_read_by(*stmt.target) : stmt.variable.get();
}

std::vector<Function*> functions_with_entry(Module& module) {
  std::vector<Function*> all{&module.entry};
  for (const FunctionRef& function : called_functions(module)) all.push_back(function.get());
  return all;
}

/// Returns how many of its first operands give their low words alone to the low word of a long result.
std::size_t truncated_operands(const Expr& expr) {
  if (!is_long_integer(expr.type)) return 0;
  switch (expr.op) {
    case Op::negate:
    case Op::complement: return 1;
    case Op::bitcast:
    case Op::convert: return is_long_integer(expr.args[0]->type) ? 1 : 0;
    case Op::shift_left: return scalar_value(expr.args[1]).value_or(32) < 32 ? 1 : 0;
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::select: return 2;
    default: return 0;
  }
}

/// Whether an operation uses only the low word of the operand in that position.
bool truncates(const Expr& expr, std::size_t position) {
  if (!is_long_integer(expr.args[position]->type)) return false;
  return expr.op == Op::index || (expr.op == Op::convert && is_integer(expr.type) && expr.type->size <= 4);
}

ExprRef low_word(const ExprRef& value) {
  const std::size_t count = truncated_operands(*value);
  if (count == 0) return convert(u32_type(), value);
  std::vector<ExprRef> args = value->args;
  for (std::size_t i = 0; i < count; ++i) args[i] = low_word(args[i]);
  if (value->op == Op::convert || value->op == Op::bitcast) return args[0];
  return value->op == Op::negate ? make(Op::subtract, {u32_constant(0), args[0]}) : make(value->op, std::move(args));
}

/// Returns the value of type `word` whose extension has the bits of `value`, or null if none is evident.
ExprRef unextended(const ExprRef& value, TypeRef word) {
  if (value->is_constant()) {
    const ExprRef cut = convert(word, value);
    return convert(value->type, cut)->words == value->words ? cut : nullptr;
  }
  if (value->op != Op::convert || value->args[0]->type->of_floats()) return nullptr;
  const TypeRef source = value->args[0]->type;
  if (is_long_integer(source)) return unextended(value->args[0], word);
  const bool fits = source == word || (source->size < 4 && (word->of_signed() || !source->of_signed()));
  return fits ? convert(word, value->args[0]) : nullptr;
}

/// Whether the operation on the extensions of two values of type `word` gives the extension of its result on those.
bool commutes_with_extension(const Expr& expr, TypeRef word) {
  switch (expr.op) {
    case Op::select:
    case Op::min:
    case Op::max:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return true;
    case Op::divide:
    case Op::remainder: return !word->of_signed();
    case Op::shift_right:
      return (!word->of_signed() || expr.type->of_signed()) && scalar_value(expr.args[1]).value_or(32) < 32;
    default: return is_comparison(expr.op);
  }
}

/// Returns an operation on long integers as one on 32 bits, or null.
ExprRef narrowed_operation(const Expr& expr) {
  if (expr.args.size() < 2 || expr.function) return nullptr;
  if (expr.op == Op::index) return truncates(expr, 1) ? index(expr.args[0], low_word(expr.args[1])) : nullptr;
  if (!is_long_integer(expr.args[0]->type)) return nullptr;
  for (const TypeRef word : {u32_type(), i32_type()}) {
    if (!commutes_with_extension(expr, word)) continue;
    // As unsigned numbers, extensions of the sign have the order of their low words.
    const TypeRef computed = expr.args[0]->type->of_signed() ? word : u32_type();
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr.args) {
      const ExprRef narrow = is_long_integer(arg->type) ? unextended(arg, word) : arg;
      if (narrow) args.push_back(is_long_integer(arg->type) ? convert(computed, narrow) : arg);
    }
    if (args.size() != expr.args.size()) continue;
    const ExprRef result = make(expr.op, std::move(args));
    return is_comparison(expr.op) ? result : convert(expr.type, convert(word, result));
  }
  return nullptr;
}

/// Finds the slots whose high word something depends on.
class DemandedBits {
 public:
  explicit DemandedBits(Module& module) {
    const std::vector<Function*> functions = functions_with_entry(module);
    for (std::size_t before = ~std::size_t{0}; std::exchange(before, whole_.size()) != whole_.size();) {
      for (const Function* function : functions)
        visit_stmts(function->body, [&](const Stmt& stmt) { statement(stmt, *function); });
    }
  }

  bool is_whole(Slot slot) const { return slot == nullptr || whole_.contains(slot); }

 private:
  void statement(const Stmt& stmt, const Function& function) {
    const Slot written = slot_written_by(stmt, function);
    if (stmt.target && written == nullptr) demand(*stmt.target, true);
    if (stmt.value && is_effect(stmt.value->op)) whole_.insert(written);
    if (stmt.value) demand(*stmt.value, is_whole(written));
  }

  void demand(const Expr& expr, bool needs_all) {
    if (needs_all) whole_.insert(slot_read_by(expr));
    for (std::size_t i = 0; i < expr.args.size(); ++i) {
      const bool needs_low = expr.function
                                 ? is_long_integer(expr.args[i]->type) && !is_whole(expr.function->parameters[i].get())
                                 : truncates(expr, i) || (!needs_all && i < truncated_operands(expr));
      demand(*expr.args[i], !needs_low);
    }
  }

  std::unordered_set<Slot> whole_;
};

/// Returns all values that each slot is given.
std::map<Slot, std::vector<ExprRef>> slot_values(Module& module) {
  std::map<Slot, std::vector<ExprRef>> values;
  const auto note_arguments = [&](const Expr& expr) {
    for (std::size_t i = 0; expr.function && i < expr.args.size(); ++i) {
      if (is_long_integer(expr.args[i]->type)) values[expr.function->parameters[i].get()].push_back(expr.args[i]);
    }
  };
  for (const Function* function : functions_with_entry(module)) {
    visit_stmts(function->body, [&](const Stmt& stmt) {
      if (const Slot slot = slot_written_by(stmt, *function)) values[slot].push_back(stmt.value);
      visit_own_exprs(stmt, note_arguments);
    });
  }
  return values;
}

NarrowedSlots slots_to_narrow(Module& module) {
  const DemandedBits demanded(module);
  NarrowedSlots slots;
  for (const auto& [slot, values] : slot_values(module)) {
    if (!demanded.is_whole(slot)) slots[slot] = u32_type();
    for (const TypeRef word : {u32_type(), i32_type()}) {
      if (std::ranges::all_of(values, [&](const ExprRef& value) { return unextended(value, word) != nullptr; }))
        slots.emplace(slot, word);
    }
  }
  return slots;
}

/// Gives slots their new types, and narrows the operations that this allows.
class SlotNarrower {
 public:
  explicit SlotNarrower(NarrowedSlots slots) : slots_(std::move(slots)) {}

  void run(Module& module) {
    const std::vector<Function*> functions = functions_with_entry(module);
    for (Function* function : functions) {
      for (const VariableRef& parameter : function->parameters) retype(parameter.get(), parameter->type);
      retype(function, function->result);
      visit_stmts(function->body, [&](const Stmt& stmt) {
        if (stmt.variable) retype(stmt.variable.get(), stmt.variable->type);
      });
    }
    for (Function* function : functions) {
      rewrite_stmts(function->body, [&](Stmt& stmt, Block& out) {
        const Slot written = slot_written_by(stmt, *function);
        if (stmt.value) stmt.value = given_to(written, lower(stmt.value));
        if (stmt.target) stmt.target = written != nullptr ? use(stmt.target->variable) : lower(stmt.target);
        out.push_back(std::move(stmt));
      });
    }
  }

 private:
  void retype(Slot slot, TypeRef& type) const {
    if (slots_.contains(slot)) type = slots_.at(slot);
  }

  ExprRef given_to(Slot slot, const ExprRef& value) const {
    return slots_.contains(slot) ? convert(slots_.at(slot), low_word(value)) : value;
  }

  ExprRef lower(const ExprRef& expr) const {
    if (expr->variable) return slots_.contains(expr->variable.get()) ? convert(expr->type, use(expr->variable)) : expr;
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr->args) args.push_back(lower(arg));
    if (expr->function) {
      for (std::size_t i = 0; i < args.size(); ++i) args[i] = given_to(expr->function->parameters[i].get(), args[i]);
      // The call must not fold, since the function's body may still have its old types.
      return convert(expr->type, std::make_shared<const Expr>(Expr{
                                     Op::call, expr->function->result, std::move(args), {}, nullptr, expr->function}));
    }
    if (expr->op == Op::convert && truncates(*expr, 0)) return convert(expr->type, low_word(args[0]));
    const ExprRef rebuilt = args == expr->args ? expr : rebuild(*expr, std::move(args));
    const ExprRef narrowed = narrowed_operation(*rebuilt);
    return narrowed ? narrowed : rebuilt;
  }

  NarrowedSlots slots_;
};

/// Narrows the counter of `for (size_t i = start; i < bound; i += step)`, where the three have 32 bits and no sign. In
/// the body the counter is below the bound, so a step of 1 cannot overflow. A longer step saturates, which ends the
/// loop too. Nothing but the loop may use the counter.
void narrow_counter(Stmt& loop, const std::map<Slot, std::vector<ExprRef>>& values,
                    const std::unordered_map<const Variable*, u32>& uses) {
  if (loop.value->op != Op::less || loop.blocks[1].empty()) return;
  const ExprRef counter = loop.value->args[0];
  const Slot slot = counter->variable ? slot_read_by(*counter) : nullptr;
  Stmt& step = loop.blocks[1].back();
  if (!values.contains(slot) || values.at(slot).size() != 2 || values.at(slot)[1] != step.value) return;
  if (step.value->op != Op::add || !same(*step.value->args[0], *counter)) return;
  const ExprRef stride = unextended(step.value->args[1], u32_type());
  if (!stride || !unextended(values.at(slot)[0], u32_type()) || !unextended(loop.value->args[1], u32_type())) return;

  u32 uses_in_loop = 0;
  const auto count = [&](const Expr& expr) { uses_in_loop += u32{expr.variable == counter->variable}; };
  visit_own_exprs(loop, count);
  for (const Block& part : loop.blocks) visit_exprs(part, count);
  const bool is_unit = scalar_value(stride) == 1U;
  if (!is_unit && uses_in_loop != uses.at(counter->variable.get())) return;

  const ExprRef low = convert(u32_type(), counter);
  const ExprRef advance = is_unit ? stride : make(Op::min, {stride, make(Op::complement, {low})});
  step.value = convert(counter->type, make(Op::add, {low, advance}));
}

void narrow_counters(Module& module) {
  const std::map<Slot, std::vector<ExprRef>> values = slot_values(module);
  for (Block* body : bodies(module)) {
    std::unordered_map<const Variable*, u32> uses;
    visit_exprs(*body, [&](const Expr& expr) { ++uses[expr.variable.get()]; });
    rewrite_stmts(*body, [&](Stmt& stmt, Block& out) {
      // The declaration must come just before the loop, or an outer loop could enter it again with the last value.
      const bool is_fresh = stmt.kind == StmtKind::loop && !stmt.value->args.empty() && !out.empty() &&
                            out.back().variable && out.back().variable == stmt.value->args[0]->variable;
      if (is_fresh) narrow_counter(stmt, values, uses);
      out.push_back(std::move(stmt));
    });
  }
}

}  // namespace

void narrow_integers(Module& module) {
  if (!uses_type(module, is_long_integer)) return;
  SlotNarrower({}).run(module);
  while (true) {
    narrow_counters(module);
    NarrowedSlots slots = slots_to_narrow(module);
    if (slots.empty()) return;
    SlotNarrower(std::move(slots)).run(module);
  }
}

}  // namespace weft::ir
