// Walks a module and checks its structure. The walks of walk.hpp and module.hpp assume a valid module, so none is used.
#include "ir/validate/validate.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/contract.hpp"
#include "ir/validate/rules.hpp"

namespace weft::ir {
namespace {

/// The members that a kind of statement has.
struct StmtShape {
  std::string_view name;
  bool has_value = false;
  bool has_label = false;
  std::size_t blocks = 0;
};

StmtShape shape_of(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::declare: return {"a declaration", true};
    case StmtKind::assign: return {"an assignment", true};
    case StmtKind::evaluate: return {"an evaluation", true};
    case StmtKind::branch: return {"a branch", true, false, 2};
    case StmtKind::loop: return {"a loop", true, true, 2};
    case StmtKind::switch_: return {"a switch", true, true, stmt.cases.size() + 1};
    case StmtKind::scope: return {"a scope", false, true, 1};
    case StmtKind::break_: return {"a break", false, true};
    case StmtKind::return_: return {"a return", stmt.value != nullptr};
  }
  violation("there is no statement of kind {}", static_cast<int>(stmt.kind));
}

void check_shape(const Stmt& stmt) {
  const StmtShape shape = shape_of(stmt);
  const auto check = [&](bool is_there, bool belongs, std::string_view member) {
    if (is_there != belongs) violation("{} {} {}", shape.name, belongs ? "lacks its" : "must have no", member);
  };
  check(stmt.value != nullptr, shape.has_value, "value");
  check(stmt.target != nullptr, stmt.kind == StmtKind::assign, "target");
  check(stmt.variable != nullptr, stmt.kind == StmtKind::declare, "variable");
  check(stmt.label != 0, shape.has_label, "label");
  if (stmt.kind != StmtKind::switch_) check(!stmt.cases.empty(), false, "cases");
  if (stmt.kind != StmtKind::loop) check(stmt.unroll != Unroll::automatic, false, "request to unroll");
  if (stmt.blocks.size() != shape.blocks)
    violation("{} has {} blocks, and needs {}", shape.name, stmt.blocks.size(), shape.blocks);
}

void check_same_type(std::string_view what, TypeRef type, TypeRef needed) {
  if (type != needed) violation("{} is {}, where {} is needed", what, type_text(type), type_text(needed));
}

void check_assignable(const Expr& place) {
  const Variable* variable = root(place);
  if (variable == nullptr) violation("`{}` is assigned to, and is not a place", info(place.op).name);
  if (!variable->is_mutable()) violation("'{}' is written, and is immutable", variable->name);
}

void check_cases(const Stmt& stmt) {
  if (!stmt.value->type->is_scalar() || !stmt.value->type->of_integers())
    violation("the selector of a switch is {}, where an integer is needed", type_text(stmt.value->type));
  std::unordered_set<Word> seen;
  for (const std::vector<Word>& values : stmt.cases) {
    if (values.empty()) violation("a case of a switch has no values");
    for (const Word value : values) {
      if (!is_word_of(stmt.value->type, value)) violation("the case {} is wider than its selector", value);
      if (!seen.insert(value).second) violation("a switch has the case {} twice", value);
    }
  }
}

class Validator {
 public:
  Validator(const Module& module, std::span<const Invariant> invariants) : module_(module), invariants_(invariants) {}

  void check_module() {
    if (module_.invocations() == 0) violation("its workgroup has no invocations");
    for (const VariableRef& binding : module_.bindings) add_binding(binding);
    for (const AddedBinding& added : module_.added_bindings) {
      add_binding(added.variable);
      if (added.role == Role::tables) table_buffer_ = added.variable.get();
    }
    for (const VariableRef& memory : {module_.workgroup_memory, module_.added_workgroup_word}) {
      if (!memory) continue;
      if (memory->space != Space::workgroup || is_runtime_array(memory->type))
        violation("'{}' cannot be workgroup memory", memory->name);
      add_global(*memory);
    }
    for (const std::vector<Port>* ports : {&module_.inputs, &module_.outputs}) {
      for (const Port& port : *ports) {
        if (!port.variable->is_port() || port.variable->type->words != port.offsets.size())
          violation("'{}' cannot be a port", port.variable->name);
        add_global(*port.variable);
      }
    }
    if (!module_.entry.parameters.empty() || module_.entry.result != none_type())
      violation("its entry has parameters or a result");
    check_function(module_.entry);
  }

  /// Says where the walk stands. A violation leaves that as it was.
  std::string place() const {
    std::string text;
    if (frame_.function != nullptr && !is_in_entry()) text = fmt::format(", in function '{}'", frame_.function->name);
    if (frame_.location == 0) return text;
    const Location& at = module_.locations[frame_.location - 1];
    return fmt::format("{}, at {}:{}:{}", text, at.file, at.line, at.column);
  }

 private:
  /// The state of the walk within one function.
  struct Frame {
    const Function* function = nullptr;
    LocationId location = 0;
    std::unordered_set<const Variable*> in_scope{};
    std::vector<Label> break_targets{};  ///< The innermost is the last.
    bool is_in_loop_step = false;
  };

