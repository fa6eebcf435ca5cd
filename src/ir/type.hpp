// The types of the IR. They are interned for the life of the process, so equal types are equal pointers.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>
#include <weft/kernel/scalars.hpp>

namespace weft::ir {

struct Type;
using TypeRef = const Type*;

/// One scalar of a constant. A `bool` is 0 or 1, and an integer is cut to its width and extended with zeros. An `f32`
/// and an `f64` are their bits, and an `f16` is the bits of the equal `f32`.
using Word = std::uint64_t;

struct Field {
  std::string name;
  TypeRef type = nullptr;
  u32 offset = 0;  ///< The offset in bytes in the C++ struct.

  auto operator<=>(const Field&) const = default;
};

enum class TypeKind { none, boolean, sint, uint, floating, atomic, vector, matrix, array, structure, texture, sampler };

struct Type {
  TypeKind kind = TypeKind::none;
  TypeRef element = nullptr;  ///< The scalar of an atomic or a vector, the column of a matrix, the item of an array.
  u32 count = 0;     ///< How many components, columns or items it has. It is 0 for the array behind a storage binding.
  std::string name;  ///< Only a struct has a name.
  std::vector<Field> fields;
  u32 size = 0;    ///< The C++ `sizeof`, which is also the width of a scalar.
  u32 words = 0;   ///< How many scalars a value has. Constants and the interpreter hold one `Word` for each.
  u32 format = 0;  ///< Only a texture has one. See texture.hpp.

  auto operator<=>(const Type&) const = default;

  bool is_scalar() const { return kind >= TypeKind::boolean && kind <= TypeKind::floating; }
  bool is_vector() const { return kind == TypeKind::vector; }
  bool is_scalar_or_vector() const { return is_scalar() || is_vector(); }

  /// The scalar that a scalar, vector or matrix is made of.
  TypeRef scalar() const { return is_vector() || kind == TypeKind::matrix ? element->scalar() : this; }
  bool of_bools() const { return scalar()->kind == TypeKind::boolean; }
  bool of_floats() const { return scalar()->kind == TypeKind::floating; }
  bool of_signed() const { return scalar()->kind == TypeKind::sint; }
  bool of_integers() const { return of_signed() || scalar()->kind == TypeKind::uint; }

  /// The parts of a composite are its fields, components, columns or items.
  u32 part_count() const { return kind == TypeKind::structure ? static_cast<u32>(fields.size()) : count; }
  TypeRef part(u32 i) const { return kind == TypeKind::structure ? fields[i].type : element; }
  u32 part_word(u32 i) const;
  u32 part_offset(u32 i) const { return kind == TypeKind::structure ? fields[i].offset : i * element->size; }

  /// Whether this type, or one inside it, is of that kind.
  bool contains(TypeKind wanted) const;

  /// Whether this type, or one inside it, passes the test.
  bool contains(bool (*test)(TypeRef)) const;
};

/// These tell scalars by their width. The integers of 8 and 16 bits are short, and those of 64 are long.
inline bool is_integer(TypeRef type) { return type->kind == TypeKind::sint || type->kind == TypeKind::uint; }
inline bool is_short_integer(TypeRef type) { return is_integer(type) && type->size < 4; }
inline bool is_long_integer(TypeRef type) { return is_integer(type) && type->size == 8; }
inline bool is_half(TypeRef type) { return type->kind == TypeKind::floating && type->size == 2; }
inline bool is_double(TypeRef type) { return type->kind == TypeKind::floating && type->size == 8; }
inline bool has_64_bits(TypeRef type) { return type->is_scalar() && type->size == 8; }

TypeRef none_type();
TypeRef bool_type();
TypeRef i32_type();
TypeRef u32_type();
TypeRef i64_type();
TypeRef u64_type();
TypeRef integer_type(bool is_signed, u32 bytes);
TypeRef f16_type();
TypeRef f32_type();
TypeRef f64_type();
TypeRef atomic_type(TypeRef scalar);
TypeRef vector_type(TypeRef scalar, u32 count);
TypeRef matrix_type(u32 columns, u32 rows);
TypeRef array_type(TypeRef item, u32 count);
TypeRef struct_type(std::string name, std::vector<Field> fields, u32 size);

/// Returns a scalar or a vector of `scalar` that has the shape of `shape`.
TypeRef with_scalar(TypeRef shape, TypeRef scalar);

/// The WGSL spelling of a scalar, vector or matrix. The scalars that WGSL lacks are spelled alike.
std::string short_name(TypeRef type);

/// These make the word for a number of a scalar type. An integer wraps, and a float is rounded.
inline Word integer_word(TypeRef scalar, u64 value) { return value & (~Word{0} >> (64 - 8 * scalar->size)); }
Word float_word(TypeRef scalar, f64 value);

/// Returns the integer in a word, with its sign extended if its type has one.
inline i64 integer_value(TypeRef scalar, Word word) {
  const u32 spare = scalar->kind == TypeKind::sint ? 64 - 8 * scalar->size : 0;
  return static_cast<i64>(word << spare) >> spare;
}

f64 float_value(TypeRef scalar, Word word);

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) { return (value + step - 1) / step * step; }

}  // namespace weft::ir
