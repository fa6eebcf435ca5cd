#include "base/contract.hpp"
#include "ir/walk.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

/// A call that would have to copy an object of more scalars than this is inlined instead.
constexpr u32 most_words_copied = 64;

Order operator_order(const clang::CXXOperatorCallExpr& expr) {
  if (expr.isAssignmentOp()) return Order::right_to_left;
  switch (expr.getOperator()) {
    case clang::OO_Call: return Order::first_then_unspecified;
    case clang::OO_LessLess:
    case clang::OO_GreaterGreater:
    case clang::OO_Subscript:
    case clang::OO_Comma:
    case clang::OO_AmpAmp:
    case clang::OO_PipePipe: return Order::left_to_right;
    default: return Order::unspecified;
  }
}

/// Returns the type of each operand of a call: a reference for the object, and then the parameters.
std::vector<QualType> operand_types(const clang::FunctionDecl& function, bool has_object) {
  std::vector<QualType> types;
  if (has_object)
    types.push_back(function.getASTContext().getLValueReferenceType(
        cast<clang::CXXMethodDecl>(function).getFunctionObjectParameterType()));
  for (const clang::ParmVarDecl* parameter : function.parameters()) types.push_back(parameter->getType());
  return types;
}

/// Whether a copy made at the call can stand in for the operand. A function with no mutable references can change
/// nothing, but other invocations may be writing to the parts of a shared object that it does not read.
bool can_pass_by_value(const Operand& operand, QualType type, const Types& types) {
  const QualType referred = type.getNonReferenceType();
  if (types.category(referred) == Category::stateless) return operand.is_nothing();
  if (operand.kind == Operand::Kind::value) return true;
  if (operand.kind != Operand::Kind::place || !referred.isConstQualified()) return false;
  const ir::Variable* variable = ir::root(*operand.expr);
  return (variable == nullptr || !variable->is_shared()) && operand.type()->words <= most_words_copied;
}

std::string wgsl_function_name(const clang::FunctionDecl& function) {
  static const std::map<clang::OverloadedOperatorKind, std::string_view> operators{
      {clang::OO_Plus, "add"},     {clang::OO_Minus, "subtract"},    {clang::OO_Star, "multiply"},
      {clang::OO_Slash, "divide"}, {clang::OO_EqualEqual, "equals"}, {clang::OO_Less, "is_less"},
      {clang::OO_Call, "call"},    {clang::OO_Subscript, "at"}};
  std::string name = function.getNameAsString();
  if (function.isOverloadedOperator())
    name = operators.contains(function.getOverloadedOperator()) ? operators.at(function.getOverloadedOperator())
                                                                : "operation";
  if (isa<clang::CXXConversionDecl>(function)) name = "convert";
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method == nullptr) return name;
  if (method->getParent()->isLambda()) return "lambda";
  const std::string owner = method->getParent()->getNameAsString();
  return isa<clang::CXXConstructorDecl>(method) ? "make_" + owner : owner + '_' + name;
}

}  // namespace

CallSite Lowering::call_site(const clang::CallExpr& expr) {
  CallSite site{&expr, expr.getDirectCallee(), {expr.arg_begin(), expr.arg_end()}};
  clang::Expr::EvalResult pointer;
  if (site.callee == nullptr && expr.getCallee()->EvaluateAsRValue(pointer, context_) && pointer.Val.isLValue()) {
    site.callee =
        dyn_cast_or_null<clang::FunctionDecl>(pointer.Val.getLValueBase().dyn_cast<const clang::ValueDecl*>());
  }
  if (site.callee == nullptr)
    trace_.refuse("this calls through a pointer, which a GPU cannot do",
                  "pass a lambda, or the function as a template argument");
  const auto* method = dyn_cast<clang::CXXMethodDecl>(site.callee);
  site.has_object = method != nullptr && method->isInstance();
  if (const auto* written = dyn_cast<clang::CXXOperatorCallExpr>(&expr)) {
    site.order = operator_order(*written);
  } else if (const auto* member = dyn_cast<clang::CXXMemberCallExpr>(&expr)) {
    site.operands.insert(site.operands.begin(), member->getImplicitObjectArgument());
    site.order = Order::first_then_unspecified;
  }
  return site;
}

std::vector<Operand> Lowering::arguments(const CallSite& site) {
  const std::vector<QualType> types = operand_types(*site.callee, site.has_object);
  return emitter_.sequence(site.order, site.operands.size(),
                           [&](std::size_t i) { return initial(site.operands[i], types[i]); });
}

