// `memcpy`, `memmove` and `memset`. Kernels have no bytes to address, so these work on whole items.
#include "weftc/lowering/lowering.hpp"

namespace weft::compiler {
namespace {

using ir::Op;

/// A copy between types is spelled out scalar by scalar, so it is kept to about what registers hold.
constexpr u32 most_bytes_reinterpreted = 256;

/// Returns the pointer as it was before it became a `void*`.
const clang::Expr* typed_pointer(const clang::Expr* expr) {
  const auto* cast = dyn_cast<clang::CastExpr>(expr->IgnoreParens());
  return cast != nullptr && expr->getType()->isVoidPointerType() && cast->getSubExpr()->getType()->isPointerType() &&
                 cast->getCastKind() != clang::CK_LValueToRValue
             ? typed_pointer(cast->getSubExpr())
             : expr;
}

/// Whether the source shows that a size is a multiple of `step`, as `n * sizeof(T)` does.
bool is_multiple(const clang::Expr* size, u32 step, const clang::ASTContext& context) {
  if (const auto known = size->getIntegerConstantExpr(context)) return known->getZExtValue() % step == 0;
  const auto* product = dyn_cast<clang::BinaryOperator>(size->IgnoreParenImpCasts());
  return step == 1 ||
         (product != nullptr && product->getOpcode() == clang::BO_Mul &&
          (is_multiple(product->getLHS(), step, context) || is_multiple(product->getRHS(), step, context)));
}

}  // namespace

/// A pointer to an array stands for one to its first scalar or struct, so that a copy may take a part of it.
Lowering::Items Lowering::items_at(const clang::Expr* pointer, const clang::Expr* bytes) {
  QualType item = pointer->getType()->getPointeeType();
  if (item->isVoidType() || is_alias(pointer->getType()) || types_.holds_address(item) || types_.holds_atomic(item))
    trace_.refuse(fmt::format("kernels cannot treat a '{}' as bytes", types_.spelling(pointer->getType())),
                  "use std::copy_n or std::fill_n");
  ir::ExprRef start = value(pointer);
  for (; !array_element(item).isNull(); item = array_element(item)) {
    start = pointers_.mapped(start, types_.value_type(item), [](const Operand& array) {
      return array.inner([](const ir::ExprRef& whole) { return ir::member(whole, 0); });
    });
  }
  const ir::TypeRef type = types_.value_type(item);
  const auto size = static_cast<u32>(context_.getTypeSizeInChars(item).getQuantity());
  if (!is_multiple(bytes, size, context_)) {
    trace_.refuse(fmt::format("'{}' may be no whole number of '{}'", trace_.source_of(*bytes), types_.spelling(item)),
                  fmt::format("write it as `count * sizeof({})`, or use std::copy_n", types_.spelling(item)));
  }
  return {emitter_.snapshot(start, "start"), item, type, size};
}

Operand Lowering::item_at(const Items& items, const ir::ExprRef& position) {
  return pointers_.pointee(pointers_.moved(items.start, Op::add, position), items.type);
}

void Lowering::for_each_item(const ir::ExprRef& count, const std::function<void(const ir::ExprRef&)>& body) {
  const ir::ExprRef i = emitter_.variable("item", ir::u32_constant(0));
  add_loop({[&] { return ir::make(Op::less, {i, count}); }, [&] { body(i); },
            [&] { emitter_.store(Operand::place(i), ir::make(Op::add, {i, ir::u32_constant(1)})); }});
}

void Lowering::copy_as_other_type(const Items& to, const Items& from, const ir::ExprRef& bytes) {
  const std::optional<ir::Word> known = ir::scalar_value(bytes);
  if (!known || *known > most_bytes_reinterpreted) {
    trace_.refuse(fmt::format("a copy between '{}' and '{}' must have a constant size of at most {} bytes",
                              types_.spelling(from.item), types_.spelling(to.item), most_bytes_reinterpreted),
                  "copy in a loop, with std::bit_cast");
  }
  types_.check_shareable(to.item, "the destination of the copy");
  types_.check_shareable(from.item, "the source of the copy");
  const auto size = static_cast<u32>(*known);
  if (size == 0) return;
  std::vector<ir::ExprRef> read;
  for (u32 i = 0; i < size / from.size; ++i)
    read.push_back(emitter_.snapshot(emitter_.load(item_at(from, ir::u32_constant(i)))));
  const ir::ExprRef written = emitter_.snapshot(reinterpreted(
      ir::array_type(to.type, size / to.size), ir::construct(ir::array_type(from.type, size / from.size), read)));
  for (u32 i = 0; i < size / to.size; ++i) emitter_.store(item_at(to, ir::u32_constant(i)), ir::member(written, i));
}

ir::ExprRef Lowering::item_of_bytes(const Items& items, const ir::ExprRef& filler) {
  const ir::ExprRef byte = ir::make(Op::bit_and, {ir::convert(ir::u32_type(), filler), ir::u32_constant(0xff)});
  if (ir::scalar_value(byte) == 0U) return ir::zero(items.type);
  types_.check_shareable(items.item, "the destination of memset");
  const ir::ExprRef word = emitter_.snapshot(ir::make(Op::multiply, {byte, ir::u32_constant(0x01010101)}));
  const u32 words = (items.size + 3) / 4;
  return emitter_.snapshot(
      reinterpreted(items.type, ir::construct(ir::array_type(ir::u32_type(), words), std::vector(words, word))));
}

std::optional<Operand> Lowering::memory_call(std::string_view name, const CallSite& site) {
  if (name != "memcpy" && name != "memmove" && name != "memset") return std::nullopt;
  const Items to = items_at(typed_pointer(site.operands[0]), site.operands[2]);
  const Items from = name == "memset" ? to : items_at(typed_pointer(site.operands[1]), site.operands[2]);
  const ir::ExprRef filler = name == "memset" ? item_of_bytes(to, value(site.operands[1])) : nullptr;
  const ir::ExprRef bytes = value(site.operands[2]);
  if (from.type != to.type) {
    copy_as_other_type(to, from, bytes);
    return Operand::value(to.start);
  }
  const ir::ExprRef items = ir::make(Op::divide, {bytes, ir::convert(bytes->type, ir::u32_constant(to.size))});
  const ir::ExprRef count = emitter_.snapshot(ir::convert(ir::u32_type(), items), "count");
  const ir::ExprRef runs_backwards =
      name == "memmove" ? emitter_.snapshot(pointers_.compare(Op::greater, to.start, from.start), "backwards")
                        : ir::bool_constant(false);
  for_each_item(count, [&](const ir::ExprRef& i) {
    const ir::ExprRef mirrored = ir::make(Op::subtract, {ir::make(Op::subtract, {count, ir::u32_constant(1)}), i});
    const ir::ExprRef at = ir::make(Op::select, {i, mirrored, runs_backwards});
    const ir::ExprRef item = filler ? filler : emitter_.load(item_at(from, at));
    emitter_.store(item_at(to, at), item);
  });
  return Operand::value(to.start);
}

}  // namespace weft::compiler
