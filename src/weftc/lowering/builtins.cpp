// Calls of functions that are marked WEFT_BUILTIN. Most name an operation of the IR.
#include "base/contract.hpp"
#include "ir/messages.hpp"
#include "weft/error.hpp"
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

std::optional<std::string> literal_text(const clang::Expr* expr) {
  const auto* literal = dyn_cast<clang::StringLiteral>(expr->IgnoreParenImpCasts());
  return literal != nullptr ? std::optional(literal->getString().str()) : std::nullopt;
}

}  // namespace

std::string_view builtin_name(const clang::FunctionDecl& function) {
  for (const clang::AnnotateAttr* attribute : function.specific_attrs<clang::AnnotateAttr>()) {
    llvm::StringRef name = attribute->getAnnotation();
    if (name.consume_front("weft:")) return {name.data(), name.size()};
  }
  return {};
}

std::vector<ir::ExprRef> Lowering::values(const CallSite& site, std::size_t first) {
  std::vector<ir::ExprRef> result;
  const auto evaluate = [&](std::size_t i) { return Operand::value(value(site.operands[first + i])); };
  for (const Operand& operand : emitter_.sequence(site.order, site.operands.size() - first, evaluate))
    result.push_back(operand.expr);
  return result;
}

Operand Lowering::builtin(std::string_view name, const CallSite& site) {
  if (name == "index") return element(site.operands[0], site.operands[1]);
  if (name == "construct") return Operand::value(builtin_constructor(site));
  if (name == "print" || name == "assert") return message(name, site);
  if (name == "atomic") return atomic_method(site);
  const std::optional<Op> op = ir::find_op(name);
  if (name == "contents" || name == "data" || name == "same" || name == "size" || name == "load4" || name == "store4")
    return binding_method(name, site);
  if (name == "is_in_fragment_function") return Operand::value(ir::bool_constant(module_.stage == ir::Stage::fragment));
  if ((op == Op::vertex_index || op == Op::instance_index) && module_.stage != ir::Stage::vertex) {
    trace_.refuse("only a vertex function has an element of its own in a PerVertex or a PerInstance",
                  "index it with [], or pass the value on in the vertex function's result");
  }
  if (op && ir::info(*op).operands[0] >= ir::OperandRule::texture) return texture_method(*op, site);
  if (name == "workgroup_uniform_load") {
    const Operand object = lower(site.operands[0]);
    const ir::Variable* variable = object.kind == Operand::Kind::place ? ir::root(*object.expr) : nullptr;
    if (variable == nullptr || variable->space != ir::Space::workgroup || types_.holds_atomic(site.whole->getType())) {
      trace_.refuse("workgroup_uniform_load reads one place in workgroup memory, with no Atomic in it",
                    "have one invocation store the value there first");
    }
    return emitter_.effect(Op::workgroup_uniform_load, {object.expr}, "shared_value");
  }

  std::vector<ir::ExprRef> args = values(site);
  if (name == "operator") return Operand::value(builtin_operator(site, args));
  if (name == "convert") return Operand::value(ir::convert(types_.value_type(site.whole->getType()), args[0]));
  if (name == "swizzle") {
    std::vector<ir::Word> components;
    for (const char letter : site.callee->getName()) components.push_back(std::string_view("xyzw").find(letter));
    return Operand::value(ir::swizzle(args[0], std::move(components)));
  }
  if (!op)
    trace_.refuse(fmt::format("weftc does not know the built-in '{}'", name),
                  "use the weftc that came with these headers");
  if (ir::info(*op).form == ir::Form::function && ir::info(*op).wgsl.empty())
    add_implementation({*op, ir::is_double(args[0]->type)});
  if (*op == Op::select && !args[0]->type->is_scalar_or_vector()) {
    const ir::ExprRef chosen = emitter_.variable("chosen", args[0]);
    emitter_.add(ir::branch(args[2], emitter_.nested([&] { emitter_.add(ir::assign(chosen, args[1])); })));
    return Operand::value(chosen);
  }
  const bool moves_value =
      ir::is_subgroup_call(*op) && !ir::combining_op(*op) && *op != Op::subgroup_ballot && !args.empty();
  if (moves_value) return Operand::value(exchange_lanes(*op, args[0], std::span(args).subspan(1)));
  return ir::is_effect(*op) ? emitter_.effect(*op, std::move(args), ir::is_subgroup_call(*op) ? "lanes" : "change")
                            : Operand::value(ir::make(*op, std::move(args)));
}

