#include "ir/cuda/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/contract.hpp"

namespace weft::ir {
namespace {

template <class Real, class Bits>
std::string cuda_float_literal(Word word, std::string_view name, std::string_view suffix) {
  const auto value = std::bit_cast<Real>(static_cast<Bits>(word));
  if (!std::isfinite(value)) return fmt::format("bits_as<{}>({:#x}u)", name, word);
  const std::string digits = fmt::format("{}", value);
  return fmt::format("{}{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

std::string cuda_scalar_literal(TypeRef type, Word word) {
  if (type->of_bools()) return word != 0 ? "true" : "false";
  if (type == f64_type()) return cuda_float_literal<double, std::uint64_t>(word, "f64", "");
  if (type == f32_type()) return cuda_float_literal<f32, u32>(word, "f32", "f");
  if (type == f16_type())
    return fmt::format("bits_as<f16>(u16({:#x}))",
                       detail::half_bits_from_float(std::bit_cast<f32>(static_cast<u32>(word))));
  if (type == u32_type()) return fmt::format("{}u", word);
  if (type == i32_type() && word != 0x80000000) return fmt::format("{}", static_cast<i32>(word));
  return fmt::format("{}({:#x}u)", short_name(type), word);
}

}  // namespace

u32 cuda_alignment(TypeRef type) {
  if (type->is_scalar_or_vector()) return std::min(type->size, 16U);
  if (type->element != nullptr) return cuda_alignment(type->element);
  u32 alignment = 1;
  for (const Field& field : type->fields) alignment = std::max(alignment, cuda_alignment(field.type));
  return alignment;
}

void CudaTypes::pin_layout(TypeRef type) {
  WEFT_EXPECTS(!names_.contains(type));
  pinned_.insert(type);
  if (type->element != nullptr) pin_layout(type->element);
  for (const Field& field : type->fields) pin_layout(field.type);
}

const std::string& CudaTypes::name(TypeRef type) {
  if (const auto found = names_.find(type); found != names_.end()) return found->second;
  WEFT_EXPECTS(type->is_scalar() || type->kind == TypeKind::structure || type->count != 0);
  if (type->is_scalar()) return names_[type] = short_name(type);
  if (type->kind == TypeKind::structure) return names_[type] = declare_struct(type);
  return names_[type] =
             fmt::format("{}<{}, {}>", type->is_vector() ? "vec" : "array", name(type->element), type->count);
}

std::string CudaTypes::declare_struct(TypeRef type) {
  std::string members;
  Names taken(is_cuda_name);
  u32 end = 0;
  const auto pad_to = [&](u32 offset, u32 alignment) {
    if (!pinned_.contains(type) || round_up(end, alignment) >= offset) return;
    members += fmt::format("  u8 padding{}[{}];\n", end, offset - end);
    padded_.emplace(type, field_names_[type].size());
  };
  for (const Field& field : type->fields) {
    pad_to(field.offset, cuda_alignment(field.type));
    members +=
        fmt::format("  {} {};\n", name(field.type), field_names_[type].emplace_back(taken.add(&field, field.name)));
    end = field.offset + field.type->size;
  }
  pad_to(type->size, cuda_alignment(type));
  // The prefix keeps a local from hiding the type.
  std::string own = "_t" + struct_names_.add(type, type->name);
  declarations_ += fmt::format("struct {} {{\n{}}};\n", own, members);
  if (pinned_.contains(type)) declarations_ += fmt::format("static_assert(sizeof({}) == {});\n", own, type->size);
  declarations_ += '\n';
  return own;
}

std::string CudaTypes::part(TypeRef type, u32 position) {
  if (type->kind != TypeKind::structure) return fmt::format(".at[{}]", position);
  name(type);
  return '.' + field_names_.at(type)[position];
}

std::string CudaTypes::aggregate(TypeRef type, const std::vector<std::string>& parts) {
  WEFT_EXPECTS(parts.size() == type->part_count());
  if (type->kind != TypeKind::structure) return fmt::format("{}{{{{{}}}}}", name(type), fmt::join(parts, ", "));
  // NVRTC 13.0 crashes on some designated initialisers inside arrays, so the padding gets its place in the list.
  std::string text = name(type) + '{';
  for (std::size_t i = 0; i < parts.size(); ++i)
    text += fmt::format("{}{}{}", i == 0 ? "" : ", ", padded_.contains({type, i}) ? "{}, " : "", parts[i]);
  return text + '}';
}

std::string CudaTypes::literal(TypeRef type, const Word* words) {
  if (type->is_scalar()) return cuda_scalar_literal(type, *words);
  if (std::all_of(words, words + type->words, [](Word word) { return word == 0; })) return name(type) + "{}";
  std::vector<std::string> parts;
  for (u32 i = 0; i < type->part_count(); ++i) parts.push_back(literal(type->part(i), words + type->part_word(i)));
  return aggregate(type, parts);
}

u32 CudaTypes::size(TypeRef type) const {
  if (type->is_scalar_or_vector() || pinned_.contains(type)) return type->size;
  if (type->element != nullptr) return type->count * size(type->element);
  std::uint64_t end = 0;
  for (const Field& field : type->fields) end = round_up(end, cuda_alignment(field.type)) + size(field.type);
  return static_cast<u32>(round_up(std::max<std::uint64_t>(end, 1), cuda_alignment(type)));
}

}  // namespace weft::ir
