// The methods and operators of `Atomic` and of `std::atomic_ref`.
#include "ir/atomic_update.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

std::optional<Op> atomic_op_of(const clang::FunctionDecl& method) {
  static const std::map<std::string, Op> ops{
      {"load", Op::atomic_load},      {"store", Op::atomic_store},     {"exchange", Op::atomic_exchange},
      {"fetch_add", Op::atomic_add},  {"fetch_sub", Op::atomic_sub},   {"fetch_and", Op::atomic_and},
      {"fetch_or", Op::atomic_or},    {"fetch_xor", Op::atomic_xor},   {"fetch_min", Op::atomic_min},
      {"fetch_max", Op::atomic_max},  {"operator=", Op::atomic_store}, {"operator+=", Op::atomic_add},
      {"operator-=", Op::atomic_sub}, {"operator&=", Op::atomic_and},  {"operator|=", Op::atomic_or},
      {"operator^=", Op::atomic_xor}, {"operator++", Op::atomic_add},  {"operator--", Op::atomic_sub}};
  if (isa<clang::CXXConversionDecl>(method)) return Op::atomic_load;
  const std::string name = method.getNameAsString();
  if (name.starts_with("compare_exchange_")) return Op::atomic_compare_exchange;
  return ops.contains(name) ? std::optional(ops.at(name)) : std::nullopt;
}

bool is_memory_order(QualType type) {
  const auto* enumeration = type->getAs<clang::EnumType>();
  return enumeration != nullptr && enumeration->getDecl()->isInStdNamespace() &&
         enumeration->getDecl()->getName() == "memory_order";
}

}  // namespace

bool is_of_atomic_ref(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return method != nullptr && method->getParent()->isInStdNamespace() &&
         method->getParent()->getName().contains("atomic_ref");
}

Operand Lowering::atomic_ref_call(const CallSite& site) {
  if (!isa<clang::CXXConstructorDecl>(site.callee)) {
    CallSite on_whole = site;
    on_whole.operands[0] = site.operands[0]->IgnoreParenBaseCasts();
    return atomic_method(std::move(on_whole));
  }
  const QualType type = site.operands[0]->getType();
  if (const ir::TypeRef held = types_.value_type(type); !held->is_scalar() || held->size < 4) {
    trace_.refuse(fmt::format("a GPU has no atomic '{}'", types_.spelling(type)),
                  "use an integer or a float of 32 or 64 bits");
  }
  return {Operand::Kind::bundle, nullptr, {emitter_.pinned(lower(site.operands[0]))}};
}

/// An order that is left out counts as relaxed.
void Lowering::drop_memory_orders(CallSite& site) {
  for (; is_memory_order(site.operands.back()->getType()); site.operands.pop_back()) {
    const clang::Expr* order = site.operands.back();
    if (order->isDefaultArgument() || ir::scalar_value(value(order)) == 0U) continue;
    const At at(trace_, order->getExprLoc());
    trace_.refuse(
        "atomics in a kernel have relaxed order only",
        "write std::memory_order_relaxed or no order, and order other accesses with a barrier or a new dispatch");
  }
}

/// Returns the result, or null for a store. A place that only this invocation can change, or that none can, needs no
/// atomic operation.
ir::ExprRef Lowering::atomic(Op op, const Operand& object, const std::vector<ir::ExprRef>& operands) {
  const auto on_place = [&](const ir::ExprRef& place) -> Operand {
    if (const ir::Variable* variable = ir::root(*place); variable != nullptr && variable->is_shared()) {
      std::vector<ir::ExprRef> args = operands;
      args.insert(args.begin(), place);
      return emitter_.effect(op, std::move(args), "old");
    }
    const ir::ExprRef old = emitter_.snapshot(emitter_.load(Operand::place(place)), "old");
    if (op != Op::atomic_load) emitter_.store(Operand::place(place), ir::atomic_update(op, old, operands));
    if (op != Op::atomic_compare_exchange) return op == Op::atomic_store ? Operand{} : Operand::value(old);
    const ir::ExprRef matches = ir::convert(old->type, ir::same_bits(old, operands[0]));
    return Operand::value(ir::construct(ir::vector_type(old->type, 2), {old, matches}));
  };
  if (object.kind == Operand::Kind::place) return on_place(object.expr).expr;
  Join join(emitter_, trace_);
  ir::Block branches = emitter_.nested(
      [&] { emitter_.with_place(object, [&](const ir::ExprRef& place) { join.add(on_place(place)); }); });
  const Operand result = join.finish();
  emitter_.add_all(std::move(branches));
  return result.expr;
}

/// The IR's operation is the weak one, so the strong one repeats it while it fails with the expected value.
ir::ExprRef Lowering::compare_exchange(const Operand& object, const Operand& expected, const ir::ExprRef& desired,
                                       bool is_strong) {
  const ir::ExprRef wanted = emitter_.snapshot(emitter_.load(expected), "expected");
  const auto attempt = [&] { return atomic(Op::atomic_compare_exchange, object, {wanted, desired}); };
  const ir::ExprRef outcome =
      is_strong ? emitter_.variable("outcome", ir::zero(ir::vector_type(wanted->type, 2))) : attempt();
  const ir::ExprRef old = ir::member(outcome, 0);
  const ir::ExprRef is_exchanged = ir::convert(ir::bool_type(), ir::member(outcome, 1));
  const ir::ExprRef has_failed = ir::make(Op::logical_not, {is_exchanged});
  if (is_strong) {
    add_loop({.condition = [&] { return ir::make(Op::logical_and, {has_failed, ir::same_bits(old, wanted)}); },
              .body = [&] { emitter_.add(ir::assign(outcome, attempt())); },
              .tests_last = true});
  }
  emitter_.add(ir::branch(has_failed, emitter_.nested([&] { emitter_.store(expected, old); })));
  return emitter_.snapshot(is_exchanged, "exchanged");
}

Operand Lowering::atomic_method(CallSite site) {
  const std::optional<Op> op = atomic_op_of(*site.callee);
  if (!op) {
    trace_.refuse(fmt::format("kernels cannot call '{}' on an atomic", site.callee->getNameAsString()),
                  "use its loads, stores, exchanges and arithmetic");
  }
  drop_memory_orders(site);
  const std::vector<Operand> given = arguments(site);
  const Operand object = emitter_.pinned(given[0].kind == Operand::Kind::bundle ? given[0].parts[0] : given[0]);
  if (*op == Op::atomic_compare_exchange) {
    const Operand expected = emitter_.pinned(given[1]);
    return Operand::value(compare_exchange(object, expected, emitter_.snapshot(emitter_.load(given[2])),
                                           site.callee->getName().ends_with("strong")));
  }

  const clang::OverloadedOperatorKind sign = site.callee->getOverloadedOperator();
  const bool steps = sign == clang::OO_PlusPlus || sign == clang::OO_MinusMinus;
  std::vector<ir::ExprRef> operands;
  if (steps || given.size() > 1)
    operands = {steps ? ir::integer_constant(object.type(), 1) : emitter_.snapshot(emitter_.load(given[1]))};
  const ir::ExprRef old = atomic(*op, object, operands);
  const bool gives_new_value = sign != clang::OO_None && !(steps && given.size() > 1);
  if (gives_new_value) return Operand::value(old ? ir::atomic_update(*op, old, operands) : operands[0]);
  return old ? Operand::value(old) : Operand{};
}

}  // namespace weft::compiler
