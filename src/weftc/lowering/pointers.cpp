#include "weftc/lowering/pointers.hpp"

#include <ranges>

namespace weft::compiler {
namespace {

using ir::Op;

constexpr std::string_view lone_constant = "constant";

ir::ExprRef target_of(const ir::ExprRef& pointer) { return ir::member(pointer, pointer_part::target); }
ir::ExprRef outer_of(const ir::ExprRef& pointer) { return ir::member(pointer, pointer_part::outer); }
ir::ExprRef offset_of(const ir::ExprRef& pointer) { return ir::member(pointer, pointer_part::offset); }

ir::ExprRef with_number(Op op, const ir::ExprRef& word, u32 number) {
  return ir::make(op, {word, ir::u32_constant(number)});
}

ir::ExprRef select_pointer(const ir::ExprRef& condition, const ir::ExprRef& if_true, const ir::ExprRef& if_false) {
  std::vector<ir::ExprRef> parts;
  for (u32 i = 0; i < pointer_type()->part_count(); ++i) {
    const ir::ExprRef yes = ir::member(if_true, i);
    const ir::ExprRef no = ir::member(if_false, i);
    parts.push_back(ir::same(*yes, *no) ? yes : ir::make(Op::select, {no, yes, condition}));
  }
  return ir::construct(pointer_type(), std::move(parts));
}

bool is_struct(ir::TypeRef type) { return type->kind == ir::TypeKind::structure; }

/// Returns the arrays along a target's path, from the outside in.
std::vector<ir::TypeRef> arrays_of(const PointerTarget& target) {
  std::vector<ir::TypeRef> arrays;
  ir::TypeRef type = target.root->type;
  for (const u32 step : target.path) {
    if (step == PointerTarget::any_index) arrays.push_back(type);
    type = type->part(step);
  }
  return arrays;
}

/// Splits a number that counts through nested arrays into the index of each.
std::vector<ir::ExprRef> split_indices(ir::ExprRef number, std::span<const ir::TypeRef> arrays) {
  std::vector<ir::ExprRef> indices(arrays.size());
  for (std::size_t i = arrays.size(); i-- > 0;) {
    indices[i] = i == 0 ? number : with_number(Op::remainder, number, arrays[i]->count);
    if (i != 0) number = with_number(Op::divide, number, arrays[i]->count);
  }
  return indices;
}

/// Returns the item at the pointer's offset, or the field of that number in the target's run of fields.
ir::ExprRef place_in(const PointerTarget& target, const ir::ExprRef& pointer, u32 field) {
  const std::vector<ir::TypeRef> arrays = arrays_of(target);
  std::vector<ir::ExprRef> indices =
      split_indices(outer_of(pointer), std::span(arrays).first(arrays.size() - target.levels));
  std::ranges::copy(split_indices(offset_of(pointer), std::span(arrays).last(target.levels)),
                    std::back_inserter(indices));
  ir::ExprRef place = ir::use(target.root);
  auto index = indices.begin();
  for (const u32& step : target.path) {
    place = step == PointerTarget::any_index ? ir::index(place, *index++)
                                             : ir::member(place, step + (&step == &target.path.back() ? field : 0));
  }
  return place;
}

/// Returns the first field of those that have the type of field `position` and lie beside it, and their number.
std::pair<u32, u32> run_of_fields(ir::TypeRef record, u32 position) {
  const auto follows = [&](u32 i) {
    return record->part(i) == record->part(i - 1) &&
           record->part_offset(i) == record->part_offset(i - 1) + record->part(i)->size;
  };
  u32 first = position;
  u32 end = position + 1;
  while (first > 0 && follows(first)) --first;
  while (end < record->part_count() && follows(end)) ++end;
  return {first, end - first};
}

/// Returns how many items lie in each element of the outermost array that the offset runs through.
u32 items_in_row(const PointerTarget& target) {
  const std::vector<ir::TypeRef> arrays = arrays_of(target);
  return target.levels == 0 ? target.fields : arrays[arrays.size() - target.levels]->element->size / target.item->size;
}

bool spans_binding(const PointerTarget& target) {
  return target.root->is_buffer() && target.levels == target.path.size();
}

}  // namespace

ir::ExprRef Pointers::table(std::string name, const ir::ExprRef& contents) {
  const ir::VariableRef made = ir::make_variable(std::move(name), contents->type, ir::Space::table);
  tables_.emplace_back(made, contents);
  emitter_.flow().note(ir::declare(made, contents));
  return ir::use(made);
}

void Pointers::fill_tables() {
  for (const auto& [variable, contents] : tables_) variable->contents = contents;
}

ir::ExprRef Pointers::rooted(const ir::ExprRef& place) {
  if (ir::root(*place) != nullptr) return place;
  if (place->op == Op::member) return ir::member(rooted(place->args[0]), place->position());
  if (place->op == Op::index) return ir::index(rooted(place->args[0]), place->args[1]);
  const auto known = std::ranges::find_if(
      tables_, [&](const auto& each) { return each.first->name == lone_constant && ir::same(*each.second, *place); });
  return known != tables_.end() ? ir::use(known->first) : table(std::string(lone_constant), place);
}

ir::ExprRef Pointers::address_of_place(const ir::ExprRef& place) {
  std::vector<const ir::Expr*> steps;
  const ir::Expr* base = place.get();
  for (; !base->variable; base = base->args[0].get()) steps.insert(steps.begin(), base);

  // Rows with no padding between them count as one array, as they do in memory.
  PointerTarget target{.root = base->variable, .item = place->type};
  for (const ir::Expr* step : steps | std::views::reverse) {
    if (is_struct(step->args[0]->type)) break;
    if (target.levels > 0 && step->type->size != step->type->count * step->type->element->size) break;
    ++target.levels;
  }
  ir::ExprRef outer;
  ir::ExprRef offset;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const ir::Expr& step = *steps[i];
    const ir::TypeRef whole = step.args[0]->type;
    target.path.push_back(is_struct(whole) ? step.position() : PointerTarget::any_index);
    if (is_struct(whole)) continue;
    const ir::ExprRef at =
        step.op == Op::member ? ir::u32_constant(step.position()) : ir::convert(ir::u32_type(), step.args[1]);
    ir::ExprRef& number = i + target.levels < steps.size() ? outer : offset;
    number = number ? ir::make(Op::add, {with_number(Op::multiply, number, whole->count), at}) : at;
  }
  if (target.levels == 0 && !steps.empty()) {
    std::tie(target.path.back(), target.fields) = run_of_fields(steps.back()->args[0]->type, steps.back()->position());
    offset = ir::u32_constant(steps.back()->position() - target.path.back());
  }
  return ir::construct(pointer_type(), {ir::u32_constant(emitter_.flow().number_of(target)),
                                        outer ? outer : ir::u32_constant(0), offset ? offset : ir::u32_constant(0)});
}

