// Lowers constant expressions, which Clang evaluates. So a constant may pass through `long double` and any constexpr
// function.
#include <bit>
#include <weft/detail/half.hpp>

#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

std::optional<clang::APValue> evaluated(const clang::Expr& expr, const clang::ASTContext& context) {
  clang::Expr::EvalResult result;
  if (!expr.isPRValue() || !expr.EvaluateAsRValue(result, context) || result.HasSideEffects ||
      result.HasUndefinedBehavior)
    return std::nullopt;
  return std::move(result.Val);
}

u32 single_precision_bits(llvm::APFloat number) {
  bool inexact = false;
  number.convert(llvm::APFloat::IEEEsingle(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return std::bit_cast<u32>(number.convertToFloat());
}

}  // namespace

ir::Word word_of(ir::TypeRef scalar, const llvm::APSInt& value) {
  return ir::integer_word(scalar, value.extOrTrunc(64).getZExtValue());
}

/// Returns the object in which a constant pointer's path starts.
Operand Lowering::constant_base(const clang::APValue::LValueBase& base) {
  if (const auto* decl = base.dyn_cast<const clang::ValueDecl*>()) return named(*decl);
  const auto& expr = *base.get<const clang::Expr*>();
  if (const auto* text = dyn_cast<clang::StringLiteral>(&expr)) return string_literal(*text);
  const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&expr);
  if (temporary == nullptr || temporary->getLifetimeExtendedTemporaryDecl() == nullptr) refuse_expression(expr);
  return Operand::place(from_constant(*temporary->getOrCreateValue(false), expr.getType()).expr);
}

ir::ExprRef Lowering::constant_address(const clang::APValue& known) {
  if (known.isNullPointer()) return ir::zero(pointer_type());
  if (!known.getLValueBase() || !known.hasLValuePath())
    trace_.refuse("this constant is a pointer that was made by a cast", "point to the object by its name");
  Operand object = constant_base(known.getLValueBase());
  QualType type = known.getLValueBase().getType();
  bool is_item = false;
  for (const clang::APValue::LValuePathEntry step : known.getLValuePath()) {
    is_item = type->isArrayType();
    if (is_item) {
      object.expr =
          ir::index(pointers_.rooted(object.expr), ir::u32_constant(static_cast<u32>(step.getAsArrayIndex())));
      type = array_element(type);
      continue;
    }
    const clang::CXXRecordDecl& record = *type->getAsCXXRecordDecl();
    const clang::Decl* part = step.getAsBaseOrMember().getPointer()->getCanonicalDecl();
    const std::vector<Member> members = types_.members(record);
    const auto member = std::ranges::find_if(members, [&](const Member& each) {
      return each.field != nullptr ? each.field == part : each.type->getAsCXXRecordDecl()->getCanonicalDecl() == part;
    });
    object = member_of(Operand::place(pointers_.rooted(object.expr)), record,
                       static_cast<std::size_t>(member - members.begin()));
    type = member->type;
  }
  const ir::ExprRef address = pointers_.address_of(object);
  return known.isLValueOnePastTheEnd() && !is_item ? pointers_.moved(address, ir::Op::add, ir::u32_constant(1))
                                                   : address;
}

void Lowering::add_words(const clang::APValue& known, QualType type, std::vector<ir::Word>& words) {
  if (known.isInt()) {
    words.push_back(word_of(types_.value_type(type), known.getInt()));
  } else if (known.isFloat()) {
    words.push_back(known.getFloat().bitcastToAPInt().getZExtValue());
  } else if (known.isLValue()) {
    std::ranges::copy(constant_address(known)->words, std::back_inserter(words));
  } else if (known.isComplexFloat()) {
    const QualType part = type->castAs<clang::ComplexType>()->getElementType();
    add_words(clang::APValue(known.getComplexFloatReal()), part, words);
    add_words(clang::APValue(known.getComplexFloatImag()), part, words);
  } else if (known.isUnion() && known.getUnionField() != nullptr &&
             types_.category(known.getUnionField()->getType()) == Category::value) {
    add_words(known.getUnionValue(), known.getUnionField()->getType(), words);
  } else if (known.isArray()) {
    for (unsigned i = 0; i < known.getArraySize(); ++i) {
      add_words(i < known.getArrayInitializedElts() ? known.getArrayInitializedElt(i) : known.getArrayFiller(),
                array_element(type), words);
    }
  } else if (!known.isStruct()) {
    if (types_.category(type) == Category::value) words.resize(words.size() + types_.value_type(type)->words);
  } else if (weft_name(type) == "f16") {
    words.push_back(std::bit_cast<u32>(
        detail::float_from_half_bits(static_cast<std::uint16_t>(known.getStructField(0).getInt().getZExtValue()))));
  } else {
    unsigned base = 0;
    for (const Member& member : types_.members(*type->getAsCXXRecordDecl())) {
      add_words(
          member.field != nullptr ? known.getStructField(member.field->getFieldIndex()) : known.getStructBase(base++),
          member.type, words);
    }
  }
}

