// The functions of the standard library whose own source would not lower, or not well. All others are lowered from
// their source like the user's.
#include "ir/memory_words.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

const clang::DeclContext* inner_namespace(const clang::DeclContext* outer, llvm::StringRef name) {
  if (outer == nullptr) return nullptr;
  return outer->lookup(&outer->getParentASTContext().Idents.get(name)).find_first<clang::NamespaceDecl>();
}

ir::ExprRef size_constant(u32 count) { return ir::integer_constant(ir::u64_type(), count); }

}  // namespace

std::string_view std_function_name(const clang::FunctionDecl& function) {
  const bool is_standard = function.isInStdNamespace() || function.isExternC();
  return is_standard && function.getIdentifier() != nullptr ? std::string_view(function.getName()) : std::string_view();
}

/// The functions of doubles have a namespace of their own, so that those of floats never call them by mistake.
const clang::DeclContext* Lowering::device_forms(bool of_doubles) const {
  const clang::DeclContext* forms = inner_namespace(
      inner_namespace(inner_namespace(context_.getTranslationUnitDecl(), "weft"), "detail"), "std_on_device");
  return of_doubles ? inner_namespace(forms, "doubles") : forms;
}

/// Gives the module the body that detail/std_on_device.hpp has for an operation, if it has one.
void Lowering::add_implementation(ir::Overload overload) {
  if (module_.implementations.contains(overload)) return;
  const clang::DeclContext* forms = device_forms(overload.of_doubles);
  if (forms == nullptr)
    trace_.refuse("this needs the device's forms of the standard functions", "include <weft/kernel.hpp>");
  for (const clang::NamedDecl* found : forms->lookup(&context_.Idents.get(ir::info(overload.op).name))) {
    const auto* form = dyn_cast<clang::FunctionDecl>(found);
    if (form == nullptr || !form->hasBody() || builtin_name(*form).empty()) continue;
    const std::vector<Operand> floats(form->getNumParams(), Operand::value(ir::zero(overload.scalar())));
    ir::FunctionRef function = outlined(*form, floats, false);
    module_.implementations.emplace(overload, std::move(function));
  }
}

/// The function in detail/std_on_device.hpp that stands in for a standard one, also under its C name such as `sqrtf`.
const clang::FunctionDecl* Lowering::device_form(const clang::FunctionDecl& function) const {
  const clang::DeclContext* forms =
      device_forms(function.getNumParams() > 0 &&
                   function.getParamDecl(0)->getType()->isSpecificBuiltinType(clang::BuiltinType::Double));
  llvm::StringRef name = std_function_name(function);
  name.consume_front("__builtin_");
  const auto matches = [&](const clang::ParmVarDecl* ours, const clang::ParmVarDecl* theirs) {
    const QualType given = theirs->getType()->isPointerType()
                               ? context_.getLValueReferenceType(theirs->getType()->getPointeeType())
                               : theirs->getType();
    return context_.hasSameUnqualifiedType(ours->getType(), given);
  };
  for (const llvm::StringRef spelling : {name, name.ends_with("f") ? name.drop_back() : name}) {
    if (forms == nullptr || spelling.empty()) break;
    for (const clang::NamedDecl* found : forms->lookup(&context_.Idents.get(spelling))) {
      const auto* form = dyn_cast<clang::FunctionDecl>(found);
      if (form != nullptr && std::ranges::equal(form->parameters(), function.parameters(), matches)) return form;
    }
  }
  return nullptr;
}

const clang::FunctionDecl& Lowering::device_form_for(llvm::StringRef name, QualType result) const {
  if (const clang::DeclContext* forms = device_forms(false)) {
    for (const clang::NamedDecl* found : forms->lookup(&context_.Idents.get(name))) {
      const auto* form = dyn_cast<clang::FunctionDecl>(found);
      if (form != nullptr && context_.hasSameUnqualifiedType(form->getReturnType(), result)) return *form;
    }
  }
  trace_.refuse(fmt::format("this operation on '{}' has no form on a GPU", types_.spelling(result)), library_advice);
}

/// Lowers `std::min`, `max` or `clamp` of numbers to a value, and returns null for any other call.
ir::ExprRef Lowering::min_or_max(const CallSite& site) {
  const std::string_view name = std_function_name(*site.callee);
  const QualType type = site.whole->getType();
  if ((name != "min" && name != "max" && name != "clamp") || !type->isArithmeticType() || type->isBooleanType())
    return nullptr;
  if (site.operands.size() > (name == "clamp" ? 3U : 2U) || (site.operands.size() == 2 && site.whole->isPRValue()))
    return nullptr;
  const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(site.operands[0]->IgnoreImplicit());
  if (site.operands.size() == 1 && list == nullptr) return nullptr;
  types_.value_type(type);
  std::vector<ir::ExprRef> args = list != nullptr ? std::vector{value(list->getSubExpr())} : values(site);
  if (name == "clamp") return ir::make(Op::min, {ir::make(Op::max, {args[0], args[1]}), args[2]});
  const Op op = name == "min" ? Op::min : Op::max;
  if (args.size() == 2) return ir::make(op, std::move(args));
  ir::ExprRef best = ir::member(args[0], 0);
  for (u32 i = 1; i < args[0]->type->count; ++i) best = ir::make(op, {best, ir::member(args[0], i)});
  return best;
}

