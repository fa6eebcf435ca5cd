// Making, copying and assigning objects of class and array type.
#include "base/contract.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

constexpr u32 most_fillers_spelled_out = 16;

}  // namespace

/// Gives a value a place to live. Anything else that can be named is an object already.
Operand Lowering::as_object(Operand initial, const std::string& name) {
  if (initial.kind == Operand::Kind::value && immovable_.erase(initial.expr->variable.get()) != 0)
    return Operand::place(initial.expr);
  return initial.kind == Operand::Kind::value ? Operand::place(emitter_.slot(name, initial.expr))
                                              : emitter_.pinned(std::move(initial));
}

/// Returns a zero value, or a bundle whose members are still to be set.
Operand Lowering::blank_object(QualType type) {
  const Category category = types_.category(type);
  if (category == Category::alias) return Operand::declaration(nullptr);
  if (category == Category::handle)
    trace_.refuse("a binding cannot be made inside a kernel", "take it from the layout");
  if (category == Category::value) return Operand::value(ir::zero(types_.value_type(type)));
  const clang::CXXRecordDecl& record = *type->getAsCXXRecordDecl();
  types_.check_plain(record);
  Operand object;
  if (category == Category::stateless) return object;
  for (const Member& member : types_.members(record)) {
    const bool is_value = !member.type->isReferenceType() && types_.category(member.type) == Category::value;
    object.parts.push_back(is_value ? as_object(blank_object(member.type),
                                                member.field != nullptr ? member.field->getNameAsString() : "base")
                                    : Operand{});
  }
  return object;
}

void Lowering::initialize_member(Operand& object, const clang::CXXRecordDecl& record, std::size_t member,
                                 const clang::Expr* init) {
  const Member about = types_.members(record)[member];
  // A default member value may read the members before it.
  const bool sees_object = isa<clang::CXXDefaultInitExpr>(init);
  // `object` may be `frame_->self` itself, so that is restored before the member is set.
  Operand start = [&] {
    if (!sees_object) return lower(init);
    const Operand outer = std::exchange(frame_->self, Operand(object));
    const auto restore = llvm::make_scope_exit([&] { frame_->self = outer; });
    return lower(init);
  }();

  if (!object.parts.empty() && object.kind == Operand::Kind::bundle) {
    object.parts[member] =
        as_object(std::move(start), about.field != nullptr ? about.field->getNameAsString() : "base");
  } else if (start.kind == Operand::Kind::value) {
    emitter_.store(member_of(object, record, member), start.expr);
  }
}

void Lowering::run_initializers(const clang::CXXConstructorDecl& constructor) {
  const clang::CXXRecordDecl& record = *constructor.getParent();
  const std::vector<Member> members = types_.members(record);
  for (const clang::CXXCtorInitializer* init : constructor.inits()) {
    const At at(trace_, init->getSourceLocation());
    if (init->isDelegatingInitializer()) {
      frame_->self = as_object(lower(init->getInit()), "self");
      continue;
    }
    const auto member = std::ranges::find_if(members, [&](const Member& each) {
      return init->isBaseInitializer() ? each.field == nullptr && context_.hasSameUnqualifiedType(
                                                                      each.type, QualType(init->getBaseClass(), 0))
                                       : each.field == init->getMember();
    });
    if (member == members.end() || init->isIndirectMemberInitializer())
      trace_.refuse("this sets a member of an anonymous struct or union", "give the struct a name");
    initialize_member(frame_->self, record, static_cast<std::size_t>(member - members.begin()), init->getInit());
  }
}

ir::ExprRef Lowering::array_value(ir::TypeRef type, std::vector<ir::ExprRef> first,
                                  const std::function<ir::ExprRef()>& filler) {
  WEFT_EXPECTS(type->kind == ir::TypeKind::array && first.size() <= type->count);
  if (first.size() == type->count) return ir::construct(type, std::move(first));
  ir::ExprRef item;
  ir::Block body = emitter_.nested([&] { item = filler(); });
  const bool all_known = std::ranges::all_of(first, &ir::Expr::is_constant);
  if (body.empty() && item->is_constant() && (all_known || type->count <= most_fillers_spelled_out)) {
    first.resize(type->count, item);
    return ir::construct(type, std::move(first));
  }
  ir::ExprRef items = emitter_.variable("items", ir::zero(type));
  for (u32 i = 0; i < first.size(); ++i) emitter_.add(ir::assign(ir::member(items, i), first[i]));
  const ir::ExprRef i = emitter_.variable("item", ir::u32_constant(static_cast<u32>(first.size())));
  ir::append(body, emitter_.nested([&] { emitter_.add(ir::assign(ir::index(items, i), item)); }));
  emitter_.add(ir::loop(module_.new_label(), ir::make(ir::Op::less, {i, ir::u32_constant(type->count)}),
                        std::move(body), {ir::assign(i, ir::make(ir::Op::add, {i, ir::u32_constant(1)}))}));
  return items;
}

