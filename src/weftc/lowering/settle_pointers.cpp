#include "weftc/lowering/settle_pointers.hpp"

#include <algorithm>

#include "ir/walk.hpp"
#include "weftc/lowering/pointer_flow.hpp"

namespace weft::compiler {
namespace {

/// Adds the locals that are used where they are not `visible`.
void find_strays(const ir::Block& block, std::unordered_set<const ir::Variable*>& visible,
                 std::vector<ir::VariableRef>& strays) {
  for (const ir::Stmt& stmt : block) {
    ir::visit_own_exprs(stmt, [&](const ir::Expr& expr) {
      const ir::VariableRef& used = expr.variable;
      if (used && used->is_local() && !visible.contains(used.get()) && std::ranges::count(strays, used) == 0)
        strays.push_back(used);
    });
    if (stmt.variable) visible.insert(stmt.variable.get());
    for (const ir::Block& inner : stmt.blocks) find_strays(inner, visible, strays);
  }
  for (const ir::Stmt& stmt : block) visible.erase(stmt.variable.get());
}

void hoist_strays(ir::Function& function) {
  std::unordered_set<const ir::Variable*> visible;
  for (const ir::VariableRef& parameter : function.parameters) visible.insert(parameter.get());
  std::vector<ir::VariableRef> strays;
  find_strays(function.body, visible, strays);
  if (strays.empty()) return;

  ir::rewrite_stmts(function.body, [&](ir::Stmt& stmt, ir::Block& out) {
    const ir::VariableRef declared = stmt.variable;
    if (std::ranges::count(strays, declared) == 0) return out.push_back(std::move(stmt));
    stmt.variable = ir::make_variable(declared->name, declared->type, ir::Space::temporary);
    out.push_back(stmt);
    out.emplace_back(ir::assign(ir::use(declared), ir::use(stmt.variable))).location = stmt.location;
  });
  ir::Block start;
  for (const ir::VariableRef& stray : strays) {
    stray->space = ir::Space::var;
    start.push_back(ir::declare(stray, ir::zero(stray->type)));
  }
  ir::prepend(function.body, std::move(start));
}

bool is_split(ir::TypeRef type) { return type->kind == ir::TypeKind::structure && holds_pointer(type); }

class StructSplitter {
 public:
  void split(ir::Block& block) {
    ir::Block out;
    for (ir::Stmt& stmt : block) {
      if (stmt.value) stmt.value = ir::substitute(stmt.value, fields_);
      if (stmt.target) stmt.target = ir::substitute(stmt.target, fields_);
      for (ir::Block& inner : stmt.blocks) split(inner);
      const std::size_t first = out.size();
      if (stmt.variable && is_split(stmt.variable->type)) {
        fields_[stmt.variable.get()] = declare_fields(stmt.variable->name, stmt.variable->space, stmt.value, out);
        replaced_.push_back(stmt.variable);
      } else if (stmt.target && stmt.target->op == ir::Op::construct) {
        assign_fields(stmt.target, stmt.value, out);
      } else {
        out.push_back(stmt);
      }
      for (ir::Stmt& added : std::span(out).subspan(first)) added.location = stmt.location;
    }
    block = std::move(out);
  }

 private:
  using Stores = std::vector<std::pair<ir::ExprRef, ir::ExprRef>>;

  static ir::ExprRef declare_fields(const std::string& name, ir::Space space, const ir::ExprRef& value,
                                    ir::Block& out) {
    if (!is_split(value->type)) return ir::add_local(out, name, value, space);
    std::vector<ir::ExprRef> parts;
    for (u32 i = 0; i < value->type->part_count(); ++i) {
      const bool takes_name =
          value->type == pointer_type() ? i == pointer_part::offset : value->type->part_count() == 1;
      const std::string inner = takes_name ? name : name + '_' + value->type->fields[i].name;
      parts.push_back(declare_fields(inner, space, ir::member(value, i), out));
    }
    return ir::construct(value->type, std::move(parts));
  }

  static void list_stores(const ir::ExprRef& target, const ir::ExprRef& value, Stores& stores) {
    if (target->op != ir::Op::construct) {
      if (!ir::same(*target, *value)) stores.emplace_back(target, value);
      return;
    }
    for (u32 i = 0; i < target->args.size(); ++i) list_stores(target->args[i], ir::member(value, i), stores);
  }

  /// All fields are read before any is written.
  static void assign_fields(const ir::ExprRef& target, const ir::ExprRef& value, ir::Block& out) {
    Stores stores;
    list_stores(target, value, stores);
    for (std::size_t i = 1; i < stores.size(); ++i) {
      const auto is_overwritten = [&](const ir::Expr& expr) {
        return std::ranges::any_of(std::span(stores).first(i),
                                   [&](const auto& earlier) { return earlier.first->variable == expr.variable; });
      };
      if (ir::any_expr(*stores[i].second, is_overwritten))
        stores[i].second = ir::add_local(out, "value", stores[i].second);
    }
    for (const auto& [field, stored] : stores) out.push_back(ir::assign(field, stored));
  }

  ir::Substitutions fields_;
  std::vector<ir::VariableRef> replaced_;  ///< They are kept, so that no new variable takes the address of a key.
};

}  // namespace

void settle_pointers(ir::Module& module) {
  for (const ir::FunctionRef& function : ir::called_functions(module)) hoist_strays(*function);
  hoist_strays(module.entry);
  for (ir::Block* body : ir::bodies(module)) StructSplitter().split(*body);
}

}  // namespace weft::compiler
