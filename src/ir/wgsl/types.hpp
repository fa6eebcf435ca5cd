#pragma once

#include <map>
#include <set>
#include <string>

#include "ir/names.hpp"
#include "ir/type.hpp"

namespace weft::ir {

/// WGSL's alignment of a type.
u32 wgsl_alignment(TypeRef type);

/// Spells the types of one shader. Structs in buffers are padded to their C++ layout; others are left to WGSL.
class WgslTypes {
 public:
  explicit WgslTypes(Names& names) : names_(names) {}

  /// Makes a type keep its C++ layout. Call it for each type that the host shares, before `add`.
  void pin_layout(TypeRef type);

  /// Declares the structs in `type`.
  void add(TypeRef type);

  std::string name(TypeRef type) const;
  const std::string& field_name(TypeRef type, u32 field) const { return field_names_.at(type)[field]; }
  u32 size(TypeRef type) const;
  const std::string& declarations() const { return declarations_; }
  bool uses_f16() const { return uses_f16_; }
  bool uses_64_bits() const { return uses_64_bits_; }

 private:
  void declare(TypeRef type);

  Names& names_;
  std::set<TypeRef> pinned_;
  std::map<TypeRef, std::vector<std::string>> field_names_;
  std::string declarations_;
  bool uses_f16_ = false;
  bool uses_64_bits_ = false;
};

}  // namespace weft::ir
