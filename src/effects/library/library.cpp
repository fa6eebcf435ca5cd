#include "effects/library/library.hpp"

#include "base/contract.hpp"
#include "ir/text/text.hpp"
#include "ir/validate/validate.hpp"
#include "library/catalog_kernels.weft.hpp"
#include "runtime/owned_kernel.hpp"

namespace weft::effects {
namespace {

struct Library {
  ir::Module module = ir::from_text(weft::detail::Compiled<std::remove_const_t<decltype(catalog)>>::info.ir);
  std::vector<ir::FunctionRef> functions = ir::called_functions(module);
};

const Library& library() {
  static const Library parsed;
  return parsed;
}

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const Item& item) { return item->name == name; });
  if (found == items.end()) internal_error("the effects' library has no '{}'", name);
  return *found;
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

EffectKernel make_kernel(const std::string& name, ir::Block body) {
  return make_kernel(name, std::move(body), library().module.bindings);
}

EffectKernel make_kernel(const std::string& name, ir::Block body, std::vector<ir::VariableRef> bindings) {
  ir::Module module = library().module;
  module.bindings = std::move(bindings);
  module.entry = {.name = name, .body = std::move(body)};
  if (ir::is_validation_on()) ir::validate(module, "as the compiler of effects wrote it");
  return weft::detail::make_owned_kernel(ir::to_text(module));
}

}  // namespace weft::effects
