#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "ir/expr.hpp"
#include "ir/names.hpp"

namespace weft::ir {

/// Every name from the IR gets an underscore, which keeps it apart from those of CUDA and of the prelude.
inline bool is_cuda_name(std::string_view /*name*/) { return true; }

/// CUDA's `alignof`.
u32 cuda_alignment(TypeRef type);

/// Spells the types and the constants of one kernel. Structs that the host shares are padded to their C++ layout.
class CudaTypes {
 public:
  /// Makes a type keep its C++ layout. Call it for each type that the host shares, before `name`.
  void pin_layout(TypeRef type);

  /// Declares the type if it is new.
  const std::string& name(TypeRef type);

  /// Spells the step from a composite to one of its parts, such as `.mass`.
  std::string part(TypeRef type, u32 position);

  /// Spells a composite, given all its parts.
  std::string aggregate(TypeRef type, const std::vector<std::string>& parts);

  std::string literal(TypeRef type, const Word* words);

  /// CUDA's `sizeof`.
  u32 size(TypeRef type) const;

  const std::string& declarations() const { return declarations_; }

 private:
  std::string declare_struct(TypeRef type);

  Names struct_names_{is_cuda_name};
  std::set<TypeRef> pinned_;
  std::set<std::pair<TypeRef, std::size_t>> padded_;  ///< The fields that have padding before them.
  std::map<TypeRef, std::string> names_;
  std::map<TypeRef, std::vector<std::string>> field_names_;
  std::string declarations_;
};

}  // namespace weft::ir
