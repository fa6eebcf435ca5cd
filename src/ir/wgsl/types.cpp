#include "ir/wgsl/types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/contract.hpp"
#include "ir/wgsl/reserved.hpp"

namespace weft::ir {

u32 wgsl_alignment(TypeRef type) {
  if (type->is_scalar()) return type->of_bools() ? 4 : type->size;
  if (type->is_vector()) return wgsl_alignment(type->element) * (type->count == 2 ? 2 : 4);
  if (type->element != nullptr) return wgsl_alignment(type->element);
  u32 alignment = 1;
  for (const Field& field : type->fields) alignment = std::max(alignment, wgsl_alignment(field.type));
  return alignment;
}

void WgslTypes::pin_layout(TypeRef type) {
  WEFT_EXPECTS(!names_.has(type));
  pinned_.insert(type);
  if (type->element != nullptr) pin_layout(type->element);
  for (const Field& field : type->fields) pin_layout(field.type);
}

void WgslTypes::add(TypeRef type) {
  uses_f16_ = uses_f16_ || is_half(type);
  uses_64_bits_ = uses_64_bits_ || has_64_bits(type);
  if (type->element != nullptr) add(type->element);
  if (type->kind != TypeKind::structure || names_.has(type)) return;
  for (const Field& field : type->fields) add(field.type);
  declare(type);
}

void WgslTypes::declare(TypeRef type) {
  declarations_ += fmt::format("struct {} {{\n", names_.add(type, type->name));
  Names members(is_wgsl_keyword);
  for (const Field& field : type->fields) {
    const Field* next = &field == &type->fields.back() ? nullptr : &field + 1;
    const u32 end = next != nullptr ? next->offset : type->size;
    const bool lands_right =
        round_up(field.offset + size(field.type), wgsl_alignment(next != nullptr ? next->type : type)) == end;
    const std::string padding =
        lands_right || !pinned_.contains(type) ? "" : fmt::format("@size({}) ", end - field.offset);
    declarations_ += fmt::format("  {}{}: {},\n", padding,
                                 field_names_[type].emplace_back(members.add(&field, field.name)), name(field.type));
  }
  declarations_ += "}\n\n";
}

std::string WgslTypes::name(TypeRef type) const {
  if (type->kind == TypeKind::structure) return names_.of(type);
  if (type->kind != TypeKind::array) return short_name(type);
  return type->count == 0 ? fmt::format("array<{}>", name(type->element))
                          : fmt::format("array<{}, {}>", name(type->element), type->count);
}

u32 WgslTypes::size(TypeRef type) const {
  if (type->is_scalar()) return wgsl_alignment(type);
  if (type->element != nullptr)
    return type->count * static_cast<u32>(round_up(size(type->element), wgsl_alignment(type->element)));
  if (pinned_.contains(type)) return type->size;
  std::uint64_t end = 0;
  for (const Field& field : type->fields) end = round_up(end, wgsl_alignment(field.type)) + size(field.type);
  return static_cast<u32>(round_up(end, wgsl_alignment(type)));
}

}  // namespace weft::ir
