#include "runtime/cpu/quad_interpreter.hpp"

#include "ir/walk.hpp"

namespace weft::detail {
namespace {

std::vector<ir::CheckedBinding> without_labels(std::span<const HostBinding> bindings) {
  std::vector<ir::CheckedBinding> checked;
  for (const HostBinding& each : bindings) checked.push_back({static_cast<std::byte*>(each.data), each.size, {}});
  return checked;
}

}  // namespace

bool may_crash(const ir::Module& module) {
  const auto is_risky = [](const ir::Expr& expr) {
    const bool divides = (expr.op == ir::Op::divide || expr.op == ir::Op::remainder) && expr.type->of_integers();
    return expr.op == ir::Op::undefined || expr.op == ir::Op::load4 ||
           ((divides || expr.op == ir::Op::index) && !expr.args[1]->is_constant());
  };
  return ir::any_expr(module.entry.body, is_risky) ||
         std::ranges::any_of(ir::called_functions(module),
                             [&](const ir::FunctionRef& function) { return ir::any_expr(function->body, is_risky); });
}

QuadInterpreter::QuadInterpreter(const ir::CheckedKernel& kernel, std::span<const HostBinding> bindings)
    : bindings_(without_labels(bindings)), stage_(kernel, bindings_, {.print = [](std::string_view /*line*/) {}}) {}

std::optional<Quad> QuadInterpreter::run(Quad quad) {
  const std::scoped_lock lock(mutex_);
  try {
    stage_.run(quad);
  } catch (const Error&) {
    return std::nullopt;
  }
  return quad;
}

}  // namespace weft::detail
