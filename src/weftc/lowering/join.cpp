#include "weftc/lowering/emitter.hpp"

namespace weft::compiler {

ir::ExprRef Join::outer_variable(const char* name, ir::TypeRef type) {
  return outer_.emplace_back(ir::use(ir::make_variable(name, type, ir::Space::var)));
}

/// Returns the same place in terms of variables that outlive the branch. What is declared inside it is copied out,
/// unless it has had its address taken: `settle_pointers` then moves its declaration.
ir::ExprRef Join::carried_out(const ir::ExprRef& place) {
  const auto copy = [&](ir::ExprRef outer, const ir::ExprRef& value) {
    emitter_.add(ir::assign(outer, value));
    return outer;
  };
  if (emitter_.declared_since(place->variable.get(), locals_before_) &&
      !emitter_.flow().is_pointed_to(place->variable.get())) {
    // Two members of a bundle may refer to one object.
    ir::ExprRef& outer = moved_out_[place->variable];
    if (!outer) outer = outer_variable("temporary", place->type);
    return copy(outer, place);
  }
  if (place->op == ir::Op::member) return ir::member(carried_out(place->args[0]), place->position());
  if (place->op != ir::Op::index) return place;
  const ir::ExprRef whole = carried_out(place->args[0]);
  return ir::index(whole, place->args[1]->is_constant()
                              ? place->args[1]
                              : copy(outer_variable("index", place->args[1]->type), place->args[1]));
}

void Join::merge(Operand& result, const Operand& operand, bool is_first) {
  using Kind = Operand::Kind;
  const bool is_alike =
      is_first || (operand.is_object() ? result.is_object() && result.type() == operand.type()
                                       : result.kind == operand.kind && result.parts.size() == operand.parts.size());
  if (!is_alike)
    trace_.refuse("this chooses at run time between objects that weftc must tell apart at compile time",
                  "use each in a branch of its own");
  if (operand.is_object()) {
    if (is_first) result = {Kind::choice, outer_variable("which", ir::u32_type())};
    emitter_.with_place(operand, [&](const ir::ExprRef& place) {
      emitter_.add(ir::assign(result.expr, ir::u32_constant(static_cast<u32>(result.parts.size()))));
      result.parts.push_back(Operand::place(carried_out(place)));
    });
    return;
  }
  if (is_first) result = {operand.kind, operand.expr, std::vector<Operand>(operand.parts.size()), operand.named};
  if (operand.named != result.named)
    trace_.refuse("this chooses between functions or members at run time", "use each in a branch of its own");
  if (operand.kind == Kind::value) {
    if (is_first) result.expr = outer_variable("result", operand.type());
    emitter_.add(ir::assign(result.expr, operand.expr));
  }
  if (operand.kind == Kind::handle && operand.expr->variable != result.expr->variable) {
    trace_.refuse("this chooses between bindings at run time",
                  "choose between pointers to their elements, as in `first ? a.data() : b.data()`");
  }
  for (std::size_t i = 0; i < operand.parts.size(); ++i) merge(result.parts[i], operand.parts[i], is_first);
}

void Join::add(const Operand& operand) {
  const bool is_first = !result_;
  if (is_first) result_.emplace();
  merge(*result_, operand, is_first);
}

Operand Join::finish() {
  for (const ir::ExprRef& outer : outer_) emitter_.add(ir::declare(outer->variable, ir::zero(outer->type)));
  return result_.value_or(Operand{});
}

}  // namespace weft::compiler
