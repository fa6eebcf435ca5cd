// Turns a uniform binding into read-only storage if its C++ layout breaks the stricter rules that WGSL has for
// uniforms. The specification gives them under "Address Space Layout Constraints".
#include <algorithm>

#include "ir/wgsl/passes/passes.hpp"

namespace weft::ir {
namespace {

/// In a uniform, arrays and structs lie at multiples of 16 bytes and take multiples of 16. So do the columns of a
/// matrix, on Vulkan.
bool fits_a_uniform(TypeRef type) {
  if (type->is_scalar_or_vector()) return true;
  if (type->kind != TypeKind::structure) return type->element->size % 16 == 0 && fits_a_uniform(type->element);
  return std::ranges::all_of(type->fields, [](const Field& field) {
    return field.type->is_scalar_or_vector() ||
           (field.offset % 16 == 0 && field.type->size % 16 == 0 && fits_a_uniform(field.type));
  });
}

}  // namespace

void relax_uniforms(Module& module) {
  for (const VariableRef& binding : module.bindings) {
    if (binding->space == Space::uniform && !fits_a_uniform(binding->type)) binding->space = Space::storage;
  }
}

}  // namespace weft::ir
