// The order of the passes for WGSL, and the invariant that each establishes.
#include "ir/wgsl/lower.hpp"

#include "ir/optimize.hpp"
#include "ir/passes/passes.hpp"
#include "ir/wgsl/passes/passes.hpp"
#include "ir/wgsl/printer.hpp"

namespace weft::ir {
namespace {

/// A standalone shader binds whole buffers, so it takes their sizes from its bindings.
void run_view_lowering(PassManager& passes, const Target& target) {
  using enum Invariant;
  passes.run(WEFT_PASS(lower_views, target),
             target.standalone ? std::vector{quads_lowered} : std::vector{quads_lowered, view_sizes_lowered});
}

}  // namespace

Shader lower_to_wgsl(Module module, const Target& target) {
  PassManager passes(module);
  optimize(passes, target);
  std::optional<std::vector<Location>> doubles = first_double(module);
  const bool computes = module.stage == Stage::compute;

  passes.run(WEFT_PASS(bind_textures, target));
  passes.run(WEFT_PASS(protect_cancellation));
  if (target.unrolls_short_loops) passes.run(WEFT_PASS(unroll_partly));
  passes.run(WEFT_PASS(use_accurate_functions, target), {Invariant::float_functions_lowered});
  passes.run(WEFT_PASS(keep_subnormal_magnitudes));
  passes.run(WEFT_PASS(weaken_barriers));
  passes.run(WEFT_PASS(bound_shuffles));
  if (target.subgroups && !target.standalone) passes.run(WEFT_PASS(sum_across_subgroups));
  passes.run(WEFT_PASS(lower_long_operations, target));
  passes.run(WEFT_PASS(pack_workgroup_memory, target));
  passes.run(WEFT_PASS(zero_workgroup_memory));
  if (target.has_loop_limit && module.stage != Stage::vertex) passes.run(WEFT_PASS(watch_loop_limit));
  passes.run(WEFT_PASS(defer_discards));
  passes.run(WEFT_PASS(lower_messages, target), {Invariant::messages_lowered});
  run_view_lowering(passes, target);
  passes.run(WEFT_PASS(pack_bindings, target));
  if (target.folded_grid) passes.run(WEFT_PASS(unfold_grid), {Invariant::grid_unfolded});
  passes.run(WEFT_PASS(choose_stored_types, target), {Invariant::atomics_typed});
  passes.run(WEFT_PASS(widen_short_integers), {Invariant::short_integers_widened});
  // naga reaches the bits of a double only through a long integer, so a target with the one has the other.
  if (!target.long_integers && !doubles) passes.run(WEFT_PASS(split_long_integers), {Invariant::long_integers_split});
  passes.run(WEFT_PASS(relax_uniforms, target));
  passes.run(WEFT_PASS(bind_tables, target));
  passes.run(WEFT_PASS(replace_operations, target), {Invariant::operations_replaced});
  if (computes) passes.run(WEFT_PASS(flatten_workgroup, target));
  passes.run(WEFT_PASS(keep_special_values));
  passes.run(WEFT_PASS(lower_opaque), {Invariant::opaque_lowered});
  passes.run(WEFT_PASS(lower_exits), {Invariant::exits_lowered});

  clean_up(passes);
  passes.run(WEFT_PASS(hide_constants), {Invariant::constants_finite});
  Shader shader = print_wgsl(module, target);
  shader.first_double = std::move(doubles);
  return shader;
}

}  // namespace weft::ir
