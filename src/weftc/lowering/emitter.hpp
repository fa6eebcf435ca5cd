// Appends statements to the IR, and keeps their effects in C++'s order.
#pragma once

#include <span>
#include <unordered_map>

#include "ir/messages.hpp"
#include "weftc/lowering/operand.hpp"
#include "weftc/lowering/pointer_flow.hpp"
#include "weftc/trace.hpp"

namespace weft::compiler {

/// The order in which C++ evaluates the operands of an expression.
enum class Order { unspecified, left_to_right, right_to_left, first_then_unspecified };

class Emitter {
 public:
  explicit Emitter(Trace& trace) : trace_(trace) {}

  /// Runs `fill` with a new block as the current one.
  ir::Block nested(const std::function<void()>& fill);
  const ir::Block* current_block() const { return block_; }
  void add(ir::Stmt stmt);
  void add_all(ir::Block block) { ir::append(*block_, std::move(block)); }

  /// Declares a mutable local.
  ir::ExprRef variable(std::string name, ir::ExprRef value);

  /// Declares a local for a temporary object or a parameter. It stays a `var` only if something stores to it.
  ir::ExprRef slot(std::string name, ir::ExprRef value);

  /// Returns an expression that keeps the value which `value` has now.
  ir::ExprRef snapshot(const ir::ExprRef& value, std::string name = "value");

  /// Runs an effect, and gives its result if it has one.
  Operand effect(ir::Op op, std::vector<ir::ExprRef> args, std::string name = "value");

  /// Has `checked` report undefined behaviour if `condition` holds. It costs other devices nothing.
  void undefined_if(const ir::ExprRef& condition, ir::Undefined kind);

  PointerFlow& flow() { return flow_; }

  /// Notes a `print`. The order of printed lines can be seen, unlike that of failed assertions.
  void note_print() { accesses_.push_back({Access::Kind::print}); }

  ir::ExprRef load(const Operand& object);
  void store(const Operand& object, const ir::ExprRef& value);

  /// Runs `action` on the place that `object` turns out to be.
  void with_place(const Operand& object, const std::function<void(const ir::ExprRef&)>& action);

  /// Returns an operand that stays the same object or value, whatever runs afterwards.
  Operand pinned(Operand operand);

  /// Pins the target of an assignment if the store could change which object it is, as in `a[a[0]] = 1`.
  Operand pinned_against_store(const Operand& target);

  /// Evaluates operands so that each result is as C++ would have it. It refuses code whose result depends on an order
  /// that C++ leaves unspecified.
  std::vector<Operand> sequence(Order order, std::size_t count, const std::function<Operand(std::size_t)>& evaluate);

  /// Locals are numbered as they are declared.
  std::size_t locals_so_far() const { return serials_.size(); }
  bool declared_since(const ir::Variable* variable, std::size_t count) const;
  bool declared_before(const ir::Variable* variable, std::size_t count) const;

  /// Makes the slots that nothing stored to immutable. Call it once, after all statements.
  void settle_slots();

 private:
  struct Access {
    enum class Kind { read, write, barrier, print };
    Kind kind;
    ir::ExprRef place{};
  };

  ir::ExprRef local(std::string name, ir::ExprRef value, ir::Space space);
  void note_write(const ir::ExprRef& place);
  void check_order(std::span<const Access> first, std::span<const Access> second) const;

  Trace& trace_;
  ir::Block* block_ = nullptr;
  std::vector<Access> accesses_;
  /// Each local's number. The variable is kept, so that no other takes its address.
  std::unordered_map<const ir::Variable*, std::pair<std::size_t, ir::VariableRef>> serials_;
  PointerFlow flow_;
  std::set<ir::Variable*> unwritten_slots_;
};

/// Merges the operands that different branches give, as in `?:` and in a function with several `return`s.
class Join {
 public:
  Join(Emitter& emitter, Trace& trace) : emitter_(emitter), trace_(trace), locals_before_(emitter.locals_so_far()) {}

  /// Takes the operand that one branch gives. Call it at the end of that branch.
  void add(const Operand& operand);

  /// Declares what the branches assign to, so call it before they are added to the current block.
  Operand finish();

 private:
  void merge(Operand& result, const Operand& operand, bool is_first);
  ir::ExprRef outer_variable(const char* name, ir::TypeRef type);
  ir::ExprRef carried_out(const ir::ExprRef& place);

  Emitter& emitter_;
  Trace& trace_;
  std::size_t locals_before_;
  std::optional<Operand> result_;
  std::vector<ir::ExprRef> outer_;
  std::map<ir::VariableRef, ir::ExprRef> moved_out_;
};

}  // namespace weft::compiler