  /// How an expression is used by the statement or the operation above it.
  enum class Use {
    value,
    place,      ///< It is not loaded, so it may have a type that no value has.
    statement,  ///< It is the whole value of a declaration or an evaluation, so it may be an effect.
  };

  bool is_in_entry() const { return frame_.function == &module_.entry; }

  void add_global(const Variable& variable) {
    if (!globals_.insert(&variable).second) violation("'{}' is declared twice", variable.name);
  }

  void add_binding(const VariableRef& binding) {
    if (!binding) violation("a binding is null");
    const bool is_valid = binding->is_buffer() || binding->is_handle() ||
                          (binding->space == Space::uniform && is_value_type(binding->type)) ||
                          (binding->space == Space::constant && binding->type->is_scalar());
    if (!is_valid) violation("'{}' has a space or a type that no binding can have", binding->name);
    add_global(*binding);
  }

  /// Passes tell variables apart by their addresses, so each is declared once in the whole module.
  void add_local(const Variable& variable) {
    if (!variable.is_local() || variable.contents) violation("'{}' is declared as a local, and is none", variable.name);
    if (!is_value_type(variable.type))
      violation("the local '{}' cannot be of type {}", variable.name, type_text(variable.type));
    if (!locals_.insert(&variable).second) violation("'{}' is declared twice", variable.name);
    frame_.in_scope.insert(&variable);
  }

  void check_function(const Function& function) {
    if (const auto [found, is_new] = is_finished_.try_emplace(&function, false); !is_new) {
      if (!found->second) violation("'{}' is recursive", function.name);
      return;
    }
    Frame caller = std::exchange(frame_, {&function});
    if (!is_in_entry() && !is_value_type(function.result))
      violation("a function cannot return {}", type_text(function.result));
    for (const VariableRef& parameter : function.parameters) {
      if (parameter->space != Space::let) violation("the parameter '{}' is not a `let`", parameter->name);
      add_local(*parameter);
    }
    check_block(function.body);
    frame_ = std::move(caller);
    is_finished_[&function] = true;
  }

  void check_implementation(const Expr& expr) {
    if (module_.has_native_cmath) return;
    const std::string_view name = info(expr.op).name;
    const auto found = module_.implementations.find(overload_of(expr));
    if (found == module_.implementations.end() || !found->second) violation("`{}` has no implementation", name);
    const Function& function = *found->second;
    const TypeRef scalar = found->first.scalar();
    const auto is_scalar = [&](const VariableRef& parameter) { return parameter->type == scalar; };
    if (function.result != scalar || function.parameters.size() != expr.args.size() ||
        !std::ranges::all_of(function.parameters, is_scalar))
      violation("the implementation of `{}` is not a function of {} {}", name, expr.args.size(), short_name(scalar));
    check_function(function);
  }

  void check_visible(const Variable& variable) const {
    if (variable.space == Space::table) {
      const ExprRef& contents = variable.contents;
      if (!contents || !contents->is_constant() || contents->type != variable.type)
        violation("the table '{}' does not hold a constant of its type", variable.name);
    } else if (!(variable.is_local() ? frame_.in_scope : globals_).contains(&variable)) {
      violation("'{}' is used where it is not declared", variable.name);
    } else if (!variable.is_local() && !is_in_entry() && &variable != table_buffer_) {
      violation("only the entry may use '{}'", variable.name);
    }
  }

  void check_expr(const ExprRef& node, Use use) {
    if (!node || node->type == nullptr) violation("an expression is null or has no type");
    const Expr& expr = *node;
    if (static_cast<std::size_t>(expr.op) >= all_ops().size())
      violation("there is no operation {}", static_cast<int>(expr.op));
    const OpInfo& op = info(expr.op);
    if ((expr.variable != nullptr) != (expr.op == Op::variable) || (expr.function != nullptr) != (expr.op == Op::call))
      violation("`{}` lacks its variable or function, or has one that it must not", op.name);

    const bool is_part = expr.op == Op::member || expr.op == Op::index;
    const bool takes_memory = takes_place(expr.op) || expr.op == Op::load4 || expr.op == Op::store4;
    for (std::size_t i = 0; i < expr.args.size(); ++i) {
      const bool takes_handle = i < op.operands.size() && op.operands[i] >= OperandRule::texture;
      check_expr(expr.args[i], takes_handle || (i == 0 && (is_part || takes_memory)) ? Use::place : Use::value);
    }
    check_types(module_, expr);

    if (is_effect(expr.op) && use != Use::statement)
      violation("the effect `{}` is not the whole value of a declaration or an evaluation", op.name);
    if (op.form >= Form::input && !is_in_entry()) violation("only the entry may use `{}`", op.name);
    if (expr.variable) check_visible(*expr.variable);
    if ((expr.variable || is_part) && use != Use::place && !is_value_type(expr.type))
      violation("{} cannot be loaded or stored as a value", type_text(expr.type));
    if (writes_first_operand(expr.op)) check_assignable(*expr.args[0]);
    for (const Invariant invariant : invariants_) check_invariant(module_, expr, invariant);
    if (expr.function) check_function(*expr.function);
    if (needs_implementation(expr.op)) check_implementation(expr);
  }

