// The order of the passes for CUDA.
//
// CUDA does not clamp an index, so a load must stay under the `&&`, `||` or `select` that guards it. No pass here may
// move a part of an expression into a statement of its own, as those for WGSL do.
#include "ir/cuda/lower.hpp"

#include <algorithm>

#include "ir/cuda/printer.hpp"
#include "ir/cuda/scalarize.hpp"
#include "ir/optimize.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace weft::ir {

Shader lower_to_cuda(Module module, const Target& target) {
  module.implementations.clear();  // CUDA's own functions of <cmath> are as accurate.
  module.has_native_cmath = true;
  PassManager passes(module);
  optimize(passes, target);
  std::optional<std::vector<Location>> doubles = first_double(module);
  passes.run(WEFT_PASS(protect_cancellation));
  passes.run(WEFT_PASS(weaken_barriers));
  passes.run(WEFT_PASS(zero_workgroup_memory));
  passes.run(WEFT_PASS(lower_messages, target), {Invariant::messages_lowered});
  clean_up(passes);
  // Some functions of floats go through halves once they are scalarized, which needs no feature.
  const bool uses_f16 = std::ranges::any_of(bodies(module), [](const Block* body) {
    return any_expr(*body, [](const Expr& expr) { return expr.type->scalar() == f16_type(); });
  });
  passes.run(WEFT_PASS(scalarize));
  Shader shader = print_cuda(module, target);
  shader.uses_f16 = uses_f16;
  shader.first_double = std::move(doubles);
  return shader;
}

}  // namespace weft::ir
