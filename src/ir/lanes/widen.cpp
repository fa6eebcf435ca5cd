#include <bit>
#include <set>

#include "ir/lanes/value_splitter.hpp"
#include "ir/lanes/wide_kernel.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

struct CannotWiden {};

/// A return is a break out of this label.
constexpr Label whole_function = ~0U;

class Widener : ValueSplitter {
 public:
  explicit Widener(const Module& module)
      : ValueSplitter(module, ~0U), active_(all_lanes()), frame_{&module.entry.body} {
    run_labelled(whole_function, [&] { run(module.entry.body); });
  }

  /// Leaves out the operations on which no store and no loop depends.
  std::vector<FlatOp> needed() {
    std::vector<bool> is_needed(ops_.size());
    std::vector<bool> is_read(slots_);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (std::size_t i = ops_.size(); i-- > 0;) {
        const FlatOp& op = ops_[i];
        const bool sets = op.kind == Kind::new_slot || op.kind == Kind::set;
        is_needed[i] = is_needed[i] || (sets ? is_read[op.word] : op.kind == Kind::store || op.kind >= Kind::if_any);
        if (!is_needed[i]) continue;
        for (const u32 arg : op.args) is_needed[arg] = true;
        if (op.kind == Kind::get && !is_read[op.word]) has_grown = is_read[op.word] = true;
      }
    }
    return kept(is_needed);
  }

 private:
  using Kind = FlatOp::Kind;

  /// A mutable local, or the result of a call.
  struct Slots {
    u32 first;
    u32 mask;  ///< Only these lanes can read it, so a store by all of them need not keep its old value.
  };

  struct Loop {
    const Stmt* stmt = nullptr;
    u32 entry_mask = 0;
    u32 round_mask = 0;  ///< The other lanes have left the loop for good.
  };

  struct Frame {
    const Block* body;
    std::map<Label, u32> left{};  ///< For each label, the slot for the lanes that have broken out of it.
    std::set<Label> taken{};      ///< The labels that the statements so far may have broken out of.
    std::optional<Slots> result{};
    Loop loop{};  ///< The innermost.
  };

  Slots new_slots(const Scalars& value) {
    const Slots slots{slots_, active_};
    for (const u32 each : value) add({Kind::new_slot, slots_++, {each}}, false);
    return slots;
  }

  u32 get(u32 slot) { return add({Kind::get, slot}, false); }
  void set(u32 slot, u32 value) { add({Kind::set, slot, {value}}, false); }

  Scalars read(Slots slots, u32 words) {
    Scalars value;
    for (u32 i = 0; i < words; ++i) value.push_back(get(slots.first + i));
    return value;
  }

  void write(Slots slots, const Scalars& value) {
    for (u32 slot = slots.first; const u32 each : value) {
      set(slot, slots.mask == active_ ? each : select(get(slot), each, active_));
      ++slot;
    }
  }

  /// Returns the slots of a place in a mutable local, if no index on the way to it varies.
  std::optional<Slots> slots_of(const Expr& place) const {
    if (place.op == Op::variable && place.variable->space == Space::var) return variables_.at(place.variable.get());
    std::optional<Slots> whole = place.op == Op::member ? slots_of(*place.args[0]) : std::nullopt;
    if (whole) whole->first += place.args[0]->type->part_word(place.position());
    return whole;
  }

  /// What `body` computes is not seen after it.
  template <class Body>
  void nested(FlatOp opening, const Body& body) {
    const auto first = add(std::move(opening), false);
    body();
    add({Kind::end}, false);
    std::erase_if(shared_, [&](const auto& entry) { return entry.second > first; });
  }

  template <class Body>
  auto under(u32 mask, const Body& body) {
    struct Restore {
      u32& active;
      u32 before;
      ~Restore() { active = before; }
    } const restore{active_, std::exchange(active_, mask)};
    return body();
  }

  void run_under(u32 mask, std::span<const Stmt> block) {
    if (!block.empty()) nested({Kind::if_any, 0, {mask}}, [&] { under(mask, [&] { run(block); }); });
  }

  template <class Body>
  void run_labelled(Label label, const Body& body) {
    frame_.left[label] = new_slots({word(0)}).first;
    body();
    frame_.taken.erase(label);
  }

  /// Runs `body`, and returns the active lanes that have not broken out of it.
  template <class Body>
  u32 remaining_after(const Body& body) {
    std::set<Label> earlier = std::exchange(frame_.taken, {});
    body();
    u32 remaining = active_;
    for (const Label label : frame_.taken) remaining = mask_and(remaining, mask_not(get(frame_.left.at(label))));
    frame_.taken.merge(earlier);
    return remaining;
  }

  u32 input(WideInput which) { return add({Kind::id, static_cast<u32>(which)}); }

  Scalars inputs(WideInput first) {
    const auto number = static_cast<u32>(first);
    return {add({Kind::id, number}), add({Kind::id, number + 1}), add({Kind::id, number + 2})};
  }

  Scalars local_id() {
    const auto of_words = [&](Op op, u32 a, u32 b) { return scalar_op(op, u32_type(), {a, word(b)}); };
    const auto [x, y, z] = module_.workgroup_size;
    const u32 index = input(WideInput::local_index);
    if (y * z == 1) return {index, word(0), word(0)};
    return {of_words(Op::remainder, index, x), of_words(Op::remainder, of_words(Op::divide, index, x), y),
            of_words(Op::divide, index, x * y)};
  }

  Scalars global_id() {
    Scalars id = local_id();
    for (u32 a = 0; a < 3; ++a) {
      const u32 group = inputs(WideInput::group_x)[a];
      id[a] = offset_by(scalar_op(Op::multiply, u32_type(), {group, word(module_.workgroup_size[a])}), id[a]);
    }
    return id;
  }

  /// A uniform's own members can be read by any lane at any time.
  u32 locate(const Expr& place, u32 binding) {
    const auto is_index = [](const Expr& each) { return each.op == Op::index; };
    const bool is_fixed = !module_.bindings[binding]->is_buffer() && !any_expr(place, is_index);
    return add({Kind::locate, binding, {address_of(place), is_fixed ? all_lanes() : active_}});
  }

  Scalars load(const Expr& place, u32 binding) {
    const u32 located = locate(place, binding);
    Scalars value;
    for (const u32 offset : word_offsets(place.type))
      value.push_back(add({Kind::load, offset, {located}}, !module_.bindings[binding]->is_mutable()));
    if (!place.type->contains(TypeKind::boolean)) return value;
    if (module_.bindings[binding]->space != Space::constant) throw CannotWiden();
    return {scalar_op(Op::not_equal, u32_type(), {value[0], word(0)})};
  }

  Scalars called(const Expr& call) {
    const std::vector<Scalars> args = operands_of(call);
    for (std::size_t i = 0; i < args.size(); ++i) values_[call.function->parameters[i].get()] = args[i];
    const Slots result = new_slots(Scalars(call.type->words, word(0)));
    Frame outer = std::exchange(frame_, {.body = &call.function->body, .result = result});
    run_labelled(whole_function, [&] { run(call.function->body); });
    frame_ = std::move(outer);
    return read(result, call.type->words);
  }

  Scalars value_under(u32 condition, const Expr& expr) {
    return under(mask_and(active_, condition), [&] { return value_of(expr); });
  }

  /// A condition may guard a load, so a lane must load only for the side that it takes.
  Scalars short_circuit(const Expr& expr) {
    if (expr.op != Op::select) {
      const u32 left = value_of(*expr.args[0])[0];
      if (expr.op == Op::logical_and) return {mask_and(left, value_under(left, *expr.args[1])[0])};
      return {mask_or(left, value_under(mask_not(left), *expr.args[1])[0])};
    }
    const u32 condition = value_of(*expr.args[2])[0];
    Scalars value = value_under(mask_not(condition), *expr.args[0]);
    const Scalars chosen = value_under(condition, *expr.args[1]);
    for (std::size_t i = 0; i < value.size(); ++i) value[i] = select(value[i], chosen[i], condition);
    return value;
  }

  /// GCC and Clang turn these two powers into arithmetic, which rounds better than the C library.
  Scalars power_of(const Expr& power) {
    const std::vector<Scalars> args = operands_of(power);
    Scalars value;
    for (std::size_t i = 0; i < args[0].size(); ++i) {
      const u32 base = args[0][i];
      const auto has_exponent = [&](f32 exponent) { return args[1][i] == word(std::bit_cast<u32>(exponent)); };
      const auto of_floats = [&](Op op, u32 a, u32 b) { return scalar_op(op, f32_type(), {a, b}); };
      value.push_back(has_exponent(2)    ? of_floats(Op::multiply, base, base)
                      : has_exponent(-1) ? of_floats(Op::divide, word(std::bit_cast<u32>(1.0F)), base)
                                         : of_floats(Op::pow, base, args[1][i]));
    }
    return value;
  }

  std::optional<Scalars> own_value_of(const Expr& expr) override {
    // Anything larger would take long to compile, and is rarely worth it.
    constexpr std::size_t most_ops = 4000;
    if (ops_.size() > most_ops) throw CannotWiden();
    if (const std::optional<u32> binding = binding_of(expr)) return load(expr, *binding);
    if (const std::optional<Slots> slots = slots_of(expr)) return read(*slots, expr.type->words);
    if (expr.op == Op::logical_and || expr.op == Op::logical_or ||
        (expr.op == Op::select && expr.args[2]->type->is_scalar()))
      return short_circuit(expr);
    switch (expr.op) {
      case Op::variable:
        return expr.variable->contents ? value_of(*expr.variable->contents) : values_.at(expr.variable.get());
      case Op::call: return called(expr);
      case Op::pow:
      case Op::fast_pow: return power_of(expr);
      case Op::global_id: return global_id();
      case Op::local_id: return local_id();
      case Op::workgroup_id: return inputs(WideInput::group_x);
      case Op::workgroup_count: return inputs(WideInput::groups_x);
      case Op::local_index: return Scalars{input(WideInput::local_index)};
      default:
        if (info(expr.op).form >= Form::input || expr.op == Op::load4) throw CannotWiden();
        return std::nullopt;
    }
  }

  /// Returns whether no lane that is now inactive will read a local again. That holds for most counters of loops, whose
  /// steps then need not wait for the mask.
  bool is_dead_elsewhere(const Variable* local, Slots slots) const {
    const Loop& loop = frame_.loop;
    if (loop.stmt == nullptr || slots.mask != loop.entry_mask || active_ != loop.round_mask) return false;
    int uses_outside = 0;
    visit_exprs(*frame_.body, [&](const Expr& expr) { uses_outside += expr.variable.get() == local; });
    visit_exprs(Block{*loop.stmt}, [&](const Expr& expr) { uses_outside -= expr.variable.get() == local; });
    return uses_outside == 0;
  }

  void run_declare(const Variable& local, const Scalars& value) {
    if (local.space == Space::var) {
      variables_.insert_or_assign(&local, new_slots(value));
    } else {
      values_[&local] = value;
    }
  }

  void run_assign(const Expr& target, const Scalars& value) {
    if (std::optional<Slots> slots = slots_of(target)) {
      if (is_dead_elsewhere(root(target), *slots)) slots->mask = active_;
      return write(*slots, value);
    }
    const std::optional<u32> binding = binding_of(target);
    if (!binding || target.type->contains(TypeKind::boolean)) throw CannotWiden();
    const u32 located = locate(target, *binding);
    const std::vector<u32> offsets = word_offsets(target.type);
    for (std::size_t i = 0; i < value.size(); ++i) add({Kind::store, offsets[i], {located, value[i]}}, false);
  }

  void run_loop(const Stmt& stmt) {
    const u32 running = new_slots({active_}).first;
    const Loop outer = std::exchange(frame_.loop, {&stmt, active_});
    nested({Kind::loop}, [&] {
      const u32 before = get(running);
      const u32 entering = mask_and(before, under(before, [&] { return value_of(*stmt.value)[0]; }));
      add({Kind::break_if_none, 0, {entering}}, false);
      frame_.loop.round_mask = entering;
      const u32 staying = under(entering, [&] { return remaining_after([&] { run(stmt.blocks[0]); }); });
      frame_.loop.round_mask = staying;
      under(staying, [&] { run(stmt.blocks[1]); });
      set(running, staying);
    });
    frame_.loop = outer;
  }

  void run_switch(const Stmt& stmt) {
    const u32 value = value_of(*stmt.value)[0];
    u32 rest = active_;
    for (std::size_t i = 0; i + 1 < stmt.blocks.size(); ++i) {
      u32 matches = word(0);
      for (const Word each : stmt.cases[i])
        matches = mask_or(matches, scalar_op(Op::equal, u32_type(), {value, word(static_cast<u32>(each))}));
      run_under(mask_and(active_, matches), stmt.blocks[i]);
      rest = mask_and(rest, mask_not(matches));
    }
    run_under(rest, stmt.blocks.back());
  }

  void run_exit(Label label) {
    const u32 slot = frame_.left.at(label);
    set(slot, mask_or(get(slot), active_));
    frame_.taken.insert(label);
  }

  void run(const Stmt& stmt) {
    switch (stmt.kind) {
      case StmtKind::declare: return run_declare(*stmt.variable, value_of(*stmt.value));
      case StmtKind::assign: return run_assign(*stmt.target, value_of(*stmt.value));
      case StmtKind::branch: {
        const u32 condition = value_of(*stmt.value)[0];
        run_under(mask_and(active_, condition), stmt.blocks[0]);
        return run_under(mask_and(active_, mask_not(condition)), stmt.blocks[1]);
      }
      case StmtKind::loop: return run_labelled(stmt.label, [&] { run_loop(stmt); });
      case StmtKind::switch_: return run_labelled(stmt.label, [&] { run_switch(stmt); });
      case StmtKind::scope: return run_labelled(stmt.label, [&] { run(stmt.blocks[0]); });
      case StmtKind::break_: return run_exit(stmt.label);
      case StmtKind::return_:
        if (stmt.value) write(frame_.result.value(), value_of(*stmt.value));
        return run_exit(whole_function);
      case StmtKind::evaluate: throw CannotWiden();
    }
    unexpected_stmt(stmt);
  }

  void run(std::span<const Stmt> block) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const u32 remaining = remaining_after([&] { run(block[i]); });
      if (remaining != active_) return run_under(remaining, block.subspan(i + 1));
    }
  }

  u32 active_;
  u32 slots_ = 0;
  Frame frame_;
  std::map<const Variable*, Scalars> values_;  ///< Those of the locals that never change.
  std::map<const Variable*, Slots> variables_;
};

bool is_unlike_a_word(TypeRef type) { return has_64_bits(type) || is_short_integer(type) || is_half(type); }

}  // namespace

std::optional<std::vector<FlatOp>> widen(const Module& module) {
  if (module.workgroup_memory || module.invocations() % most_wide_lanes != 0 || uses_type(module, is_unlike_a_word))
    return std::nullopt;
  try {
    return Widener(module).needed();
  } catch (const CannotWiden&) {
    return std::nullopt;
  }
}

}  // namespace weft::ir