  void check_block(const Block& block) {
    for (const Stmt& stmt : block) check_stmt(stmt);
    for (const Stmt& stmt : block) {
      if (stmt.variable) frame_.in_scope.erase(stmt.variable.get());
    }
  }

  /// Checks the blocks of a statement that a break can name. Of a loop, that is only the body.
  void check_breakable(const Stmt& stmt, std::span<const Block> blocks) {
    if (stmt.label > module_.last_label) violation("the label {} is not one that the module has given out", stmt.label);
    if (!labels_.insert(stmt.label).second) violation("two statements have the label {}", stmt.label);
    frame_.break_targets.push_back(stmt.label);
    for (const Block& block : blocks) check_block(block);
    frame_.break_targets.pop_back();
  }

  /// The step becomes WGSL's `continuing` block, which control can leave only at its end.
  void check_loop_step(const Block& step) {
    std::vector<Label> outer_targets = std::exchange(frame_.break_targets, {});
    const bool was_in_step = std::exchange(frame_.is_in_loop_step, true);
    check_block(step);
    frame_.is_in_loop_step = was_in_step;
    frame_.break_targets = std::move(outer_targets);
  }

  void check_break(const Stmt& stmt) const {
    const std::vector<Label>& targets = frame_.break_targets;
    if (std::ranges::count(targets, stmt.label) == 0) {
      violation("a break names the label {}, which is not around it{}", stmt.label,
                frame_.is_in_loop_step ? " within the step of its loop" : "");
    }
    if (stmt.label != targets.back() && std::ranges::count(invariants_, Invariant::exits_lowered) != 0)
      violation("a break is out of more than the innermost statement, although exits have been lowered");
  }

  void check_stmt(const Stmt& stmt) {
    if (stmt.location > module_.locations.size()) violation("there is no location {}", stmt.location);
    // A statement that a pass has added has no location, so the nearest earlier one stands for it.
    if (stmt.location != 0) frame_.location = stmt.location;
    check_shape(stmt);
    const bool may_be_effect = stmt.kind == StmtKind::declare || stmt.kind == StmtKind::evaluate;
    if (stmt.value) check_expr(stmt.value, may_be_effect ? Use::statement : Use::value);
    switch (stmt.kind) {
      case StmtKind::declare:
        check_same_type("the value of a declaration", stmt.value->type, stmt.variable->type);
        return add_local(*stmt.variable);
      case StmtKind::assign:
        check_expr(stmt.target, Use::value);
        check_assignable(*stmt.target);
        return check_same_type("the value of an assignment", stmt.value->type, stmt.target->type);
      case StmtKind::evaluate:
        if (!is_effect(stmt.value->op)) violation("`{}` is evaluated, and has no effect", info(stmt.value->op).name);
        return;
      case StmtKind::branch:
        check_same_type("the condition of a branch", stmt.value->type, bool_type());
        for (const Block& block : stmt.blocks) check_block(block);
        return;
      case StmtKind::loop:
        check_same_type("the condition of a loop", stmt.value->type, bool_type());
        check_breakable(stmt, std::span(stmt.blocks).first(1));
        return check_loop_step(stmt.blocks[1]);
      case StmtKind::switch_: check_cases(stmt); return check_breakable(stmt, stmt.blocks);
      case StmtKind::scope: return check_breakable(stmt, stmt.blocks);
      case StmtKind::break_: return check_break(stmt);
      case StmtKind::return_:
        if (is_in_entry() && module_.stage != Stage::compute) violation("a return is in the entry of a stage");
        if (frame_.is_in_loop_step) violation("a return is in the step of a loop");
        return check_same_type("what is returned", stmt.value ? stmt.value->type : none_type(),
                               frame_.function->result);
    }
    unexpected_stmt(stmt);
  }

  const Module& module_;
  std::span<const Invariant> invariants_;
  std::unordered_set<const Variable*> globals_;
  const Variable* table_buffer_ = nullptr;  ///< This is the one binding that functions other than the entry may read.
  std::unordered_set<const Variable*> locals_;
  std::unordered_set<Label> labels_;
  std::unordered_map<const Function*, bool> is_finished_;  ///< It is false while the walk is inside the function.
  Frame frame_;
};

}  // namespace

bool is_validation_on() {
  const char* setting = std::getenv("WEFT_VALIDATE_IR");
  if (setting != nullptr && *setting != '\0') return std::string_view(setting) != "0";
#ifdef NDEBUG
  return false;
#else
  return true;
#endif
}

void validate(const Module& module, std::string_view stage, std::span<const Invariant> invariants) {
  Validator validator(module, invariants);
  try {
    validator.check_module();
  } catch (const Violation& broken) {
    internal_error("the IR of kernel '{}' is invalid {}{}: {}", module.entry.name, stage, validator.place(),
                   broken.what());
  }
}

}  // namespace weft::ir
