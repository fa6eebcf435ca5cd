#include "effects/library/library.hpp"

#include "base/contract.hpp"
#include "ir/text/text.hpp"
#include "ir/validate/validate.hpp"
#include "ir/walk.hpp"
#include "library/catalog_kernels.weft.hpp"
#include "runtime/owned_kernel.hpp"

namespace weft::effects {
namespace {

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const Item& item) { return item->name == name; });
  if (found == items.end()) internal_error("the effects' library has no '{}'", name);
  return *found;
}

std::vector<ir::VariableRef> make_bank_bindings(TypeRef type) {
  std::vector<ir::VariableRef> banks;
  for (const char* set : {"persistent", "working", "parent"}) {
    for (u32 bank = 0; bank < max_banks; ++bank)
      banks.push_back(ir::make_variable(fmt::format("{}_{}", set, bank), type, ir::Space::mut_storage));
  }
  return banks;
}

struct Library {
  ir::Module module = ir::from_text(weft::detail::Compiled<std::remove_const_t<decltype(catalog)>>::info.ir);
  std::vector<ir::FunctionRef> functions = ir::called_functions(module);
  std::vector<ir::VariableRef> banks = make_bank_bindings(named(module.bindings, "results")->type);
};

const Library& library() {
  static const Library parsed;
  return parsed;
}

EffectKernel kernel_of(const ir::Module& module) {
  if (ir::is_validation_on()) ir::validate(module, "as the compiler of effects wrote it");
  return weft::detail::make_owned_kernel(ir::to_text(module));
}

}  // namespace

ExprRef library_call(std::string_view function, std::vector<ExprRef> arguments) {
  const ir::FunctionRef& called = named(library().functions, function);
  if (!std::ranges::equal(arguments, called->parameters, {}, &ir::Expr::type, &ir::Variable::type))
    internal_error("'{}' was given arguments of other types", function);
  return ir::call(called, std::move(arguments));
}

TypeRef library_parameter(std::string_view function, u32 position) {
  return named(library().functions, function)->parameters.at(position)->type;
}

ExprRef binding(std::string_view name) { return ir::use(named(library().module.bindings, name)); }

ir::VariableRef bank_binding(std::string_view set, u32 bank) {
  return named(library().banks, fmt::format("{}_{}", set, bank));
}

ExprRef field(const ExprRef& whole, std::string_view name) {
  const std::vector<ir::Field>& fields = whole->type->fields;
  const auto found = std::ranges::find(fields, name, &ir::Field::name);
  if (found == fields.end()) internal_error("{} has no '{}'", whole->type->name, name);
  return ir::member(whole, static_cast<u32>(found - fields.begin()));
}

ExprRef f32_constant(f32 value) { return ir::constant(ir::f32_type(), {std::bit_cast<u32>(value)}); }

TypeRef floats_type(u32 count) { return count == 1 ? ir::f32_type() : ir::vector_type(ir::f32_type(), count); }

ExprRef from_words(TypeRef type, const std::function<ExprRef(u32)>& word, u32 first) {
  if (type->of_bools() && type->is_scalar()) return ir::convert(type, word(first));
  if (type->is_scalar()) return ir::bitcast(type, word(first));
  std::vector<ExprRef> parts;
  for (u32 i = 0; i < type->count; ++i) parts.push_back(from_words(type->element, word, first + type->part_word(i)));
  return ir::construct(type, parts);
}

EffectKernel make_kernel(const std::string& name, ir::Block body, std::vector<ir::VariableRef> bindings) {
  ir::Module module = library().module;
  module.bindings = std::move(bindings);
  module.entry = {.name = name, .body = std::move(body)};
  return kernel_of(module);
}

std::vector<ir::VariableRef> effect_bindings(const std::vector<ir::VariableRef>& banks) {
  std::vector<ir::VariableRef> bindings = library().module.bindings;
  bindings.insert(bindings.end(), banks.begin(), banks.end());
  return bindings;
}

EffectKernel with_hooks(const weft::detail::KernelInfo& kernel, ir::Block start,
                        const std::function<ir::Block(const Hook&)>& code_for,
                        const std::vector<ir::VariableRef>& banks) {
  ir::Module module = ir::from_text(kernel.ir);
  // The library's functions bring their own numbers for locations.
  for (ir::Block* body : ir::bodies(module)) {
    ir::rewrite_stmts(*body, [](ir::Stmt& stmt, ir::Block& out) { out.emplace_back(std::move(stmt)).location = 0; });
  }
  module.locations = library().module.locations;
  module.implementations = library().module.implementations;
  module.last_label = std::max(module.last_label, library().module.last_label);

  const ir::VariableRef stand_in = named(module.bindings, "hooks");
  const ExprRef hooks = ir::add_local(start, "hooks", ir::zero(stand_in->type->element), ir::Space::var);
  ir::rewrite_exprs(module.entry.body, [&](const ExprRef& expr, ir::Block& /*before*/) {
    return !expr->args.empty() && expr->args[0]->variable == stand_in ? hooks : nullptr;
  });
  ir::rewrite_stmts(module.entry.body, [&](ir::Stmt& stmt, ir::Block& out) {
    if (ir::written_variable(stmt) != hooks->variable.get()) return out.push_back(std::move(stmt));
    const ir::Expr& item = *stmt.target;
    const ExprRef index = item.op == Op::index ? item.args[1] : ir::u32_constant(item.position());
    const std::string& name = hooks->type->fields[item.args[0]->position()].name;
    ir::append(out, code_for({hooks, name, index, stmt.value}));
  });
  ir::prepend(module.entry.body, std::move(start));
  const std::vector<ir::VariableRef> first = effect_bindings(banks);
  module.bindings.insert(module.bindings.begin(), first.begin(), first.end());
  return kernel_of(module);
}

}  // namespace weft::effects
