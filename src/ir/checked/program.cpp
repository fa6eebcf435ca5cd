#include "ir/checked/program.hpp"

#include <algorithm>
#include <map>

namespace weft::ir {
namespace {

void add_cells(TypeRef type, u32 offset, bool in_workgroup, std::vector<Cell>& cells) {
  if (type->is_scalar()) {
    cells.push_back({offset, in_workgroup ? workgroup_cell_bytes : type->size, is_half(type) && !in_workgroup});
    return;
  }
  for (u32 i = 0; i < type->part_count(); ++i) {
    add_cells(type->part(i), offset + (in_workgroup ? workgroup_cell_bytes * type->part_word(i) : type->part_offset(i)),
              in_workgroup, cells);
  }
}

class Linearizer {
 public:
  explicit Linearizer(Program& program) : program_(program) {}

  void routine(const Function& function, Routine& out) {
    routines_[&function] = routine_ = &out;
    for (const VariableRef& parameter : function.parameters) out.parameters.push_back(frame_place(*parameter));
    block(function.body);
    add({Step::Kind::return_});
  }

  u32 frame_place(const Variable& variable) {
    const auto [entry, is_new] = places_.try_emplace(&variable, program_.frame_words);
    if (is_new) program_.frame_words += variable.type->words;
    return entry->second;
  }

 private:
  u32 variable_position(const VariableRef& variable) {
    if (variable->is_local() || variable->is_port()) return frame_place(*variable);
    const std::vector<VariableRef>& bindings = program_.module.bindings;
    return static_cast<u32>(std::ranges::find(bindings, variable) - bindings.begin());
  }

  /// `is_whole` is false for the base of a member or an index, which is never loaded as a whole.
  Node node(const Expr& expr, bool is_whole = true) {
    Node made{.expr = &expr, .op = expr.op};
    const Variable* base = root(expr);
    const bool in_workgroup = base != nullptr && base->space == Space::workgroup;
    const bool is_link = expr.op == Op::member || expr.op == Op::index;
    made.in_memory = base != nullptr && !base->is_local() && !base->is_port() && base->space != Space::table;
    for (const ExprRef& arg : expr.args) made.args.push_back(node(*arg, !(is_link && made.args.empty())));

    made.is_scalar_operator = expr.op >= Op::add && expr.op <= Op::greater_equal && expr.type->is_scalar();
    if (expr.is_constant()) made.known = expr.words.data();
    if (expr.variable && expr.variable->contents) made.known = expr.variable->contents->words.data();
    if (expr.variable) made.position = variable_position(expr.variable);
    if (expr.function) made.callee = routines_.at(expr.function.get());
    if (is_link) {
      const TypeRef whole = expr.args[0]->type;
      const u32 part = expr.op == Op::member ? expr.position() : 1;
      made.position = !made.in_memory ? whole->part_word(part)
                      : in_workgroup  ? workgroup_cell_bytes * whole->part_word(part)
                                      : whole->part_offset(part);
    }
    if (made.in_memory && is_whole && !base->is_handle()) add_cells(expr.type, 0, in_workgroup, made.cells);
    if (expr.op == Op::load4 || expr.op == Op::store4)
      add_cells(array_type(expr.args[0]->type->element, 4), 0, false, made.cells);
    if (made.in_memory ? is_whole : !is_link && !expr.variable && !expr.is_constant()) {
      made.result = std::exchange(program_.scratch_words, program_.scratch_words + expr.type->words);
    }
    return made;
  }

  u32 here() const { return static_cast<u32>(routine_->steps.size()); }

  u32 add(Step step) {
    routine_->steps.push_back(std::move(step));
    return here() - 1;
  }

  u32 add(Step::Kind kind, const Stmt& stmt) {
    Step step{kind, stmt.location};
    if (stmt.value) step.value = node(*stmt.value);
    if (stmt.target) step.target = node(*stmt.target);
    if (stmt.variable) step.target = node(*program_.declared.emplace_back(use(stmt.variable)));
    return add(std::move(step));
  }

  void patch_jump(u32 jump) { routine_->steps[jump].next = here(); }

  void block(const Block& statements) {
    for (const Stmt& stmt : statements) {
      statement(stmt);
      if (stmt.kind == StmtKind::break_) continue;
      for (const u32 jump : std::exchange(exits_[stmt.label], {})) patch_jump(jump);
    }
  }

  void branch(const Stmt& stmt) {
    const u32 test = add(Step::Kind::jump_unless, stmt);
    block(stmt.blocks[0]);
    const u32 skip = add({Step::Kind::jump});
    patch_jump(test);
    block(stmt.blocks[1]);
    patch_jump(skip);
  }

  void loop(const Stmt& stmt) {
    const u32 test = exits_[stmt.label].emplace_back(add(Step::Kind::jump_unless, stmt));
    for (const Block& part : stmt.blocks) block(part);
    add({.kind = Step::Kind::jump, .next = test});
  }

  void switch_statement(const Stmt& stmt) {
    const u32 test = add(Step::Kind::jump_by_value, stmt);
    for (std::size_t i = 0; i < stmt.cases.size(); ++i) {
      for (const Word value : stmt.cases[i]) routine_->steps[test].cases.emplace_back(value, here());
      block(stmt.blocks[i]);
      exits_[stmt.label].push_back(add({Step::Kind::jump}));
    }
    patch_jump(test);
    block(stmt.blocks.back());
  }

  void statement(const Stmt& stmt) {
    switch (stmt.kind) {
      case StmtKind::declare:
      case StmtKind::assign:
      case StmtKind::evaluate: add(is_effect(stmt.value->op) ? Step::Kind::effect : Step::Kind::assign, stmt); return;
      case StmtKind::branch: return branch(stmt);
      case StmtKind::loop: return loop(stmt);
      case StmtKind::switch_: return switch_statement(stmt);
      case StmtKind::scope: return block(stmt.blocks[0]);
      case StmtKind::break_: return exits_[stmt.label].push_back(add({Step::Kind::jump}));
      case StmtKind::return_: add(Step::Kind::return_, stmt); return;
    }
    unexpected_stmt(stmt);
  }

  Program& program_;
  Routine* routine_ = nullptr;
  std::map<const Function*, Routine*> routines_;
  std::map<const Variable*, u32> places_;
  std::map<Label, std::vector<u32>> exits_;
};

}  // namespace

Program::Program(Module source)
    : module(std::move(source)), cooperates(ir::cooperates(module)), takes_derivatives(ir::takes_derivatives(module)) {
  Linearizer linearizer(*this);
  for (const Port& port : module.inputs) input_places.push_back(linearizer.frame_place(*port.variable));
  for (const Port& port : module.outputs) output_places.push_back(linearizer.frame_place(*port.variable));
  for (const FunctionRef& function : called_functions(module)) linearizer.routine(*function, helpers.emplace_back());
  linearizer.routine(module.entry, entry);
}

}  // namespace weft::ir
