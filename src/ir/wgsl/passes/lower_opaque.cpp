// Replaces `opaque` with an optimisation barrier.
//
// WGSL has no way to forbid the reordering of float arithmetic. But a driver cannot look through a value whose bits
// have been or-ed with a number that it does not know to be zero, and that takes one instruction. Two exclusive ors
// would cancel.
#include "ir/walk.hpp"
#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

ExprRef with_hidden_bits(const ExprRef& value, const ExprRef& unknown, Block& before) {
  const TypeRef type = value->type;
  if (type->is_scalar_or_vector() && type->scalar() == f32_type())
    return bitcast(type, make(Op::bit_or, {bitcast(with_scalar(type, u32_type()), value), unknown}));
  if (is_double(type))
    return bitcast(type, make(Op::bit_or, {bitcast(u64_type(), value), convert(u64_type(), unknown)}));
  if (type == f16_type()) {  // naga has no bitcast of halves.
    const ExprRef pair = construct(vector_type(f32_type(), 2), {convert(f32_type(), value), zero(f32_type())});
    const ExprRef bits = make(Op::bit_or, {make(Op::pack2x16float, {pair}), unknown});
    return convert(type, member(make(Op::unpack2x16float, {bits}), 0));
  }
  const ExprRef whole = repeatable(before, value);
  std::vector<ExprRef> parts;
  for (u32 i = 0; i < type->part_count(); ++i) parts.push_back(with_hidden_bits(member(whole, i), unknown, before));
  return construct(type, std::move(parts));
}

}  // namespace

ExprRef unknown_zero(const Module& module) {
  if (module.stage != Stage::compute) {
    // No draw has so many instances, and no reciprocal of w is this NaN.
    const ExprRef word = module.stage == Stage::vertex ? make(Op::instance_index)
                                                       : bitcast(u32_type(), member(use(module.inputs[0].variable), 3));
    return convert(u32_type(), make(Op::equal, {word, u32_constant(0xfffffff1)}));
  }
  const auto x_of = [](Op input) { return member(make(input), 0); };
  return convert(u32_type(), make(Op::equal, {x_of(Op::workgroup_id), x_of(Op::workgroup_count)}));
}

// Helpers get the zero as a parameter. WGSL would count a value in a global variable as not uniform.
void lower_opaque(Module& module) {
  std::unordered_set<const Function*> takes_zero;
  const auto lower_body = [&](Block& body) {
    VariableRef unknown;
    rewrite_exprs(body, [&](const ExprRef& expr, Block& before) -> ExprRef {
      if (expr->op != Op::opaque && !takes_zero.contains(expr->function.get())) return nullptr;
      if (!unknown) unknown = make_variable("unknown_zero", u32_type(), Space::let);
      if (expr->op == Op::opaque) return with_hidden_bits(expr->args[0], use(unknown), before);
      std::vector<ExprRef> args = expr->args;
      args.push_back(use(unknown));
      return call(expr->function, std::move(args));
    });
    return unknown;
  };
  for (const FunctionRef& function : called_functions(module)) {
    if (VariableRef unknown = lower_body(function->body)) {
      function->parameters.push_back(std::move(unknown));
      takes_zero.insert(function.get());
    }
  }
  if (const VariableRef unknown = lower_body(module.entry.body))
    prepend(module.entry.body, {declare(unknown, unknown_zero(module))});
}

}  // namespace weft::ir
