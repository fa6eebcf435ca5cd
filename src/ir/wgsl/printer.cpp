#include "ir/wgsl/printer.hpp"

#include <fmt/format.h>

#include <set>

#include "base/contract.hpp"
#include "ir/walk.hpp"
#include "ir/wgsl/reserved.hpp"
#include "ir/wgsl/stage_interface.hpp"
#include "ir/wgsl/statements.hpp"
#include "ir/wgsl/textures.hpp"

namespace weft::ir {
namespace {

const char* wgsl_address_space(const Variable& binding) {
  switch (binding.space) {
    case Space::uniform: return "uniform";
    case Space::storage: return "storage, read";
    case Space::mut_storage: return "storage, read_write";
    default: internal_error("the binding '{}' is not in a buffer", binding.name);
  }
}

class ShaderPrinter {
 public:
  explicit ShaderPrinter(const Module& module) : module_(module), functions_(called_functions(module)) {
    for (const FunctionRef& function : functions_)
      visit_exprs(function->body, [&](const Expr& expr) { used_.insert(expr.variable.get()); });
    visit_exprs(module.entry.body, [&](const Expr& expr) {
      used_.insert(expr.variable.get());
      if (expr.op == Op::texture_load && expr.args[0]->variable->space == Space::mut_texture)
        read_and_written_.insert(expr.args[0]->variable.get());
      if (info(expr.op).operands[1] == OperandRule::sampler) sampled_.insert(expr.args[0]->variable.get());
      if (info(expr.op).form == Form::input) inputs_.insert(expr.op);
      shader_.uses_subgroups = shader_.uses_subgroups || is_subgroup_call(expr.op) || is_subgroup_input(expr.op) ||
                               expr.op == Op::subgroup_atomics_barrier;
    });
  }

  Shader print(const Target& target) {
    shader_.entry = names_.add(&module_.entry, module_.entry.name);
    shader_.nesting = inlined_nesting_depth(module_.entry.body);
    shader_.table_words = module_.table_words;
    std::string text = globals();
    for (const FunctionRef& function : functions_) names_.add(function.get(), function->name);
    for (const FunctionRef& function : functions_) declare_types(*function);
    declare_types(module_.entry);
    for (const FunctionRef& function : functions_) text += helper(*function);
    text += entry();

    shader_.uses_f16 = types_.uses_f16();
    shader_.uses_64_bits = types_.uses_64_bits();
    if (shader_.uses_f16) shader_.source += "enable f16;\n";
    // Tint knows only workgroup uniformity. weftc has checked each subgroup call against subgroup uniformity.
    if (shader_.uses_subgroups && !target.for_naga)
      shader_.source += "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
    // weftc has checked each derivative too, before `lower_opaque` made some uniform values look otherwise.
    if (takes_derivatives(module_)) shader_.source += "diagnostic(off, derivative_uniformity);\n";
    shader_.source += (shader_.source.empty() ? "" : "\n") + types_.declarations() + text;
    return std::move(shader_);
  }

 private:
  void declare_types(const Function& function) {
    types_.add(function.result);
    for (const VariableRef& parameter : function.parameters) types_.add(parameter->type);
    visit_exprs(function.body, [&](const Expr& expr) { types_.add(expr.type); });
  }

  std::string typed_name(const Variable& variable) {
    const std::string name = names_.add(&variable, variable.name);
    types_.add(variable.type);
    return fmt::format("{}: {}", name, types_.name(variable.type));
  }

  std::string binding(const AddedBinding& bound, u32 slot) {
    const Variable& variable = *bound.variable;
    const std::string place = fmt::format("@group({:d}) @binding({})", module_.stage == Stage::fragment, slot);
    if (variable.is_handle()) {
      const std::string name = names_.add(&variable, variable.name);
      const bool is_read = read_and_written_.contains(&variable);
      shader_.resources.push_back(
          {name, variable.space, bound.role, bound.member, slot, variable.type, is_read, sampled_.contains(&variable)});
      return fmt::format("{} var {}: {};\n", place, name, wgsl_handle_type(variable, is_read));
    }
    const std::string declared = typed_name(variable);
    shader_.resources.push_back({names_.of(&variable), variable.space, bound.role, bound.member, slot});
    if (variable.space == Space::constant) return fmt::format("override {};\n", declared);
    return fmt::format("{} var<{}> {};\n", place, wgsl_address_space(variable), declared);
  }

