#include "weftc/output/type_description.hpp"

#include "base/contract.hpp"

namespace weft::compiler {
namespace {

const char* sequence_kind(ir::TypeRef type) {
  switch (type->kind) {
    case ir::TypeKind::vector: return "vector";
    case ir::TypeKind::matrix: return "matrix";
    case ir::TypeKind::array: return "array";
    default: internal_error("the type {} has no description in JSON", ir::short_name(type));
  }
}

}  // namespace

Json TypeDescriber::describe(ir::TypeRef type) {
  if (type->kind == ir::TypeKind::structure)
    return {{"kind", "struct"}, {"name", struct_name(type)}, {"size", type->size}};
  if (type->kind == ir::TypeKind::atomic) return describe(type->element);
  if (type->is_scalar()) return {{"kind", ir::short_name(type)}, {"size", type->size}};
  Json described{{"kind", sequence_kind(type)}, {"element", describe(type->element)}, {"stride", type->element->size}};
  if (type->count != 0) described.update({{"count", type->count}, {"size", type->size}});
  return described;
}

std::string TypeDescriber::struct_name(ir::TypeRef type) {
  if (names_.has(type)) return names_.of(type);
  std::string name = names_.add(type, type->name);
  Json fields = Json::array();
  for (const ir::Field& field : type->fields)
    fields.push_back({{"name", field.name}, {"offset", field.offset}, {"type", describe(field.type)}});
  structs[name] = {{"size", type->size}, {"fields", fields}};
  return name;
}

}  // namespace weft::compiler
