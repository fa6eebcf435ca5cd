#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

/// The expression that a node only wraps, or null.
const clang::Expr* wrapped(const clang::Expr& expr) {
  if (const auto* parentheses = dyn_cast<clang::ParenExpr>(&expr)) return parentheses->getSubExpr();
  if (const auto* full = dyn_cast<clang::FullExpr>(&expr)) return full->getSubExpr();
  if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expr)) return argument->getExpr();
  if (const auto* init = dyn_cast<clang::CXXDefaultInitExpr>(&expr)) return init->getExpr();
  if (const auto* parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&expr)) return parameter->getReplacement();
  if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expr)) return rewritten->getSemanticForm();
  if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(&expr)) return temporary->getSubExpr();
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expr))
    return list->isTransparent() ? list->getInit(0) : nullptr;
  const auto* cast = dyn_cast<clang::CastExpr>(&expr);
  if (cast == nullptr) return nullptr;
  const clang::CastKind kind = cast->getCastKind();
  return kind == clang::CK_NoOp || kind == clang::CK_ConstructorConversion || kind == clang::CK_UserDefinedConversion
             ? cast->getSubExpr()
             : nullptr;
}

std::size_t base_position(const clang::CXXRecordDecl& record, const clang::CXXBaseSpecifier* base) {
  return static_cast<std::size_t>(base - record.bases_begin());
}

/// The class of an object, or of what `this` points to.
const clang::CXXRecordDecl* class_of(QualType type) {
  return (type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl();
}

const Operand& usable(const Operand& operand) {
  if (operand.kind == Operand::Kind::refused) throw Refusal();
  return operand;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the caller's expression
}

}  // namespace

Operand Lowering::lower(const clang::Expr* expr) {
  const At at(trace_, expr->getExprLoc());
  try {
    if (isa<clang::CXXConstCastExpr>(expr) && !trace_.is_in_library())
      trace_.refuse("kernels cannot cast 'const' away", "take the object by a mutable reference");
    if (std::optional<Operand> known = constant(*expr)) return *known;
    const clang::Expr* inner = wrapped(*expr);
    Operand operand = inner != nullptr ? lower(inner) : lower_node(*expr);
    const ir::Variable* variable =
        operand.is_object() && expr->getType().isVolatileQualified() ? ir::root(*operand.expr) : nullptr;
    if (variable != nullptr && variable->is_shared()) {
      trace_.refuse("'volatile' does not order the accesses of different invocations",
                    "drop it and put a barrier between the steps, or use subgroup_add, a shuffle or an Atomic");
    }
    return operand;
  } catch (const Refusal&) {
    return stand_in(*expr);
  }
}

/// Reads an object with no detour through a reference where it can.
ir::ExprRef Lowering::value(const clang::Expr* expr) {
  const At at(trace_, expr->getExprLoc());
  if (expr->isGLValue() && !isa<clang::CXXConstCastExpr>(expr)) {
    if (const clang::Expr* inner = wrapped(*expr)) return value(inner);
    if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expr)) return value(temporary->getSubExpr());
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expr)) return conditional(*choice, true).expr;
    if (const auto* called = dyn_cast<clang::CallExpr>(expr);
        called != nullptr && called->getDirectCallee() != nullptr) {
      if (ir::ExprRef chosen = min_or_max(call_site(*called))) return chosen;
    }
  }
  const Operand operand = lower(expr);
  if (operand.kind != Operand::Kind::value && !operand.is_object()) types_.value_type(expr->getType());
  return emitter_.load(operand);
}

Operand Lowering::member_base(const clang::MemberExpr& access) {
  return access.isArrow() ? pointee(access.getBase()) : lower(access.getBase());
}

Operand Lowering::call_expression(const clang::CallExpr& expr) {
  const clang::Expr* callee = expr.getCallee()->IgnoreParenImpCasts();
  if (const auto* scalar = dyn_cast<clang::CXXPseudoDestructorExpr>(callee)) {
    lower(scalar->getBase());
    return {};
  }
  // The object in `a[i++].f()` is evaluated even if `f` is static.
  const auto* access = dyn_cast<clang::MemberExpr>(callee);
  if (access != nullptr && !isa<clang::CXXMemberCallExpr>(expr) && expr.getDirectCallee() != nullptr)
    member_base(*access);
  return call(call_site(expr));
}