  std::string globals() {
    std::vector<AddedBinding> bindings;
    for (u32 i = 0; i < module_.bindings.size(); ++i) bindings.push_back({module_.bindings[i], Role::member, i});
    bindings.insert(bindings.end(), module_.added_bindings.begin(), module_.added_bindings.end());
    for (const AddedBinding& bound : bindings) types_.pin_layout(bound.variable->type);

    std::string text;
    for (u32 slot = 0; slot < bindings.size(); ++slot) {
      if (used_.contains(bindings[slot].variable.get())) text += binding(bindings[slot], slot);
    }
    for (const VariableRef& shared : {module_.workgroup_memory, module_.added_workgroup_word}) {
      if (!shared || !used_.contains(shared.get())) continue;
      text += fmt::format("var<workgroup> {};\n", typed_name(*shared));
      shader_.workgroup_bytes += static_cast<u32>(round_up(types_.size(shared->type), 16));
    }
    // naga would copy a `const` array to the stack for each index that is not constant.
    for (const VariableRef& table : used_tables(module_)) {
      const std::string declared = typed_name(*table);
      text += fmt::format("var<private> {} = {};\n", declared, WgslExpressions(names_, types_)(*table->contents));
    }
    return text.empty() ? text : text + '\n';
  }

  std::string helper(const Function& function) {
    const std::size_t mark = names_.open();
    std::vector<std::string> parameters;
    for (const VariableRef& parameter : function.parameters) parameters.push_back(typed_name(*parameter));
    Block body = function.body;
    // naga refuses a function that returns only from inside a loop.
    if (!always_exits(body)) body.push_back(make_return(zero(function.result)));
    const std::string statements = WgslStatements(names_, types_)(body);
    names_.close(mark);
    return fmt::format("fn {}({}) -> {} {{\n{}}}\n\n", names_.of(&function), fmt::join(parameters, ", "),
                       types_.name(function.result), statements);
  }

  std::string entry() {
    const StageInterface stage(module_, names_);
    std::vector<std::string> parameters = stage.parameters;
    for (const Op input : inputs_) {
      const OpInfo& op = info(input);
      parameters.push_back(
          fmt::format("@builtin({}) {}: {}", op.wgsl, names_.add(&op, op.name), short_name(make(input)->type)));
    }
    const std::string separator = ",\n" + std::string(shader_.entry.size() + 4, ' ');
    const std::string attributes =
        module_.stage == Stage::compute
            ? fmt::format("@compute @workgroup_size({})", fmt::join(module_.workgroup_size, ", "))
        : module_.stage == Stage::vertex ? "@vertex"
                                         : "@fragment";
    WgslStatements statements(names_, types_);
    statements.orders_textures = !read_and_written_.empty();
    return fmt::format("{}{}\nfn {}({}){} {{\n{}{}{}}}\n", stage.result_struct, attributes, shader_.entry,
                       fmt::join(parameters, separator), stage.result_type.empty() ? "" : " -> " + stage.result_type,
                       stage.first_lines, statements(module_.entry.body), stage.last_line);
  }

  const Module& module_;
  std::vector<FunctionRef> functions_;
  std::set<const Variable*> used_;
  std::set<const Variable*> read_and_written_;
  std::set<const Variable*> sampled_;
  std::set<Op> inputs_;
  Names names_{is_wgsl_name};
  WgslTypes types_{names_};
  Shader shader_;
};

}  // namespace

Shader print_wgsl(const Module& module, const Target& target) { return ShaderPrinter(module).print(target); }

}  // namespace weft::ir
