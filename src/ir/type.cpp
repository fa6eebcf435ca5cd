#include "ir/type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <set>

#include "base/contract.hpp"
#include "ir/texture.hpp"

namespace weft::ir {
namespace {

TypeRef intern(Type type) {
  // These are never destroyed, because a device with static storage may use types while the program exits.
  static auto& mutex = *new std::mutex;
  static auto& types = *new std::set<Type>;
  const std::scoped_lock lock(mutex);
  return &*types.insert(std::move(type)).first;
}

template <TypeKind Kind, u32 Size>
TypeRef plain_type() {
  static const TypeRef type = intern({.kind = Kind, .size = Size, .words = Size == 0 ? 0U : 1U});
  return type;
}

TypeRef sequence_type(TypeKind kind, TypeRef element, u32 count, u32 slots) {
  return intern({.kind = kind,
                 .element = element,
                 .count = count,
                 .size = slots * element->size,
                 .words = count * element->words});
}

}  // namespace

u32 Type::part_word(u32 i) const {
  if (kind != TypeKind::structure) return i * element->words;
  u32 word = 0;
  for (u32 field = 0; field < i; ++field) word += fields[field].type->words;
  return word;
}

bool Type::contains(TypeKind wanted) const {
  if (kind == wanted || (element != nullptr && element->contains(wanted))) return true;
  return std::ranges::any_of(fields, [&](const Field& field) { return field.type->contains(wanted); });
}

bool Type::contains(bool (*test)(TypeRef)) const {
  if (test(this) || (element != nullptr && element->contains(test))) return true;
  return std::ranges::any_of(fields, [&](const Field& field) { return field.type->contains(test); });
}

TypeRef none_type() { return plain_type<TypeKind::none, 0>(); }
TypeRef bool_type() { return plain_type<TypeKind::boolean, 1>(); }
TypeRef i32_type() { return plain_type<TypeKind::sint, 4>(); }
TypeRef u32_type() { return plain_type<TypeKind::uint, 4>(); }
TypeRef i64_type() { return plain_type<TypeKind::sint, 8>(); }
TypeRef u64_type() { return plain_type<TypeKind::uint, 8>(); }
TypeRef f16_type() { return plain_type<TypeKind::floating, 2>(); }
TypeRef f32_type() { return plain_type<TypeKind::floating, 4>(); }
TypeRef f64_type() { return plain_type<TypeKind::floating, 8>(); }

TypeRef integer_type(bool is_signed, u32 bytes) {
  WEFT_EXPECTS(std::has_single_bit(bytes) && bytes <= 8);
  return intern({.kind = is_signed ? TypeKind::sint : TypeKind::uint, .size = bytes, .words = 1});
}

TypeRef atomic_type(TypeRef scalar) {
  WEFT_EXPECTS(scalar->is_scalar() && scalar->of_integers());
  return sequence_type(TypeKind::atomic, scalar, 1, 1);
}
TypeRef array_type(TypeRef item, u32 count) { return sequence_type(TypeKind::array, item, count, count); }

TypeRef vector_type(TypeRef scalar, u32 count) {
  WEFT_EXPECTS(scalar->is_scalar() && count >= 2 && count <= 4);
  return sequence_type(TypeKind::vector, scalar, count, count == 3 ? 4 : count);
}

TypeRef matrix_type(u32 columns, u32 rows) {
  WEFT_EXPECTS(columns >= 2 && columns <= 4);
  return sequence_type(TypeKind::matrix, vector_type(f32_type(), rows), columns, columns);
}

TypeRef struct_type(std::string name, std::vector<Field> fields, u32 size) {
  Type type{.kind = TypeKind::structure, .name = std::move(name), .fields = std::move(fields), .size = size};
  type.words = type.part_word(type.part_count());
  return intern(std::move(type));
}

TypeRef texture_type(TextureDimension dimension, TextureFormat format) {
  return intern({.kind = TypeKind::texture, .count = static_cast<u32>(dimension), .format = static_cast<u32>(format)});
}

TypeRef sampler_type(bool compares) { return intern({.kind = TypeKind::sampler, .count = u32{compares}}); }

TypeRef with_scalar(TypeRef shape, TypeRef scalar) {
  return shape->is_vector() ? vector_type(scalar, shape->count) : scalar;
}

std::string short_name(TypeRef type) {
  switch (type->kind) {
    case TypeKind::none: return "none";
    case TypeKind::boolean: return "bool";
    case TypeKind::sint: return fmt::format("i{}", 8 * type->size);
    case TypeKind::uint: return fmt::format("u{}", 8 * type->size);
    case TypeKind::floating: return fmt::format("f{}", 8 * type->size);
    case TypeKind::atomic: return fmt::format("atomic<{}>", short_name(type->element));
    case TypeKind::matrix: return fmt::format("mat{}x{}f", type->count, type->element->count);
    case TypeKind::vector:
      if (type->element->size != 4 && !is_half(type->element))
        return fmt::format("vec{}<{}>", type->count, short_name(type->element));
      return fmt::format("vec{}{}", type->count, type->element == f16_type() ? 'h' : short_name(type->element)[0]);
    case TypeKind::texture: return "texture";
    case TypeKind::sampler: return "sampler";
    case TypeKind::array:
    case TypeKind::structure: break;
  }
  internal_error("an array or a struct has no short name");
}

Word float_word(TypeRef scalar, f64 value) {
  if (is_double(scalar)) return std::bit_cast<Word>(value);
  const auto single = static_cast<f32>(value);
  return std::bit_cast<u32>(is_half(scalar) ? f32(f16(single)) : single);
}

f64 float_value(TypeRef scalar, Word word) {
  return is_double(scalar) ? std::bit_cast<f64>(word) : f64{std::bit_cast<f32>(static_cast<u32>(word))};
}

}  // namespace weft::ir
