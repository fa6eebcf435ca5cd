// Replaces each float function of <cmath> with a call of the module's own implementation, which comes from
// detail/std_on_device.hpp. WGSL's functions may be thousands of units in the last place off.
#include <bit>

#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {
namespace {

/// An implementation takes scalars, so it is called for each component, and halves are widened for it.
ExprRef call_for_components(const FunctionRef& function, const Expr& expr, Block& before) {
  if (expr.type->is_scalar()) {
    std::vector<ExprRef> args;
    for (const ExprRef& arg : expr.args) args.push_back(convert(function->result, arg));
    const ExprRef result = call(function, std::move(args));
    return expr.type == function->result ? result : make(Op::opaque, {convert(expr.type, result)});
  }
  std::vector<ExprRef> vectors;
  for (const ExprRef& arg : expr.args) vectors.push_back(repeatable(before, arg));
  std::vector<ExprRef> components;
  for (u32 i = 0; i < expr.type->count; ++i) {
    Expr component{expr.op, expr.type->element};
    for (const ExprRef& vector : vectors) component.args.push_back(member(vector, i));
    components.push_back(call_for_components(function, component, before));
  }
  return construct(expr.type, std::move(components));
}

/// Makes a function that uses the hardware's fused multiply-add, and falls back on `in_software` where that may have
/// flushed a subnormal number.
FunctionRef with_hardware_first(const FunctionRef& in_software) {
  auto function = std::make_shared<Function>(Function{.name = "fused_multiply_add", .result = f32_type()});
  std::vector<ExprRef> args;
  for (const char* name : {"x", "y", "z"})
    args.push_back(use(function->parameters.emplace_back(make_variable(name, f32_type(), Space::let))));
  const ExprRef result = add_local(function->body, "result", make(Op::fast_fma, args), Space::let);
  const auto magnitude = [](const ExprRef& value) { return make(Op::abs, {value}); };
  const auto is_at_least = [](const ExprRef& value, f32 least) {
    return make(Op::greater_equal, {value, constant(f32_type(), {std::bit_cast<u32>(least)})});
  };
  // A subnormal addend changes only a tiny result.
  const ExprRef is_sound = make(Op::logical_and, {is_at_least(magnitude(result), 0x1p-100F),
                                                  make(Op::logical_and, {is_at_least(magnitude(args[0]), 0x1p-126F),
                                                                         is_at_least(magnitude(args[1]), 0x1p-126F)})});
  function->body.push_back(branch(is_sound, {make_return(result)}));
  function->body.push_back(make_return(call(in_software, args)));
  return function;
}

}  // namespace

void use_accurate_functions(Module& module, const Target& target) {
  if (target.fused_multiply_add && module.implementations.contains({Op::fma}))
    module.implementations[{Op::fma}] = with_hardware_first(module.implementations[{Op::fma}]);
  for (Block* body : bodies(module)) {
    rewrite_exprs(*body, [&](const ExprRef& expr, Block& before) -> ExprRef {
      // No GPU that fuses flushes a subnormal double.
      if (target.fused_multiply_add && expr->op == Op::fma && is_double(expr->type))
        return make(Op::fast_fma, expr->args);
      const auto found = module.implementations.find(overload_of(*expr));
      return found == module.implementations.end() ? nullptr : call_for_components(found->second, *expr, before);
    });
  }
}

}  // namespace weft::ir
