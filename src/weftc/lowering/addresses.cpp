// The expressions that make, use and convert pointers. pointers.hpp has the operations themselves.
//
// A pointer to a function, to a member, or to an object that is no IR value is an alias. It never reaches the IR: its
// operand is that of what it points to, so it cannot be moved or changed at run time.
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

bool same_operand(const Operand& a, const Operand& b) {
  return a.kind == b.kind && a.named == b.named && (a.expr && b.expr ? ir::same(*a.expr, *b.expr) : a.expr == b.expr) &&
         std::ranges::equal(a.parts, b.parts, same_operand);
}

bool is_null_alias(const Operand& alias) { return alias.kind == Operand::Kind::declaration && alias.named == nullptr; }

bool is_class_cast(const clang::CastExpr& cast) {
  return cast.getCastKind() == clang::CK_DerivedToBase || cast.getCastKind() == clang::CK_UncheckedDerivedToBase ||
         cast.getCastKind() == clang::CK_BaseToDerived;
}

/// Returns the expression under its parentheses, and under the casts that only add `const`.
const clang::Expr* bare(const clang::Expr* expr) {
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(expr->IgnoreParens());
  return cast != nullptr && cast->getCastKind() == clang::CK_NoOp ? bare(cast->getSubExpr()) : expr->IgnoreParens();
}

const clang::Expr* operand_of(const clang::Expr* expr, clang::UnaryOperatorKind kind) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(bare(expr));
  return unary != nullptr && unary->getOpcode() == kind ? unary->getSubExpr() : nullptr;
}

const clang::Expr* decayed_array(const clang::Expr* expr) {
  const auto* decay = dyn_cast<clang::ImplicitCastExpr>(bare(expr));
  return decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay ? decay->getSubExpr() : nullptr;
}

}  // namespace

bool Lowering::is_alias(QualType type) const { return types_.category(type) == Category::alias; }

const clang::Expr* Lowering::dereferenced(const clang::Expr* pointer) const {
  return clang::UnaryOperator::Create(context_, const_cast<clang::Expr*>(pointer), clang::UO_Deref,
                                      pointer->getType()->getPointeeType(), clang::VK_LValue, clang::OK_Ordinary,
                                      pointer->getExprLoc(), false, {});
}

Operand Lowering::pointer_to(const Operand& object, QualType pointer) {
  return is_alias(pointer) ? object : Operand::value(pointers_.address_of(object));
}

/// Takes no address where the source names the object itself, as in `this->x` and `*&x`.
Operand Lowering::pointee(const clang::Expr* pointer) {
  const clang::Expr* inner = bare(pointer);
  if (isa<clang::CXXThisExpr>(inner)) return frame_->self;
  if (const clang::Expr* object = operand_of(inner, clang::UO_AddrOf)) return lower(object);
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(inner->IgnoreImpCasts())) {
    const auto item = frame_->range_items.find(name->getDecl());
    if (item != frame_->range_items.end()) return item->second;
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(inner); cast != nullptr && is_class_cast(*cast))
    return class_conversion(*cast, pointee(cast->getSubExpr()));

  Operand address = lower(pointer);
  if (!is_alias(pointer->getType()))
    return pointers_.pointee(address.expr, types_.value_type(pointer->getType()->getPointeeType()));
  if (is_null_alias(address)) trace_.refuse("this pointer is null", "set it where it is declared");
  return address;
}

ir::ExprRef Lowering::moved_pointer(const clang::Expr* left, Op op, const clang::Expr* right, Order order) {
  const std::size_t base = left->getType()->isPointerType() ? 0 : 1;
  check_movable((base == 0 ? left : right)->getType());
  const std::vector<Operand> sides =
      emitter_.sequence(order, 2, [&](std::size_t i) { return lower(i == 0 ? left : right); });
  return pointers_.moved(sides[base].expr, op, sides[1 - base].expr);
}

void Lowering::check_movable(QualType pointer) {
  if (is_alias(pointer) || pointer->isVoidPointerType()) {
    trace_.refuse(fmt::format("a kernel can do no arithmetic on a '{}'", types_.spelling(pointer)),
                  "point into an array of plain values");
  }
}

Operand Lowering::subscript(const clang::ArraySubscriptExpr& expr) {
  if (const clang::Expr* array = decayed_array(expr.getBase())) return element(array, expr.getIdx());
  return pointers_.pointee(moved_pointer(expr.getLHS(), Op::add, expr.getRHS(), Order::left_to_right),
                           types_.value_type(expr.getType()));
}

