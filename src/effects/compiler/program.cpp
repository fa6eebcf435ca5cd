#include "effects/compiler/program.hpp"

#include "effects/expression/extended_terms.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {
namespace {

using ir::u32_constant;

EffectKernel compile_compaction(ParticleLayout& layout) {
  KernelWriter kernel(layout, "compact_particles");
  const ExprRef word =
      kernel.emit_let(ir::make(Op::shift_right, {kernel.item, u32_constant(std::countr_zero(flags_per_word))}));
  const ExprRef flags = kernel.emit_let(element("flags", word));
  const ExprRef place = ir::make(Op::bit_and, {kernel.item, u32_constant(flags_per_word - 1)});
  const ExprRef own = kernel.emit_let(ir::make(Op::shift_left, {u32_constant(1), place}));
  const auto among = [&](const ExprRef& mask) {
    return ir::make(Op::count_one_bits, {ir::make(Op::bit_and, {flags, mask})});
  };
  const ExprRef to = kernel.emit_let(element("firsts", word) + among(own - u32_constant(1)));

  // All loads come before any store, so that they are under way together.
  kernel.define_columns("working");
  const ExprRef survives = is_less(u32_constant(0), among(own));
  kernel.only_if(ir::make(Op::logical_and, {survives, is_less(to, launch_param("capacity"))}), [&] {
    for (const auto& [name, column] : layout.columns) {
      if (column.is_persistent()) kernel.store(layout, "persistent", name, to, kernel[name]);
    }
  });
  return kernel.finish();
}

/// Defines the particles as they are between steps.
void define_persistent(KernelWriter& kernel) {
  kernel.define_columns("persistent");
  kernel.define("#time_in_step", [] { return f32_constant(0); });
  kernel.define("#epoch", [] { return u32_constant(no_epoch); });
  kernel.define_instance();
  kernel.is_of_step = false;
}

ExprRef in_the_world(KernelWriter& kernel, const ExprRef& value, std::string_view how) {
  return kernel.layout.space == Space::local ? library_call(how, {kernel.state("to"), kernel.state("scale") * value})
                                             : value;
}

EffectKernel compile_depths(ParticleLayout& layout) {
  KernelWriter kernel(layout, "find_depths");
  define_persistent(kernel);
  const ExprRef depth =
      ir::make(Op::dot, {in_the_world(kernel, kernel["position"], "transform_point"), launch_param("forward")});
  kernel.write(element("results", kernel.item), ir::bitcast(ir::u32_type(), depth));
  kernel.write(element("order", kernel.item), kernel.item);
  return kernel.finish();
}

EffectKernel compile_sprites(ParticleLayout& layout) {
  const Look& look = layout.effect.look;
  KernelWriter kernel(layout, "write_sprites");
  define_persistent(kernel);
  const auto write = [&](std::string_view member, const ExprRef& value) {
    kernel.write(field(element("sprites", kernel.item), member), value);
  };
  write("position", in_the_world(kernel, kernel["position"], "transform_point"));
  const ExprRef stretch = kernel.evaluate(look.stretch, "look.stretch");
  write("streak", in_the_world(kernel, kernel["velocity"] * min_of(stretch, max_of(kernel["age"], f32_constant(0))),
                               "transform_vector"));
  write("facing", in_the_world(kernel, kernel.evaluate(look.facing, "look.facing"), "transform_vector"));
  write("color", kernel.evaluate(look.color, "look.color", floats_type(4), true).value);
  write("size", kernel.state("scale") * kernel.evaluate(look.size, "look.size"));
  const CompiledExpr angle = kernel.evaluate(look.angle, "look.angle", ir::f32_type());
  write("angle", library_call("reduced_angle", {angle_of({.value = angle.value, .extended = angle.extended})}));
  write("frame", kernel.evaluate(look.frame, "look.frame"));
  return kernel.finish();
}

}  // namespace

Program compile_program(ParticleLayout& layout) {
  return {.count = layout.trigger() != nullptr ? compile_count(layout) : nullptr,
          .birth = compile_birth(layout),
          .stages = compile_stages(layout),
          .compact = compile_compaction(layout),
          .depths = compile_depths(layout),
          .sprites = compile_sprites(layout)};
}

}  // namespace weft::effects
