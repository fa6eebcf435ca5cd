// Inlines all calls, splits all values into scalars, and turns branches into masks and selects. The last is
// if-conversion (Allen, Kennedy, Porterfield and Warren, "Conversion of Control Dependence to Data Dependence", 1983).
#include "base/fail.hpp"
#include "ir/lanes/value_splitter.hpp"

namespace weft::ir {
namespace {

using FlatKind = FlatOp::Kind;

class Flattener : ValueSplitter {
 public:
  explicit Flattener(const Module& module) : ValueSplitter(module, 1) {
    // A lane's register has 32 bits, and its addresses count words.
    if (uses_type(module, has_64_bits)) refuse("a number of 64 bits");
    for (const VariableRef& binding : module.bindings) {
      if (binding->type->contains(is_short_integer)) refuse("an integer of 8 or 16 bits in a binding");
    }
    run(module.entry.body);
  }

  std::vector<FlatOp> needed() {
    std::vector<bool> is_needed(ops_.size());
    for (std::size_t i = ops_.size(); i-- > 0;) {
      is_needed[i] = is_needed[i] || ops_[i].kind == FlatKind::store;
      for (const u32 arg : ops_[i].args) is_needed[arg] = is_needed[arg] || is_needed[i];
    }
    return kept(is_needed);
  }

 private:
  /// The state of one call. `active` is the mask of the invocations that are at the current statement.
  struct Frame {
    u32 active;
    Scalars result{};
    std::map<Label, u32> break_masks{};
    u32 exits = 0;
  };

  [[noreturn]] void refuse(std::string_view what) const {
    fail("kernel '{}' was made at run time, and such a kernel cannot have {}", module_.entry.name, what);
  }

  Scalars addresses_of(const Expr& place) {
    Scalars addresses = word_offsets(place.type);
    const u32 start = address_of(place);
    for (u32& address : addresses) address = offset_by(start, word(address));
    return addresses;
  }

  Scalars called(const Function& function, const std::vector<Scalars>& args) {
    for (std::size_t i = 0; i < args.size(); ++i) locals_[function.parameters[i].get()] = args[i];
    Frame outer = std::exchange(frame_, {word(1)});
    run(function.body);
    return std::exchange(frame_, std::move(outer)).result;
  }

  std::optional<Scalars> own_value_of(const Expr& expr) override {
    if (const std::optional<u32> binding = binding_of(expr)) {
      Scalars result;
      const bool is_shared = !root(expr)->is_mutable();
      for (const u32 address : addresses_of(expr))
        result.push_back(add({FlatKind::load, *binding, {address, is_shared ? word(1) : frame_.active}}, is_shared));
      return result;
    }
    if (expr.op == Op::global_id) return Scalars{add({FlatKind::id}), word(0), word(0)};
    if (info(expr.op).form >= Form::input || expr.op == Op::load4) refuse(info(expr.op).name);
    if (expr.op == Op::call) return called(*expr.function, operands_of(expr));
    if (expr.op != Op::variable) return std::nullopt;
    return expr.variable->contents ? value_of(*expr.variable->contents) : locals_.at(expr.variable.get());
  }

  /// Returns where the first scalar of a place is held, among those of its local.
  u32* scalars_of(const Expr& place) {
    if (place.op == Op::index) refuse("a store to a local at an index that is not constant");
    if (place.op == Op::variable) return locals_.at(place.variable.get()).data();
    return scalars_of(*place.args[0]) + place.args[0]->type->part_word(place.position());
  }

  void run_assign(const Expr& target, const Scalars& value) {
    if (const std::optional<u32> binding = binding_of(target)) {
      const Scalars addresses = addresses_of(target);
      for (std::size_t i = 0; i < value.size(); ++i)
        add({FlatKind::store, *binding, {addresses[i], value[i], frame_.active}}, false);
      return;
    }
    // Only the invocations that declared a local can read it, so a store by all of those need not keep its old value.
    const auto declared = declaration_masks_.find(root(target));
    const u32 mask =
        declared != declaration_masks_.end() && declared->second == frame_.active ? word(1) : frame_.active;
    u32* const held = scalars_of(target);
    for (std::size_t i = 0; i < value.size(); ++i) held[i] = select(held[i], value[i], mask);
  }

  void run_branch(const Stmt& stmt) {
    const u32 condition = value_of(*stmt.value)[0];
    const u32 before = frame_.active;
    const u32 exits = frame_.exits;
    frame_.active = mask_and(before, condition);
    run(stmt.blocks[0]);
    const u32 through_first = std::exchange(frame_.active, mask_and(before, mask_not(condition)));
    run(stmt.blocks[1]);
    frame_.active = frame_.exits == exits ? before : mask_or(through_first, frame_.active);
  }

  void run_exit(const Stmt& stmt) {
    if (stmt.kind == StmtKind::break_)
      frame_.break_masks[stmt.label] = mask_or(frame_.break_masks.at(stmt.label), frame_.active);
    if (stmt.value) {
      Scalars value = value_of(*stmt.value);
      for (std::size_t i = 0; i < frame_.result.size(); ++i)
        value[i] = select(frame_.result[i], value[i], frame_.active);
      frame_.result = std::move(value);
    }
    frame_.active = word(0);
    ++frame_.exits;
  }

  void run(const Block& block) {
    for (const Stmt& stmt : block) {
      switch (stmt.kind) {
        case StmtKind::declare:
          locals_[stmt.variable.get()] = value_of(*stmt.value);
          declaration_masks_[stmt.variable.get()] = frame_.active;
          break;
        case StmtKind::assign: run_assign(*stmt.target, value_of(*stmt.value)); break;
        case StmtKind::branch: run_branch(stmt); break;
        case StmtKind::break_:
        case StmtKind::return_: run_exit(stmt); break;
        case StmtKind::scope:
          frame_.break_masks[stmt.label] = word(0);
          run(stmt.blocks[0]);
          if (frame_.break_masks[stmt.label] != word(0))
            frame_.active = mask_or(frame_.active, frame_.break_masks[stmt.label]);
          break;
        case StmtKind::loop:
        case StmtKind::switch_:
        case StmtKind::evaluate: refuse("a loop, a switch or an effect");
      }
    }
  }

  std::map<const Variable*, Scalars> locals_;
  std::map<const Variable*, u32> declaration_masks_;  ///< The mask that was active where each local was declared.
  Frame frame_{word(1)};
};

}  // namespace

std::vector<FlatOp> flatten(const Module& module) { return Flattener(module).needed(); }

}  // namespace weft::ir