/// `&*p` and `&p[i]` read nothing, so they may be null or past the end.
Operand Lowering::address(const clang::UnaryOperator& expr) {
  const clang::Expr* object = bare(expr.getSubExpr());
  if (expr.getType()->isMemberPointerType()) return Operand::declaration(cast<clang::DeclRefExpr>(object)->getDecl());
  if (const clang::Expr* pointer = operand_of(object, clang::UO_Deref)) return lower(pointer);
  const auto* item = dyn_cast<clang::ArraySubscriptExpr>(object);
  if (item != nullptr && decayed_array(item->getBase()) == nullptr)
    return Operand::value(moved_pointer(item->getLHS(), Op::add, item->getRHS(), Order::left_to_right));
  return pointer_to(lower(object), expr.getType());
}

std::optional<Operand> Lowering::pointer_unary(const clang::UnaryOperator& expr) {
  if (expr.getOpcode() == clang::UO_Deref) return pointee(expr.getSubExpr());
  if (expr.getOpcode() == clang::UO_AddrOf) return address(expr);
  if (!expr.isIncrementDecrementOp() || !expr.getType()->isPointerType()) return std::nullopt;
  check_movable(expr.getType());
  Operand object = emitter_.pinned(lower(expr.getSubExpr()));
  const ir::ExprRef before = expr.isPostfix() ? emitter_.snapshot(emitter_.load(object), "old") : nullptr;
  emitter_.store(object, pointers_.moved(emitter_.load(object), expr.isIncrementOp() ? Op::add : Op::subtract,
                                         ir::u32_constant(1)));
  return before ? Operand::value(before) : object;
}

void Lowering::assign_alias(const Operand& alias, const Operand& source, QualType type) {
  if (same_operand(alias, source)) return;
  trace_.refuse(fmt::format("this changes a '{}', which must be known at compile time", types_.spelling(type)),
                "set it where it is declared, and choose with an if or a switch");
}

Operand Lowering::alias_binary(const clang::BinaryOperator& expr) {
  const QualType type = expr.getLHS()->getType();
  if (expr.getOpcode() != clang::BO_Assign && !expr.isEqualityOp()) check_movable(type);
  const Operand right = lower(expr.getRHS());
  Operand left = lower(expr.getLHS());
  if (expr.getOpcode() == clang::BO_Assign) {
    assign_alias(left, right, type);
    return left;
  }
  const bool is_same = same_operand(left, right);
  if (!is_same && left.kind != Operand::Kind::declaration && right.kind != Operand::Kind::declaration) {
    trace_.refuse(fmt::format("a kernel cannot tell whether one '{}' is another", types_.spelling(type)),
                  "compare the objects, or their indices");
  }
  return Operand::value(ir::bool_constant(is_same == (expr.getOpcode() == clang::BO_EQ)));
}

Operand Lowering::member_through_pointer(const clang::BinaryOperator& expr) {
  const Operand whole = expr.getOpcode() == clang::BO_PtrMemI ? pointee(expr.getLHS()) : lower(expr.getLHS());
  const auto* field = dyn_cast_or_null<clang::FieldDecl>(lower(expr.getRHS()).named);
  if (field == nullptr) refuse_expression(expr);
  const auto& record = *cast<clang::CXXRecordDecl>(field->getParent());
  return member_of(whole, record, record.getNumBases() + field->getFieldIndex());
}

std::optional<Operand> Lowering::pointer_binary(const clang::BinaryOperator& expr) {
  const clang::Expr* left = expr.getLHS();
  const clang::Expr* right = expr.getRHS();
  const clang::BinaryOperatorKind kind = expr.getOpcode();
  if (expr.isPtrMemOp()) return member_through_pointer(expr);
  if (is_alias(left->getType())) return alias_binary(expr);
  if (kind == clang::BO_Assign || !(left->getType()->isPointerType() || right->getType()->isPointerType()))
    return std::nullopt;

  const Op step = kind == clang::BO_Add || kind == clang::BO_AddAssign ? Op::add : Op::subtract;
  if (expr.getType()->isPointerType() && !expr.isAssignmentOp())
    return Operand::value(moved_pointer(left, step, right, Order::unspecified));
  const std::vector<Operand> sides =
      emitter_.sequence(expr.isAssignmentOp() ? Order::right_to_left : Order::unspecified, 2,
                        [&](std::size_t i) { return lower(i == 0 ? left : right); });
  if (expr.isComparisonOp())
    return Operand::value(pointers_.compare(ir::op_named(expr.getOpcodeStr()), sides[0].expr, sides[1].expr));
  check_movable(left->getType());
  if (kind == clang::BO_Sub)
    return Operand::value(pointers_.difference(sides[0].expr, sides[1].expr, types_.value_type(expr.getType())));
  Operand object = emitter_.pinned_against_store(sides[0]);
  emitter_.store(object, pointers_.moved(emitter_.load(object), step, sides[1].expr));
  return object;
}

