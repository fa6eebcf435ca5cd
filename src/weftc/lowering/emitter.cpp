#include "weftc/lowering/emitter.hpp"

#include "base/contract.hpp"
#include "ir/walk.hpp"

namespace weft::compiler {
namespace {

/// Returns the members and indices that lead from a variable to a place. An index that is not constant is left empty.
std::vector<std::optional<ir::Word>> steps_to(const ir::Expr& place) {
  if (place.args.empty()) return {};
  std::vector<std::optional<ir::Word>> steps = steps_to(*place.args[0]);
  steps.push_back(place.op == ir::Op::member ? place.words[0] : ir::scalar_value(place.args[1]));
  return steps;
}

bool may_overlap(const ir::Expr& a, const ir::Expr& b) {
  if (ir::root(a) != ir::root(b)) return false;
  const auto first = steps_to(a);
  const auto second = steps_to(b);
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (first[i] && second[i] && first[i] != second[i]) return false;
  }
  return true;
}

}  // namespace

ir::Block Emitter::nested(const std::function<void()>& fill) {
  ir::Block block;
  const llvm::SaveAndRestore inside(block_, &block);
  fill();
  return block;
}

void Emitter::add(ir::Stmt stmt) {
  WEFT_EXPECTS(block_ != nullptr);
  stmt.location = trace_.location();
  if (stmt.variable) serials_.try_emplace(stmt.variable.get(), serials_.size(), stmt.variable);
  flow_.note(stmt);
  block_->push_back(std::move(stmt));
}

ir::ExprRef Emitter::local(std::string name, ir::ExprRef value, ir::Space space) {
  const ir::VariableRef made = ir::make_variable(std::move(name), value->type, space);
  add(ir::declare(made, std::move(value)));
  return ir::use(made);
}

ir::ExprRef Emitter::variable(std::string name, ir::ExprRef value) {
  return local(std::move(name), std::move(value), ir::Space::var);
}

ir::ExprRef Emitter::slot(std::string name, ir::ExprRef value) {
  ir::ExprRef place = variable(std::move(name), std::move(value));
  if (!place->type->contains(ir::TypeKind::array)) unwritten_slots_.insert(place->variable.get());
  return place;
}

void Emitter::settle_slots() {
  for (ir::Variable* variable : unwritten_slots_) variable->space = ir::Space::temporary;
}

bool Emitter::declared_since(const ir::Variable* variable, std::size_t count) const {
  return serials_.contains(variable) && !declared_before(variable, count);
}

bool Emitter::declared_before(const ir::Variable* variable, std::size_t count) const {
  const auto found = serials_.find(variable);
  return found != serials_.end() && found->second.first < count;
}

void Emitter::undefined_if(const ir::ExprRef& condition, ir::Undefined kind) {
  if (ir::scalar_value(condition) == 0U) return;
  add(ir::branch(condition, nested([&] { effect(ir::Op::undefined, {ir::u32_constant(static_cast<u32>(kind))}); })));
}

ir::ExprRef Emitter::snapshot(const ir::ExprRef& value, std::string name) {
  const bool stays = value->args.empty() && !value->function && !ir::reads_mutable(*value);
  return stays ? value : local(std::move(name), value, ir::Space::temporary);
}

void Emitter::note_write(const ir::ExprRef& place) {
  ir::Variable* variable = ir::root(*place);
  if (variable == nullptr || !variable->is_mutable())
    trace_.refuse("this writes to a constant or to a read-only binding",
                  "copy it to a local, or bind it as MutStorage");
  unwritten_slots_.erase(variable);
  accesses_.push_back({Access::Kind::write, place});
}

Operand Emitter::effect(ir::Op op, std::vector<ir::ExprRef> args, std::string name) {
  WEFT_EXPECTS(ir::is_effect(op));
  if (ir::writes_first_operand(op)) note_write(args[0]);
  if (op == ir::Op::atomic_load) accesses_.push_back({Access::Kind::read, args[0]});
  if (ir::info(op).form == ir::Form::barrier) accesses_.push_back({Access::Kind::barrier});
  ir::ExprRef call = ir::make(op, std::move(args));
  if (call->type != ir::none_type())
    return Operand::value(local(std::move(name), std::move(call), ir::Space::temporary));
  add(ir::evaluate(std::move(call)));
  return {};
}

void Emitter::with_place(const Operand& object, const std::function<void(const ir::ExprRef&)>& action) {
  if (object.kind != Operand::Kind::choice) return action(object.expr);
  const std::function<void(std::size_t)> from = [&](std::size_t i) {
    if (i + 1 == object.parts.size()) return with_place(object.parts[i], action);
    ir::Block chosen = nested([&] { with_place(object.parts[i], action); });
    ir::Block others = nested([&] { from(i + 1); });
    add(ir::branch(ir::make(ir::Op::equal, {object.expr, ir::u32_constant(static_cast<u32>(i))}), std::move(chosen),
                   std::move(others)));
  };
  from(0);
}

