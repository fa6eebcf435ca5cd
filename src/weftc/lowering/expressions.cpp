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
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(&expr)) return list->getSubExpr();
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
  return operand;
}

}  // namespace

Operand Lowering::lower(const clang::Expr* expr) {
  const At at(trace_, expr->getExprLoc());
  try {
    if (isa<clang::CXXConstCastExpr>(expr))
      trace_.refuse("kernels cannot cast 'const' away", "take the object by a mutable reference");
    if (std::optional<Operand> known = constant(*expr)) return *known;
    const clang::Expr* inner = wrapped(*expr);
    return inner != nullptr ? lower(inner) : lower_node(*expr);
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
    if (const auto* called = dyn_cast<clang::CallExpr>(expr)) {
      if (ir::ExprRef chosen = min_or_max(call_site(*called))) return chosen;
    }
  }
  const Operand operand = lower(expr);
  if (operand.kind != Operand::Kind::value && !operand.is_object()) types_.value_type(expr->getType());
  return emitter_.load(operand);
}

/// Lowers the initialiser of a variable, parameter, member or result of that type. A reference gets the object itself.
Operand Lowering::initial(const clang::Expr* expr, QualType type) {
  if (type->isPointerType() || type->isFunctionReferenceType()) {
    const At at(trace_, expr->getExprLoc());
    types_.value_type(context_.getPointerType(type->getPointeeType()));
  }
  return lower(expr);
}

Operand Lowering::lower_node(const clang::Expr& expr) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expr)) return named(*name->getDecl());
  if (isa<clang::CXXThisExpr>(expr)) return frame_->self;
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expr)) return conversion(*cast);
  if (const auto* one = dyn_cast<clang::UnaryOperator>(&expr)) return unary(*one);
  if (const auto* two = dyn_cast<clang::BinaryOperator>(&expr)) return binary(*two);
  if (const auto* three = dyn_cast<clang::ConditionalOperator>(&expr)) return conditional(*three, false);
  if (const auto* called = dyn_cast<clang::CallExpr>(&expr)) {
    // The object in `a[i++].f()` is evaluated even if `f` is static.
    const auto* access = dyn_cast<clang::MemberExpr>(called->getCallee()->IgnoreParenImpCasts());
    if (access != nullptr && !isa<clang::CXXMemberCallExpr>(called)) lower(access->getBase());
    return call(call_site(*called));
  }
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
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(&expr)) {
    const auto* decay = dyn_cast<clang::ImplicitCastExpr>(subscript->getBase()->IgnoreParens());
    if (decay == nullptr || decay->getCastKind() != clang::CK_ArrayToPointerDecay)
      types_.value_type(subscript->getBase()->getType());
    return element(decay->getSubExpr(), subscript->getIdx());
  }
  if (const auto* access = dyn_cast<clang::MemberExpr>(&expr)) {
    const Operand whole = lower(access->getBase());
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
  if (isa<clang::FunctionDecl>(decl)) types_.value_type(context_.getPointerType(decl.getType()));
  if (std::optional<Operand> known = constant_object(decl)) return *known;
  const std::string name = decl.getNameAsString();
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
  if (record.isInStdNamespace() && record.getName() == "initializer_list") {
    trace_.refuse("a std::initializer_list offers only size() and range-based for in a kernel", "use a std::array");
  }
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
  const ir::ExprRef at = written->type->of_bools() ? ir::convert(ir::u32_type(), written) : written;
  return operands[0].inner([&](const ir::ExprRef& place) { return ir::index(place, at); });
}

Operand Lowering::conversion(const clang::CastExpr& cast) {
  const clang::Expr* source = cast.getSubExpr();
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue:
      // The only pointer that has a name is that of a range-based `for`.
      if (cast.getType()->isPointerType() || types_.category(cast.getType()) == Category::wide) return lower(source);
      return Operand::value(value(source));
    case clang::CK_ToVoid: lower(source); return {};
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase: {
      Operand object = lower(source);
      const clang::CXXRecordDecl* record = class_of(source->getType());
      for (const clang::CXXBaseSpecifier* base : cast.path()) {
        object = member_of(object, *record, base_position(*record, base));
        record = base->getType()->getAsCXXRecordDecl();
      }
      return object;
    }
    case clang::CK_BaseToDerived: {
      Operand object = lower(source);
      const QualType derived = context_.getRecordType(class_of(cast.getType()));
      if (types_.category(derived) != Category::value) {
        if (types_.category(context_.getRecordType(class_of(source->getType()))) == Category::stateless) return object;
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
  Operand source = lower(cast.getSubExpr());
  if (types_.category(to) == Category::wide) {
    if (source.kind == Operand::Kind::wide) return source;
    if (source.expr->type->of_floats()) check_not_wide(to);
    if (!source.expr->type->of_signed())
      return Operand::wide(ir::convert(ir::u32_type(), source.expr), ir::u32_constant(0));
    return Operand::wide(
        source.expr, ir::convert(ir::u32_type(), ir::make(ir::Op::shift_right, {source.expr, ir::u32_constant(31)})));
  }
  const ir::TypeRef type = types_.value_type(to);
  if (source.kind == Operand::Kind::wide && !type->of_integers() && ir::scalar_value(source.parts[0].expr) != 0U)
    check_not_wide(cast.getSubExpr()->getType());
  const auto* enumeration = to->getAs<clang::EnumType>();
  const bool is_truth = enumeration != nullptr && enumeration->getDecl()->getIntegerType()->isBooleanType();
  const ir::ExprRef converted = ir::convert(type, is_truth ? ir::convert(ir::bool_type(), source.expr) : source.expr);
  const auto bits = static_cast<u32>(context_.getTypeSize(to));
  if (!to->isEnumeralType() || bits == 32) return Operand::value(converted);
  return Operand::value(ir::make(ir::Op::extract_bits, {converted, ir::u32_constant(0), ir::u32_constant(bits)}));
}

}  // namespace weft::compiler