Operand Lowering::aggregate(QualType type, llvm::ArrayRef<const clang::Expr*> inits, const clang::Expr* filler) {
  if (inits.empty() && !type->isArrayType()) return blank_object(type);
  if (type->isScalarType() && inits.size() == 1) return lower(inits[0]);
  if (type->isUnionType()) {
    const Operand member = lower(inits[0]);
    return member.is_nothing() ? blank_object(type)
                               : Operand::value(ir::construct(types_.value_type(type), {member.expr}));
  }
  const bool reads_itself = std::ranges::any_of(inits, [&](const clang::Expr* init) {
    return isa<clang::CXXDefaultInitExpr>(init) && !init->isEvaluatable(context_);
  });
  if (types_.category(type) != Category::value || reads_itself) {
    const std::size_t first_link = emitter_.flow().links().size();
    const std::size_t first_local = emitter_.locals_so_far();
    Operand object = as_object(blank_object(type), "made");
    for (std::size_t i = 0; i < inits.size(); ++i) initialize_member(object, *type->getAsCXXRecordDecl(), i, inits[i]);
    note_self_pointers(object, first_link, first_local);
    return object.is_object() ? Operand::value(object.expr) : object;
  }

  const ir::TypeRef made = types_.value_type(type);
  std::vector<ir::ExprRef> parts;
  for (const Operand& part :
       emitter_.sequence(Order::left_to_right, inits.size(), [&](std::size_t i) { return lower(inits[i]); })) {
    if (part.kind == Operand::Kind::value) parts.push_back(part.expr);
  }
  return Operand::value(type->isArrayType() ? array_value(made, std::move(parts), [&] { return value(filler); })
                                            : ir::construct(made, std::move(parts)));
}

Operand Lowering::initializer_list(const clang::CXXStdInitializerListExpr& expr) {
  const Operand items = lower(expr.getSubExpr());
  const ir::TypeRef list = types_.value_type(expr.getType());
  const ir::ExprRef length = ir::convert(list->part(1), ir::u32_constant(items.type()->count));
  return Operand::value(ir::construct(list, {pointers_.start_of(items), length}));
}

/// `new (place) T(...)` needs no heap. `std::optional` and `std::construct_at` use it.
Operand Lowering::construct_in_place(const clang::CXXNewExpr& expr) {
  if (!expr.getOperatorNew()->isReservedGlobalPlacementOperator() || expr.isArray()) refuse_expression(expr);
  const QualType type = expr.getAllocatedType();
  if (types_.category(type) == Category::stateless) return {};
  const ir::TypeRef made = types_.value_type(type);
  const ir::ExprRef place = emitter_.snapshot(value(expr.getPlacementArg(0)), "place");
  if (expr.hasInitializer()) {
    const ir::ExprRef object = value(expr.getInitializer());
    emitter_.store(pointers_.pointee(place, made), object);
  }
  return Operand::value(place);
}

Operand Lowering::closure(const clang::LambdaExpr& expr) {
  Operand object;
  const clang::LambdaCapture* capture = expr.capture_begin();
  for (const clang::Expr* init : expr.capture_inits()) {
    const bool holds_this = (capture++)->getCaptureKind() == clang::LCK_This;
    object.parts.push_back(as_object(holds_this ? pointee(init) : lower(init), "captured"));
  }
  return object;
}

Operand Lowering::copy_of(const Operand& object, QualType type) {
  if (object.kind == Operand::Kind::refused) return object;
  if (type->isReferenceType()) return object;
  const Category category = types_.category(type);
  if (category == Category::stateless) return {};
  if (category == Category::value) return Operand::value(emitter_.load(object));
  if (category != Category::bundle) return object;
  Operand copy;
  for (const Member& member : types_.members(*type->getAsCXXRecordDecl())) {
    copy.parts.push_back(as_object(copy_of(object.parts.at(copy.parts.size()), member.type),
                                   member.field != nullptr ? member.field->getNameAsString() : "base"));
  }
  return copy;
}

void Lowering::assign_object(const Operand& object, const Operand& source, QualType type) {
  const Category category = types_.category(type);
  if (category == Category::value) return emitter_.store(object, emitter_.load(source));
  if (object.kind == Operand::Kind::refused || source.kind == Operand::Kind::refused) return;
  if (category == Category::alias) return assign_alias(object, source, type);
  if (category == Category::handle && object.expr->variable != source.expr->variable) {
    trace_.refuse("this points a binding at another buffer at run time",
                  "keep a pointer to its elements, such as `a.data()`, or a std::span, and change that");
  }
  if (category != Category::bundle) return;
  const std::vector<Member> members = types_.members(*type->getAsCXXRecordDecl());
  for (std::size_t i = 0; i < members.size(); ++i) assign_object(object.parts[i], source.parts[i], members[i].type);
}

Operand Lowering::construct(const clang::CXXConstructExpr& expr) {
  const std::function<Operand(QualType)> of_type = [&](QualType type) {
    if (!type->isArrayType()) return construct_one(expr, type);
    return Operand::value(array_value(types_.value_type(type), {}, [&] { return of_type(array_element(type)).expr; }));
  };
  return of_type(expr.getType());
}

Operand Lowering::construct_one(const clang::CXXConstructExpr& expr, QualType type) {
  const clang::CXXConstructorDecl& constructor = *expr.getConstructor();
  const Category category = types_.category(type);
  types_.check_plain(*constructor.getParent());
  if (constructor.isCopyOrMoveConstructor() && constructor.isTrivial()) {
    return category == Category::value ? Operand::value(value(expr.getArg(0))) : copy_of(lower(expr.getArg(0)), type);
  }
  if (weft_name(type) == "Constant") return Operand::handle(emitter_.slot("constant", value(expr.getArg(0))));
  const bool is_built_in = category == Category::value && types_.value_type(type)->kind < ir::TypeKind::array;
  if (category == Category::handle || (constructor.isDefaultConstructor() && (constructor.isTrivial() || is_built_in)))
    return blank_object(type);
  return call({&expr,
               &constructor,
               {expr.arg_begin(), expr.arg_end()},
               false,
               expr.isListInitialization() ? Order::left_to_right : Order::unspecified});
}

}  // namespace weft::compiler