Operand Lowering::call(const CallSite& site) {
  if (site.has_object && cast<clang::CXXMethodDecl>(site.callee)->isVirtual()) {
    lower(site.operands[0]);
    trace_.refuse(fmt::format("'{}' is virtual, and a GPU has no virtual calls", display_name(*site.callee)),
                  "use a template, or a switch on an enum");
  }
  if (const std::string_view name = builtin_name(*site.callee); !name.empty()) return builtin(name, site);
  if (std::optional<Operand> result = standard_call(site)) return *result;

  const auto* method = dyn_cast<clang::CXXMethodDecl>(site.callee);
  if (method != nullptr && method->isTrivial() &&
      (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
    // The source is a reference, so C++ reads it only after it has evaluated the target. If the target has no effects,
    // the source may as well be read first.
    const QualType type = method->getFunctionObjectParameterType();
    const bool reads_now = types_.category(type) == Category::value &&
                           !site.operands[0]->HasSideEffects(context_, false) &&
                           !site.operands[0]->hasNonTrivialCall(context_);
    if (std_name(type) == "initializer_list")
      trace_.refuse("a std::initializer_list cannot be assigned in a kernel", "use a std::array");
    const bool is_temporary =
        types_.category(type) == Category::value && isa<clang::MaterializeTemporaryExpr>(site.operands[1]);
    const std::vector<Operand> sides = emitter_.sequence(site.order, 2, [&](std::size_t i) {
      return i == 1 && (reads_now || is_temporary) ? Operand::value(value(site.operands[1])) : lower(site.operands[i]);
    });
    Operand object = emitter_.pinned_against_store(sides[0]);
    assign_object(object, sides[1], type);
    return object;
  }

  const clang::FunctionDecl* definition = site.callee->getDefinition();
  if (definition == nullptr || !definition->hasBody() || definition->isVariadic()) refuse_call(site);
  return invoke(*definition, arguments(site), site.has_object);
}

Operand Lowering::invoke(const clang::FunctionDecl& callee, std::vector<Operand> operands, bool has_object) {
  if (trace_.is_inside(callee))
    trace_.refuse(fmt::format("'{}' is recursive, and a GPU has no call stack", display_name(callee)),
                  "use a loop, with a std::array as the stack");
  const ir::FunctionRef function = outlined(callee, operands, has_object);
  if (!function) return inlined(callee, std::move(operands), has_object);
  std::vector<ir::ExprRef> args;
  for (const Operand& operand : operands) {
    if (!operand.is_nothing()) args.push_back(emitter_.load(operand));
  }
  return Operand::value(ir::call(function, std::move(args)));
}

/// Returns the function as an IR function of values, or null if this call of it must be inlined.
ir::FunctionRef Lowering::outlined(const clang::FunctionDecl& function, const std::vector<Operand>& operands,
                                   bool has_object) {
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function);
  const QualType result =
      constructor != nullptr ? constructor->getFunctionObjectParameterType() : function.getReturnType();
  if (result->isVoidType() || result->isReferenceType() || types_.category(result) != Category::value) return nullptr;
  const std::vector<QualType> types = operand_types(function, has_object);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!can_pass_by_value(operands[i], types[i], types_)) return nullptr;
  }
  if (const auto found = functions_.find(&function); found != functions_.end()) return found->second;

  auto made = std::make_shared<ir::Function>(
      ir::Function{.name = wgsl_function_name(function), .result = types_.value_type(result)});
  std::vector<Operand> parameters(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_nothing()) continue;
    const std::string name =
        has_object && i == 0
            ? "object"
            : function.getParamDecl(static_cast<unsigned>(i) - unsigned{has_object})->getNameAsString();
    parameters[i] = {
        operands[i].kind,
        ir::use(made->parameters.emplace_back(ir::make_variable(name, operands[i].type(), ir::Space::let)))};
  }
  Frame frame{&function};
  made->body = emitter_.nested([&] { run_body(frame, std::move(parameters), has_object, true); });
  const bool is_pure =
      !ir::any_expr(made->body, [](const ir::Expr& expr) { return ir::info(expr.op).form >= ir::Form::input; });
  return functions_[&function] = is_pure ? made : nullptr;
}

Operand Lowering::inlined(const clang::FunctionDecl& function, std::vector<Operand> operands, bool has_object) {
  Frame frame{&function};
  Join results(emitter_, trace_);
  frame.results = &results;
  ir::Block body = emitter_.nested([&] {
    frame.own_block = emitter_.current_block();
    run_body(frame, std::move(operands), has_object, false);
  });
  if (frame.lacks_statements && !function.getReturnType()->isVoidType()) {
    results.finish();
    emitter_.add(ir::scope(frame.end != 0 ? frame.end : module_.new_label(), std::move(body)));
    throw Refusal();
  }
  if (frame.end != 0) {
    Operand result = results.finish();
    emitter_.add(ir::scope(frame.end, std::move(body)));
    return result;
  }
  emitter_.add_all(std::move(body));
  if (!frame.plain_result && !function.getReturnType()->isVoidType())
    trace_.refuse(fmt::format("'{}' never returns a value", display_name(function)), "add a return statement");
  return frame.plain_result.value_or(Operand{});
}

void Lowering::run_body(Frame& frame, std::vector<Operand> operands, bool has_object, bool is_outlined) {
  const clang::FunctionDecl& function = *frame.function;
  WEFT_EXPECTS(operands.size() == function.getNumParams() + unsigned{has_object});
  const llvm::SaveAndRestore inside(frame_, &frame);
  if (has_object) frame.self = emitter_.pinned(std::move(operands[0]));
  // Arguments are the caller's expressions, so faults in them are reported at the call.
  for (unsigned i = 0; i < function.getNumParams(); ++i)
    bind(*function.getParamDecl(i), std::move(operands[i + unsigned{has_object}]), true);
  trace_.enter(function, is_outlined);
  const auto leave = llvm::make_scope_exit([&] { trace_.leave(); });

  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method != nullptr && method->getParent()->isLambda()) {
    const Operand captured = std::exchange(frame.self, {});
    auto part = captured.parts.begin();
    for (const clang::LambdaCapture& capture : method->getParent()->captures())
      (capture.capturesThis() ? frame.self : frame.locals[capture.getCapturedVar()]) = *part++;
  }
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function);
  if (constructor != nullptr) {
    frame.self = as_object(blank_object(constructor->getFunctionObjectParameterType()), "object");
    run_initializers(*constructor);
  }
  statement(function.getBody());
  if (constructor != nullptr && is_reachable()) return_statement(nullptr);
}

}  // namespace weft::compiler