ir::ExprRef Pointers::address_of(const Operand& object) {
  if (object.kind != Operand::Kind::choice) return address_of_place(rooted(object.expr));
  ir::ExprRef chosen = address_of(object.parts.back());
  for (auto i = static_cast<u32>(object.parts.size() - 1); i-- > 0;)
    chosen = select_pointer(with_number(Op::equal, object.expr, i), address_of(object.parts[i]), chosen);
  return chosen;
}

ir::ExprRef Pointers::start_of(const Operand& array) {
  return address_of(
      array.inner([&](const ir::ExprRef& whole) { return ir::index(rooted(whole), ir::u32_constant(0)); }));
}

std::vector<const PointerTarget*> Pointers::targets_of(std::initializer_list<ir::ExprRef> pointers) const {
  std::set<u32> numbers;
  for (const ir::ExprRef& pointer : pointers) numbers.merge(emitter_.flow().targets_in(pointer));
  std::vector<const PointerTarget*> targets;
  for (const u32 number : numbers) targets.push_back(&emitter_.flow().target(number));
  return targets;
}

ir::TypeRef Pointers::item_of(const ir::ExprRef& pointer) const {
  const std::vector<const PointerTarget*> targets = targets_of({pointer});
  const auto is_alike = [&](const PointerTarget* each) { return each->item == targets[0]->item; };
  return !targets.empty() && std::ranges::all_of(targets, is_alike) ? targets[0]->item : nullptr;
}

Operand Pointers::objects(const ir::ExprRef& pointer, ir::TypeRef item, bool is_checked) {
  const ir::ExprRef offset = offset_of(pointer);
  const std::set<u32> numbers = emitter_.flow().targets_in(pointer);
  Operand choice{Operand::Kind::choice};
  for (const u32 number : numbers) {
    const PointerTarget& target = emitter_.flow().target(number);
    if (target.item != item)
      trace_.refuse("this pointer may point to an object of another type", "keep each pointer's own type");
    const ir::ExprRef is_this = with_number(Op::equal, target_of(pointer), number);
    ir::ExprRef which = ir::u32_constant(static_cast<u32>(choice.parts.size()));
    if (target.fields > 1) which = ir::make(Op::add, {which, offset});
    choice.expr = choice.expr ? ir::make(Op::select, {choice.expr, which, is_this}) : which;
    for (u32 i = 0; i < target.fields; ++i) choice.parts.push_back(Operand::place(place_in(target, pointer, i)));
    if (is_checked && target.levels == 0) {
      emitter_.undefined_if(ir::make(Op::logical_and, {is_this, with_number(Op::greater_equal, offset, target.fields)}),
                            ir::Undefined::outside_object);
    }
  }
  // A pointer that is only ever null may still be used in a branch that never runs.
  if (numbers.empty()) return Operand::place(emitter_.variable("nowhere", ir::zero(item)));
  if (const auto known = ir::scalar_value(choice.expr)) return choice.parts[*known < choice.parts.size() ? *known : 0];
  choice.expr = emitter_.snapshot(choice.expr, "which");
  return choice;
}

