// Substitutes what is known when the pipeline is made: the values of `Constant` bindings, the traits of textures,
// whether the device has subgroups, and their size if that is fixed.
#include <algorithm>

#include "base/contract.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {

void specialize(Module& module, const Target& target) {
  WEFT_EXPECTS(target.standalone || target.bindings.size() == module.bindings.size());
  Substitutions constants;
  for (std::size_t i = 0; i < module.bindings.size() && !target.standalone; ++i) {
    const Variable& binding = *module.bindings[i];
    if (binding.space == Space::constant)
      constants[&binding] = constant(binding.type, {target.bindings.at(i).constant});
  }
  rewrite_exprs(module.entry.body, [&](const ExprRef& expr, Block&) -> ExprRef {
    // The samplers of another engine are not known.
    if (expr->op == Op::unit_traits && !(target.standalone && expr->args[0]->type->kind == TypeKind::sampler)) {
      const auto binding = std::ranges::find(module.bindings, expr->args[0]->variable) - module.bindings.begin();
      return u32_constant(unit_traits(module, static_cast<std::size_t>(binding), target));
    }
    if (expr->op == Op::has_subgroups) return bool_constant(target.subgroups);
    if (expr->op == Op::subgroup_size && target.subgroups && target.subgroup_size != 0)
      return u32_constant(target.subgroup_size);
    return expr->variable ? substitute(expr, constants) : nullptr;
  });
}

}  // namespace weft::ir