ir::ExprRef Lowering::bit_cast(const CallSite& site) {
  types_.check_shareable(site.whole->getType(), "the result of bit_cast");
  types_.check_shareable(site.operands[0]->getType(), "the argument of bit_cast");
  return reinterpreted(types_.value_type(site.whole->getType()), value(site.operands[0]));
}

/// Returns the value of type `to` whose bytes are the first of `from`.
ir::ExprRef Lowering::reinterpreted(ir::TypeRef to, const ir::ExprRef& from) {
  const auto is_words = [](ir::TypeRef type) { return type->is_scalar_or_vector() && type->scalar()->size == 4; };
  if (is_words(to) && is_words(from->type) && to->words == from->type->words) return ir::bitcast(to, from);
  if (ir::has_64_bits(to) && ir::has_64_bits(from->type)) return ir::bitcast(to, from);
  return ir::from_memory_words(to, ir::memory_words(emitter_.snapshot(from)));
}

std::optional<Operand> Lowering::swap_arrays(const CallSite& site) {
  if (!site.operands[1]->getType().isTriviallyCopyableType(context_)) return std::nullopt;
  const std::vector<Operand> sides = emitter_.pinned({Operand::Kind::bundle, nullptr, arguments(site)}).parts;
  const ir::ExprRef held = emitter_.snapshot(emitter_.load(sides[0]), "held");
  emitter_.store(sides[0], emitter_.load(sides[1]));
  emitter_.store(sides[1], held);
  return Operand{};
}

std::optional<Operand> Lowering::array_method(const CallSite& site) {
  const std::string name = site.callee->getNameAsString();
  if (name == "operator[]" || name == "at") return element(site.operands[0], site.operands[1]);
  if (name == "swap") return swap_arrays(site);
  if (name != "size" && name != "empty" && name != "front" && name != "back" && name != "fill") return std::nullopt;
  const std::vector<Operand> operands = arguments(site);
  const ir::TypeRef type = operands[0].type();
  if (name == "size") return Operand::value(size_constant(type->count));
  if (name == "empty") return Operand::value(ir::bool_constant(false));
  if (name != "fill")
    return operands[0].inner(
        [&](const ir::ExprRef& whole) { return ir::member(whole, name == "front" ? 0 : type->count - 1); });
  ir::ExprRef item = emitter_.snapshot(emitter_.load(operands[1]));
  emitter_.store(operands[0], array_value(type, {}, [&] { return item; }));
  return Operand{};
}

std::optional<Operand> Lowering::standard_call(const CallSite& site) {
  if (site.has_object) {
    const QualType owner = cast<clang::CXXMethodDecl>(site.callee)->getFunctionObjectParameterType();
    return std_name(owner) == "array" ? array_method(site) : std::nullopt;
  }
  if (const clang::FunctionDecl* form = device_form(*site.callee)) {
    CallSite redirected = site;
    redirected.callee = form;
    for (const clang::Expr*& operand : redirected.operands) {
      if (operand->getType()->isPointerType()) operand = dereferenced(operand);
    }
    return call(redirected);
  }

  const std::string_view name = std_function_name(*site.callee);
  const QualType first = site.operands.empty() ? context_.VoidTy : site.operands[0]->getType();
  if (site.operands.size() == 1 &&
      (name == "move" || name == "forward" || name == "as_const" || name == "move_if_noexcept"))
    return lower(site.operands[0]);
  if (name == "__builtin_expect") return lower(site.operands[0]);
  if (name == "bit_cast") return Operand::value(bit_cast(site));
  if (ir::ExprRef chosen = site.whole->isPRValue() ? min_or_max(site) : nullptr) return Operand::value(chosen);
  if (name == "get" && std_name(first) == "array") {
    const auto position =
        static_cast<u32>(site.callee->getTemplateSpecializationArgs()->get(0).getAsIntegral().getZExtValue());
    return lower(site.operands[0]).inner([&](const ir::ExprRef& whole) { return ir::member(whole, position); });
  }
  if (name == "size" && !array_element(first).isNull())
    return Operand::value(size_constant(lower(site.operands[0]).type()->count));
  if (name == "swap" && !array_element(first).isNull()) return swap_arrays(site);
  const bool compares_arrays = site.callee->isInStdNamespace() &&
                               site.callee->getOverloadedOperator() == clang::OO_EqualEqual &&
                               std_name(first) == "array";
  if (compares_arrays && !types_.value_type(first)->contains(ir::TypeKind::structure)) {
    const std::vector<ir::ExprRef> sides = values(site);
    return Operand::value(all_equal(sides[0], sides[1]));
  }
  return library_call(site);
}

}  // namespace weft::compiler