Operand Pointers::pointee(const ir::ExprRef& pointer, ir::TypeRef item) {
  emitter_.undefined_if(ir::make(Op::logical_not, {is_set(pointer)}), ir::Undefined::null_pointer);
  return objects(pointer, item, true);
}

ir::ExprRef Pointers::mapped(const ir::ExprRef& pointer, ir::TypeRef item,
                             const std::function<Operand(Operand)>& step) {
  if (targets_of({pointer}).empty()) return pointer;
  return select_pointer(is_set(pointer), address_of(step(objects(pointer, item, false))), ir::zero(pointer_type()));
}

ir::ExprRef Pointers::moved(const ir::ExprRef& pointer, Op op, const ir::ExprRef& count) {
  for (const PointerTarget* target : targets_of({pointer})) {
    if (target->root->space == ir::Space::table && target->root->name == lone_constant && target->path.empty()) {
      trace_.refuse("this moves a pointer to a part of a constexpr object that is no array",
                    "copy the object to a local first");
    }
  }
  const ir::ExprRef offset = ir::make(op, {offset_of(pointer), ir::convert(ir::u32_type(), count)});
  return ir::construct(pointer_type(), {target_of(pointer), outer_of(pointer), offset});
}

ir::ExprRef Pointers::is_set(const ir::ExprRef& pointer) { return with_number(Op::not_equal, target_of(pointer), 0); }

/// A loop often steps a pointer past either end of its array before it stops. So offsets are ordered after adding half
/// of the numbers that the array leaves unused. This returns null where that half is all of 2^31, near enough.
ir::ExprRef Pointers::slack(const ir::ExprRef& a, const ir::ExprRef& b) const {
  ir::ExprRef longest;
  for (const PointerTarget* target : targets_of({a, b})) {
    if (!spans_binding(*target)) continue;
    const ir::ExprRef items =
        with_number(Op::multiply, ir::make(Op::size, {ir::use(target->root)}), items_in_row(*target));
    longest = longest ? ir::make(Op::max, {longest, items}) : items;
  }
  return longest ? with_number(Op::shift_right, ir::make(Op::complement, {longest}), 1) : nullptr;
}

ir::ExprRef Pointers::compare(Op op, const ir::ExprRef& a, const ir::ExprRef& b) const {
  const std::vector<const PointerTarget*> targets = targets_of({a, b});
  const bool has_outer =
      std::ranges::any_of(targets, [](const PointerTarget* each) { return arrays_of(*each).size() > each->levels; });
  if (op == Op::equal || op == Op::not_equal) {
    const Op both = op == Op::equal ? Op::logical_and : Op::logical_or;
    ir::ExprRef result = ir::make(op, {target_of(a), target_of(b)});
    if (targets_of({a}).empty() || targets_of({b}).empty()) return result;
    if (has_outer) result = ir::make(both, {result, ir::make(op, {outer_of(a), outer_of(b)})});
    return ir::make(both, {result, ir::make(op, {offset_of(a), offset_of(b)})});
  }
  const ir::ExprRef bias = slack(a, b);
  const auto position = [&](const ir::ExprRef& pointer) {
    return bias ? ir::make(Op::add, {offset_of(pointer), bias}) : ir::convert(ir::i32_type(), offset_of(pointer));
  };
  ir::ExprRef result = ir::make(op, {position(a), position(b)});
  const auto order_first_by = [&](const ir::ExprRef& left, const ir::ExprRef& right) {
    result = ir::make(Op::select, {ir::make(op, {left, right}), result, ir::make(Op::equal, {left, right})});
  };
  if (targets.size() > 1) order_first_by(target_of(a), target_of(b));
  if (has_outer) order_first_by(outer_of(a), outer_of(b));
  return result;
}

ir::ExprRef Pointers::difference(const ir::ExprRef& a, const ir::ExprRef& b, ir::TypeRef result) const {
  const ir::ExprRef bias = slack(a, b);
  if (!bias)
    return ir::convert(result, ir::convert(ir::i32_type(), ir::make(Op::subtract, {offset_of(a), offset_of(b)})));
  const auto position = [&](const ir::ExprRef& pointer) {
    return ir::convert(result, ir::make(Op::add, {offset_of(pointer), bias}));
  };
  return ir::make(Op::subtract, {position(a), position(b)});
}

std::optional<u32> Pointers::capacity(const ir::ExprRef& pointer) const {
  u32 most = 0;
  for (const PointerTarget* target : targets_of({pointer})) {
    if (spans_binding(*target)) return std::nullopt;
    const std::vector<ir::TypeRef> arrays = arrays_of(*target);
    const u32 rows = target->levels == 0 ? 1 : arrays[arrays.size() - target->levels]->count;
    most = std::max(most, rows * items_in_row(*target));
  }
  return most;
}

}  // namespace weft::compiler
