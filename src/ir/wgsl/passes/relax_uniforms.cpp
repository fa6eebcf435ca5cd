// Deals with a uniform whose C++ layout breaks the stricter rules that WGSL has for uniforms, as an array of floats
// does. The specification gives them under "Address Space Layout Constraints".
//
// If all its indices are constant, it stays a uniform, as an array of vectors of words. A GPU reads those as operands
// of its instructions, which makes a 9 x 9 blur a third faster on an H200. Otherwise it becomes read-only storage,
// which is the faster where invocations read different elements.
#include <algorithm>

#include "ir/walk.hpp"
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

// Every device has these.
constexpr u32 most_uniform_bindings = 12;
constexpr u32 most_uniform_bytes = 16 << 10;

/// A larger value that is loaded whole would be spelled out word by word.
constexpr u32 most_words_in_a_load = 16;

bool has_other_width(TypeRef type) { return type->is_scalar() && type->size != 4; }

/// Returns where a place lies in `uniform`, if it is reached from that by constant steps.
std::optional<u32> constant_offset(const Expr& place, const Variable& uniform) {
  if (place.op != Op::member) return place.variable.get() == &uniform ? std::optional(0U) : std::nullopt;
  const std::optional<u32> whole = constant_offset(*place.args[0], uniform);
  return whole ? std::optional(*whole + place.args[0]->type->part_offset(static_cast<u32>(place.words[0]))) : whole;
}

bool can_read_as_words(const Expr& expr, const Variable& uniform) {
  if (constant_offset(expr, uniform))
    return expr.type->words <= most_words_in_a_load && !expr.type->contains(TypeKind::array) &&
           !expr.type->contains(has_other_width);
  return std::ranges::all_of(expr.args, [&](const ExprRef& arg) { return can_read_as_words(*arg, uniform); });
}

ExprRef load_from_words(const ExprRef& words, TypeRef type, u32 offset) {
  if (type->is_scalar()) return bitcast(type, member(member(words, offset / 16), offset % 16 / 4));
  std::vector<ExprRef> parts;
  for (u32 i = 0; i < type->part_count(); ++i)
    parts.push_back(load_from_words(words, type->part(i), offset + type->part_offset(i)));
  return construct(type, std::move(parts));
}

ExprRef reading_words(const ExprRef& expr, const Variable& uniform, const ExprRef& words) {
  if (const std::optional<u32> offset = constant_offset(*expr, uniform))
    return load_from_words(words, expr->type, *offset);
  std::vector<ExprRef> args;
  for (const ExprRef& arg : expr->args) args.push_back(reading_words(arg, uniform, words));
  return args == expr->args ? expr : rebuild(*expr, std::move(args));
}

bool try_reading_as_words(Block& body, VariableRef& binding) {
  bool can = binding->type->size <= most_uniform_bytes;
  visit_stmts(body, [&](const Stmt& stmt) {
    for (const ExprRef& expr : {stmt.target, stmt.value}) can = can && (!expr || can_read_as_words(*expr, *binding));
  });
  if (!can) return false;
  const auto quads = static_cast<u32>(round_up(binding->type->size, 16) / 16);
  const VariableRef words = make_variable(binding->name, array_type(vector_type(u32_type(), 4), quads), Space::uniform);
  rewrite_stmts(body, [&](Stmt& stmt, Block& out) {
    lower_own_exprs(stmt, out, [&](const ExprRef& expr, Block&) { return reading_words(expr, *binding, use(words)); });
    out.push_back(std::move(stmt));
  });
  binding = words;
  return true;
}

}  // namespace

void relax_uniforms(Module& module, const Target& target) {
  const auto is_uniform = [](const VariableRef& binding) { return binding->space == Space::uniform; };
  // An exported shader keeps its bindings' C++ types, for those who read it.
  const bool may_use_words =
      !target.standalone && std::ranges::count_if(module.bindings, is_uniform) +
                                    std::ranges::count_if(module.added_bindings, is_uniform, &AddedBinding::variable) <=
                                most_uniform_bindings;
  for (VariableRef& binding : module.bindings) {
    if (!is_uniform(binding) || fits_a_uniform(binding->type)) continue;
    if (!may_use_words || !try_reading_as_words(module.entry.body, binding)) binding->space = Space::storage;
  }
}

}  // namespace weft::ir
