#include "ir/wgsl/passes/places.hpp"

#include "base/contract.hpp"
#include "ir/memory_words.hpp"
#include "ir/walk.hpp"

namespace weft::ir {

FieldPath field_path(const Expr& place) {
  WEFT_EXPECTS(root(place) != nullptr);
  if (place.variable) return {};
  FieldPath path = field_path(*place.args[0]);
  if (place.args[0]->type->kind == TypeKind::structure) path.push_back(place.position());
  return path;
}

ExprRef with_fixed_indices(const ExprRef& place, Block& before) {
  if (place->variable) return place;
  const ExprRef whole = with_fixed_indices(place->args[0], before);
  return place->op == Op::member ? member(whole, place->position()) : index(whole, repeatable(before, place->args[1]));
}

ExprRef made_uniform(Module& module, const ExprRef& value, Block& out) {
  if (!module.added_workgroup_word)
    module.added_workgroup_word = make_variable("weft_word", u32_type(), Space::workgroup);
  const ExprRef shared = use(module.added_workgroup_word);
  std::vector<ExprRef> words = memory_words(value);
  for (ExprRef& word : words) {
    out.push_back(branch(make(Op::equal, {make(Op::local_index), u32_constant(0)}), {assign(shared, word)}));
    word = add_local(out, "uniform_word", make(Op::workgroup_uniform_load, {shared}), Space::let);
  }
  return from_memory_words(value->type, words);
}

ExprRef emulate_uniform_load(Module& module, const std::function<ExprRef()>& load, Block& out) {
  out.push_back(evaluate(make(Op::workgroup_memory_barrier)));
  const ExprRef value = load();
  return made_uniform(module, add_local(out, "value", value), out);
}

}  // namespace weft::ir