Operand Lowering::from_constant(const clang::APValue& known, QualType type) {
  if (types_.category(type) == Category::stateless) return {};
  if (types_.category(type) == Category::bundle && known.isStruct()) {
    Operand bundle;
    unsigned base = 0;
    for (const Member& member : types_.members(*type->getAsCXXRecordDecl())) {
      Operand& part = bundle.parts.emplace_back(from_constant(
          member.field != nullptr ? known.getStructField(member.field->getFieldIndex()) : known.getStructBase(base++),
          member.type));
      if (part.kind == Operand::Kind::value) part.kind = Operand::Kind::place;
    }
    return bundle;
  }
  const ir::TypeRef value_type = types_.value_type(type);
  std::vector<ir::Word> words;
  add_words(known, type, words);
  return Operand::value(ir::constant(value_type, std::move(words)));
}

std::optional<Operand> Lowering::constant(const clang::Expr& expr) {
  const QualType type = expr.getType();
  if (!expr.isPRValue() || type->isVoidType() || types_.holds_address(type)) return std::nullopt;
  if (types_.category(type) != Category::value) return std::nullopt;
  const std::optional<clang::APValue> known = evaluated(expr, context_);
  return known ? std::optional(from_constant(*known, type)) : std::nullopt;
}

std::optional<Operand> Lowering::constant_object(const clang::ValueDecl& decl) {
  if (const auto found = constants_.find(&decl); found != constants_.end()) {
    if (found->second.kind == Operand::Kind::refused)
      trace_.refuse(fmt::format("the constant '{}' points to itself", decl.getNameAsString()), "link by indices");
    return found->second;
  }
  const clang::APValue* known = nullptr;
  if (const auto* argument = dyn_cast<clang::TemplateParamObjectDecl>(&decl)) known = &argument->getValue();
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  if (variable != nullptr && context_.getBaseElementType(decl.getType()).isConstQualified() &&
      variable->getAnyInitializer(variable) != nullptr) {
    known = variable->evaluateValue();
  }
  if (known == nullptr) return std::nullopt;
  // An alias, or a struct with references, is worked out anew wherever it is used.
  const Category category = types_.category(decl.getType());
  if (types_.holds_address(decl.getType()) && category != Category::value && category != Category::stateless) {
    if (variable == nullptr)
      trace_.refuse("this template argument is a struct that holds an address", "make that an argument itself");
    return as_object(lower(variable->getInit()), decl.getNameAsString());
  }

  constants_[&decl] = {Operand::Kind::refused};
  auto forget = llvm::make_scope_exit([&] { constants_.erase(&decl); });
  Operand object = from_constant(*known, decl.getType());
  forget.release();
  if (object.kind == Operand::Kind::value) {
    object.kind = Operand::Kind::place;
    if (object.type()->contains(ir::TypeKind::array))
      object.expr = pointers_.table(decl.getNameAsString(), object.expr);
  }
  return constants_[&decl] = object;
}

Operand Lowering::string_literal(const clang::StringLiteral& literal) {
  const ir::TypeRef type = types_.value_type(literal.getType());
  std::vector<ir::ExprRef> letters;
  for (u32 i = 0; i < type->count; ++i)
    letters.push_back(
        ir::convert(type->element, ir::u32_constant(i < literal.getLength() ? literal.getCodeUnit(i) : 0)));
  const ir::ExprRef text = ir::construct(type, std::move(letters));
  if (!literal.isGLValue()) return Operand::value(text);
  ir::ExprRef& table = strings_[&literal];
  if (!table) table = pointers_.table("text", text);
  return Operand::place(table);
}

/// Lowers an argument that a constructor converts to `scalar`, as in `vec3f(0.5, x, 1)`.
ir::ExprRef Lowering::value_as(const clang::Expr* expr, ir::TypeRef scalar) {
  const std::optional<clang::APValue> known =
      expr->getType()->isFloatingType() ? evaluated(*expr, context_) : std::nullopt;
  if (known && scalar->of_floats())
    return ir::convert(scalar, ir::constant(ir::f32_type(), {single_precision_bits(known->getFloat())}));
  ir::ExprRef given = lower(expr).expr;
  // The constructor of `f16` rounds to an `f32` first.
  if (ir::is_half(scalar) && ir::has_64_bits(given->type)) given = ir::convert(ir::f32_type(), given);
  return ir::convert(ir::with_scalar(given->type, scalar), given);
}

}  // namespace weft::compiler