/// WGSL moves only numbers and their vectors between lanes, so anything else goes piece by piece.
ir::ExprRef Lowering::exchange_lanes(Op op, const ir::ExprRef& value, std::span<const ir::ExprRef> rest) {
  const ir::TypeRef type = value->type;
  if (type == pointer_type()) trace_.refuse("a pointer cannot pass between lanes", "pass its index");
  if (type->is_scalar_or_vector()) {
    std::vector<ir::ExprRef> args{type->of_bools() ? ir::convert(ir::with_scalar(type, ir::u32_type()), value) : value};
    args.insert(args.end(), rest.begin(), rest.end());
    return ir::convert(type, emitter_.effect(op, std::move(args), "other").expr);
  }
  const ir::ExprRef whole = emitter_.snapshot(value);
  std::vector<ir::ExprRef> parts;
  for (u32 i = 0; i < type->part_count(); ++i) parts.push_back(exchange_lanes(op, ir::member(whole, i), rest));
  return ir::construct(type, std::move(parts));
}

Operand Lowering::texture_method(Op op, const CallSite& site) {
  std::vector<ir::ExprRef> args;
  for (const Operand& operand : arguments(site)) args.push_back(emitter_.load(operand));
  return ir::is_effect(op) ? emitter_.effect(op, std::move(args), "texel")
                           : Operand::value(ir::make(op, std::move(args)));
}

Operand Lowering::binding_method(std::string_view name, const CallSite& site) {
  const std::vector<Operand> operands = arguments(site);
  const ir::ExprRef& binding = operands[0].expr;
  if (name == "same") return operands[0];
  if (name == "data") return Operand::value(pointers_.start_of(Operand::place(binding)));
  if (name == "contents" && site.whole->getType()->isPointerType() && site.whole->isPRValue())
    return Operand::value(pointers_.address_of(Operand::place(binding)));
  if (name == "contents") return site.whole->isPRValue() ? Operand::value(binding) : Operand::place(binding);
  if (name == "size") return Operand::value(ir::make(Op::size, {binding}));

  WEFT_EXPECTS(name == "load4" || name == "store4");
  const ir::TypeRef item = binding->type->element;
  const QualType array = name == "load4" ? site.whole->getType() : site.operands[2]->getType();
  if (item->is_scalar() && item->size == 4 && !types_.holds_atomic(array)) {
    if (name == "store4") return emitter_.effect(Op::store4, {binding, operands[1].expr, operands[2].expr});
    return Operand::value(ir::make(Op::load4, {emitter_.load(Operand::place(binding)), operands[1].expr}));
  }
  const ir::ExprRef first = emitter_.snapshot(ir::make(Op::multiply, {operands[1].expr, ir::u32_constant(4)}), "first");
  const ir::ExprRef stored = name == "store4" ? emitter_.snapshot(operands[2].expr) : nullptr;
  std::vector<ir::ExprRef> loaded;
  for (u32 i = 0; i < 4; ++i) {
    const Operand place = Operand::place(ir::index(binding, ir::make(Op::add, {first, ir::u32_constant(i)})));
    if (stored) {
      emitter_.store(place, ir::member(stored, i));
    } else {
      loaded.push_back(emitter_.load(place));
    }
  }
  return stored ? Operand{} : Operand::value(ir::construct(ir::array_type(item, 4), std::move(loaded)));
}