/// A pointer to an array, a vector or a matrix may become one to its first item. No other cast changes the item's type.
Operand Lowering::retyped_pointer(const clang::CastExpr& cast) {
  const QualType from = cast.getSubExpr()->getType();
  const QualType to = cast.getType();
  const auto refuse = [&] {
    trace_.refuse(
        fmt::format("kernels cannot reinterpret a '{}' as a '{}'", types_.spelling(from), types_.spelling(to)),
        "use std::bit_cast on the values, and a binding's load4 and store4 to move four at once");
  };
  if (is_alias(from) || is_alias(to)) refuse();
  Operand pointer = lower(cast.getSubExpr());
  if (to->isVoidPointerType()) return pointer;
  const ir::TypeRef wanted = types_.value_type(to->getPointeeType());
  const ir::TypeRef given =
      from->isVoidPointerType() ? pointers_.item_of(pointer.expr) : types_.value_type(from->getPointeeType());
  if (given == nullptr || given == wanted) return pointer;
  for (ir::TypeRef type = given; type != wanted; type = type->element) {
    if (type->element == nullptr || type->size != type->count * type->element->size) refuse();
  }
  return Operand::value(pointers_.mapped(pointer.expr, given, [&](Operand object) {
    while (object.type() != wanted)
      object = object.inner([](const ir::ExprRef& whole) { return ir::member(whole, 0); });
    return object;
  }));
}

std::optional<Operand> Lowering::pointer_conversion(const clang::CastExpr& cast) {
  const clang::Expr* source = cast.getSubExpr();
  const QualType to = cast.getType();
  if (is_class_cast(cast) && to->isPointerType()) {
    if (is_alias(to) || is_alias(source->getType())) return pointer_to(pointee(&cast), to);
    return Operand::value(pointers_.mapped(value(source), types_.value_type(source->getType()->getPointeeType()),
                                           [&](Operand object) { return class_conversion(cast, std::move(object)); }));
  }
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue: return is_alias(to) ? std::optional(lower(source)) : std::nullopt;
    case clang::CK_FunctionToPointerDecay: return lower(source);
    case clang::CK_ArrayToPointerDecay: return Operand::value(pointers_.start_of(lower(source)));
    case clang::CK_NullToPointer:
    case clang::CK_NullToMemberPointer: return blank_object(to);
    case clang::CK_PointerToBoolean:
    case clang::CK_MemberPointerToBoolean: {
      const Operand pointer = lower(source);
      return Operand::value(is_alias(source->getType()) ? ir::bool_constant(!is_null_alias(pointer))
                                                        : Pointers::is_set(pointer.expr));
    }
    case clang::CK_BitCast: return retyped_pointer(cast);
    case clang::CK_PointerToIntegral:
    case clang::CK_IntegralToPointer:
      trace_.refuse("a kernel's pointers are not numbers", "use an index, such as `p - items.data()`");
    default: return std::nullopt;
  }
}

/// C++ builds the object where it is to stay, and lowering builds it apart and copies it. That would leave such a
/// pointer behind, so the object must become the variable itself.
void Lowering::note_self_pointers(const Operand& made, std::size_t first_link, std::size_t first_local) {
  if (made.kind != Operand::Kind::place || !made.expr->variable) return;
  const ir::Variable* object = made.expr->variable.get();
  const auto outlasts_copy = [&](const PointerFlow::Link& link) {
    return link.root == object && (link.holder == object || !emitter_.declared_since(link.holder, first_local));
  };
  if (std::ranges::any_of(std::span(emitter_.flow().links()).subspan(first_link), outlasts_copy))
    immovable_[object] = trace_.here();
}

}  // namespace weft::compiler
