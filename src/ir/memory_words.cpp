#include "ir/memory_words.hpp"

#include "base/contract.hpp"

namespace weft::ir {
namespace {

/// Returns the bits of a scalar as an unsigned integer of at least 32 bits. naga has no bitcast of halves, but packing
/// and unpacking one is exact.
ExprRef unsigned_bits(const ExprRef& scalar) {
  const TypeRef type = scalar->type;
  if (type->size >= 4) return bitcast(integer_type(false, type->size), scalar);
  if (!is_half(type)) return convert(u32_type(), convert(integer_type(false, type->size), scalar));
  return make(Op::pack2x16float,
              {construct(vector_type(f32_type(), 2), {convert(f32_type(), scalar), zero(f32_type())})});
}

ExprRef scalar_in_words(TypeRef type, std::span<const ExprRef> words, u32 offset) {
  const ExprRef& word = words[offset / 4];
  if (type->size == 4) return bitcast(type, word);
  if (type->size == 8) {
    const ExprRef high = make(Op::shift_left, {convert(u64_type(), words[offset / 4 + 1]), u32_constant(32)});
    return bitcast(type, make(Op::bit_or, {convert(u64_type(), word), high}));
  }
  if (is_half(type)) return convert(type, member(make(Op::unpack2x16float, {word}), offset % 4 / 2));
  const ExprRef shifted = make(Op::shift_right, {word, u32_constant(offset % 4 * 8)});
  return convert(type, convert(integer_type(false, type->size), shifted));
}

}  // namespace

void for_each_scalar(const ExprRef& value, const std::function<void(const ExprRef&, u32)>& each, u32 offset) {
  if (value->type->is_scalar()) return each(value, offset);
  for (u32 i = 0; i < value->type->part_count(); ++i)
    for_each_scalar(member(value, i), each, offset + value->type->part_offset(i));
}

ExprRef from_scalars(TypeRef type, const std::function<ExprRef(TypeRef, u32)>& scalar_at, u32 offset) {
  if (type->is_scalar()) return scalar_at(type, offset);
  std::vector<ExprRef> parts;
  for (u32 i = 0; i < type->part_count(); ++i)
    parts.push_back(from_scalars(type->part(i), scalar_at, offset + type->part_offset(i)));
  return construct(type, std::move(parts));
}

std::vector<ExprRef> memory_words(const ExprRef& value) {
  std::vector<ExprRef> words((value->type->size + 3) / 4, u32_constant(0));
  for_each_scalar(value, [&](const ExprRef& scalar, u32 offset) {
    const ExprRef bits = unsigned_bits(scalar);
    const ExprRef low = make(Op::shift_left, {convert(u32_type(), bits), u32_constant(offset % 4 * 8)});
    words[offset / 4] = make(Op::bit_or, {words[offset / 4], low});
    if (has_64_bits(bits->type))
      words[offset / 4 + 1] = convert(u32_type(), make(Op::shift_right, {bits, u32_constant(32)}));
  });
  return words;
}

ExprRef from_memory_words(TypeRef type, std::span<const ExprRef> words) {
  WEFT_EXPECTS(4 * words.size() >= type->size);
  return from_scalars(type, [&](TypeRef scalar, u32 offset) { return scalar_in_words(scalar, words, offset); });
}

}  // namespace weft::ir