ir::ExprRef Lowering::builtin_constructor(const CallSite& site) {
  const ir::TypeRef type = types_.value_type(context_.getBaseElementType(site.whole->getType()));
  std::vector<ir::ExprRef> parts;
  const auto evaluate = [&](std::size_t i) { return Operand::value(value_as(site.operands[i], type->scalar())); };
  for (const Operand& part : emitter_.sequence(site.order, site.operands.size(), evaluate)) parts.push_back(part.expr);
  if (type->kind != ir::TypeKind::matrix || parts.size() == type->count) return ir::construct(type, std::move(parts));
  std::vector<ir::ExprRef> columns;
  for (auto first = parts.begin(); first != parts.end(); first += type->element->count)
    columns.push_back(ir::construct(type->element, {first, first + type->element->count}));
  return ir::construct(type, std::move(columns));
}

ir::ExprRef Lowering::builtin_operator(const CallSite& site, const std::vector<ir::ExprRef>& values) {
  const clang::OverloadedOperatorKind kind = site.callee->getOverloadedOperator();
  const ir::ExprRef& first = values[0];
  if (kind == clang::OO_EqualEqual) return all_equal(first, values[1]);
  if (kind == clang::OO_Minus && values.size() == 1) {
    return first->type->scalar() == ir::u32_type() ? ir::make(Op::subtract, {ir::zero(first->type), first})
                                                   : ir::make(Op::negate, {first});
  }
  return ir::make(ir::op_named(clang::getOperatorSpelling(kind)), values);
}

ir::ExprRef Lowering::message_number(ir::Message message) {
  module_.messages.push_back(std::move(message));
  return ir::u32_constant(static_cast<u32>(module_.messages.size() - 1));
}

/// Lowers the call that a failed `assert` makes, or that with which the standard library throws.
Operand Lowering::library_failure(const CallSite& site) {
  asserts_ = true;
  std::string text;
  if (llvm::StringRef name = site.callee->getName(); name.consume_front("__throw_")) {
    const std::vector<ir::Location> chain = ir::call_chain(module_, trace_.location());
    const auto own = std::ranges::find(chain, false, &ir::Location::in_library);
    name.consume_back("_fmt");
    text = fmt::format("{}std::{} was thrown", own != chain.end() ? fmt::format("{}:{}: ", own->file, own->line) : "",
                       name.str());
  } else {
    const ir::Location place = trace_.resolve(site.whole->getExprLoc());
    text = ir::assertion_text(place.file, place.line, literal_text(site.operands[0]).value_or(""), "assert");
  }
  return emitter_.effect(Op::message, {message_number({true, text})});
}

Operand Lowering::message(std::string_view name, const CallSite& site) {
  if (name == "assert") {
    const ir::ExprRef holds = value(site.operands[0]);
    const auto line = static_cast<u32>(site.operands[3]->EvaluateKnownConstInt(context_).getZExtValue());
    const std::string text = ir::assertion_text(literal_text(site.operands[2]).value_or(""), line,
                                                literal_text(site.operands[1]).value_or(""));
    emitter_.add(ir::branch(ir::make(Op::logical_not, {holds}),
                            emitter_.nested([&] { emitter_.effect(Op::message, {message_number({true, text})}); })));
    return {};
  }

  WEFT_EXPECTS(name == "print");
  const std::optional<std::string> format = literal_text(site.operands[0]);
  if (!format) trace_.refuse("the format of print is not a string literal", "write it in the call");
  ir::Message line{false, *format};
  std::vector<ir::ExprRef> args = values(site, 1);
  for (const ir::ExprRef& arg : args) line.values.push_back(arg->type);
  try {
    ir::format_record(line, std::vector<u32>(ir::value_words(line)).data());
  } catch (const Error& error) {
    const bool is_printf = format->find('%') != std::string::npos && format->find('{') == std::string::npos;
    trace_.refuse(error.what(), is_printf ? print_advice(site.operands) : "give one {} field for each value");
  }
  args.insert(args.begin(), message_number(std::move(line)));
  emitter_.note_print();
  return emitter_.effect(Op::message, std::move(args));
}

}  // namespace weft::compiler