Operand Lowering::lower_node(const clang::Expr& expr) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expr)) return named(*name->getDecl());
  if (isa<clang::CXXThisExpr>(expr)) return pointer_to(frame_->self, expr.getType());
  if (isa<clang::CXXNullPtrLiteralExpr>(expr)) return Operand::declaration(nullptr);
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expr)) return conversion(*cast);
  if (const auto* one = dyn_cast<clang::UnaryOperator>(&expr)) return unary(*one);
  if (const auto* two = dyn_cast<clang::BinaryOperator>(&expr)) return binary(*two);
  if (const auto* three = dyn_cast<clang::ConditionalOperator>(&expr)) return conditional(*three, false);
  if (const auto* called = dyn_cast<clang::CallExpr>(&expr)) return call_expression(*called);
  if (const auto* made = dyn_cast<clang::CXXNewExpr>(&expr)) return construct_in_place(*made);
  if (const auto* text = dyn_cast<clang::StringLiteral>(&expr)) return string_literal(*text);
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(&expr)) return initializer_list(*list);
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(&expr)) return construct(*made);
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expr)) return closure(*lambda);
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expr))
    return aggregate(expr.getType(), list->inits(), list->getArrayFiller());
  if (const auto* list = dyn_cast<clang::CXXParenListInitExpr>(&expr))
    return aggregate(expr.getType(), list->getInitExprs(), list->getArrayFiller());
  if (const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(&expr)) {
    if (!expr.getType().isTriviallyCopyableType(context_))
      trace_.refuse("this copies an array whose elements have a copy constructor", "copy them in a loop");
    return Operand::value(value(copy->getCommonExpr()->getSourceExpr()));
  }
  if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(&expr)) {
    std::vector<Operand> forwarded;
    for (const clang::ParmVarDecl* parameter : frame_->function->parameters()) forwarded.push_back(named(*parameter));
    const clang::FunctionDecl* constructor = inherited->getConstructor()->getDefinition();
    if (constructor != nullptr) return invoke(*constructor, std::move(forwarded), false);
  }
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&expr))
    return as_object(lower(temporary->getSubExpr()), "value");
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(expr))
    return expr.getType()->isVoidType() ? Operand{} : blank_object(expr.getType());
  if (const auto* item = dyn_cast<clang::ArraySubscriptExpr>(&expr)) return subscript(*item);
  if (const auto* access = dyn_cast<clang::MemberExpr>(&expr)) {
    const Operand whole = member_base(*access);
    const auto* field = dyn_cast<clang::FieldDecl>(access->getMemberDecl());
    if (field == nullptr) return named(*access->getMemberDecl());
    const auto& record = *cast<clang::CXXRecordDecl>(field->getParent());
    return member_of(whole, record, record.getNumBases() + field->getFieldIndex());
  }
  refuse_expression(expr);
}

Operand Lowering::named(const clang::ValueDecl& decl) {
  if (const auto found = frame_->locals.find(&decl); found != frame_->locals.end()) return usable(found->second);
  if (const auto* binding = dyn_cast<clang::BindingDecl>(&decl)) return lower(binding->getBinding());
  if (const auto* item = dyn_cast<clang::EnumConstantDecl>(&decl))
    return from_constant(clang::APValue(item->getInitVal()), decl.getType());
  if (isa<clang::FunctionDecl>(decl)) return Operand::declaration(&decl);
  if (std::optional<Operand> known = constant_object(decl)) return *known;
  const std::string name = decl.getNameAsString();
  if (std_name(decl.getType()) == "basic_ostream")
    trace_.refuse(fmt::format("a GPU has no streams such as 'std::{}'", name), print_advice({}));
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  if (variable != nullptr && variable->hasLocalStorage())
    trace_.refuse(fmt::format("'{}' is used in its own initialiser", name), "declare it first");
  if (decl.getType().getNonReferenceType().isConstQualified())
    trace_.refuse(fmt::format("the value of '{}' is not known at compile time", name),
                  "make it constexpr, or pass it in a Uniform");
  trace_.refuse(fmt::format("'{}' is a mutable global or static variable, which a GPU cannot see", name),
                "make it constexpr, or pass it in a binding");
}

