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
  if (types.category(referred) == Category::alias || types.holds_address(referred)) return false;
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
  if (site.callee == nullptr) {
    const auto* through_member = dyn_cast<clang::BinaryOperator>(expr.getCallee()->IgnoreParens());
    const bool names_method = through_member != nullptr && through_member->isPtrMemOp();
    site.callee =
        dyn_cast_or_null<clang::FunctionDecl>(lower(names_method ? through_member->getRHS() : expr.getCallee()).named);
  }
  if (site.callee == nullptr)
    trace_.refuse("this calls through a null pointer", "set the pointer where it is declared, or pass a lambda");
  const auto* method = dyn_cast<clang::CXXMethodDecl>(site.callee);
  site.has_object = method != nullptr && method->isInstance();
  if (const auto* written = dyn_cast<clang::CXXOperatorCallExpr>(&expr)) {
    site.order = operator_order(*written);
  } else if (const auto* member = dyn_cast<clang::CXXMemberCallExpr>(&expr)) {
    const clang::Expr* object = member->getImplicitObjectArgument();
    site.operands.insert(site.operands.begin(), object->getType()->isPointerType() ? dereferenced(object) : object);
    site.order = Order::first_then_unspecified;
  }
  return site;
}

std::vector<Operand> Lowering::arguments(const CallSite& site) {
  return emitter_.sequence(site.order, site.operands.size(), [&](std::size_t i) { return lower(site.operands[i]); });
}

Operand Lowering::call(const CallSite& site) {
  if (site.has_object && cast<clang::CXXMethodDecl>(site.callee)->isVirtual()) {
    lower(site.operands[0]);
    trace_.refuse(fmt::format("'{}' is virtual, and a GPU has no virtual calls", display_name(*site.callee)),
                  "use a template, or a switch on an enum");
  }
  if (const std::string_view name = builtin_name(*site.callee); !name.empty()) return builtin(name, site);
  if (is_of_atomic_ref(*site.callee)) return atomic_ref_call(site);
  if (std::optional<Operand> result = standard_call(site)) return *result;

  const auto* method = dyn_cast<clang::CXXMethodDecl>(site.callee);
  if (method != nullptr && method->isLambdaStaticInvoker())
    trace_.refuse("this calls a lambda through a pointer to a function", "keep the lambda in an 'auto' variable");
  if (isa<clang::CXXDestructorDecl>(site.callee) && method->isTrivial()) {
    lower(site.operands[0]);
    return {};
  }
  if (method != nullptr && method->isTrivial() &&
      (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
    // The source is a reference, so C++ reads it only after it has evaluated the target. If the target has no effects,
    // the source may as well be read first.
    const QualType type = method->getFunctionObjectParameterType();
    const bool reads_now = types_.category(type) == Category::value &&
                           !site.operands[0]->HasSideEffects(context_, false) &&
                           !site.operands[0]->hasNonTrivialCall(context_);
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
  if (result->isVoidType() || result->isReferenceType() || types_.category(result) != Category::value ||
      types_.holds_address(result))
    return nullptr;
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
  // A pointer to the copy of an argument would not be one to the argument, or to what lies beside it.
  const bool takes_address = std::ranges::any_of(made->parameters, [&](const ir::VariableRef& parameter) {
    return emitter_.flow().is_pointed_to(parameter.get());
  });
  return functions_[&function] = is_pure && !takes_address ? made : nullptr;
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
  const std::size_t first_link = emitter_.flow().links().size();
  const std::size_t first_local = emitter_.locals_so_far();
  if (constructor != nullptr) {
    frame.self = as_object(blank_object(constructor->getFunctionObjectParameterType()), "object");
    run_initializers(*constructor);
  }
  statement(function.getBody());
  if (constructor == nullptr) return;
  if (is_reachable()) return_statement(nullptr);
  note_self_pointers(frame.self, first_link, first_local);
}

}  // namespace weft::compiler
