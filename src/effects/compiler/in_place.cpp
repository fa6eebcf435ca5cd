// Puts an effect's own code into the kernels of library/in_place_kernels.hpp.
#include "base/contract.hpp"
#include "effects/compiler/program.hpp"
#include "library/in_place_kernels.weft.hpp"

namespace weft::effects {
namespace {

void copy_attributes(KernelWriter& k, std::string_view from, std::string_view to) {
  for (const auto& [name, column] : k.layout.columns) {
    if (!column.is_persistent()) continue;
    const auto copy = [&, own = name] { k.store(k.layout, to, own, k.item, k.load(k.layout, from, own, k.item)); };
    if (name == "instance")
      k.only_if(is_less(ir::u32_constant(0), launch_param("has_several_instances")), copy);
    else
      copy();
  }
}

/// The old are in `persistent`, and the newborn in `working`.
void hold_particle(KernelWriter& k) {
  k.preload(
      is_less(k.item, step_count("old")),
      [&] {
        copy_attributes(k, "persistent", "held");
        k.store(k.layout, "held", "#delay", k.item, f32_constant(0));
      },
      [&] {
        copy_attributes(k, "working", "held");
        k.store(k.layout, "held", "#delay", k.item, k.load(k.layout, "working", "#delay", k.item));
      });
}

void update_held_particle(KernelWriter& k, const ExprRef& held, const ExprRef& hooks) {
  ExprRef digest = ir::member(held, 0);
  for (u32 word = 1; word < held->type->count; ++word) digest = ir::make(Op::bit_xor, {digest, ir::member(held, word)});
  k.write(field(hooks, "digest"), digest);
  write_held_updates(k);
  for (const std::string name : {"age", "lifetime"}) k.write(field(hooks, name), k[name]);
}

template <class Kernel>
EffectKernel with_effect(ParticleLayout& layout, Kernel /*kernel*/, u32 held_each) {
  const TypeRef particle = ir::array_type(ir::u32_type(), layout.all_words());
  ir::Block start;
  const ExprRef all_held = ir::add_local(start, "held", ir::zero(ir::array_type(particle, held_each)), ir::Space::var);
  const auto code_for = [&](const Hook& hook) {
    const ExprRef held = ir::index(all_held, hook.index);
    KernelWriter k(layout, hook.value, held);
    if (hook.name == "load") {
      hold_particle(k);
    } else if (hook.name == "load_working") {
      copy_attributes(k, "working", "held");
    } else if (hook.name == "update") {
      update_held_particle(k, held, hook.hooks);
    } else {
      WEFT_EXPECTS(hook.name == "store_working" || hook.name == "store_persistent");
      copy_attributes(k, "held", hook.name == "store_working" ? "working" : "persistent");
    }
    return k.take_statements();
  };
  return with_hooks(weft::detail::Compiled<Kernel>::info, std::move(start), code_for, bank_bindings(layout));
}

}  // namespace

bool can_update_in_place(const Effect& effect) {
  return effect.children.empty() && !has_any_of<CollideWithBodies, RunKernel>(effect);
}

InPlaceProgram compile_in_place(ParticleLayout& layout, u32 held_each) {
  WEFT_EXPECTS(can_update_in_place(layout.effect) && held_each <= max_held_each);
  return {with_effect(layout, update_in_place, held_each), with_effect(layout, move_set_aside_tiles, 1)};
}

}  // namespace weft::effects