ir::ExprRef Emitter::load(const Operand& object) {
  if (object.kind == Operand::Kind::choice) {
    ir::ExprRef loaded = variable("chosen", ir::zero(object.type()));
    with_place(object, [&](const ir::ExprRef& place) { add(ir::assign(loaded, load(Operand::place(place)))); });
    return loaded;
  }
  if (object.kind == Operand::Kind::place && ir::root(*object.expr) != nullptr)
    accesses_.push_back({Access::Kind::read, object.expr});
  return object.expr;
}

void Emitter::store(const Operand& object, const ir::ExprRef& value) {
  const ir::ExprRef stored = object.kind == Operand::Kind::choice ? snapshot(value) : value;
  with_place(object, [&](const ir::ExprRef& place) {
    note_write(place);
    add(ir::assign(place, stored));
  });
}

Operand Emitter::pinned(Operand operand) {
  const std::function<ir::ExprRef(const ir::ExprRef&)> pin_indices = [&](const ir::ExprRef& place) {
    if (place->op == ir::Op::member) return ir::member(pin_indices(place->args[0]), place->position());
    if (place->op != ir::Op::index) return place;
    const ir::ExprRef whole = pin_indices(place->args[0]);
    return ir::index(whole, snapshot(place->args[1], "index"));
  };
  if (operand.kind == Operand::Kind::value) operand.expr = snapshot(operand.expr);
  if (operand.kind == Operand::Kind::place) operand.expr = pin_indices(operand.expr);
  for (Operand& part : operand.parts) part = pinned(std::move(part));
  return operand;
}

Operand Emitter::pinned_against_store(const Operand& target) {
  if (target.kind != Operand::Kind::place) return pinned(target);
  int mentions = 0;
  ir::visit_exprs(*target.expr, [&](const ir::Expr& node) {
    mentions += int{node.variable && node.variable.get() == ir::root(*target.expr)};
  });
  return mentions == 1 ? target : pinned(target);
}

void Emitter::check_order(std::span<const Access> first, std::span<const Access> second) const {
  using enum Access::Kind;
  for (const Access& a : first) {
    if (a.kind == read) continue;
    for (const Access& b : second) {
      std::string clash;
      if (a.kind == print && b.kind == print) clash = "both print";
      if (a.kind == barrier && b.place && ir::root(*b.place)->is_shared())
        clash = fmt::format("one has a barrier and another uses '{}'", ir::root(*b.place)->name);
      if (a.kind == write && b.place && may_overlap(*a.place, *b.place))
        clash = fmt::format("one changes '{}' and another uses it", ir::root(*a.place)->name);
      if (!clash.empty())
        trace_.refuse("C++ leaves the order of these operands open, and " + clash,
                      "compute them in separate statements");
    }
  }
}

std::vector<Operand> Emitter::sequence(Order order, std::size_t count,
                                       const std::function<Operand(std::size_t)>& evaluate) {
  struct Turn {
    std::size_t operand;
    std::size_t first_access;
    std::size_t end_of_statements;
  };
  std::vector<Operand> operands(count);
  std::vector<Turn> turns;
  bool is_refused = false;
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::size_t i = order == Order::right_to_left ? count - 1 - turn : turn;
    const std::size_t first_access = accesses_.size();
    try {
      operands[i] = evaluate(i);
    } catch (const Refusal&) {
      is_refused = true;
    }
    turns.push_back({i, first_access, block_->size()});
  }
  if (is_refused) throw Refusal();

  // An expression is computed where it is used. So an operand that a later one would change is copied to a temporary,
  // at the point where C++ evaluates it.
  for (std::size_t turn = count; turn-- > 1;) {
    const Turn& earlier = turns[turn - 1];
    const std::span<const Access> later = std::span(accesses_).subspan(turns[turn].first_access);
    const std::span<const Access> own =
        std::span(accesses_).subspan(earlier.first_access, turns[turn].first_access - earlier.first_access);
    if (order == Order::unspecified || (order == Order::first_then_unspecified && turn > 1)) {
      check_order(own, later);
      check_order(later, own);
      continue;
    }
    const bool disturbed = std::ranges::any_of(later, [&](const Access& change) {
      return change.kind == Access::Kind::barrier ||
             (change.kind == Access::Kind::write && std::ranges::any_of(own, [&](const Access& use) {
                return use.place && may_overlap(*use.place, *change.place);
              }));
    });
    if (!disturbed) continue;
    ir::Block copies = nested([&] { operands[earlier.operand] = pinned(operands[earlier.operand]); });
    block_->insert(block_->begin() + static_cast<std::ptrdiff_t>(earlier.end_of_statements), copies.begin(),
                   copies.end());
  }
  return operands;
}

}  // namespace weft::compiler