Operand Lowering::member_of(const Operand& whole, const clang::CXXRecordDecl& record, std::size_t member) {
  // An empty base keeps the whole object, for a later cast back to it.
  const Member part = types_.members(record)[member];
  if (!part.type->isReferenceType() && types_.category(part.type) == Category::stateless)
    return part.field != nullptr ? Operand{} : whole;
  const std::optional<u32> position = types_.part_position(record, member);
  if (!position) return whole;
  if (whole.kind == Operand::Kind::bundle) return usable(whole.parts.at(*position));
  return whole.inner([&](const ir::ExprRef& place) { return ir::member(place, *position); });
}

Operand Lowering::element(const clang::Expr* whole, const clang::Expr* position) {
  std::vector<Operand> operands =
      emitter_.sequence(Order::left_to_right, 2, [&](std::size_t i) { return lower(i == 0 ? whole : position); });
  if (operands[0].kind == Operand::Kind::handle) operands[0].kind = Operand::Kind::place;
  const ir::ExprRef& written = operands[1].expr;
  const ir::ExprRef at =
      written->type->size < 4 ? ir::convert(ir::integer_type(written->type->of_signed(), 4), written) : written;
  return operands[0].inner([&](const ir::ExprRef& place) { return ir::index(place, at); });
}

/// Goes from an object to one of its bases, or back.
Operand Lowering::class_conversion(const clang::CastExpr& cast, Operand object) {
  const clang::CXXRecordDecl* record = class_of(cast.getSubExpr()->getType());
  if (cast.getCastKind() != clang::CK_BaseToDerived) {
    for (const clang::CXXBaseSpecifier* base : cast.path()) {
      object = member_of(object, *record, base_position(*record, base));
      record = base->getType()->getAsCXXRecordDecl();
    }
    return object;
  }
  const QualType derived = context_.getRecordType(class_of(cast.getType()));
  if (types_.category(derived) != Category::value) {
    if (types_.category(context_.getRecordType(record)) == Category::stateless) return object;
  } else if (object.is_object()) {
    const ir::TypeRef wanted = types_.value_type(derived);
    bool is_there = true;
    object = object.inner([&](ir::ExprRef place) {
      while (place->type != wanted && place->op == ir::Op::member) place = place->args[0];
      is_there = is_there && place->type == wanted;
      return place;
    });
    if (is_there) return object;
  }
  trace_.refuse("weftc cannot see the derived object behind this cast", "pass the derived object itself");
}

Operand Lowering::conversion(const clang::CastExpr& cast) {
  if (std::optional<Operand> pointer = pointer_conversion(cast)) return *pointer;
  const clang::Expr* source = cast.getSubExpr();
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue: return Operand::value(value(source));
    case clang::CK_ToVoid: lower(source); return {};
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
    case clang::CK_BaseToDerived: return class_conversion(cast, lower(source));
    case clang::CK_FloatingRealToComplex:
    case clang::CK_FloatingComplexToReal:
    case clang::CK_FloatingComplexCast: return complex_conversion(cast);
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingCast:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingToIntegral: return numeric_conversion(cast);
    case clang::CK_LValueBitCast:
    case clang::CK_LValueToRValueBitCast: trace_.refuse("kernels cannot reinterpret an object", "use std::bit_cast");
    default: refuse_expression(cast);
  }
}

Operand Lowering::numeric_conversion(const clang::CastExpr& cast) {
  const QualType to = cast.getType();
  const ir::ExprRef source = lower(cast.getSubExpr()).expr;
  const auto* enumeration = to->getAs<clang::EnumType>();
  const bool is_truth = enumeration != nullptr && enumeration->getDecl()->getIntegerType()->isBooleanType();
  return Operand::value(ir::convert(types_.value_type(to), is_truth ? ir::convert(ir::bool_type(), source) : source));
}

}  // namespace weft::compiler
